//! Numbers the few keys that many threads keep asking about. The numbers follow arrival, so they must decide no order.

use std::hash::Hash;
use std::sync::Mutex;

use hashbrown::HashMap;

use crate::sys::lock;

pub struct Registry<K>(Mutex<HashMap<K, u32>>);

/// One thread's answers from one registry, which spare it the lock.
pub type Memo<K> = HashMap<K, u32>;

impl<K> Default for Registry<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Copy + Eq + Hash> Registry<K> {
    pub fn number(&self, key: K, memo: &mut Memo<K>) -> u32 {
        *memo.entry(key).or_insert_with(|| {
            let mut numbers = lock(&self.0);
            let next = numbers.len() as u32;
            *numbers.entry(key).or_insert(next)
        })
    }

    /// By number.
    pub fn keys(&self) -> Vec<K> {
        let mut numbered: Vec<_> = lock(&self.0).iter().map(|(&key, &number)| (number, key)).collect();
        numbered.sort_unstable_by_key(|pair| pair.0);
        numbered.into_iter().map(|pair| pair.1).collect()
    }
}
