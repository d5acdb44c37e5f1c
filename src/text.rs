//! Text files as people save them.

/// Editors on Windows put one at the start of a text file.
pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
