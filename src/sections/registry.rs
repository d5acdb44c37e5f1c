//! Numbers the keys that many threads keep asking about. The numbers follow arrival, so they must decide no order.
//!
//! Most links have a few keys, which each thread's memo answers. Under `-r` every function's section has a name of its
//! own, so the table behind the memos is in shards and never hashes a key twice.

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crossbeam_utils::CachePadded;
use hashbrown::{DefaultHashBuilder, HashTable};

use crate::sys::lock;

const SHARDS: usize = 32;
const MEMO_SIZE: usize = 128;

pub struct Registry<K> {
    shards: [CachePadded<Mutex<HashTable<Known<K>>>>; SHARDS],
    hasher: DefaultHashBuilder,
    count: CachePadded<AtomicU32>,
}

#[derive(Clone, Copy)]
struct Known<K> {
    key: K,
    hash: u32,
    number: u32,
}

/// One thread's latest answers from one registry, which spare it the lock.
pub struct Memo<K>(Vec<Option<Known<K>>>);

impl<K> Default for Memo<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K> Default for Registry<K> {
    fn default() -> Self {
        Self { shards: Default::default(), hasher: DefaultHashBuilder::default(), count: CachePadded::default() }
    }
}

impl<K: Copy + Eq + Hash> Registry<K> {
    pub fn number(&self, key: K, memo: &mut Memo<K>) -> u32 {
        let whole_hash = self.hasher.hash_one(key);
        let (shard, hash) = ((whole_hash >> 32) as usize % SHARDS, whole_hash as u32);
        let is_same = |known: &Known<K>| known.hash == hash && known.key == key;
        memo.0.resize(MEMO_SIZE, None);
        let recent = &mut memo.0[hash as usize % MEMO_SIZE];
        if let Some(known) = recent.filter(is_same) {
            return known.number;
        }
        // The table reads both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let known = *lock(&self.shards[shard])
            .entry(widen(hash), is_same, |known| widen(known.hash))
            .or_insert_with(|| Known { key, hash, number: self.count.fetch_add(1, Relaxed) })
            .get();
        recent.insert(known).number
    }

    /// By number.
    pub fn keys(&self) -> Vec<K> {
        let shards = self.shards.each_ref().map(|shard| lock(shard));
        let mut keys = vec![None; self.count.load(Relaxed) as usize];
        shards.iter().flat_map(|shard| shard.iter()).for_each(|known| keys[known.number as usize] = Some(known.key));
        keys.into_iter().flatten().collect()
    }
}
