//! Cutting a section into pieces, and finding the piece that holds an offset.
//!
//! The search for terminators leaves a bitmap of where pieces start. With a running count for each 64 bytes, an
//! offset's piece is one population count away.

use crate::sections::MergeKey;
use crate::sys::cpu::{prefetch, zero_bytes};

#[derive(Default)]
pub struct Starts(Vec<Block>);

/// Sixty-four bytes of a section.
#[derive(Clone, Copy)]
struct Block {
    /// Bit `i` is set if a piece ends with byte `i`.
    ends: u64,
    /// The number of the piece that holds the first byte, and where that piece starts.
    piece: u32,
    start: u32,
}

impl Starts {
    /// The number and start of the piece that holds `offset`. The section's end counts as part of the last piece.
    #[inline(always)]
    pub fn find(&self, offset: u32) -> Option<(u32, u32)> {
        let block = self.0.get(offset as usize / 64)?;
        let earlier_ends = block.ends & !(u64::MAX << (offset % 64));
        let start = if earlier_ends == 0 { block.start } else { (offset & !63) + 64 - earlier_ends.leading_zeros() };
        Some((block.piece + earlier_ends.count_ones(), start))
    }
}

pub struct Splitter {
    bytes: &'static [u8],
    entry_size: usize,
    is_strings: bool,
    blocks: Vec<Block>,
    /// The ends in the last block that have not been handed out.
    ends: u64,
    pieces: u32,
    start: usize,
}

impl Splitter {
    /// `None` if the last string has no terminator. `bytes` is a whole number of entries, and not empty.
    pub fn new(bytes: &'static [u8], key: &MergeKey) -> Option<Self> {
        let (entry_size, is_strings) = (key.entry_size as usize, key.is_strings);
        let is_terminated = !is_strings || bytes[bytes.len() - entry_size..].iter().all(|&byte| byte == 0);
        let blocks = Vec::with_capacity(bytes.len() / 64 + 1);
        is_terminated.then_some(Self { bytes, entry_size, is_strings, blocks, ends: 0, pieces: 0, start: 0 })
    }

    /// Puts the next pieces in `batch`, and says how many.
    #[inline]
    pub fn fill(&mut self, batch: &mut [&'static [u8]]) -> usize {
        for (count, piece) in batch.iter_mut().enumerate() {
            while self.ends == 0 {
                let offset = self.blocks.len() * 64;
                if offset >= self.bytes.len() {
                    return count;
                }
                self.ends = self.find_ends(offset);
                self.blocks.push(Block { ends: self.ends, piece: self.pieces, start: self.start as u32 });
            }
            let end = (self.blocks.len() - 1) * 64 + self.ends.trailing_zeros() as usize + 1;
            *piece = &self.bytes[self.start..end];
            (self.start, self.pieces, self.ends) = (end, self.pieces + 1, self.ends & (self.ends - 1));
        }
        batch.len()
    }

    #[inline]
    fn find_ends(&self, offset: usize) -> u64 {
        match self.bytes[offset..].first_chunk() {
            Some(block) if self.is_strings && self.entry_size == 1 => {
                prefetch(block.as_ptr().wrapping_add(4096));
                zero_bytes(block)
            }
            _ => {
                let first_end = (offset + 1).next_multiple_of(self.entry_size);
                (first_end..=self.bytes.len().min(offset + 64))
                    .step_by(self.entry_size)
                    .filter(|&end| {
                        !self.is_strings || self.bytes[end - self.entry_size..end].iter().all(|&byte| byte == 0)
                    })
                    .fold(0, |ends, end| ends | 1 << (end - 1 - offset))
            }
        }
    }

    pub fn finish(mut self) -> Starts {
        // No piece follows the last one's end.
        let last = self.bytes.len() - 1;
        self.blocks[last / 64].ends &= !(1 << (last % 64));
        let mut starts = Starts(self.blocks);
        if let (63, Some((piece, start))) = (last % 64, starts.find(last as u32)) {
            starts.0.push(Block { ends: 0, piece, start });
        }
        starts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sections::placement::Slot;

    #[test]
    fn every_offset_is_found_in_its_piece() {
        for (entry_size, is_strings, entries) in
            [(1, true, 640), (1, true, 333), (2, true, 96), (4, true, 3), (8, false, 24), (100, false, 5)]
        {
            let is_end = |entry: usize| entry + 1 == entries || entry % 97 < 30 && entry.is_multiple_of(5);
            let bytes: Vec<u8> = (0..entries * entry_size)
                .map(|at| u8::from(!is_end(at / entry_size) && at.is_multiple_of(entry_size)))
                .collect();
            let key = MergeKey { slot: Slot(0), entry_size: entry_size as u32, align_log2: 0, is_strings };
            let (mut splitter, mut batch, mut pieces) =
                (Splitter::new(bytes.clone().leak(), &key).unwrap(), [&[][..]; 7], Vec::new());
            while let count @ 1.. = splitter.fill(&mut batch) {
                pieces.extend_from_slice(&batch[..count]);
            }
            assert_eq!(pieces.len(), (0..entries).filter(|&entry| !is_strings || is_end(entry)).count());
            assert_eq!(pieces.concat(), bytes);

            let (starts, mut start) = (splitter.finish(), 0);
            for (number, piece) in pieces.iter().enumerate() {
                let end = start + piece.len() as u32;
                for offset in start..end + u32::from(number + 1 == pieces.len()) {
                    assert_eq!(starts.find(offset), Some((number as u32, start)));
                }
                start = end;
            }
        }
    }
}
