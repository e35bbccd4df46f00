//! Whether one file's content may have been made from another's, going by the bytes alone.
//!
//! The answer is a guess. It may keep a file or bring one back, and never removes one.

use std::collections::HashSet;

use bstr::ByteSlice;

use crate::diff::is_binary;

/// Whether `newer` may hold `older` in any form. Binary content could be any encoding of it.
pub(super) fn may_hold(newer: &[u8], older: &[u8]) -> bool {
    is_binary(newer) || resembles(newer, older)
}

/// Whether the two look like one file, before and after it was edited, packed or unpacked.
pub(super) fn resembles(newer: &[u8], older: &[u8]) -> bool {
    if newer == older || is_archive(newer) || is_archive(older) {
        return true;
    }
    let (newer, older) = (distinct_lines(newer), distinct_lines(older));
    let shared = newer.intersection(&older).count();
    shared > 0 && shared * 2 >= newer.len().min(older.len())
}

/// Whether the bytes start as an archive or a compressed file does.
pub(super) fn is_archive(bytes: &[u8]) -> bool {
    const GZIP: &[u8] = b"\x1f\x8b";
    const ZIP: &[u8] = b"PK\x03\x04";
    const XZ: &[u8] = b"\xfd7zXZ";
    const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
    const LZ4: &[u8] = b"\x04\x22\x4d\x18";
    const BZIP2: &[u8] = b"BZh";
    const SEVEN_ZIP: &[u8] = b"7z\xbc\xaf";
    const RAR: &[u8] = b"Rar!\x1a";
    let is_tar = bytes.get(257..262) == Some(b"ustar");
    is_tar
        || [GZIP, ZIP, XZ, ZSTD, LZ4, BZIP2, SEVEN_ZIP, RAR].iter().any(|it| bytes.starts_with(it))
}

fn distinct_lines(bytes: &[u8]) -> HashSet<&[u8]> {
    bytes.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect()
}
