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
use crate::parallel;
use crate::trace::{self, Detail, Kind, LaneRecords, Record, Recording};

/// The version of the `link` record.
const FORMAT: u32 = 1;
/// A phase's stretch of serial work gets a slice if it is this long.
const NOTABLE_STRETCH_NS: u64 = 50_000;

/// What the recording does not know about its link.
pub struct Setting {
    pub argv: Vec<String>,
    /// Its output, directory, outcome, threads and output size.
    pub link: Link,
    pub granularity_us: u64,
}

struct Builder<'a> {
    recording: &'a Recording,
    outcome: Outcome,
    granularity_us: u64,
    strings: Strings,
    names: HashMap<*const str, Text>,
    /// By ID. Nearly all details are inputs, and each comes up in every phase.
    inputs: Vec<Text>,
    activity: Activity,
    /// For each region, the name of a thread's run of tasks in it.
    run_names: Vec<Text>,
    /// In nanoseconds.
    tally: Tally,
}

pub fn to_trace(recording: &Recording, setting: Setting) -> Trace {
    const ROWS_IN_A_TASK: usize = 256;
    let costs = trace::input_costs();
    let tasks: Vec<_> = costs.chunks(ROWS_IN_A_TASK).collect();
    let describe = |task: usize| tasks[task].iter().map(input_row).collect::<Vec<_>>();
    let side = ("Make slices", || without_inputs(recording, setting));
    let (mut trace, rows) = parallel::map_beside(side, "Describe inputs", tasks.len(), |_| Detail::None, describe);
    if let Some(link) = &mut trace.link {
        link.inputs.reserve_exact(costs.len());
        rows.into_iter().for_each(|rows| link.inputs.extend(rows));
    }
    trace
}

fn input_row(cost: &trace::InputCost) -> InputRow {
    let trace::InputCost { name, time_ns, bytes_read, bytes_kept, debug_bytes } = *cost;
    InputRow { path: name.path(), time_us: (time_ns + 500) / 1000, bytes_read, bytes_kept, debug_bytes }
}

fn without_inputs(recording: &Recording, setting: Setting) -> Trace {
    let Setting { argv, link, granularity_us } = setting;
    let mut builder = Builder {
        recording,
        outcome: link.outcome,
        granularity_us,
        strings: Strings::default(),
        names: HashMap::new(),
        inputs: Vec::new(),
        activity: Activity { threads: link.threads, ..Activity::default() },
        run_names: Vec::new(),
        tally: Tally::default(),
    };
    let main = recording.lanes.first().map_or(&[][..], |main| &main.scopes);
    builder.find_regions_and_waits(main);
    recording.lanes.iter().for_each(|lane| builder.count_work(lane));

    let pid = std::process::id().into();
    let mut lanes = Vec::new();
    for (index, lane) in recording.lanes.iter().enumerate() {
        let mut slices = Vec::with_capacity(lane.records.len() + builder.run_names.len());
        let mut stretches = if index == 0 { builder.serial_stretches(main) } else { Vec::new() };
        // Inserting them here saves sorting the lane.
        stretches.sort_unstable_by_key(|stretch| std::cmp::Reverse(stretch.start));
        for slice in lane.records.iter().filter_map(|record| builder.slice(index, lane, record)) {
            slices.extend(std::iter::from_fn(|| stretches.pop_if(|stretch| stretch.start < slice.start)));
            slices.push(slice);
        }
        slices.extend(stretches.into_iter().rev());
        nesting::tidy(&mut slices);
        lanes.push(Lane { pid, tid: lane.thread_id.into(), name: lane.name.into(), slices });
    }
    let mut totals = std::mem::take(&mut builder.tally).totals();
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

fn slice_over(span: Range<u64>, name: Text, category: Text) -> Slice {
    Slice { start: span.start, duration: span.end - span.start, name, category, ..Slice::default() }
}

fn in_microseconds(slice: Slice) -> Slice {
    Slice { start: slice.start / 1000, duration: slice.end() / 1000 - slice.start / 1000, ..slice }
}

impl Builder<'_> {
    fn span(&self, record: &Record) -> Range<u64> {
        let end = record.end_ns().unwrap_or(u64::MAX).min(self.recording.end_ns);
        record.start_ns.min(end)..end
    }

    fn find_regions_and_waits(&mut self, main: &[&Record]) {
        let mut phases: Vec<(&str, u64)> = Vec::new();
        for record in main {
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
                _ => {}
            }
        }
    }

    fn region_at(&self, time: u64) -> Option<usize> {
        let regions = &self.activity.regions;
        let index = regions.partition_point(|region| region.span.end <= time);
        regions.get(index).filter(|region| region.span.start <= time).map(|_| index)
    }

    fn count_work(&mut self, lane: &LaneRecords) {
        let mut work = vec![0; self.run_names.len()];
        let mut counted_until = 0;
        for run in lane.scopes.iter().filter(|record| matches!(record.kind, Kind::Run(_))) {
            let span = self.span(run);
            // A loop inside a task has been counted with that task.
            if let Some(region) = self.region_at(span.start).filter(|_| span.start >= counted_until) {
                counted_until = span.end.min(self.activity.regions[region].span.end);
                work[region] += counted_until - span.start;
            }
        }
        self.activity.regions.iter_mut().zip(work).for_each(|(region, work)| region.add_thread(work));
    }

    /// Adds `record` to the totals, and returns its slice unless it has none or is too short.
    fn slice(&mut self, lane_index: usize, lane: &LaneRecords, record: &Record) -> Option<Slice> {
        let span = self.span(record);
        let name = *self.names.entry(record.name).or_insert_with(|| self.strings.add(record.name));
        let (name, category) = match record.kind {
            Kind::Phase(_) => (name, Text::PHASE),
            Kind::Offload(_) => (name, Text::OFFLOAD),
            Kind::Task | Kind::TaskInRun | Kind::Prelude => (name, Text::NONE),
            Kind::Run(run) => {
                self.tally.add_series(lane_index, &slice_over(span.clone(), name, Text::NONE), run.tasks());
                (self.run_names[self.region_at(span.start)?], Text::WORKER)
            }
            Kind::Region => return None,
        };
        let exact = slice_over(span.clone(), name, category);
        if !matches!(record.kind, Kind::TaskInRun) {
            self.tally.add(lane_index, &exact);
        }

        let holds_error = |(thread_id, time_ns): (u32, u64)| {
            span.contains(&time_ns) && (category.is_phase() || thread_id == lane.thread_id)
        };
        let was_open = span.end == self.recording.end_ns;
        let is_unfinished = match self.outcome {
            Outcome::Ok => false,
            Outcome::Error => was_open || self.recording.last_error.is_some_and(holds_error),
            Outcome::Interrupted => was_open,
        };
        let mut slice = in_microseconds(exact);
        let is_tiny_task = matches!(record.kind, Kind::Task | Kind::TaskInRun) && exact.duration < 1000;
        if (slice.duration < self.granularity_us || is_tiny_task) && !is_unfinished {
            return None;
        }
        slice.detail = self.detail(record.detail);
        if category.is_phase() || is_unfinished {
            let unfinished = is_unfinished.then_some(self.outcome);
            let facts = SliceFacts { unfinished, ..self.facts(record.kind, span, slice.duration) };
            slice.args = self.strings.add(&json::to_members(&facts));
        }
        Some(slice)
    }

    fn detail(&mut self, detail: Detail) -> Text {
        let Detail::Input(id) = detail else { return self.strings.add(&detail.resolve()) };
        self.inputs.resize(self.inputs.len().max(id as usize + 1), Text::NONE);
        let text = &mut self.inputs[id as usize];
        if *text == Text::NONE {
            *text = self.strings.add(&detail.resolve());
        }
        *text
    }

    /// Slices for the main thread's own work between the loops and inner phases of a phase, so that no gap is unnamed.
    fn serial_stretches(&mut self, main: &[&Record]) -> Vec<Slice> {
        let mut gaps: Vec<(&Record, Range<u64>)> = Vec::new();
        // Each open scope, with the end of its latest child.
        let mut open: Vec<(&Record, Option<u64>)> = Vec::new();
        for record in main.iter().map(Some).chain([None]) {
            let span = record.map_or(u64::MAX..u64::MAX, |record| self.span(record));
            while let Some((closed, reached)) = open.pop_if(|(scope, _)| self.span(scope).end <= span.start) {
                gaps.extend(reached.map(|reached| (closed, reached..self.span(closed).end)));
            }
            if let Some((parent, reached)) = open.last_mut() {
                gaps.push((parent, reached.replace(span.end).unwrap_or(parent.start_ns)..span.start));
            }
            open.extend(record.map(|&record| (record, None)));
        }
        gaps.retain(|(scope, gap)| matches!(scope.kind, Kind::Phase(_)) && gap.start + NOTABLE_STRETCH_NS <= gap.end);
        let slices = gaps.into_iter().map(|(phase, gap)| {
            let slice = slice_over(gap, self.strings.add(&format!("{} (serial)", phase.name)), Text::SERIAL);
            self.tally.add(0, &slice);
            in_microseconds(slice)
        });
        slices.filter(|slice| slice.duration >= self.granularity_us).collect()
    }

    fn facts(&self, kind: Kind, span: Range<u64>, duration_us: u64) -> SliceFacts {
        let mut facts = SliceFacts::default();
        match kind {
            Kind::Phase(phase) => {
                let usage = phase.after.get().unwrap_or(&self.recording.usage).since(phase.before);
                let (time, _) = self.activity.over(span);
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
            _ => {}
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

            ..link
        }
    }
}
