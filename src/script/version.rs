//! Gives symbols the versions that version scripts ask for.
//!
//! Among the patterns that match, the first exact name wins, then the wildcard in the last node, then a lone `*`.
//! Within a node, `global:` beats `local:`.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::ast::{Location, SymbolPattern, VersionNode};
use super::pattern::{Pattern, PatternSet};
use crate::cxx_names::{demangle, without_spare_spaces};
use crate::diagnostic::Result;

/// The index of a symbol that is not exported.
pub const LOCAL: u16 = 0;
/// The index of an exported symbol without a version.
pub const GLOBAL: u16 = 1;
/// The index of the first named node; the others follow in order.
pub const FIRST_NAMED: u16 = 2;
/// The top bit of an index marks a hidden version.
const MAX_VERSIONS: usize = 0x7fff - FIRST_NAMED as usize;

#[derive(Debug, Default)]
pub struct VersionMatcher {
    plain: Rules,
    /// Matched against demangled names without their spare spaces.
    cxx_names: Rules,
    /// Matched against demangled names.
    cxx_wildcards: Rules,
}

/// Patterns, strongest first.
#[derive(Debug, Default)]
struct Rules {
    patterns: PatternSet,
    outcomes: Vec<Outcome>,
}

#[derive(Debug)]
struct Outcome {
    /// Lower is stronger.
    rank: (Strength, usize),
    version: u16,
    was_used: AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Exact,
    Wildcard,
    Everything,
}

impl VersionMatcher {
    /// `nodes` are those of all version scripts and `VERSION` commands, in order.
    pub fn new(nodes: &[VersionNode]) -> Result<Self> {
        check_names(nodes)?;
        let (mut plain, mut cxx_names, mut cxx_wildcards) = (Vec::new(), Vec::new(), Vec::new());
        for (index, node) in nodes.iter().enumerate() {
            let version = if node.name.is_empty() { GLOBAL } else { FIRST_NAMED + index as u16 };
            for (side, patterns, version) in [(0, &node.globals, version), (1, &node.locals, LOCAL)] {
                for SymbolPattern { pattern, is_cxx } in patterns {
                    let rank = match pattern.as_exact() {
                        Some(_) => (Strength::Exact, 2 * index + side),
                        None if pattern.matches_everything() => {
                            (Strength::Everything, 2 * (nodes.len() - index) + side)
                        }
                        None => (Strength::Wildcard, 2 * (nodes.len() - index) + side),
                    };
                    let outcome = Outcome { rank, version, was_used: AtomicBool::new(false) };
                    match pattern.as_exact() {
                        Some(name) if *is_cxx => cxx_names.push((Pattern::exact(&without_spare_spaces(name)), outcome)),
                        _ if *is_cxx && rank.0 == Strength::Wildcard => cxx_wildcards.push((pattern.clone(), outcome)),
                        _ => plain.push((pattern.clone(), outcome)),
                    }
                }
            }
        }
        let [plain, cxx_names, cxx_wildcards] = [plain, cxx_names, cxx_wildcards].map(Rules::new);
        Ok(Self { plain, cxx_names, cxx_wildcards })
    }

    /// A matcher that finds [`GLOBAL`] for the names in a dynamic list.
    pub fn from_list(globals: Vec<SymbolPattern>) -> Result<Self> {
        let location = Location::built_in();
        Self::new(&[VersionNode { name: Vec::new(), parents: Vec::new(), globals, locals: Vec::new(), location }])
    }

    pub fn is_empty(&self) -> bool {
        [&self.plain, &self.cxx_names, &self.cxx_wildcards].iter().all(|rules| rules.outcomes.is_empty())
    }

    /// The version index of the defined symbol `name`, if any pattern matches it.
    pub fn find(&self, name: &[u8]) -> Option<u16> {
        let plain = self.plain.find(name);
        let may_win = |best: &Outcome| plain.is_none_or(|plain| best.rank < plain.rank);
        let has_cxx_names = !self.cxx_names.outcomes.is_empty();
        if !has_cxx_names && !self.cxx_wildcards.outcomes.first().is_some_and(may_win) {
            return plain.map(|outcome| outcome.version);
        }
        let demangled = demangle(name);
        let name = demangled.as_ref().map_or(name, String::as_bytes);
        let exact = has_cxx_names.then(|| self.cxx_names.find(&without_spare_spaces(name))).flatten();
        let outcomes = [plain, exact, self.cxx_wildcards.find(name)];
        outcomes.into_iter().flatten().min_by_key(|outcome| outcome.rank).map(|outcome| outcome.version)
    }

    /// The exact global names, with their versions, that [`Self::find`] was never asked about.
    pub fn unused_names(&self) -> impl Iterator<Item = (&[u8], u16)> {
        [&self.plain, &self.cxx_names].into_iter().flat_map(|rules| {
            let was_used = |index: usize| rules.outcomes[index].was_used.load(Relaxed);
            rules.patterns.patterns().iter().zip(&rules.outcomes).filter_map(move |(pattern, outcome)| {
                let is_open = outcome.version != LOCAL && !outcome.was_used.load(Relaxed);
                // A name that is listed twice is marked only where it first stands.
                let name =
                    pattern.as_exact().filter(|name| is_open && !rules.patterns.first(name).is_some_and(was_used));
                name.map(|name| (name, outcome.version))
            })
        })
    }
}

impl Rules {
    fn new(mut rules: Vec<(Pattern, Outcome)>) -> Self {
        rules.sort_by_key(|(_, outcome)| outcome.rank);
        let (patterns, outcomes): (Vec<_>, _) = rules.into_iter().unzip();
        Self { patterns: PatternSet::new(patterns), outcomes }
    }

    fn find(&self, name: &[u8]) -> Option<&Outcome> {
        let outcome = &self.outcomes[self.patterns.first(name)?];
        // Threads would fight over a wildcard's flag.
        if outcome.rank.0 == Strength::Exact {
            outcome.was_used.store(true, Relaxed);
        }
        Some(outcome)
    }
}

fn check_names(nodes: &[VersionNode]) -> Result<()> {
    if let Some(node) = nodes.get(MAX_VERSIONS) {
        return Err(node.location.error(format_args!("more than {MAX_VERSIONS} versions")));
    }
    let mut names = HashSet::new();
    for node in nodes {
        if node.name.is_empty() != nodes[0].name.is_empty() {
            let message = "anonymous version definition is used in combination with other version definitions";
            return Err(node.location.error(message));
        } else if !node.name.is_empty() && !names.insert(&node.name) {
            return Err(node.location.error(format_args!("duplicate version: {}", node.name.as_bstr())));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::script::parse_version_script;

    fn matcher(text: &str) -> Result<VersionMatcher> {
        VersionMatcher::new(&parse_version_script("v.map".as_ref(), text.as_bytes())?)
    }

    fn versions<const N: usize>(text: &str, names: [&str; N]) -> [Option<u16>; N] {
        let matcher = matcher(text).unwrap();
        names.map(|name| matcher.find(name.as_bytes()))
    }

    #[test]
    fn exact_name_then_last_wildcard_then_star() {
        let script = "A { io_raw_end; io_*; }; B { io_raw_*; local: io_r*; } A; C { *; } B;";
        assert_eq!(versions(script, ["io_raw_end", "io_x", "io_raw_x", "io_r", "x"]), [2, 2, 3, LOCAL, 4].map(Some));
        assert_eq!(versions("{global:a*;local:ab;};", ["ab", "ac", "b"]), [Some(LOCAL), Some(GLOBAL), None]);
        assert_eq!(versions("{ \"a*\"; local: *; };", ["a*", "ab"]), [GLOBAL, LOCAL].map(Some));
    }

    #[test]
    fn cxx_patterns_see_demangled_names() {
        let script = r#"{ extern "C++" { "n::f(char const *)"; local::*; plain }; local: extern "C++" { n::*; }; };"#;
        let names = ["_ZN1n1fEPKc", "_ZN1n1fEi", "_ZN5local1gEv", "plain", "_Z1hv"];
        assert_eq!(versions(script, names), [Some(GLOBAL), Some(LOCAL), Some(GLOBAL), Some(GLOBAL), None]);
    }

    #[test]
    fn names_that_match_nothing_are_listed() {
        let matcher = matcher(r#"A { a; b; c*; local: d; }; B { a; extern "C++" { "f()"; "g()"; }; };"#).unwrap();
        assert_eq!([matcher.find(b"a"), matcher.find(b"_Z1fv")], [Some(2), Some(3)]);
        assert_eq!(matcher.unused_names().collect::<Vec<_>>(), [(&b"b"[..], 2), (b"g()", 3)]);
    }

    #[test]
    fn clashing_nodes_are_refused() {
        assert!(matcher("{ a; }; V { b; };").unwrap_err().to_string().contains("anonymous version"));
        assert!(matcher("V { a; }; V { b; };").unwrap_err().to_string().contains("duplicate version: V"));
    }
}
