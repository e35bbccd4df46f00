//! A delta stores a version of a file as its difference from a whole copy, which is its base.
//!
//! Later versions share the base until they have drifted too far from it, and then one is stored
//! whole and becomes the next base. Reading any version thus takes two files at most.

use std::io;
use std::ops::Range;

use zstd::zstd_safe::CParameter;

use super::StoredCopy;

/// A smaller file takes one block of the disk in either form. A larger one would not fit in zstd's
/// window together with its base.
pub const SIZES: Range<usize> = 8 << 10..64 << 20;
/// The largest window that a decoder accepts by default. zstd narrows it to fit the input.
const WINDOW_LOG: u32 = 27;
/// A delta is worth having while it takes one block, or this part of its base's room.
const LARGEST_SHARE: u64 = 4;
const BLOCK: u64 = 4096;

/// Returns the content of the delta's file, or `None` if the bytes are better stored whole.
pub fn encode(bytes: &[u8], base: &StoredCopy) -> io::Result<Option<Vec<u8>>> {
    let mut base_bytes = Vec::new();
    if base.stream_up_to(SIZES.end as u64, &mut base_bytes).is_err() {
        return Ok(None);
    }
    let mut compressor = zstd::bulk::Compressor::new(1)?;
    compressor.set_parameter(CParameter::WindowLog(WINDOW_LOG))?;
    // The ordinary search sees only the last few hundred kilobytes of the base.
    compressor.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
    let delta = [&base.hash.0[..], &compressor.compress_with_prefix(bytes, &base_bytes)?].concat();

    let worthwhile = BLOCK.max(fs_err::metadata(&base.path)?.len() / LARGEST_SHARE);
    Ok((delta.len() as u64 <= worthwhile).then_some(delta))
}
