//! The answer to "why is this link slow?": the figures of one trace, for a person or as JSON.
//!
//! A figure that the trace cannot support is `None`, and is left out.

mod findings;
mod lto;
mod phases;
mod text;

use std::path::PathBuf;

use hashbrown::HashMap;
use serde::Serialize;

pub use self::findings::Finding;
pub use self::lto::Lto;
pub use self::phases::Phase;
pub use self::text::library_row;
use super::efficiency::Efficiency;
use super::libraries::{self, Library};
use super::model::{Outcome, Text, Trace, WHOLE_LINK};
use super::{files, nesting};

#[derive(Debug, Serialize)]
pub struct Summary {
    /// The file that it was read from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trace: Option<String>,
    pub program: String,
    /// The link's output or, for another program's trace, the name of the trace without its suffix.
    pub output: String,
    pub wall_us: u64,
    #[serde(flatten)]
    pub link: Option<LinkFigures>,
    /// The main thread's phases, each after the one that holds it.
    pub phases: Vec<Phase>,
    /// Every name in the trace, longest first.
    pub totals: Vec<NameTotal>,
    /// Costliest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inputs: Vec<Library>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub efficiency: Option<Efficiency>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lto: Option<Lto>,
    pub findings: Vec<Finding>,
    #[serde(skip)]
    pub argv: Vec<String>,
    /// False for a compiler's trace, for example.
    #[serde(skip)]
    pub is_link: bool,
}

/// What only rld's own traces tell.
#[derive(Debug, Serialize)]
pub struct LinkFigures {
    pub directory: String,
    pub outcome: Outcome,
    pub threads: u64,
    pub cpu_us: u64,
    pub peak_rss_bytes: u64,
    pub major_faults: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<u64>,
    /// The innermost phase that a link which did not succeed was in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_in: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct NameTotal {
    pub name: String,
    pub total_us: u64,
    /// Not in any slice inside it. `None` if granularity left out all its slices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub self_us: Option<u64>,
    pub count: u64,
    /// Whether it is a step of the link, rather than a task or the link as a whole.
    #[serde(skip)]
    pub is_step: bool,
}

#[derive(Debug, Serialize)]
pub struct NamedTime {
    pub name: String,
    pub time_us: u64,
}

impl NamedTime {
    /// Leaves out those that took no time.
    pub fn slowest_first<'a>(times: impl IntoIterator<Item = (&'a str, u64)>) -> Vec<Self> {
        let mut times: Vec<(&str, u64)> = times.into_iter().filter(|&(_, time)| time != 0).collect();
        times.sort_unstable_by_key(|&(name, time)| (std::cmp::Reverse(time), name));
        times.into_iter().map(|(name, time_us)| Self { name: name.into(), time_us }).collect()
    }
}

impl Summary {
    /// `name` stands for the output if the trace does not name one.
    pub fn of(trace: &Trace, name: &str) -> Self {
        let link = trace.link.as_ref();
        let mut summary = Self {
            trace: None,
            program: trace.program().into(),
            output: link.map_or(name, |link| &link.output).into(),
            wall_us: trace.wall(),
            link: link.map(|link| LinkFigures {
                directory: link.directory.clone(),
                outcome: link.outcome,
                threads: link.threads,
                cpu_us: link.cpu_us,
                peak_rss_bytes: link.peak_rss_bytes,
                major_faults: link.major_faults,
                output_bytes: link.output_bytes,
                stopped_in: (link.outcome != Outcome::Ok).then(|| stopped_in(trace)).flatten(),
            }),
            phases: phases::tree(trace),
            totals: name_totals(trace),
            inputs: link.map_or_else(Vec::new, |link| libraries::roll_up(&link.inputs)),
            efficiency: link.and_then(|link| link.thread_us.efficiency(link.serial_work_us)),
            lto: lto::figures(trace),
            findings: Vec::new(),
            argv: trace.argv.clone(),
            is_link: link.is_some() || trace.total(WHOLE_LINK).is_some(),
        };
        summary.findings = findings::all(trace, &summary);
        summary
    }

    /// The output's path, from the root if the trace says where the link ran.
    pub fn output_path(&self) -> PathBuf {
        self.resolve(&self.output)
    }

    pub fn resolve(&self, path: &str) -> PathBuf {
        files::resolve(self.link.as_ref().map_or("", |link| &link.directory), path)
    }

    pub fn succeeded(&self) -> bool {
        self.link.as_ref().is_none_or(|link| link.outcome == Outcome::Ok)
    }
}

/// The links among `summaries`, or all of them if none is a link: a build's folder may also hold a compiler's traces.
pub fn links(summaries: &[Summary]) -> Vec<&Summary> {
    let has_links = summaries.iter().any(|summary| summary.is_link);
    summaries.iter().filter(|summary| summary.is_link == has_links).collect()
}

fn stopped_in(trace: &Trace) -> Option<String> {
    let mut phases = trace.main_slices().iter().rev().filter(|slice| slice.category.is_phase());
    phases.find(|slice| trace.facts(slice).unfinished.is_some()).map(|slice| trace.strings[slice.name].into())
}

fn name_totals(trace: &Trace) -> Vec<NameTotal> {
    // With the first lane that each name appears on.
    let mut self_times: HashMap<Text, (u64, usize)> = HashMap::new();
    for (index, lane) in trace.lanes.iter().enumerate() {
        for (slice, time) in lane.slices.iter().zip(nesting::self_times(&lane.slices)) {
            let (sum, _) = self_times.entry(slice.name).or_insert((0, index));
            *sum = sum.saturating_add(time);
        }
    }
    let marks_phases = trace.totals.iter().any(|total| total.category.is_phase());
    let row = |total: &super::model::Total| {
        let name = &trace.strings[total.name];
        let seen = self_times.get(&total.name);
        let is_phase = if marks_phases { total.category.is_phase() } else { seen.is_none_or(|&(_, lane)| lane == 0) };
        NameTotal {
            name: name.into(),
            total_us: total.duration,
            self_us: seen.map(|&(time, _)| time.min(total.duration)),
            count: total.count,
            is_step: is_phase && !is_whole_run(name),
        }
    };
    trace.totals.iter().map(row).collect()
}

/// Whether a scope of this name holds nearly all of a run, and so explains none of it.
fn is_whole_run(name: &str) -> bool {
    [WHOLE_LINK, "Link", "ExecuteCompiler"].contains(&name)
}
