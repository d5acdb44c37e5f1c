//! Tail merging, under `-O2`: a string that ends another is not stored again.
//!
//! Read backwards and sorted, a string comes just before those that it ends. Strings whose last two bytes differ have
//! nothing to share, so shards by those bytes are sorted in parallel. The sort compares eight bytes that it has cached,
//! and reads the next eight only of the strings that tie.

use std::ops::Range;

use super::Pieces;
use crate::interner::Table;
use crate::parallel;
use crate::sections::MergeKey;
use crate::symbols::Program;
use crate::sys::cpu::prefetch;
use crate::trace::{self, Detail};

const SHARDS: u32 = 256;
/// For strings of less than two bytes, which every shard sees.
const SHORT: u32 = SHARDS;

/// A string that lies `distance` bytes into another. That one may be a tail too, if this one is empty.
#[derive(Clone, Copy)]
pub struct Tail {
    pub id: u32,
    pub host: u32,
    pub distance: u32,
    pub is_empty: bool,
}

/// A group's number, and some of its tails. A short string may be in several lists.
pub type TailList = (usize, Vec<Tail>);

#[derive(Clone, Copy)]
struct Entry {
    /// Without its terminator.
    text: &'static [u8],
    /// Eight bytes from some way before its end, with the last of them highest; and how many there are, up to nine.
    key: u64,
    left: u8,
    ends_next: bool,
    id: u32,
    /// A group's number times one more than [`SHARDS`], plus the shard within it.
    shard: u64,
}

pub fn find(program: &Program, split: &[Vec<Pieces>], firsts: &[u32], tables: &[Table]) -> Vec<TailList> {
    let _phase = trace::phase!("Merge string tails");
    let keys = &program.sections.merge_keys;
    let by_object = program.map_objects("List strings", |file| {
        let mut entries = Vec::new();
        for (pieces, index) in split[file].iter().zip(firsts[file]..) {
            let (table, key) = (&tables[pieces.group as usize], &keys[pieces.group as usize]);
            let owned = pieces.kept.iter().filter(|piece| key.is_strings && table.owner(piece.id) == index);
            entries.extend(owned.map(|piece| Entry::new(table.get(piece.id), piece.id, pieces.group, key)));
        }
        entries.sort_unstable_by_key(|entry| entry.shard);
        entries
    });
    let mut shards: hashbrown::HashMap<u64, Vec<&[Entry]>> = Default::default();
    for entries in by_object.iter().flat_map(|entries| entries.chunk_by(|one, next| one.shard == next.shard)) {
        shards.entry(entries[0].shard).or_default().push(entries);
    }
    let mut numbers: Vec<u64> = shards.keys().copied().collect();
    numbers.sort_unstable();
    let tails_of_shard = |index: usize| {
        let (number, group) = (numbers[index], (numbers[index] / u64::from(SHARDS + 1)) as usize);
        let short = Some(shard_number(group as u32, SHORT)).filter(|&short| short != number);
        let mut entries = shards[&number].concat();
        entries.extend(short.and_then(|short| shards.get(&short)).into_iter().flatten().copied().flatten());
        sort_backwards(&mut entries);
        (group, choose_hosts(&entries, keys[group].align_log2))
    };
    parallel::map("Sort strings", numbers.len(), |_| Detail::None, tails_of_shard)
}

fn shard_number(group: u32, shard: u32) -> u64 {
    u64::from(group) * u64::from(SHARDS + 1) + u64::from(shard)
}

impl Entry {
    fn new(piece: &'static [u8], id: u32, group: u32, key: &MergeKey) -> Self {
        let text = &piece[..piece.len() - key.entry_size as usize];
        let shard = text.last_chunk().map_or(SHORT, |&[one, two]| (u32::from(one) * 31 + u32::from(two)) % SHARDS);
        let mut entry = Self { text, key: 0, left: 0, ends_next: false, id, shard: shard_number(group, shard) };
        entry.read_key(0);
        entry
    }

    /// `depth` bytes at the end have been compared already.
    #[inline]
    fn read_key(&mut self, depth: usize) {
        let rest = &self.text[..self.text.len() - depth];
        self.left = rest.len().min(9) as u8;
        self.key = match rest.last_chunk() {
            Some(&last) => u64::from_le_bytes(last),
            None => rest.iter().fold(0, |key, &byte| key >> 8 | u64::from(byte) << 56),
        };
    }
}

/// Also notes which strings end the next. They are distinct, so the result does not depend on their order before.
fn sort_backwards(all: &mut [Entry]) {
    let mut ties: Vec<(Range<usize>, usize)> = vec![(0..all.len(), 0)];
    while let Some((range, depth)) = ties.pop() {
        let entries = &mut all[range.clone()];
        for at in 0..if depth == 0 { 0 } else { entries.len() } {
            if let Some(ahead) = entries.get(at + 8) {
                prefetch(ahead.text.as_ptr_range().end.wrapping_sub(depth + 8));
            }
            entries[at].read_key(depth);
        }
        entries.sort_unstable_by_key(|entry| (entry.key, entry.left));
        let mut start = 0;
        for end in 1..=entries.len() {
            let (entry, next) = (entries[end - 1], entries.get(end));
            if next.is_some_and(|next| (next.key, next.left) == (entry.key, entry.left)) {
                continue;
            }
            let shared_bits = next.map(|next| (next.key ^ entry.key).leading_zeros().min(8 * u32::from(next.left)));
            entries[end - 1].ends_next = shared_bits.is_some_and(|bits| bits >= 8 * u32::from(entry.left));
            if end - start > 1 {
                ties.push((range.start + start..range.start + end, depth + 8));
            }
            start = end;
        }
    }
}

fn choose_hosts(sorted: &[Entry], align_log2: u8) -> Vec<Tail> {
    let (mut tails, Some(mut host)) = (Vec::new(), sorted.last()) else { return Vec::new() };
    for entry in sorted.iter().rev() {
        let distance = host.text.len().wrapping_sub(entry.text.len());
        if entry.ends_next && distance.trailing_zeros() >= align_log2.into() {
            tails.push(Tail {
                id: entry.id,
                host: host.id,
                distance: distance as u32,
                is_empty: entry.text.is_empty(),
            });
        } else {
            host = entry;
        }
    }
    tails
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::sections::placement::Slot;

    #[test]
    fn exactly_the_strings_that_end_others_are_tails() {
        let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() };
        let key = MergeKey { slot: Slot(0), entry_size: 1, align_log2: 0, is_strings: true };
        // Long runs of one byte make ties, and zeros occur in wide strings.
        let text = prop::collection::vec(prop_oneof![6 => Just(7u8), 1 => 0u8..2], 0..30);
        proptest!(config, |(texts in prop::collection::btree_set(text, 1..40))| {
            let texts: Vec<_> = texts.into_iter().collect();
            let entry = |(text, id): (&Vec<u8>, u32)| Entry::new([text, &[0][..]].concat().leak(), id, 0, &key);
            let mut entries: Vec<_> = texts.iter().zip(0..).map(entry).collect();
            sort_backwards(&mut entries);
            let tails = choose_hosts(&entries, 0);
            for tail in &tails {
                prop_assert_eq!(&texts[tail.host as usize][tail.distance as usize..], &texts[tail.id as usize]);
            }
            let ends_another = |text: &&Vec<u8>| texts.iter().any(|other| other != *text && other.ends_with(text));
            prop_assert_eq!(tails.len(), texts.iter().filter(ends_another).count());
        });
    }
}
