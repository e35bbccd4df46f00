//! Git writes a file's name in C quotes where it could be misread, and reads it so too.

use crate::workspace::ProjectPath;

/// A name as git writes it: in C quotes if it holds anything but printable ASCII.
pub fn written_name(prefix: &str, path: &ProjectPath) -> String {
    if path.as_bytes().iter().copied().all(is_plain) {
        format!("{prefix}{path}")
    } else {
        quoted(prefix, path)
    }
}

pub(super) fn quoted(prefix: &str, path: &ProjectPath) -> String {
    let spell = |&byte: &u8| {
        if is_plain(byte) { char::from(byte).to_string() } else { format!("\\{byte:03o}") }
    };
    format!("\"{prefix}{}\"", path.as_bytes().iter().map(spell).collect::<String>())
}

fn is_plain(byte: u8) -> bool {
    matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')
}
