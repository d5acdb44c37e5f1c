//! A concurrent set of byte strings that numbers its members. It serves symbol names and mergeable pieces alike.
//!
//! ```text
//! slots    [ hash:32 | id:32 ]            open addressing, small enough to stay in cache
//! entries  [ pointer | length | owner ]   by id
//! ```
//!
//! IDs follow arrival, so they must never decide an order. The *owner* may: it is the lowest number that any caller
//! passed with the string. A probe misses the cache up to three times, so strings come in batches and each step is
//! prefetched for the whole batch.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicU64};
use std::sync::{Mutex, PoisonError};

use bytemuck::{Zeroable, zeroed_vec};
use crossbeam_utils::CachePadded;
use crossbeam_utils::sync::{ShardedLock, ShardedLockReadGuard};
use xxhash_rust::xxh3::xxh3_64;

use crate::parallel;
use crate::sys::cpu::{prefetch, prefetch_for_writing, prefetch_start};
use crate::sys::{lock, pages};

/// The most strings that [`Writer::intern`] takes at once. Also how many IDs a writer reserves at a time.
pub const BATCH: usize = 64;
/// From here on a table's entries have pages to themselves.
const LARGE: usize = 1 << 16;
const ENTRIES_FETCHED: usize = 1 << 13;
/// The owner of a string that nobody has claimed.
pub const NOBODY: u32 = u32::MAX;

pub struct Interner {
    /// Every small section takes a writer, so neither this lock nor `spare` may be one cache line for all threads.
    table: ShardedLock<Table>,
    /// The first ID that no writer has reserved. Zero is never used, so that an empty slot is zero.
    next: CachePadded<AtomicU32>,
    /// IDs that writers reserved and did not use.
    spare: [CachePadded<Mutex<Vec<Range<u32>>>>; 8],
    /// Held to grow the table.
    growth: Mutex<()>,
}

/// An interner that is no longer shared with writers.
pub struct Table {
    slots: Vec<AtomicU64>,
    entries: Vec<Entry>,
    /// How many IDs there may be before the table must grow.
    capacity: usize,
    id_limit: u32,
}

#[derive(Zeroable)]
struct Entry {
    start: AtomicPtr<u8>,
    length: AtomicU32,
    owner: AtomicU32,
}

#[derive(Clone, Copy, Default)]
pub struct Interned {
    pub id: u32,
    /// Whether the caller became the owner. A lower number may still take over.
    pub claimed: bool,
}

impl Interner {
    /// `expected` is a guess at the number of distinct strings; the table grows past it.
    pub fn new(expected: usize) -> Self {
        Self::reopen(Table::with_capacity(expected + 2 * BATCH))
    }

    pub fn reopen(table: Table) -> Self {
        let (next, (spare, growth)) = (AtomicU32::new(table.id_limit).into(), Default::default());
        Self { next, table: ShardedLock::new(table), spare, growth }
    }

    pub fn writer(&self) -> Writer<'_> {
        Writer {
            interner: self,
            table: None,
            ids: lock(self.own_spare()).pop().unwrap_or(0..0),
            found: [Interned::default(); BATCH],
        }
    }

    fn own_spare(&self) -> &Mutex<Vec<Range<u32>>> {
        &self.spare[parallel::thread_number() % self.spare.len()]
    }

    pub fn finish(self) -> Table {
        Table { id_limit: self.next.load(Relaxed), ..self.table.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }

    /// By ID.
    pub fn strings(&self) -> Vec<&'static [u8]> {
        let table = self.table.read().unwrap_or_else(PoisonError::into_inner);
        (0..self.next.load(Relaxed)).map(|id| table.get(id)).collect()
    }

    /// Whether every thread can reserve one more batch of IDs.
    fn has_room(&self, table: &Table) -> bool {
        self.next.load(Relaxed) as usize + parallel::threads() * BATCH <= table.capacity
    }

    /// Renews a writer's lock, giving it up for as long as the table needs to grow.
    #[inline]
    fn with_room<'a, 'b>(&'a self, held: &'b mut Option<ShardedLockReadGuard<'a, Table>>) -> &'b Table {
        loop {
            let table = held.take().unwrap_or_else(|| self.table.read().unwrap_or_else(PoisonError::into_inner));
            if self.has_room(&table) {
                return held.insert(table);
            }
            drop(table);
            self.grow();
        }
    }

    #[cold]
    fn grow(&self) {
        // Once another thread has grown it, asking for the write lock would mean waiting until that thread's task ends.
        let _turn = lock(&self.growth);
        if self.has_room(&self.table.read().unwrap_or_else(PoisonError::into_inner)) {
            return;
        }
        let mut table = self.table.write().unwrap_or_else(PoisonError::into_inner);
        while !self.has_room(&table) {
            table.double();
        }
    }
}

/// One thread's access. A thread holds one writer for an interner at a time, and not across a wait.
pub struct Writer<'a> {
    interner: &'a Interner,
    table: Option<ShardedLockReadGuard<'a, Table>>,
    ids: Range<u32>,
    found: [Interned; BATCH],
}

impl Writer<'_> {
    /// Interns up to [`BATCH`] strings, each shorter than 4 GiB.
    pub fn intern(&mut self, strings: &[&'static [u8]], owner: u32) -> &[Interned] {
        let interner = self.interner;
        let table = interner.with_room(&mut self.table);
        let mut hashes = [0; BATCH];
        for (hash, string) in hashes.iter_mut().zip(strings) {
            *hash = xxh3_64(string) as u32;
            prefetch(table.slots.as_ptr().wrapping_add(table.home(*hash)));
        }
        let (found, mut places) = (&mut self.found[..strings.len()], [0; BATCH]);
        for ((found, place), &hash) in found.iter_mut().zip(&mut places).zip(&hashes) {
            (*place, found.id) = table.probe(hash, table.home(hash));
            match found.id {
                0 => prefetch_for_writing(table.slots.as_ptr().wrapping_add(*place)),
                id => prefetch(table.entries.as_ptr().wrapping_add(id as usize)),
            }
        }
        for (found, string) in found.iter().zip(strings).filter(|(found, _)| found.id != 0) {
            let start = table.entries[found.id as usize].start.load(Relaxed);
            [0, string.len().min(64), string.len() / 2, string.len()]
                .into_iter()
                .for_each(|at| prefetch(start.wrapping_add(at)));
        }
        // New strings get the next entries, and the exchange that publishes one waits for its stores.
        prefetch_start(table.entries.get(self.ids.start as usize..).map_or(&[], |rest| &rest[..rest.len().min(BATCH)]));
        for (at, (found, string)) in found.iter_mut().zip(strings).enumerate() {
            *found = table.insert(string, (hashes[at], places[at]), owner, &mut self.ids, &interner.next);
        }
        found
    }

    /// Offers `owner` for a string that is interned already, and says whether it became the owner.
    #[inline]
    pub fn claim(&mut self, id: u32, owner: u32) -> bool {
        self.held().claim(id, owner)
    }

    /// The table, for looking at strings that are in it.
    #[inline]
    fn held(&mut self) -> &Table {
        self.table.get_or_insert_with(|| self.interner.table.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// The lowest number that has been offered so far for a string that is interned already.
    #[inline]
    pub fn owner(&mut self, id: u32) -> u32 {
        self.held().owner(id)
    }

    pub fn intern_one(&mut self, string: &'static [u8], owner: u32) -> u32 {
        self.intern(&[string], owner)[0].id
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        if !self.ids.is_empty() {
            lock(self.interner.own_spare()).push(self.ids.clone());
        }
    }
}

impl Table {
    fn with_capacity(capacity: usize) -> Self {
        // Entries fill from the front, and pages that are never touched cost nothing. So they get room to double twice.
        let entries = if capacity < LARGE { capacity } else { 4 * capacity };
        Self { slots: parallel::table(capacity + capacity / 4), entries: zeroed_vec(entries), capacity, id_limit: 1 }
    }

    fn double(&mut self) {
        self.capacity *= 2;
        if self.entries.len() < self.capacity {
            let mut old = std::mem::replace(&mut self.entries, zeroed_vec(2 * self.capacity));
            self.entries[..old.len()].swap_with_slice(&mut old);
        }
        let doubled = parallel::table(2 * self.slots.len());
        let old = std::mem::replace(&mut self.slots, doubled);
        for slot in old.into_iter().map(AtomicU64::into_inner).filter(|&slot| slot != 0) {
            let mut index = self.home((slot >> 32) as u32);
            while *self.slots[index].get_mut() != 0 {
                index = self.after(index);
            }
            *self.slots[index].get_mut() = slot;
        }
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline]
    fn after(&self, index: usize) -> usize {
        if index + 1 == self.slots.len() { 0 } else { index + 1 }
    }

    /// From `index` on, the first slot that is empty or has this hash, and its ID.
    #[inline]
    fn probe(&self, hash: u32, mut index: usize) -> (usize, u32) {
        loop {
            let slot = self.slots[index].load(Acquire);
            if slot == 0 || (slot >> 32) as u32 == hash {
                return (index, slot as u32);
            }
            index = self.after(index);
        }
    }

    /// No slot between the string's home and `index` holds it.
    #[inline]
    fn insert(
        &self,
        string: &'static [u8],
        (hash, mut index): (u32, usize),
        owner: u32,
        ids: &mut Range<u32>,
        next: &AtomicU32,
    ) -> Interned {
        loop {
            let mut slot = self.slots[index].load(Acquire);
            if slot == 0 {
                if ids.start == ids.end {
                    ids.start = next.fetch_add(BATCH as u32, Relaxed);
                    ids.end = ids.start + BATCH as u32;
                    self.fetch_entries(ids.start as usize);
                }
                let (id, entry) = (ids.start, &self.entries[ids.start as usize]);
                entry.start.store(string.as_ptr().cast_mut(), Relaxed);
                entry.length.store(string.len() as u32, Relaxed);
                entry.owner.store(owner, Relaxed);
                match self.slots[index].compare_exchange(0, u64::from(hash) << 32 | u64::from(id), Release, Acquire) {
                    Ok(_) => {
                        ids.start += 1;
                        return Interned { id, claimed: true };
                    }
                    Err(other) => slot = other,
                }
            }
            if (slot >> 32) as u32 == hash && self.get(slot as u32) == string {
                return Interned { id: slot as u32, claimed: self.claim(slot as u32, owner) };
            }
            index = self.after(index);
        }
    }

    /// Whoever reserves the first IDs in a stretch of entries fetches the memory for it.
    fn fetch_entries(&self, first: usize) {
        if self.entries.len() >= LARGE && first % ENTRIES_FETCHED < BATCH {
            pages::make_resident(&self.entries[first..self.entries.len().min(first + 2 * ENTRIES_FETCHED)]);
        }
    }

    #[inline]
    fn claim(&self, id: u32, owner: u32) -> bool {
        let current = &self.entries[id as usize].owner;
        owner < current.load(Relaxed) && owner < current.fetch_min(owner, Relaxed)
    }

    /// One more than the highest ID. A few below it are unused, and give empty or repeated strings.
    pub fn id_limit(&self) -> usize {
        self.id_limit as usize
    }

    #[inline]
    pub fn get(&self, id: u32) -> &'static [u8] {
        let entry = &self.entries[id as usize];
        let start = entry.start.load(Relaxed);
        if start.is_null() {
            return &[];
        }
        // SAFETY: pointer and length were stored together from one static slice. Writers ask only for IDs that a slot
        // has published, whose entries never change again; anyone else has the table after the writers have gone.
        unsafe { std::slice::from_raw_parts(start, entry.length.load(Relaxed) as usize) }
    }

    #[inline]
    pub fn owner(&self, id: u32) -> u32 {
        self.entries[id as usize].owner.load(Relaxed)
    }

    pub fn find(&self, string: &[u8]) -> Option<u32> {
        let hash = xxh3_64(string) as u32;
        std::iter::successors(Some(self.home(hash)), |&index| Some(self.after(index)))
            .map(|index| self.slots[index].load(Acquire))
            .take_while(|&slot| slot != 0)
            .find(|&slot| (slot >> 32) as u32 == hash && self.get(slot as u32) == string)
            .map(|slot| slot as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_lowest_owners_survive_growth() {
        let strings: Vec<&'static [u8]> = (0..5000).map(|number| &*format!("{number}").into_bytes().leak()).collect();
        let interner = Interner::new(0);
        let intern_all = |owner, strings: &[&'static [u8]]| -> Vec<u32> {
            let mut writer = interner.writer();
            let mut ids = |batch| writer.intern(batch, owner).iter().map(|found| found.id).collect::<Vec<_>>();
            strings.chunks(BATCH).flat_map(&mut ids).collect()
        };
        let (early, all) = (intern_all(7, &strings[..3000]), intern_all(9, &strings));
        assert_eq!(early, all[..3000]);
        assert_eq!(intern_all(2, &strings[..10]), all[..10]);

        let table = interner.finish();
        for (index, (&string, &id)) in strings.iter().zip(&all).enumerate() {
            assert_eq!((table.get(id), table.find(string)), (string, Some(id)));
            assert_eq!(table.owner(id), [2, 7, 9][usize::from(index >= 10) + usize::from(index >= 3000)]);
        }
        assert_eq!(table.find(b"absent"), None);
    }
}
