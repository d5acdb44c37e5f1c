//! The links of a whole build: the slowest links, phases and libraries, and what is linked again and again.

use std::cmp::Reverse;
use std::path::PathBuf;

use hashbrown::HashMap;
use serde::Serialize;

use super::efficiency::fraction;
use super::libraries::{self, Library};
use super::model::{InputRow, Outcome};
use super::summary::{self, NamedTime, Summary};
use super::terminal::{Row, Screen, counted, percent, size, time};

const ROWS: usize = 8;

#[derive(Debug, Serialize)]
pub struct Overview {
    /// The sum over the links, which may have run at the same time.
    pub wall_us: u64,
    /// Slowest first, as are the other lists.
    pub links: Vec<LinkRow>,
    /// Traces that are not of links, such as a compiler's. They count in no other figure.
    pub other_traces: usize,
    pub phases: Vec<NamedTime>,
    pub inputs: Vec<SharedLibrary>,
    /// The inputs whose code or data went into more than one link.
    pub repeated: Vec<SharedLibrary>,
    #[serde(skip)]
    noun: &'static str,
}

#[derive(Debug, Serialize)]
pub struct LinkRow {
    pub output: String,
    pub trace: Option<String>,
    pub wall_us: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_rss_bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<u64>,
}

/// A library's cost, summed over the links that read it.
#[derive(Clone, Debug, Serialize)]
pub struct SharedLibrary {
    #[serde(flatten)]
    pub library: Library,
    pub links: u64,
}

impl Overview {
    pub fn of(summaries: &[Summary]) -> Self {
        let links = summary::links(summaries);
        let mut rows: Vec<LinkRow> = links.iter().map(|link| LinkRow::of(link)).collect();
        rows.sort_by_key(|row| Reverse(row.wall_us));
        let inputs = inputs(&links);
        let is_repeated = |input: &&SharedLibrary| input.links > 1 && input.library.cost.bytes_kept > 0;
        Self {
            wall_us: rows.iter().map(|row| row.wall_us).fold(0, u64::saturating_add),
            links: rows,
            other_traces: summaries.len() - links.len(),
            phases: phases(&links),
            repeated: inputs.iter().filter(is_repeated).cloned().collect(),
            inputs,
            noun: if links.iter().all(|link| link.is_link) { "link" } else { "trace" },
        }
    }

    pub fn show(&self, screen: &mut Screen) {
        screen.title(&format!("{} took {} in all", counted(self.links.len() as u64, self.noun), time(self.wall_us)));
        let failed = self.links.iter().filter(|link| link.outcome.is_some_and(|it| it != Outcome::Ok)).count();
        if failed != 0 {
            screen.paragraph("", &format!("{failed} of them failed or were interrupted."));
        }
        if self.other_traces != 0 {
            screen
                .paragraph("", &format!("Left out: {} of other programs.", counted(self.other_traces as u64, "trace")));
        }

        let timed = |name: &str, time_us: u64, others: &[Option<u64>]| {
            let share = fraction(time_us, self.wall_us);
            let sizes = others.iter().map(|bytes| bytes.map(size).unwrap_or_default());
            Row {
                name: name.into(),
                figures: [time(time_us), percent(share)].into_iter().chain(sizes).collect(),
                bar: Some(share),
            }
        };
        let link =
            |link: &LinkRow| timed(&short_path(&link.output), link.wall_us, &[link.peak_rss_bytes, link.output_bytes]);
        let headings = [&format!("Slowest {}s", self.noun), "time", "share", "memory", "size"];
        let knows_sizes = self.links.iter().any(|link| link.peak_rss_bytes.is_some());
        screen.table(&headings[..if knows_sizes { 5 } else { 3 }], &first_rows(&self.links, link));
        screen.table(
            &["Slowest phases", "time", "share"],
            &first_rows(&self.phases, |it| timed(&it.name, it.time_us, &[])),
        );

        let all_us = self.inputs.iter().map(|input| input.library.cost.time_us).fold(0, u64::saturating_add);
        let costly = |input: &SharedLibrary| summary::library_row(&input.library, all_us);
        screen.table(&["Costliest inputs", "time", "read", "kept", "debug"], &first_rows(&self.inputs, costly));
        let repeated = |SharedLibrary { library: Library { name, cost, .. }, links }: &SharedLibrary| Row {
            name: name.clone(),
            figures: vec![links.to_string(), time(cost.time_us), size(cost.bytes_kept)],
            bar: Some(fraction(cost.time_us, all_us)),
        };
        screen.table(&["Linked again and again", "links", "time", "kept"], &first_rows(&self.repeated, repeated));
        if !self.repeated.is_empty() {
            screen.note("A shared library is linked once. So is a library under one test program in place of many.");
        }
    }
}

fn first_rows<T>(items: &[T], row: impl Fn(&T) -> Row) -> Vec<Row> {
    items.iter().take(ROWS).map(row).collect()
}

/// A path as it was given if it is short, or else the file's name.
pub fn short_path(path: &str) -> String {
    if path.len() <= 40 { path } else { libraries::file_name(path) }.into()
}

impl LinkRow {
    fn of(summary: &Summary) -> Self {
        let link = summary.link.as_ref();
        Self {
            output: summary.output.clone(),
            trace: summary.trace.clone(),
            wall_us: summary.wall_us,
            outcome: link.map(|link| link.outcome),
            peak_rss_bytes: link.map(|link| link.peak_rss_bytes),
            output_bytes: link.and_then(|link| link.output_bytes),
        }
    }
}

fn phases(links: &[&Summary]) -> Vec<NamedTime> {
    let mut times: HashMap<&str, u64> = HashMap::new();
    for total in links.iter().flat_map(|link| &link.totals).filter(|total| total.is_step) {
        let time = times.entry(&total.name).or_default();
        *time = time.saturating_add(total.total_us);
    }
    NamedTime::slowest_first(times)
}

fn inputs(links: &[&Summary]) -> Vec<SharedLibrary> {
    // With the last link that was counted: one link may spell a path in two ways.
    let mut by_path: HashMap<PathBuf, (SharedLibrary, usize)> = HashMap::new();
    for (index, link) in links.iter().enumerate() {
        for input in &link.inputs {
            let (shared, last) = by_path.entry(link.resolve(&input.cost.path)).or_insert_with_key(|path| {
                let cost = InputRow { path: path.display().to_string(), ..InputRow::default() };
                (SharedLibrary { library: Library { name: input.name.clone(), cost, files: 0 }, links: 1 }, index)
            });
            shared.library.add(&input.cost);
            shared.library.files += input.files;
            shared.links += u64::from(std::mem::replace(last, index) != index);
        }
    }
    let mut inputs: Vec<SharedLibrary> = by_path.into_values().map(|(shared, _)| shared).collect();
    inputs.sort_unstable_by(|a, b| a.library.rank().cmp(&b.library.rank()));
    inputs
}
