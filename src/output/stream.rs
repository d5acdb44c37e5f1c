//! Handing consecutive blocks to the kernel in aligned writes.
//!
//! The page cache gives an aligned write one large page, and any other a dozen small ones, which takes a third longer.
//! So whatever a block has past the last boundary waits at the start of the buffer for the next.

use std::io;

use crate::sys::output_file::OutputFile;

const ALIGNMENT: u64 = 128 << 10;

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
        if end == offset {
            self.write(self.waiting.saturating_sub((end % ALIGNMENT) as usize))?;
        } else {
            self.flush()?;
            self.offset = offset;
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
