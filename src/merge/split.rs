//! Cutting a section into pieces.

use crate::sections::MergeKey;
use crate::sys::cpu::{prefetch, zero_bytes};

pub struct Splitter {
    bytes: &'static [u8],
    entry_size: usize,
    is_strings: bool,
    /// The end of the 64 bytes that were searched last, and the ends of pieces in them that have not been handed out.
    searched: usize,
    ends: u64,
    start: usize,
}

impl Splitter {
    /// `None` if the last string has no terminator. `bytes` is a whole number of entries, and not empty.
    pub fn new(bytes: &'static [u8], key: &MergeKey) -> Option<Self> {
        let (entry_size, is_strings) = (key.entry_size as usize, key.is_strings);
        let is_terminated = !is_strings || bytes[bytes.len() - entry_size..].iter().all(|&byte| byte == 0);
        is_terminated.then_some(Self { bytes, entry_size, is_strings, searched: 0, ends: 0, start: 0 })
    }

    /// Bit `i` is set if a piece ends with the byte at `offset + i`.
    #[inline]
    fn find_ends(&self, offset: usize) -> u64 {
        if self.is_strings && self.entry_size == 1 {
            prefetch(self.bytes.as_ptr().wrapping_add(offset + 2048));
            let rest = &self.bytes[offset..];
            return rest.first_chunk().map_or_else(
                || {
                    let mut last = [1; 64];
                    last[..rest.len()].copy_from_slice(rest);
                    zero_bytes(&last)
                },
                zero_bytes,
            );
        }
        let first_end = (offset + 1).next_multiple_of(self.entry_size);
        (first_end..=self.bytes.len().min(offset + 64))
            .step_by(self.entry_size)
            .filter(|&end| !self.is_strings || self.bytes[end - self.entry_size..end].iter().all(|&byte| byte == 0))
            .fold(0, |ends, end| ends | 1 << (end - 1 - offset))
    }
}

impl Iterator for Splitter {
    type Item = &'static [u8];

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        while self.ends == 0 {
            if self.searched >= self.bytes.len() {
                return None;
            }
            self.ends = self.find_ends(self.searched);
            self.searched += 64;
        }
        let end = self.searched - 63 + self.ends.trailing_zeros() as usize;
        self.ends &= self.ends - 1;
        Some(&self.bytes[std::mem::replace(&mut self.start, end)..end])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sections::placement::Slot;

    #[test]
    fn pieces_end_at_each_terminator_or_entry() {
        let shapes = [(1, true, 640), (1, true, 333), (2, true, 96), (4, true, 3), (8, false, 24), (100, false, 5)];
        for (entry_size, is_strings, entries) in shapes {
            let is_end = |entry: usize| entry + 1 == entries || entry % 97 < 30 && entry.is_multiple_of(5);
            let byte = |at: usize| u8::from(!is_end(at / entry_size) && at.is_multiple_of(entry_size));
            let bytes = &*(0..entries * entry_size).map(byte).collect::<Vec<_>>().leak();
            let key = MergeKey { slot: Slot(0), entry_size: entry_size as u32, align_log2: 0, is_strings };
            let ends = Splitter::new(bytes, &key).unwrap().scan(0, |end, piece| {
                *end += piece.len();
                Some(*end / entry_size - 1)
            });
            assert!(ends.eq((0..entries).filter(|&entry| !is_strings || is_end(entry))));
        }
    }
}
