//! Many traces on one timeline, each as a process of its own, lined up by the time of day.

pub mod ninja;

use std::ops::Range;

use hashbrown::HashMap;

use super::libraries::file_name;
use super::model::{CounterSample, Lane, Slice, Text, Trace};
use super::nesting;

/// `traces` come with what each one made. Totals are left out: they have no place in time.
pub fn merge(mut traces: Vec<(String, Trace)>, builds: Vec<ninja::Build>) -> Trace {
    // A trace that does not say when it began starts with the earliest one that does.
    let earliest = traces.iter().filter_map(|(_, trace)| trace.beginning).min();
    let beginning = |trace: &Trace| trace.beginning.or(earliest).unwrap_or(0);
    traces.sort_by_key(|(_, trace)| beginning(trace));
    let span = |trace: &Trace| beginning(trace)..beginning(trace) + trace.extent().1;
    let spans: Vec<(&str, Range<u64>)> = traces.iter().map(|(output, trace)| (&**output, span(trace))).collect();
    let steps = ninja::place(builds, &spans);
    let origin = steps.iter().map(|step| step.span.start).chain(spans.iter().map(|(_, span)| span.start)).min();

    let mut merged = Trace { beginning: origin, is_merged: true, ..Trace::default() };
    add_steps(&mut merged, steps);
    for (output, trace) in traces {
        let offset = beginning(&trace) - origin.unwrap_or(0);
        add_trace(&mut merged, trace, &output, offset);
    }
    merged
}

/// Adds a process and returns its ID. The traces' own IDs may clash, so none is kept.
fn add_process(merged: &mut Trace, name: String) -> u64 {
    let pid = next_id(merged);
    merged.processes.push((pid, name));
    pid
}

/// Viewers expect thread IDs to be unique across processes.
fn next_id(merged: &Trace) -> u64 {
    (merged.processes.len() + merged.lanes.len()) as u64 + 1
}

fn add_lane(merged: &mut Trace, pid: u64, name: String, mut slices: Vec<Slice>) {
    nesting::tidy(&mut slices);
    let is_main = merged.lanes.last().is_none_or(|lane| lane.pid != pid);
    merged.lanes.push(Lane { pid, tid: if is_main { pid } else { next_id(merged) }, name, slices });
}

fn add_trace(merged: &mut Trace, mut trace: Trace, output: &str, offset: u64) {
    let mut pids: HashMap<u64, u64> = HashMap::new();
    let names: HashMap<u64, String> = trace.processes.drain(..).collect();
    trace.lanes.sort_by_key(|lane| lane.pid);
    for lane in trace.lanes {
        let pid = *pids.entry(lane.pid).or_insert_with(|| {
            let program = names.get(&lane.pid).map_or("", |name| name);
            let name = if trace.is_merged { program.into() } else { format!("{program} {}", file_name(output)) };
            add_process(merged, name.trim().into())
        });
        let moved =
            |slice: &Slice| Slice { start: slice.start + offset, ..merged.strings.import(&trace.strings, slice) };
        let slices = lane.slices.iter().map(moved).collect();
        add_lane(merged, pid, lane.name, slices);
    }
    for sample in trace.counters {
        let [name, args] = [sample.name, sample.args].map(|text| merged.strings.add(&trace.strings[text]));
        let moved = |&pid: &u64| CounterSample { pid, time: sample.time + offset, name, args };
        merged.counters.extend(pids.get(&sample.pid).map(moved));
    }
}

/// Ninja does not say which of its job slots ran a step, so each takes the first lane that is free.
fn add_steps(merged: &mut Trace, mut steps: Vec<ninja::Step>) {
    if steps.is_empty() {
        return;
    }
    let origin = merged.beginning.unwrap_or(0);
    steps.sort_by_key(|step| step.span.start);
    let mut lanes: Vec<Vec<Slice>> = Vec::new();
    for step in steps {
        let name = merged.strings.add(&step.outputs[0]);
        let detail = if step.outputs.len() > 1 { merged.strings.add(&step.outputs.join(" ")) } else { Text::NONE };
        let (start, duration) = (step.span.start - origin, (step.span.end - step.span.start).max(1));
        let slice = Slice { start, duration, name, detail, category: merged.strings.add("ninja"), ..Slice::default() };
        match lanes.iter_mut().find(|lane| lane.last().is_some_and(|last| last.end() <= start)) {
            Some(lane) => lane.push(slice),
            None => lanes.push(vec![slice]),
        }
    }
    let pid = add_process(merged, "ninja".into());
    for (slot, slices) in (1..).zip(lanes) {
        add_lane(merged, pid, format!("job {slot}"), slices);
    }
}
