//! The index's names: a hash table that leads to each name and to the list of units that have it.
//!
//! A name belongs to the first object that has it, which numbers it and writes it and its list.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::put;
use super::units::Units;
use crate::diagnostic::Result;
use crate::interner::{BATCH, Interner};
use crate::symbols::Program;
use crate::sys::cpu::prefetch;
use crate::{ensure, parallel};

const SLOTS_IN_A_PIECE: usize = 1 << 15;

#[derive(Default)]
pub struct Names {
    objects: Vec<Owned>,
    /// By number: the name's hash, its offset and the offset of its list.
    records: Vec<[AtomicU32; 3]>,
    /// Each is a name's number, inverted; or zero.
    slots: Vec<AtomicU32>,
    /// Each list is a count and then its units, which are in no order yet.
    lists: Vec<AtomicU32>,
}

/// One object's names.
#[derive(Default)]
struct Owned {
    names: Vec<(u32, &'static [u8])>,
    /// Its names, the words of their lists, and the bytes of their text: how many precede them, and how many they are.
    before: [u64; 3],
    counts: [u64; 3],
}

/// A name's ID, and its kind above the number of a unit that has it.
type Mention = (u32, u32);

impl Names {
    pub fn gather(program: &Program, objects: &[Units], first_units: &[u32]) -> Result<Self> {
        let sets = objects.iter().flat_map(|units| &units.name_sets);
        // Most names are in many units.
        let interner = Interner::new(sets.map(|(_, set)| set.entries.len()).sum::<usize>() / 256);
        let (mentions, claimed): (Vec<_>, Vec<_>) = program
            .map_objects("Intern names", |file| intern(&objects[file], file, first_units[file], &interner))
            .into_iter()
            .unzip();
        let table = interner.finish();
        // By ID: at first the length of its list, and then where the list's next unit goes.
        let cursors: Vec<AtomicU32> = parallel::table(table.id_limit());
        program.map_objects("Count names", |file| {
            for &(id, _) in &mentions[file] {
                cursors[id as usize].fetch_add(1, Relaxed);
            }
        });
        let detail = |file| program.detail(file);
        let mut objects = parallel::map_items("Measure names", claimed, detail, |file, mut names| {
            names.retain(|&(id, _)| table.owner(id) as usize == file);
            let words = names.iter().map(|&(id, _)| 1 + u64::from(cursors[id as usize].load(Relaxed))).sum();
            let counts = [names.len() as u64, words, names.iter().map(|(_, name)| name.len() as u64 + 1).sum()];
            Owned { names, before: [0; 3], counts }
        });
        let mut totals = [0; 3];
        for owned in &mut objects {
            (owned.before, totals) = (totals, [0, 1, 2].map(|at| totals[at] + owned.counts[at]));
        }
        let [count, words, bytes] = totals;
        ensure!(8 * count + 4 * words + bytes <= u32::MAX.into(), "--gdb-index: the names take more than 4 GiB");

        let names = Self {
            objects,
            records: parallel::table(count as usize),
            slots: parallel::table((count as usize * 4 / 3 + 1).next_power_of_two().max(2)),
            lists: parallel::table(words as usize),
        };
        program.map_objects("Place names", |file| names.place(&names.objects[file], &cursors));
        program.map_objects("Hash names", |file| {
            let Owned { before, counts, .. } = names.objects[file];
            (before[0]..before[0] + counts[0]).for_each(|number| names.insert(number as u32));
            for &(id, unit) in &mentions[file] {
                names.lists[cursors[id as usize].fetch_add(1, Relaxed) as usize].store(unit, Relaxed);
            }
        });
        Ok(names)
    }

    fn place(&self, owned: &Owned, cursors: &[AtomicU32]) {
        let (mut word, mut text) = (owned.before[1] as u32, 4 * self.lists.len() as u32 + owned.before[2] as u32);
        for (&(id, name), record) in owned.names.iter().zip(&self.records[owned.before[0] as usize..]) {
            let length = cursors[id as usize].load(Relaxed);
            cursors[id as usize].store(word + 1, Relaxed);
            self.lists[word as usize].store(length, Relaxed);
            record.iter().zip([hash(name), text, 4 * word]).for_each(|(field, value)| field.store(value, Relaxed));
            (word, text) = (word + 1 + length, text + name.len() as u32 + 1);
        }
    }

    /// A lower number takes a slot from a higher one, which moves on. The table thus ends up as if one thread had
    /// inserted the names in order.
    fn insert(&self, mut number: u32) {
        let (mask, hash_of) = (self.slots.len() - 1, |number: u32| self.records[number as usize][0].load(Relaxed));
        if let Some(ahead) = self.records.get(number as usize + 8) {
            prefetch(&self.slots[ahead[0].load(Relaxed) as usize & mask]);
        }
        let mut slot = hash_of(number) as usize & mask;
        while let other @ 1.. = self.slots[slot].fetch_max(!number, Relaxed) {
            number = number.max(!other);
            slot = (slot + (hash_of(number).wrapping_mul(17) as usize | 1)) & mask;
        }
    }

    /// The bytes of an object's lists, and of its names.
    pub fn sizes(&self, file: usize) -> (u64, u64) {
        (4 * self.objects[file].counts[1], self.objects[file].counts[2])
    }

    pub fn table_pieces(&self) -> impl Iterator<Item = u64> {
        self.slots.chunks(SLOTS_IN_A_PIECE).map(|slots| 8 * slots.len() as u64)
    }

    pub fn write_table(&self, piece: usize, out: &mut [u8]) {
        for (out, slot) in out.as_chunks_mut().0.iter_mut().zip(&self.slots[piece * SLOTS_IN_A_PIECE..]) {
            let offsets =
                |[_, text, list]: &[AtomicU32; 3]| u64::from(list.load(Relaxed)) << 32 | u64::from(text.load(Relaxed));
            *out = self.records.get(!slot.load(Relaxed) as usize).map_or(0, offsets).to_le_bytes();
        }
    }

    pub fn write_lists(&self, file: usize, out: &mut [u8]) {
        let mut words = out.as_chunks_mut::<4>().0;
        for (out, word) in words.iter_mut().zip(&self.lists[self.objects[file].before[1] as usize..]) {
            *out = word.load(Relaxed).to_le_bytes();
        }
        while let [length, rest @ ..] = words {
            let units;
            (units, words) = rest.split_at_mut(u32::from_le_bytes(*length) as usize);
            units.sort_unstable_by_key(|&unit| u32::from_le_bytes(unit).rotate_left(8));
        }
    }

    pub fn write_names(&self, file: usize, mut out: &mut [u8]) {
        for (_, name) in &self.objects[file].names {
            put(&mut out, name);
            put(&mut out, &[0]);
        }
    }
}

/// Returns the object's mentions, and the names that it may own.
fn intern(
    units: &Units,
    file: usize,
    first_unit: u32,
    interner: &Interner,
) -> (Vec<Mention>, Vec<(u32, &'static [u8])>) {
    let (mut mentions, mut claimed, mut writer) = (Vec::new(), Vec::new(), interner.writer());
    let (mut kinds, mut names) = (Vec::with_capacity(BATCH), Vec::with_capacity(BATCH));
    for &(unit, mut set) in &units.name_sets {
        let mut is_over = false;
        while !is_over {
            kinds.clear();
            names.clear();
            for (kind, name) in set.by_ref().take(BATCH) {
                kinds.push(kind);
                names.push(name);
            }
            is_over = names.len() < BATCH;
            for ((found, &kind), &name) in writer.intern(&names, file as u32).iter().zip(&kinds).zip(&names) {
                mentions.push((found.id, u32::from(kind) << 24 | (first_unit + unit)));
                claimed.extend(found.claimed.then_some((found.id, name)));
            }
        }
    }
    (mentions, claimed)
}

/// The one that gdb's manual gives for versions 5 and later.
fn hash(name: &[u8]) -> u32 {
    name.iter()
        .fold(0u32, |hash, byte| hash.wrapping_mul(67).wrapping_add(byte.to_ascii_lowercase().into()).wrapping_sub(113))
}
