//! Cutting a section into pieces.

use crate::sections::MergeKey;
use crate::sys::cpu::{prefetch, zero_bytes};

/// How far one search goes. The pieces that it finds are still in the cache when they are hashed.
const STRETCH: usize = 16 << 10;
/// How many ends are stored for each 64 bytes whether or not they exist, to avoid a branch that cannot be predicted.
const UNCONDITIONAL: usize = 4;

pub struct Splitter {
    pub bytes: &'static [u8],
    entry_size: usize,
    is_strings: bool,
    searched: usize,
}

impl Splitter {
    /// `None` if the last string has no terminator. `bytes` is a whole number of entries, and not empty.
    pub fn new(bytes: &'static [u8], key: &MergeKey) -> Option<Self> {
        let (entry_size, is_strings) = (key.entry_size as usize, key.is_strings);
        let is_terminated = !is_strings || bytes[bytes.len() - entry_size..].iter().all(|&byte| byte == 0);
        is_terminated.then_some(Self { bytes, entry_size, is_strings, searched: 0 })
    }

    /// The ends of the pieces that end in the next stretch; `None` after the last.
    pub fn next_ends<'a>(&mut self, room: &'a mut Vec<u32>) -> Option<&'a [u32]> {
        let stretch =
            Some(self.searched..self.bytes.len().min(self.searched + STRETCH)).filter(|rest| !rest.is_empty())?;
        room.resize(room.len().max(stretch.len() + UNCONDITIONAL), 0);
        self.searched = stretch.end;
        let mut count = 0;
        for offset in stretch.step_by(64) {
            let mut ends = self.find_ends(offset);
            loop {
                let mut found = 0;
                for end in &mut room[count..count + UNCONDITIONAL] {
                    *end = offset as u32 + ends.trailing_zeros() + 1;
                    found += usize::from(ends != 0);
                    ends &= ends.wrapping_sub(1);
                }
                count += found;
                if ends == 0 {
                    break;
                }
            }
        }
        Some(&room[..count])
    }

    /// Bit `i` is set if a piece ends with the byte at `offset + i`.
    #[inline]
    fn find_ends(&self, offset: usize) -> u64 {
        if self.is_strings && self.entry_size == 1 {
            prefetch(self.bytes.as_ptr().wrapping_add(offset + 4096));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sections::placement::Slot;

    #[test]
    fn pieces_end_at_each_terminator_or_entry() {
        let shapes = [(1, true, 640), (1, true, 40_333), (2, true, 96), (4, true, 3), (8, false, 24), (100, false, 5)];
        for (entry_size, is_strings, entries) in shapes {
            let is_end = |entry: usize| entry + 1 == entries || entry % 97 < 30 && entry.is_multiple_of(5);
            let byte = |at: usize| u8::from(!is_end(at / entry_size) && at.is_multiple_of(entry_size));
            let bytes = &*(0..entries * entry_size).map(byte).collect::<Vec<_>>().leak();
            let key = MergeKey { slot: Slot(0), entry_size: entry_size as u32, align_log2: 0, is_strings };
            let (mut splitter, mut room, mut last_entries) =
                (Splitter::new(bytes, &key).unwrap(), Vec::new(), Vec::new());
            while let Some(ends) = splitter.next_ends(&mut room) {
                last_entries.extend(ends.iter().map(|&end| end as usize / entry_size - 1));
            }
            assert!(last_entries.into_iter().eq((0..entries).filter(|&entry| !is_strings || is_end(entry))));
        }
    }
}
