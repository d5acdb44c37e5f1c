//! Handing consecutive blocks to the kernel in aligned writes.
//!
//! The page cache gives an aligned write one large page, and any other a dozen small ones, which takes a third longer.
//! So whatever a block has past the last boundary waits at the start of the buffer for the next.

use std::io;

use super::blocks::Block;
use crate::parallel;
use crate::sys::output_file::OutputFile;

const ALIGNMENT: u64 = 128 << 10;
/// Writes to one file take turns. While another thread has its turn, this one goes on building, up to this much.
const MOST_WAITING: usize = 768 << 10;

const LONGEST_SPAN: usize = 3 << 20;

/// Shares the blocks out as tasks. Long spans make for aligned writes, and short ones for an even finish.
pub fn spans(mut blocks: &[Block]) -> Vec<&[Block]> {
    let (mut spans, mut left) = (Vec::new(), blocks.iter().map(|block| block.size).sum::<usize>());
    while !blocks.is_empty() {
        // Code is at the front and takes long to build; strings are at the back and are mostly writing. Mixing the two
        // keeps threads from all wanting to write at once.
        let (from_front, wanted) = (spans.len() % 2 == 0, LONGEST_SPAN.min(left / (4 * parallel::threads())));
        let (mut count, mut size) = (0, 0);
        while count < blocks.len() && (count == 0 || size < wanted) {
            size += blocks[if from_front { count } else { blocks.len() - 1 - count }].size;
            count += 1;
        }
        left -= size;
        spans.extend(if from_front { blocks.split_off(..count) } else { blocks.split_off(blocks.len() - count..) });
    }
    spans
}

/// One thread's buffer.
pub struct Stream<'a> {
    file: &'a OutputFile,
    buffer: Vec<u8>,
    /// The file offset of the buffer's start, and how many bytes there have not been written.
    offset: u64,
    waiting: usize,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a OutputFile) -> Self {
        Self { file, buffer: Vec::new(), offset: 0, waiting: 0 }
    }

    /// Room for the block at `offset`, with stale bytes in it.
    pub fn next_block(&mut self, offset: u64, size: usize) -> io::Result<&mut [u8]> {
        let end = self.offset + self.waiting as u64;
        if end != offset {
            self.flush()?;
            self.offset = offset;
        } else if self.waiting > MOST_WAITING || !self.file.is_busy() {
            self.write(self.waiting.saturating_sub((end % ALIGNMENT) as usize))?;
        }
        let start = self.waiting;
        self.waiting += size;
        if self.buffer.len() < self.waiting {
            let mut larger = vec![0; self.waiting.next_power_of_two()];
            larger[..start].copy_from_slice(&self.buffer[..start]);
            self.buffer = larger;
        }
        Ok(&mut self.buffer[start..self.waiting])
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.write(self.waiting)
    }

    fn write(&mut self, size: usize) -> io::Result<()> {
        if size != 0 {
            self.file.write_at(&self.buffer[..size], self.offset)?;
            self.buffer.copy_within(size..self.waiting, 0);
            (self.offset, self.waiting) = (self.offset + size as u64, self.waiting - size);
        }
        Ok(())
    }
}
