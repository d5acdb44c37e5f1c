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
        let [prefixes, infixes, suffixes] = [prefixes, infixes, suffixes].map(Trie::new);
        Self { patterns, exact, prefixes, infixes, suffixes }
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
        if !self.infixes.nodes.is_empty() {
            for start in (0..name.len()).filter(|&start| self.infixes.starts_key[usize::from(name[start])]) {
                self.infixes.walk(name[start..].iter(), &mut visit);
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
    /// For each byte value, whether the root has that child.
    starts_key: Vec<bool>,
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
        let mut trie = Self { nodes: Vec::new(), labels: vec![0], values, starts_key: vec![false; 256] };
        entries.iter().filter_map(|entry| entry.0.first()).for_each(|&byte| trie.starts_key[usize::from(byte)] = true);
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
