//! What changed between two links, or between the links of two builds.
//!
//! Links are paired by output. Where one output was linked several times, each figure is the median of its runs.

mod flags;
mod pairing;
mod text;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use self::pairing::Runs;
use super::model::InputRow;
use super::summary::{LinkFigures, Summary};
use crate::diagnostic::Result;
use crate::ensure;

/// Every figure is summed over the paired links, except memory, which is the largest.
#[derive(Debug, Serialize)]
pub struct Diff {
    pub wall_us: Change,
    /// Of the total time.
    pub percent: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_rss_bytes: Option<Change>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<Change>,
    /// Largest change first, as are phases and links.
    pub inputs: Vec<InputChange>,
    pub phases: Vec<NamedChange>,
    pub flags_added: Vec<String>,
    pub flags_removed: Vec<String>,
    pub links: Vec<NamedChange>,
    /// Outputs that have no partner, and so count in no figure.
    pub only_old: Vec<String>,
    pub only_new: Vec<String>,
    /// Outputs whose every run on one side failed or was interrupted.
    pub unfinished: Vec<String>,
}

/// A side is `None` if the thing does not appear there.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Change {
    pub old: Option<u64>,
    pub new: Option<u64>,
    pub change: i128,
}

#[derive(Debug, Serialize)]
pub struct NamedChange {
    pub name: String,
    pub time_us: Change,
}

#[derive(Debug, Serialize)]
pub struct InputChange {
    pub name: String,
    pub time_us: Change,
    pub bytes_read: Change,
    pub bytes_kept: Change,
}

type Pair<'a> = [Runs<'a>; 2];

impl Diff {
    /// `are_single_files` pairs the two sides whatever their outputs are called.
    pub fn of(old: &[Summary], new: &[Summary], are_single_files: bool) -> Result<Self> {
        let (pairs, [only_old, only_new]) = pairing::pair(old, new, are_single_files);
        ensure!(!pairs.is_empty(), "the two sides have no output in common");
        let link = |[old, new]: &Pair| {
            let [old_us, new_us] = [old, new].map(|runs| median(runs.iter().map(|run| run.wall_us).collect()));
            NamedChange { name: new[0].output.clone(), time_us: Change::new(Some(old_us), Some(new_us)) }
        };
        let mut links: Vec<NamedChange> = pairs.iter().map(link).collect();
        links.sort_by_key(|link| Reverse(link.time_us.change.abs()));
        let wall_us = links.iter().fold(Change::default(), |sum, link| sum.combine(link.time_us, u64::saturating_add));

        // What follows, apart from phases, only rld's traces tell.
        let own: Vec<&Pair> = pairs.iter().filter(|pair| pair.iter().flatten().all(|run| run.link.is_some())).collect();
        let flags = |side: usize| -> BTreeSet<(usize, String)> {
            let of_pair =
                |(index, pair): (usize, &&Pair)| flags::of(pair[side][0]).into_iter().map(move |it| (index, it));
            own.iter().enumerate().flat_map(of_pair).collect()
        };
        let only_in = |side: usize| {
            let distinct: BTreeSet<String> =
                flags(side).difference(&flags(1 - side)).map(|(_, it)| it.clone()).collect();
            distinct.into_iter().collect()
        };
        let unfinished = pairs.iter().filter(|pair| pair.iter().any(|runs| !runs[0].succeeded()));
        Ok(Self {
            wall_us,
            percent: wall_us.percent().unwrap_or(0.0),
            cpu_us: link_figure(&own, |link| Some(link.cpu_us), u64::saturating_add),
            peak_rss_bytes: link_figure(&own, |link| Some(link.peak_rss_bytes), u64::max),
            output_bytes: link_figure(&own, |link| link.output_bytes, u64::saturating_add),
            inputs: inputs(&own),
            phases: phases(&pairs),
            flags_added: only_in(1),
            flags_removed: only_in(0),
            links,
            only_old,
            only_new,
            unfinished: unfinished.map(|pair| pair[1][0].output.clone()).collect(),
        })
    }
}

impl Change {
    fn new(old: Option<u64>, new: Option<u64>) -> Self {
        Self { old, new, change: i128::from(new.unwrap_or(0)) - i128::from(old.unwrap_or(0)) }
    }

    fn combine(self, other: Self, operation: fn(u64, u64) -> u64) -> Self {
        let side = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(operation);
        Self::new(side(self.old, other.old), side(self.new, other.new))
    }

    fn percent(self) -> Option<f64> {
        let old = self.old.filter(|&old| old != 0 && self.new.is_some())?;
        Some(100.0 * self.change as f64 / old as f64)
    }
}

fn median(mut values: Vec<u64>) -> u64 {
    values.sort_unstable();
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn link_figure(
    pairs: &[&Pair],
    figure: fn(&LinkFigures) -> Option<u64>,
    combine: fn(u64, u64) -> u64,
) -> Option<Change> {
    let of_runs = |runs: &Runs| runs.iter().map(|run| figure(run.link.as_ref()?)).collect::<Option<_>>().map(median);
    let changes = pairs.iter().filter_map(|[old, new]| Some(Change::new(Some(of_runs(old)?), Some(of_runs(new)?))));
    changes.reduce(|sum, change| sum.combine(change, combine))
}

/// The change in each named figure that `figures` gives for a run. A run that lacks a name counts as zero.
fn by_name<'a>(
    pairs: impl IntoIterator<Item = &'a Pair<'a>>,
    figures: impl Fn(&'a Summary) -> Vec<(&'a str, u64)>,
) -> BTreeMap<&'a str, Change> {
    let mut changes: BTreeMap<&str, Change> = BTreeMap::new();
    for (side, runs) in pairs.into_iter().flat_map(|pair| pair.iter().enumerate()) {
        let mut values: BTreeMap<&str, Vec<u64>> = BTreeMap::new();
        for (index, run) in runs.iter().enumerate() {
            for (name, value) in figures(run) {
                let sum = &mut values.entry(name).or_insert_with(|| vec![0; runs.len()])[index];
                *sum = sum.saturating_add(value);
            }
        }
        for (name, values) in values {
            let value = Some(median(values));
            let one_side = if side == 0 { Change::new(value, None) } else { Change::new(None, value) };
            let change = changes.entry(name).or_default();
            *change = change.combine(one_side, u64::saturating_add);
        }
    }
    changes
}

fn phases(pairs: &[Pair]) -> Vec<NamedChange> {
    let changes = by_name(pairs, |run| {
        run.totals.iter().filter(|total| total.is_step).map(|total| (&*total.name, total.total_us)).collect()
    });
    let mut phases: Vec<_> =
        changes.into_iter().map(|(name, time_us)| NamedChange { name: name.into(), time_us }).collect();
    phases.retain(|phase| phase.time_us.change != 0);
    phases.sort_by_key(|phase| Reverse(phase.time_us.change.abs()));
    phases
}

fn inputs(pairs: &[&Pair]) -> Vec<InputChange> {
    let of = |figure: fn(&InputRow) -> u64| {
        by_name(pairs.iter().copied(), |run| {
            run.inputs.iter().map(|input| (&*input.name, figure(&input.cost))).collect()
        })
    };
    let (read, kept) = (of(|row| row.bytes_read), of(|row| row.bytes_kept));
    let input = |(name, time_us): (&str, Change)| InputChange {
        name: name.into(),
        time_us,
        bytes_read: read[name],
        bytes_kept: kept[name],
    };
    let mut inputs: Vec<InputChange> = of(|row| row.time_us).into_iter().map(input).collect();
    inputs.retain(|input| [input.time_us, input.bytes_read, input.bytes_kept].iter().any(|it| it.change != 0));
    inputs.sort_by_key(|input| Reverse((input.time_us.change.abs(), input.bytes_read.change.abs())));
    inputs
}
