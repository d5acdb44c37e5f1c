//! From a link's own recording to a [`Trace`].
//!
//! Totals and efficiency are summed in nanoseconds over every scope. Only then are both ends of each slice rounded
//! down, which keeps children inside their parents, and the short ones left out.

use std::ops::Range;

use hashbrown::HashMap;

use super::efficiency::{Activity, Region};
use super::model::{CounterSample, InputRow, Lane, Link, Outcome, Slice, SliceFacts, Strings, Text, Trace};
use super::nesting::{self, Tally};
use super::{json, plugin};
use crate::diagnostic::warn;
use crate::trace::{self, Detail, Kind, LaneRecords, Record, Recording};

/// The version of the `link` record.
const FORMAT: u32 = 1;
/// A thread that goes this long without a task has ended its run of them.
const IDLE_NS: u64 = 100_000;

/// What the recording does not know about its link.
pub struct Setting {
    pub argv: Vec<String>,
    /// Its output, directory, outcome, threads and output size.
    pub link: Link,
    pub granularity_us: u64,
}

/// A record with its end settled, or a run of tasks.
#[derive(Clone, Copy)]
struct Scope {
    /// In nanoseconds, and with no detail yet.
    slice: Slice,
    record: Option<&'static Record>,
    is_unfinished: bool,
}

struct Builder<'a> {
    recording: &'a Recording,
    outcome: Outcome,
    strings: Strings,
    names: HashMap<*const str, Text>,
    details: HashMap<Detail, Text>,
    activity: Activity,
    /// For each region, the name of a thread's run of tasks in it.
    run_names: Vec<Text>,
}

pub fn to_trace(recording: &Recording, setting: Setting) -> Trace {
    let Setting { argv, link, granularity_us } = setting;
    let mut builder = Builder {
        recording,
        outcome: link.outcome,
        strings: Strings::default(),
        names: HashMap::new(),
        details: HashMap::new(),
        activity: Activity { threads: link.threads, ..Activity::default() },
        run_names: Vec::new(),
    };
    builder.find_regions_and_waits();
    let scopes: Vec<Vec<Scope>> = recording.lanes.iter().map(|lane| builder.scopes(lane)).collect();

    let pid = std::process::id().into();
    let mut tally = Tally::default();
    let mut lanes = Vec::new();
    for (index, (lane, scopes)) in recording.lanes.iter().zip(&scopes).enumerate() {
        scopes.iter().for_each(|scope| tally.add(index, &scope.slice));
        let mut slices = scopes.iter().filter_map(|scope| builder.slice(scope, granularity_us)).collect();
        nesting::tidy(&mut slices);
        lanes.push(Lane { pid, tid: lane.thread_id.into(), name: lane.name.into(), slices });
    }
    let mut totals = tally.totals();
    totals.iter_mut().for_each(|total| total.duration /= 1000);

    let program = argv.first().map_or("rld", |path| super::libraries::file_name(path));
    let mut trace = Trace {
        lanes,
        totals,
        counters: builder.memory_counter(pid),
        processes: vec![(pid, program.into())],
        beginning: Some(recording.beginning_us),
        link: Some(builder.complete(link)),
        argv,
        strings: builder.strings,
        is_merged: false,
    };
    for (given_ns, json) in &recording.foreign {
        match json::read(json.as_slice()) {
            Ok(foreign) => plugin::merge(&mut trace, &foreign, given_ns / 1000, granularity_us),
            Err(error) => warn(error.within("cannot read the plugin's trace")),
        }
    }
    trace
}

impl Builder<'_> {
    fn span(&self, record: &Record) -> Range<u64> {
        record.start_ns..record.end_ns().unwrap_or(u64::MAX).min(self.recording.end_ns)
    }

    fn find_regions_and_waits(&mut self) {
        let mut phases: Vec<(&str, u64)> = Vec::new();
        for record in self.recording.lanes.iter().take(1).flat_map(|main| &main.records) {
            let span = self.span(record);
            if self.activity.waits.last().is_none_or(|wait| wait.end <= span.start) {
                self.activity.waits.extend(matches!(record.kind, Kind::Offload(_)).then(|| span.clone()));
            } else if !matches!(record.kind, Kind::Offload(_))
                && let Some(wait) = self.activity.waits.pop_if(|wait| wait.start <= span.start)
            {
                // What the plugin has rld do in a callback is work, not waiting.
                self.activity.waits.extend([wait.start..span.start, span.end..wait.end.max(span.end)]);
            }
            while phases.pop_if(|(_, end)| *end <= span.start).is_some() {}
            match record.kind {
                Kind::Phase(_) | Kind::Offload(_) => phases.push((record.name, span.end)),
                Kind::Region => {
                    let phase = phases.last().map_or("Link", |(name, _)| name);
                    self.run_names.push(self.strings.add(&format!("{phase} (worker)")));
                    self.activity.regions.push(Region::new(span));
                }
                Kind::Task | Kind::Prelude => {}
            }
        }
    }

    /// A lane's scopes, with a wrapper around each run of tasks. Also counts its work in each region.
    fn scopes(&mut self, lane: &LaneRecords) -> Vec<Scope> {
        let mut scopes: Vec<Scope> = Vec::with_capacity(lane.records.len() + self.run_names.len());
        let mut work = vec![0; self.run_names.len()];
        let mut region = 0;
        // The region of the latest run, and its wrapper's index.
        let mut run: Option<(usize, usize)> = None;
        for &record in &lane.records {
            let Some(scope) = self.scope(lane, record) else { continue };
            let (start, end) = (scope.slice.start, scope.slice.end());
            let regions = &self.activity.regions;
            region += regions[region..].iter().take_while(|region| region.span.end <= start).count();
            if matches!(record.kind, Kind::Task) && regions.get(region).is_some_and(|it| it.span.start <= start) {
                let wrapper = run.filter(|run| run.0 == region).map(|(_, index)| &mut scopes[index].slice);
                match wrapper {
                    // Inside another task, which has been counted.
                    Some(wrapper) if start < wrapper.end() => {}
                    Some(wrapper) if start - wrapper.end() < IDLE_NS => {
                        work[region] += end - start;
                        wrapper.duration = end - wrapper.start;
                    }
                    _ => {
                        work[region] += end - start;
                        run = Some((region, scopes.len()));
                        let slice = Slice { name: self.run_names[region], category: Text::WORKER, ..scope.slice };
                        scopes.push(Scope { slice, record: None, is_unfinished: false });
                    }
                }
                if let Some((_, index)) = run {
                    scopes[index].is_unfinished |= scope.is_unfinished;
                }
            }
            scopes.push(scope);
        }
        self.activity.regions.iter_mut().zip(work).for_each(|(region, work)| region.add_thread(work));
        scopes
    }

    fn scope(&mut self, lane: &LaneRecords, record: &'static Record) -> Option<Scope> {
        let category = match record.kind {
            Kind::Phase(_) => Text::PHASE,
            Kind::Offload(_) => Text::OFFLOAD,
            Kind::Task | Kind::Prelude => Text::NONE,
            Kind::Region => return None,
        };
        let span = self.span(record);
        let holds_error = |(thread_id, time_ns): (u32, u64)| {
            span.contains(&time_ns) && (category.is_phase() || thread_id == lane.thread_id)
        };
        let was_open = span.end == self.recording.end_ns;
        let is_unfinished = match self.outcome {
            Outcome::Ok => false,
            Outcome::Error => was_open || self.recording.last_error.is_some_and(holds_error),
            Outcome::Interrupted => was_open,
        };
        let name = *self.names.entry(record.name).or_insert_with(|| self.strings.add(record.name));
        let slice = Slice { start: span.start, duration: span.end - span.start, name, category, ..Slice::default() };
        Some(Scope { slice, record: Some(record), is_unfinished })
    }

    /// The slice to write for `scope`, unless it is too short.
    fn slice(&mut self, scope: &Scope, granularity_us: u64) -> Option<Slice> {
        let start = scope.slice.start / 1000;
        let mut slice = Slice { start, duration: scope.slice.end() / 1000 - start, ..scope.slice };
        let kind = scope.record.map_or(Kind::Task, |record| record.kind);
        let is_tiny_task = matches!(kind, Kind::Task) && scope.slice.duration < 1000;
        if (slice.duration < granularity_us || is_tiny_task) && !scope.is_unfinished {
            return None;
        }
        if let Some(&Record { detail, .. }) = scope.record {
            slice.detail = *self.details.entry(detail).or_insert_with(|| self.strings.add(&detail.resolve()));
        }
        if slice.category.is_phase() || scope.is_unfinished {
            slice.args = self.strings.add(&json::to_members(&self.facts(scope, kind, slice.duration)));
        }
        Some(slice)
    }

    fn facts(&self, scope: &Scope, kind: Kind, duration_us: u64) -> SliceFacts {
        let mut facts = SliceFacts { unfinished: scope.is_unfinished.then_some(self.outcome), ..SliceFacts::default() };
        match kind {
            Kind::Phase(phase) => {
                let usage = phase.after.get().unwrap_or(&self.recording.usage).since(phase.before);
                let (time, _) = self.activity.over(scope.slice.start..scope.slice.end());
                facts.function = Some(phase.function().into());
                facts.cpu_us = Some(usage.cpu_us);
                facts.minor_faults = Some(usage.minor_faults);
                facts.major_faults = Some(usage.major_faults);
                facts.thread_us = Some(time.in_microseconds(self.activity.threads * duration_us));
            }
            Kind::Offload(wait) => {
                let usage = wait.after.get().unwrap_or(&self.recording.children_usage).since(wait.before);
                if usage.cpu_us != 0 {
                    facts.children_cpu_us = Some(usage.cpu_us);
                    facts.children_peak_rss_bytes = Some(usage.peak_resident_bytes);
                }
            }
            Kind::Task | Kind::Region | Kind::Prelude => {}
        }
        facts
    }

    fn memory_counter(&mut self, pid: u64) -> Vec<CounterSample> {
        let name = self.strings.add("Memory");
        let sample = |sample: &trace::MemorySample| {
            let args = self.strings.add(&format!("\"resident_bytes\":{}", sample.resident_bytes));
            CounterSample { pid, time: sample.time_ns / 1000, name, args }
        };
        self.recording.memory.iter().map(sample).collect()
    }

    fn complete(&self, link: Link) -> Link {
        let Recording { end_ns, usage, .. } = *self.recording;
        let (time, serial_work) = self.activity.over(0..end_ns);
        let thread_us = time.in_microseconds(link.threads * (end_ns / 1000));
        let row = |cost: trace::InputCost| InputRow {
            path: cost.path,
            time_us: (cost.time_ns + 500) / 1000,
            bytes_read: cost.bytes_read,
            bytes_kept: cost.bytes_kept,
            debug_bytes: cost.debug_bytes,
        };
        Link {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            wall_us: end_ns / 1000,
            cpu_us: usage.cpu_us,
            peak_rss_bytes: usage.peak_resident_bytes,
            minor_faults: usage.minor_faults,
            major_faults: usage.major_faults,
            thread_us,
            serial_work_us: Some((serial_work / 1000).min(thread_us.useful)),
            inputs: trace::input_costs().into_iter().map(row).collect(),
            ..link
        }
    }
}
