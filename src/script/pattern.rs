//! Shell-style patterns over bytes: `*`, `?`, `[a-z]`, `[!a-z]` and `\` before a special character.
//!
//! Every text is a valid pattern: a `[` that is never closed stands for itself.

use std::fmt::{self, Debug, Display};

use bstr::ByteSlice;

pub use super::pattern_set::PatternSet;

#[derive(Clone, PartialEq, Eq)]
pub struct Pattern {
    text: Box<[u8]>,
    /// `None` if the pattern matches its own text and nothing else.
    glob: Option<Box<Glob>>,
}

/// A pattern as `prefix`, `middle`, `suffix`, where the middle starts and ends with a wildcard or is empty.
#[derive(Clone, PartialEq, Eq)]
struct Glob {
    prefix: Vec<u8>,
    middle: Vec<Atom>,
    suffix: Vec<u8>,
}

#[derive(Clone, PartialEq, Eq)]
enum Atom {
    Star,
    Bytes(Vec<u8>),
    /// A bit for each byte value.
    Class([u64; 4]),
}

impl Pattern {
    pub fn new(text: &[u8]) -> Self {
        let is_special = |byte: &u8| matches!(byte, b'*' | b'?' | b'[' | b'\\');
        Self { text: text.into(), glob: text.iter().any(is_special).then(|| Box::new(Glob::new(text))) }
    }

    /// A pattern in which no character is special.
    pub fn exact(name: &[u8]) -> Self {
        Self { text: name.into(), glob: None }
    }

    /// As it was written.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The one name that matches, if the pattern has no wildcard.
    pub fn as_exact(&self) -> Option<&[u8]> {
        match &self.glob {
            None => Some(&self.text),
            Some(glob) => glob.middle.is_empty().then_some(&glob.prefix),
        }
    }

    pub fn matches_everything(&self) -> bool {
        self.glob.as_ref().is_some_and(|g| g.prefix.is_empty() && g.suffix.is_empty() && g.middle == [Atom::Star])
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        match &self.glob {
            None => *self.text == *name,
            Some(glob) => glob.matches(name),
        }
    }

    /// What every match starts with, contains (the longest such run) and ends with.
    pub(super) fn fixed_parts(&self) -> [&[u8]; 3] {
        let Some(glob) = &self.glob else { return [&self.text, b"", b""] };
        let runs =
            glob.middle.iter().filter_map(|atom| if let Atom::Bytes(run) = atom { Some(&run[..]) } else { None });
        [&glob.prefix, runs.max_by_key(|run| run.len()).unwrap_or_default(), &glob.suffix]
    }
}

impl Glob {
    fn new(mut text: &[u8]) -> Self {
        let mut atoms = Vec::new();
        // Once one `[` has found no `]`, none after it will.
        let mut may_close = true;
        while let Some((&first, rest)) = text.split_first() {
            text = rest;
            let byte = match (first, rest) {
                (b'*', _) => {
                    if atoms.last() != Some(&Atom::Star) {
                        atoms.push(Atom::Star);
                    }
                    continue;
                }
                (b'?', _) => {
                    atoms.push(Atom::Class([u64::MAX; 4]));
                    continue;
                }
                (b'[', _) if may_close => {
                    if let Some((class, rest)) = parse_class(rest) {
                        atoms.push(class);
                        text = rest;
                        continue;
                    }
                    may_close = false;
                    first
                }
                (b'\\', [escaped, rest @ ..]) => {
                    text = rest;
                    *escaped
                }
                _ => first,
            };
            match atoms.last_mut() {
                Some(Atom::Bytes(run)) => run.push(byte),
                _ => atoms.push(Atom::Bytes(vec![byte])),
            }
        }
        let mut take_run = |index: usize| match atoms.get_mut(index) {
            Some(Atom::Bytes(run)) => std::mem::take(run),
            _ => Vec::new(),
        };
        let prefix = take_run(0);
        atoms.retain(|atom| *atom != Atom::Bytes(Vec::new()));
        let suffix = match atoms.pop_if(|atom| matches!(atom, Atom::Bytes(_))) {
            Some(Atom::Bytes(run)) => run,
            _ => Vec::new(),
        };
        Self { prefix, middle: atoms, suffix }
    }

    fn matches(&self, name: &[u8]) -> bool {
        let Some(mut name) = name.strip_prefix(&*self.prefix).and_then(|rest| rest.strip_suffix(&*self.suffix)) else {
            return false;
        };
        // The pieces between stars have fixed lengths, so each may take its leftmost place: no backtracking.
        let mut pieces = self.middle.split(|atom| *atom == Atom::Star);
        let Some(rest) = pieces.next().and_then(|first| strip_piece(first, name)) else { return false };
        name = rest;
        let Some(last) = pieces.next_back() else { return name.is_empty() };
        for piece in pieces {
            let Some(rest) = skip_past_piece(piece, name) else { return false };
            name = rest;
        }
        let length: usize = last.iter().map(|atom| if let Atom::Bytes(run) = atom { run.len() } else { 1 }).sum();
        name.len().checked_sub(length).is_some_and(|start| strip_piece(last, &name[start..]).is_some())
    }
}

/// The class that `text` starts with, just after its `[`, and the text after its `]`.
fn parse_class(text: &[u8]) -> Option<(Atom, &[u8])> {
    let negated = matches!(text.first(), Some(b'!' | b'^'));
    let text = &text[usize::from(negated)..];
    // A `]` in first place is a member.
    let end = 1 + text.get(1..)?.find_byte(b']')?;
    let mut members = &text[..end];
    let mut bits = [0u64; 4];
    loop {
        let range;
        (range, members) = match members {
            [low, b'-', high, rest @ ..] => (*low..=*high, rest),
            [byte, rest @ ..] => (*byte..=*byte, rest),
            [] => break,
        };
        range.for_each(|byte| bits[usize::from(byte / 64)] |= 1 << (byte % 64));
    }
    Some((Atom::Class(if negated { bits.map(|word| !word) } else { bits }), &text[end + 1..]))
}

fn strip_piece<'a>(piece: &[Atom], name: &'a [u8]) -> Option<&'a [u8]> {
    piece.iter().try_fold(name, |name, atom| match (atom, name) {
        (Atom::Bytes(run), _) => name.strip_prefix(&**run),
        (Atom::Class(bits), [byte, rest @ ..]) if bits[usize::from(byte / 64)] >> (byte % 64) & 1 != 0 => Some(rest),
        _ => None,
    })
}

fn skip_past_piece<'a>(piece: &[Atom], name: &'a [u8]) -> Option<&'a [u8]> {
    match piece {
        [Atom::Bytes(run)] => name.find(run).map(|start| &name[start + run.len()..]),
        _ => (0..name.len()).find_map(|start| strip_piece(piece, &name[start..])),
    }
}

impl Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self.text.as_bstr(), f)
    }
}

impl Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Debug::fmt(self.text.as_bstr(), f)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn classes_and_escapes() {
        for (pattern, matching, other) in [
            (".text.*", ".text.", ".text"),
            ("[a-c]x[!0-9]", "bxy", "bx1"),
            ("[]-]", "]", "a"),
            ("a\\*", "a*", "ab"),
            ("a[", "a[", "a"),
            ("operator[]*", "operator[](int)", "operator"),
        ] {
            let pattern = Pattern::new(pattern.as_bytes());
            assert!(pattern.matches(matching.as_bytes()) && !pattern.matches(other.as_bytes()), "{pattern}");
        }
        assert!(!Pattern::new(("*a".repeat(100) + "*b*").as_bytes()).matches(&[b'a'; 10_000]));
    }

    fn by_backtracking(pattern: &[u8], name: &[u8]) -> bool {
        match (pattern, name) {
            ([b'*', rest @ ..], _) => (0..=name.len()).any(|skip| by_backtracking(rest, &name[skip..])),
            ([wanted, rest @ ..], [byte, tail @ ..]) => [b'?', *byte].contains(wanted) && by_backtracking(rest, tail),
            _ => pattern.is_empty() && name.is_empty(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() })]

        #[test]
        fn sets_agree_with_backtracking(texts in prop::collection::vec("[ab*?]{0,6}", 0..30), name in "[ab]{0,7}") {
            let name = name.as_bytes();
            let set = PatternSet::new(texts.iter().map(|text| Pattern::new(text.as_bytes())));
            let expected: Vec<usize> = (0..texts.len()).filter(|&i| by_backtracking(texts[i].as_bytes(), name)).collect();
            prop_assert_eq!(set.first(name), expected.first().copied());
            prop_assert_eq!(set.last(name), expected.last().copied());
            prop_assert_eq!(set.first_where(name, |i| i % 2 == 1), expected.iter().copied().find(|i| i % 2 == 1));
            prop_assert_eq!(set.all(name), expected);
        }
    }
}
