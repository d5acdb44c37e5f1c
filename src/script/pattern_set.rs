//! Matches a name against many patterns at once.
//!
//! A pattern without wildcards goes in a hash table. Any other is filed in a trie under its longest fixed part: its
//! prefix, its suffix or a run in its middle. A name is then tried only against the patterns whose part it holds.

use hashbrown::HashMap;

use super::pattern::Pattern;

/// Patterns, numbered from zero in the order given.
#[derive(Debug, Clone, Default)]
pub struct PatternSet {
    patterns: Vec<Pattern>,
    exact: HashMap<Box<[u8]>, Vec<u32>>,
    prefixes: Trie,
    infixes: Trie,
    infix_starts: Sieve,
    /// Keys are reversed.
    suffixes: Trie,
}

impl PatternSet {
    pub fn new(patterns: impl IntoIterator<Item = Pattern>) -> Self {
        let patterns: Vec<Pattern> = patterns.into_iter().collect();
        let mut exact: HashMap<Box<[u8]>, Vec<u32>> = HashMap::new();
        let (mut prefixes, mut infixes, mut suffixes) = (Vec::new(), Vec::new(), Vec::new());
        for (pattern, index) in patterns.iter().zip(0..) {
            let [prefix, infix, suffix] = pattern.fixed_parts();
            if let Some(name) = pattern.as_exact() {
                exact.entry(name.into()).or_default().push(index);
            } else if infix.len() > prefix.len().max(suffix.len()) {
                infixes.push((infix.to_vec(), index));
            } else if suffix.len() > prefix.len() {
                suffixes.push((suffix.iter().rev().copied().collect(), index));
            } else {
                prefixes.push((prefix.to_vec(), index));
            }
        }
        let infix_starts = Sieve::new(infixes.iter().map(|(key, _)| &key[..]));
        let [prefixes, infixes, suffixes] = [prefixes, infixes, suffixes].map(Trie::new);
        Self { patterns, exact, prefixes, infixes, infix_starts, suffixes }
    }

    pub fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn matches(&self, name: &[u8]) -> bool {
        self.first(name).is_some()
    }

    /// The lowest-numbered pattern that matches.
    pub fn first(&self, name: &[u8]) -> Option<usize> {
        self.first_where(name, |_| true)
    }

    /// The lowest-numbered pattern that matches and is accepted. `accept` is called in no particular order.
    pub fn first_where(&self, name: &[u8], mut accept: impl FnMut(usize) -> bool) -> Option<usize> {
        let mut best = None;
        self.candidates(name, |list| {
            let mut better = list.iter().map(|&index| index as usize).take_while(|&i| best.is_none_or(|best| i < best));
            best = better.find(|&index| self.patterns[index].matches(name) && accept(index)).or(best);
        });
        best
    }

    /// The highest-numbered pattern that matches.
    pub fn last(&self, name: &[u8]) -> Option<usize> {
        let mut best = None;
        self.candidates(name, |list| {
            let mut better = list.iter().rev().map(|&index| index as usize).take_while(|&index| Some(index) > best);
            best = better.find(|&index| self.patterns[index].matches(name)).or(best);
        });
        best
    }

    /// Every pattern that matches, in order.
    pub fn all(&self, name: &[u8]) -> Vec<usize> {
        let mut found = Vec::new();
        self.candidates(name, |list| found.extend(list.iter().map(|&index| index as usize)));
        found.sort_unstable();
        found.dedup();
        found.retain(|&index| self.patterns[index].matches(name));
        found
    }

    /// Visits ascending lists that together hold every pattern that matches.
    #[inline]
    fn candidates(&self, name: &[u8], mut visit: impl FnMut(&[u32])) {
        if let Some(list) = self.exact.get(name) {
            visit(list);
        }
        self.prefixes.walk(name.iter(), &mut visit);
        self.suffixes.walk(name.iter().rev(), &mut visit);
        self.infix_starts.find(name, |start| self.infixes.walk(name[start..].iter(), &mut visit));
    }
}

/// Rules out nearly all the places in a name where no key starts, by a hash of the next few bytes.
#[derive(Debug, Clone, Default)]
struct Sieve {
    /// How many bytes are hashed: up to eight, but no more than the shortest key has. Zero without keys.
    width: usize,
    bits: Vec<u64>,
}

impl Sieve {
    const HASH_BITS: u32 = 16;

    fn new<'a>(keys: impl Iterator<Item = &'a [u8]> + Clone) -> Self {
        let Some(width) = keys.clone().map(|key| key.len().min(8)).min() else { return Self::default() };
        let mut sieve = Self { width, bits: vec![0; (1 << Self::HASH_BITS) / 64] };
        for key in keys {
            let hash = sieve.hash(key[..width].iter().fold(0, |window, &byte| window << 8 | u64::from(byte)));
            sieve.bits[hash / 64] |= 1 << (hash % 64);
        }
        sieve
    }

    /// The latest byte of `window` is its lowest.
    #[inline]
    fn hash(&self, window: u64) -> usize {
        let own = window & u64::MAX >> (64 - 8 * self.width);
        (own.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - Self::HASH_BITS)) as usize
    }

    /// Visits each offset at which a key may start.
    #[inline]
    fn find(&self, name: &[u8], mut visit: impl FnMut(usize)) {
        let mut window = 0;
        for (at, &byte) in name.iter().enumerate().take_while(|_| self.width != 0) {
            window = window << 8 | u64::from(byte);
            let hash = self.hash(window);
            if self.bits[hash / 64] >> (hash % 64) & 1 != 0 && at + 1 >= self.width {
                visit(at + 1 - self.width);
            }
        }
    }
}

/// Nodes are in breadth-first order, so a node's children are neighbours, and so are the bytes that lead to them.
#[derive(Debug, Clone, Default)]
struct Trie {
    nodes: Vec<Node>,
    /// The byte that leads to each node.
    labels: Vec<u8>,
    /// In the order of their keys.
    values: Vec<u32>,
}

#[derive(Debug, Clone)]
struct Node {
    children: std::ops::Range<u32>,
    /// Those whose key ends here.
    values: std::ops::Range<u32>,
}

impl Trie {
    fn new(mut entries: Vec<(Vec<u8>, u32)>) -> Self {
        if entries.is_empty() {
            return Self::default();
        }
        entries.sort_unstable();
        let values = entries.iter().map(|entry| entry.1).collect();
        let mut trie = Self { nodes: Vec::new(), labels: vec![0], values };
        let mut pending = std::collections::VecDeque::from([(0..entries.len(), 0)]);
        while let Some((below, depth)) = pending.pop_front() {
            let mut next = below.start + entries[below.clone()].partition_point(|entry| entry.0.len() == depth);
            let values = below.start as u32..next as u32;
            let first_child = trie.labels.len() as u32;
            for child in entries[next..below.end].chunk_by(|a, b| a.0[depth] == b.0[depth]) {
                trie.labels.push(child[0].0[depth]);
                pending.push_back((next..next + child.len(), depth + 1));
                next += child.len();
            }
            trie.nodes.push(Node { children: first_child..trie.labels.len() as u32, values });
        }
        trie
    }

    /// Visits the values of every key that `bytes` starts with.
    #[inline]
    fn walk<'a>(&self, mut bytes: impl Iterator<Item = &'a u8>, visit: &mut impl FnMut(&[u32])) {
        let mut next = self.nodes.first();
        while let Some(Node { children, values }) = next {
            if !values.is_empty() {
                visit(&self.values[values.start as usize..values.end as usize]);
            }
            let Some(byte) = bytes.next() else { return };
            let labels = &self.labels[children.start as usize..children.end as usize];
            next = labels.iter().position(|label| label == byte).map(|nth| &self.nodes[children.start as usize + nth]);
        }
    }
}
