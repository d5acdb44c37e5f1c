//! The tables in which the loader looks dynamic symbols up.
//!
//! ```text
//! .gnu.hash   buckets | first hashed | Bloom words | shift    Bloom filter    buckets    a hash for each symbol
//! .hash       buckets | symbols                               buckets         a link for each symbol
//! ```

use super::dynamic_symbols::DynamicSymbols;
use super::write_all;
use crate::elf;

const BLOOM_BITS_FOR_A_SYMBOL: usize = 12;
const BLOOM_SHIFT: u32 = 26;

/// The loader's `h * 33 + byte`, eight bytes at a time: C++ names are long, and one step a byte is a chain of waits.
#[inline]
pub fn gnu_hash(name: &[u8]) -> u32 {
    let (words, rest) = name.as_chunks::<8>();
    let hash = words.iter().map(|word| u64::from_le_bytes(*word)).fold(5381u32, |hash, word| {
        let pairs = (word & 0x00ff_00ff_00ff_00ff) * 33 + (word >> 8 & 0x00ff_00ff_00ff_00ff);
        let quads = (pairs & 0x0000_ffff_0000_ffff) * (33 * 33) + (pairs >> 16 & 0x0000_ffff_0000_ffff);
        let sum = (quads as u32).wrapping_mul(33u32.pow(4)).wrapping_add((quads >> 32) as u32);
        hash.wrapping_mul(33u32.wrapping_pow(8)).wrapping_add(sum)
    });
    rest.iter().fold(hash, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into()))
}

pub fn gnu_bucket_count(hashed: usize) -> u32 {
    (hashed / 4) as u32 | 1
}

fn bloom_words(hashed: usize) -> usize {
    (hashed * BLOOM_BITS_FOR_A_SYMBOL / 64).next_power_of_two()
}

pub fn gnu_size(symbols: &DynamicSymbols) -> usize {
    let hashed = symbols.count - symbols.unhashed;
    16 + 8 * bloom_words(hashed) + 4 * (gnu_bucket_count(hashed) as usize + hashed)
}

pub fn write_gnu(symbols: &DynamicSymbols, out: &mut [u8]) {
    let (entries, first) = (&symbols.order()[symbols.unhashed..], symbols.unhashed as u32 + 1);
    let bucket_count = gnu_bucket_count(entries.len());
    let (mut bloom, mut buckets) = (vec![0u64; bloom_words(entries.len())], vec![0; bucket_count as usize]);
    let mut chains = vec![0; entries.len()];
    for (index, entry) in entries.iter().enumerate().rev() {
        let word = (entry.hash as usize / 64) & (bloom.len() - 1);
        bloom[word] |= 1 << (entry.hash % 64) | 1 << ((entry.hash >> BLOOM_SHIFT) % 64);
        let bucket = &mut buckets[(entry.hash % bucket_count) as usize];
        // The low bit marks the last symbol of a bucket.
        chains[index] = entry.hash & !1 | u32::from(*bucket == 0);
        *bucket = first + index as u32;
    }
    let header = [bucket_count, first, bloom.len() as u32, BLOOM_SHIFT];
    let bloom = bloom.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    write_all(out, header.into_iter().chain(bloom).chain(buckets).chain(chains).map(u32::to_le_bytes));
}

pub fn sysv_size(symbols: &DynamicSymbols) -> usize {
    4 * (2 + 2 * (symbols.count + 1))
}

pub fn write_sysv(symbols: &DynamicSymbols, out: &mut [u8]) {
    let count = symbols.count + 1;
    let (mut buckets, mut chains) = (vec![0; count], vec![0; count]);
    for (name, index) in symbols.names() {
        chains[index as usize] = std::mem::replace(&mut buckets[elf::hash(name) as usize % count], index);
    }
    write_all(out, [count as u32; 2].into_iter().chain(buckets).chain(chains).map(u32::to_le_bytes));
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_wide_hash_is_the_loaders() {
        let name: Vec<u8> = (0..200u32).map(|index| (index * 89 + 255) as u8).chain([0xff; 40]).collect();
        for start in 0..name.len() {
            assert_eq!(super::gnu_hash(&name[start..]), object::elf::gnu_hash(&name[start..]));
        }
    }
}
