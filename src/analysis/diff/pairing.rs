//! Matching the links of two builds, which may have run in different folders.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::Pair;
use crate::analysis::libraries::stable_name;
use crate::analysis::summary::{self, Summary};

/// The links of one output. Never empty.
pub type Runs<'a> = Vec<&'a Summary>;

/// The pairs, and each side's outputs that have no partner.
pub fn pair<'a>(old: &'a [Summary], new: &'a [Summary], are_single_files: bool) -> (Vec<Pair<'a>>, [Vec<String>; 2]) {
    let mut sides = [old, new].map(group_by_output);
    let mut pairs = Vec::new();
    // The longer the end that two paths share, the surer the match.
    let deepest = sides.iter().flat_map(BTreeMap::keys).map(|path| path.iter().count()).max().unwrap_or(0);
    for length in (1..=deepest).rev() {
        let tail = |path: &Path| path.iter().skip(path.iter().count().saturating_sub(length)).collect();
        take_matches(&mut sides, &mut pairs, tail);
    }
    take_matches(&mut sides, &mut pairs, |path| stable_name(&path.to_string_lossy()).into_owned().into());
    if are_single_files {
        take_matches(&mut sides, &mut pairs, |_| PathBuf::new());
    }
    (pairs, sides.map(|side| side.into_values().map(|runs| runs[0].output.clone()).collect()))
}

fn group_by_output(summaries: &[Summary]) -> BTreeMap<PathBuf, Runs<'_>> {
    let mut groups: BTreeMap<PathBuf, Runs> = BTreeMap::new();
    for summary in summary::links(summaries) {
        groups.entry(summary.output_path()).or_default().push(summary);
    }
    // A link that stopped early would pass for a fast one.
    for runs in groups.values_mut().filter(|runs| runs.iter().any(|run| run.succeeded())) {
        runs.retain(|run| run.succeeded());
    }
    groups
}

/// Moves to `pairs` the outputs that have the same key, where each side has equally many with it.
fn take_matches<'a>(
    sides: &mut [BTreeMap<PathBuf, Runs<'a>>; 2],
    pairs: &mut Vec<Pair<'a>>,
    key: impl Fn(&Path) -> PathBuf,
) {
    let mut by_key: BTreeMap<PathBuf, [Vec<PathBuf>; 2]> = BTreeMap::new();
    for (side, groups) in sides.iter().enumerate() {
        groups.keys().for_each(|path| by_key.entry(key(path)).or_default()[side].push(path.clone()));
    }
    for [old, new] in by_key.into_values().filter(|[old, new]| old.len() == new.len()) {
        for (old, new) in old.iter().zip(&new) {
            pairs.extend(sides[0].remove(old).zip(sides[1].remove(new)).map(<[_; 2]>::from));
        }
    }
}
