//! The user may save a file while the dialog for an edit to it is open. This module notices that.
//!
//! Our copy is from before the dialog. The tool's own is from after it, but decoded and with LF
//! line ends, so the user's bytes are rebuilt in the style of ours.

use notary_core::store::shared::changes::FileState;

use crate::copies::Copies;
use crate::copies::disk::Snapshot;

const BOM: char = '\u{feff}';
const UTF16_BOM: &[u8] = b"\xff\xfe";

/// What the tool really found, if that is not what `ours` holds.
pub(super) fn if_edited(
    found: &str,
    ours: FileState,
    after: FileState,
    copies: &Copies,
) -> Option<Snapshot> {
    let FileState::File { mode, .. } = after else { return None };
    rebuild(found, &copies.bytes_of(ours).ok()?).map(|bytes| Snapshot::file(bytes, mode))
}

fn rebuild(found: &str, ours: &[u8]) -> Option<Vec<u8>> {
    let is_utf16 = ours.starts_with(UTF16_BOM);
    let text = if is_utf16 {
        String::from_utf16(
            &ours.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect::<Vec<_>>(),
        )
        .ok()?
    } else {
        String::from_utf8(ours.to_vec()).ok()?
    };
    let essence = |text: &str| text.trim_start_matches(BOM).replace('\r', "");
    if essence(found) == essence(&text) {
        return None;
    }

    let mut rebuilt = found.to_owned();
    if text.matches("\r\n").count() * 2 > text.matches('\n').count() {
        rebuilt = rebuilt.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if text.starts_with(BOM) && !rebuilt.starts_with(BOM) {
        rebuilt.insert(0, BOM);
    }
    Some(if is_utf16 {
        rebuilt.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else {
        rebuilt.into_bytes()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_and_line_ends_are_no_edit() {
        for ours in [&b"a\r\nb\n"[..], b"\xef\xbb\xbfa\nb\n", b"\xff\xfea\0\n\0b\0\n\0"] {
            assert_eq!(rebuild("a\nb\n", ours), None, "{}", ours.escape_ascii());
        }
    }

    #[test]
    fn the_users_text_is_rebuilt_in_the_files_style() {
        assert_eq!(rebuild("x\ny\n", b"\xef\xbb\xbfa\r\n").unwrap(), b"\xef\xbb\xbfx\r\ny\r\n");
        assert_eq!(rebuild("x\n", b"\xff\xfea\0\n\0").unwrap(), b"\xff\xfex\0\n\0");
        assert_eq!(rebuild("new\n", b"").unwrap(), b"new\n");
    }
}
