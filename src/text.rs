//! What the readers of text share.

/// Editors on Windows put one at the start of a text file.
pub fn without_byte_order_mark(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}

/// Two digits make a byte, counting from the end. `None` if there are none, or anything else among them.
pub fn hex_bytes(digits: &[u8]) -> Option<Vec<u8>> {
    let byte =
        |pair: &[u8]| pair.iter().try_fold(0, |byte, &digit| Some(byte << 4 | char::from(digit).to_digit(16)? as u8));
    digits.rchunks(2).rev().map(byte).collect::<Option<Vec<_>>>().filter(|bytes| !bytes.is_empty())
}
