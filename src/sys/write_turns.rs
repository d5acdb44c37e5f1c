//! Taking turns to write to one file, in whichever size of write is faster just now.
//!
//! The page cache takes pages as large as the write. Large ones are cheaper, except in a virtual machine that hands its
//! large free pages back to the host: there each must be fetched again, at five times the cost, while small pages are
//! at hand. Which case holds changes from second to second, so both sizes are timed as the output is written.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::sync::Mutex;
use std::time::Instant;

use super::lock;

const SIZES: [usize; 2] = [1 << 30, 32 << 10];
/// A shorter write says little about the cost of pages.
const SHORTEST_TIMED: usize = 128 << 10;
/// The size that has been slower is tried again after this many writes: twice as many each time that it loses again.
const TRIAL_GAPS: Range<u32> = 2..128;
/// A turn takes some tens of microseconds, which is less than sleeping and waking would.
const SPINS: u32 = 20_000;

#[derive(Default)]
pub struct WriteTurns(Mutex<Costs>);

#[derive(Default)]
struct Costs {
    /// Recent seconds for a byte, for each of `SIZES`.
    recent: [f32; 2],
    /// The index of the size in use.
    faster: usize,
    since_trial: u32,
    trial_gap: u32,
}

impl Costs {
    fn next_size(&self) -> usize {
        self.faster ^ usize::from(self.since_trial > self.trial_gap)
    }

    fn note(&mut self, size: usize, cost: f32) {
        let is_trial = size != self.faster;
        let weight = if is_trial || self.recent[size] == 0.0 { 1.0 } else { 0.3 };
        self.recent[size] += weight * (cost - self.recent[size]);
        self.since_trial += 1;
        let other = self.recent[1 - self.faster];
        if other != 0.0 && other < self.recent[self.faster] {
            (self.faster, self.since_trial, self.trial_gap) = (1 - self.faster, 0, TRIAL_GAPS.start);
        } else if is_trial {
            (self.since_trial, self.trial_gap) = (0, (2 * self.trial_gap).clamp(TRIAL_GAPS.start, TRIAL_GAPS.end));
        }
    }
}

impl WriteTurns {
    pub fn write(&self, file: &File, bytes: &[u8], offset: u64) -> io::Result<()> {
        let turn = (0..SPINS).find_map(|_| self.0.try_lock().map_err(|_| std::hint::spin_loop()).ok());
        let mut costs = turn.unwrap_or_else(|| lock(&self.0));
        if bytes.len() < SHORTEST_TIMED {
            return file.write_all_at(bytes, offset);
        }
        let choice = costs.next_size();
        let (started, size) = (Instant::now(), SIZES[choice]);
        let (first, rest) = bytes.split_at(bytes.len().min(size - offset as usize % size));
        [first]
            .into_iter()
            .chain(rest.chunks(size))
            .try_fold(offset, |offset, chunk| file.write_all_at(chunk, offset).map(|()| offset + chunk.len() as u64))?;
        costs.note(choice, started.elapsed().as_secs_f32() / bytes.len() as f32);
        Ok(())
    }

    /// Whether a write would now have to wait for another.
    pub fn is_taken(&self) -> bool {
        self.0.try_lock().is_err()
    }
}
