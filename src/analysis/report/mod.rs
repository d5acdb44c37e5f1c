//! One HTML page that shows traces with no network and no server.
//!
//! The page is a fixed program and a block of JSON. Names reach it only through that block, and the program shows
//! them only as text.

use std::cmp::Reverse;

use hashbrown::HashMap;
use serde::Serialize;

use super::model::{InputRow, Slice, Text, Trace};
use super::overview::Overview;
use super::summary::Summary;
use super::{json, libraries, nesting};

const PAGE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 4] =
    [include_str!("elements.js"), include_str!("timeline.js"), include_str!("treemap.js"), include_str!("page.js")];

/// What one page holds, shared equally among its traces. Each keeps its longest slices and costliest files.
const SLICE_BUDGET: usize = 500_000;
const FILE_BUDGET: usize = 100_000;

/// What the page draws for one trace, besides its summary.
#[derive(Serialize)]
pub struct Drawing {
    strings: Vec<String>,
    lanes: Vec<DrawnLane>,
    /// Slices that did not fit the budget.
    omitted: usize,
    /// Times and resident bytes.
    memory: Vec<(u64, u64)>,
    /// The files within each library, by the library's path.
    members: std::collections::BTreeMap<String, Vec<InputRow>>,
}

#[derive(Serialize)]
struct DrawnLane {
    name: String,
    /// Six numbers a slice: start, duration, depth, and the indices in `strings` of name, detail and arguments.
    slices: Vec<u64>,
}

#[derive(Serialize)]
struct Data<'a> {
    overview: Option<Overview>,
    summaries: &'a [Summary],
    drawings: &'a [Drawing],
}

/// `drawings` are in the order of `summaries`.
pub fn page(summaries: &[Summary], drawings: &[Drawing]) -> String {
    let overview = (summaries.len() > 1).then(|| Overview::of(summaries));
    let data = json::to_string(&Data { overview, summaries, drawings });
    // The data goes in last, so that nothing in it is taken for a place to fill.
    PAGE.replace("/*STYLE*/", STYLE).replace("/*SCRIPT*/", &SCRIPTS.concat()).replacen(
        "/*DATA*/",
        &json::inert(&data),
        1,
    )
}

impl Drawing {
    /// For a page of `trace_count` traces.
    pub fn of(mut trace: Trace, trace_count: usize) -> Self {
        trace.lanes.iter_mut().for_each(|lane| nesting::tidy(&mut lane.slices));
        let shortest = shortest_kept(&trace, (SLICE_BUDGET / trace_count).max(100));
        let mut strings = vec![String::new()];
        let mut indices: HashMap<Text, u64> = HashMap::from([(Text::NONE, 0)]);
        let mut numbers = |slice: &Slice| {
            let [name, detail, args] = [slice.name, slice.detail, slice.args].map(|text| {
                *indices.entry(text).or_insert_with(|| {
                    strings.push(trace.strings[text].into());
                    strings.len() as u64 - 1
                })
            });
            [slice.start, slice.duration, slice.depth.into(), name, detail, args]
        };
        let is_kept = |slice: &&Slice| slice.duration >= shortest;
        let processes: HashMap<u64, &String> = trace.processes.iter().map(|(pid, name)| (*pid, name)).collect();
        let lanes = trace.lanes.iter().map(|lane| DrawnLane {
            name: match processes.get(&lane.pid).filter(|_| processes.len() > 1) {
                Some(process) => format!("{process}: {}", lane.name),
                None => lane.name.clone(),
            },
            slices: lane.slices.iter().filter(is_kept).flat_map(&mut numbers).collect(),
        });
        let lanes = lanes.collect();

        let mut members = std::collections::BTreeMap::<String, Vec<InputRow>>::new();
        let mut rows = trace.link.take().map(|link| link.inputs).unwrap_or_default();
        rows.sort_by_key(|row| Reverse(row.time_us));
        for row in rows.iter().take(FILE_BUDGET / trace_count) {
            if let (library, member) = libraries::split(&row.path)
                && !member.is_empty()
            {
                members.entry(library.into()).or_default().push(InputRow { path: member.into(), ..*row });
            }
        }
        let omitted = trace.slices().filter(|slice| !is_kept(slice)).count();
        Self { strings, lanes, omitted, memory: memory(&trace), members }
    }
}

/// The least duration that leaves at most `budget` slices. No child is longer than its parent, so none is orphaned.
fn shortest_kept(trace: &Trace, budget: usize) -> u64 {
    let mut durations: Vec<Reverse<u64>> = trace.slices().map(|slice| Reverse(slice.duration)).collect();
    if durations.len() <= budget { 0 } else { durations.select_nth_unstable(budget).1.0 + 1 }
}

fn memory(trace: &Trace) -> Vec<(u64, u64)> {
    #[derive(serde::Deserialize)]
    struct Resident {
        resident_bytes: u64,
    }
    let samples = trace.counters.iter().filter(|_| !trace.is_merged);
    samples
        .filter_map(|it| Some((it.time, json::from_members::<Resident>(&trace.strings[it.args])?.resident_bytes)))
        .collect()
}
