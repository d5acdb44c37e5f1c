//! Taking turns to write to one file, in whichever size of write is faster just now.
//!
//! The page cache takes pages as large as the write. Large ones are cheaper, except in a virtual machine that hands its
//! large free pages back to the host: there each must be fetched again, at five times the cost, while small pages are
//! at hand. Which case holds changes from second to second, so both sizes are timed as the output is written.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::sync::Mutex;
use std::time::Instant;

use super::lock;

const SIZES: [usize; 2] = [1 << 30, 32 << 10];
/// A shorter write says little about the cost of pages.
const SHORTEST_TIMED: usize = 128 << 10;
/// One write in this many tries the size that has been slower.
const TRIAL_PERIOD: u32 = 12;
/// A turn takes some tens of microseconds, which is less than sleeping and waking would.
const SPINS: u32 = 20_000;

#[derive(Default)]
pub struct WriteTurns(Mutex<Costs>);

#[derive(Default)]
struct Costs {
    /// Recent seconds for a byte, for each of `SIZES`.
    recent: [f32; 2],
    writes: u32,
}

impl WriteTurns {
    pub fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        let turn = (0..SPINS).find_map(|_| self.0.try_lock().map_err(|_| std::hint::spin_loop()).ok());
        let mut costs = turn.unwrap_or_else(|| lock(&self.0));
        if bytes.len() < SHORTEST_TIMED {
            return file.write_all_at(bytes, offset);
        }
        let is_trial = costs.writes % TRIAL_PERIOD == 1;
        let is_small_faster = costs.writes > 1 && costs.recent[1] < costs.recent[0];
        let choice = usize::from(is_small_faster != is_trial);
        let (started, size) = (Instant::now(), SIZES[choice]);
        let (first, rest) = bytes.split_at(bytes.len().min(size - offset as usize % size));
        [first]
            .into_iter()
            .chain(rest.chunks(size))
            .try_fold(offset, |offset, chunk| file.write_all_at(chunk, offset).map(|()| offset + chunk.len() as u64))?;
        let cost = started.elapsed().as_secs_f32() / bytes.len() as f32;
        let weight = if is_trial || costs.writes == 0 { 1.0 } else { 0.3 };
        costs.recent[choice] += weight * (cost - costs.recent[choice]);
        costs.writes += 1;
        Ok(())
    }

    /// Whether a write would now have to wait for another.
    pub fn is_taken(&self) -> bool {
        self.0.try_lock().is_err()
    }
}
