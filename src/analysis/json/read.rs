//! Reading a trace: rld's, lld's, clang's, or any other in LLVM's format.
//!
//! Events go straight into the model as they are parsed, so memory stays near the size of the file.

use std::borrow::Cow;
use std::fmt;

use hashbrown::HashMap;
use serde::de::{Error as _, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{TOTAL_PREFIX, from_members, to_string};
use crate::analysis::model::{CounterSample, Lane, Link, Slice, Strings, Text, Total, Trace};
use crate::analysis::nesting::{self, Tally};
use crate::diagnostic::Result;
use crate::text::without_byte_order_mark;
use crate::{ensure, error};

/// The last whole number that a JSON reader is sure to keep.
const LARGEST: f64 = (1u64 << 53) as f64;
/// Added to a thread's ID for the lane of its asynchronous events. Linux's own IDs are smaller.
const ASYNC_LANE: u64 = 1 << 22;

/// Parses a trace, and lets go of its bytes before putting its lanes in order.
pub fn read(bytes: impl AsRef<[u8]>) -> Result<Trace> {
    let file = parse(bytes.as_ref())?;
    drop(bytes);
    let File { events: Events { mut trace, thread_names, .. }, beginning, argv, link, merged } = file;
    ensure!(link.is_some() || !trace.lanes.is_empty() || !trace.totals.is_empty(), "not a time trace: no timed events");

    // LLVM writes a slice when it ends, so of two with the same times the later one is the parent.
    let is_llvm = link.is_none() && !trace.totals.is_empty();
    for lane in &mut trace.lanes {
        if link.is_none() && (is_llvm || !nesting::is_parents_first(&lane.slices)) {
            nesting::lift_parents(&mut lane.slices);
        }
        nesting::nest(&mut lane.slices);
        lane.name = match thread_names.get(&(lane.pid, lane.tid)) {
            Some(name) => name.clone(),
            None if lane.tid >= ASYNC_LANE && !lane.name.is_empty() => format!("{} (overlapping)", lane.name),
            None => format!("thread {}", lane.tid),
        };
    }
    let longest_root = |lane: &Lane| lane.slices.iter().map(|slice| slice.duration).max();
    let main = trace.lanes.iter().enumerate().rev().max_by_key(|(_, lane)| (lane.tid == lane.pid, longest_root(lane)));
    if let Some((main, _)) = main {
        trace.lanes[..=main].rotate_right(1);
    }
    if trace.totals.is_empty() {
        let mut tally = Tally::default();
        for (index, lane) in trace.lanes.iter().enumerate() {
            lane.slices.iter().for_each(|slice| tally.add(index, slice));
        }
        trace.totals = tally.totals();
    }
    nesting::sort_totals(&mut trace.totals);
    Ok(Trace { beginning: beginning.map(|time| time.0), argv, link, is_merged: merged, ..trace })
}

fn parse(bytes: &[u8]) -> Result<File> {
    let bytes = without_byte_order_mark(bytes);
    ensure!(bytes.trim_ascii_start().starts_with(b"{"), "not a time trace: it is not a JSON object");
    let text = str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
    serde_json::from_str(&text).map_err(|cause| match cause.is_eof() {
        true => error!("the trace is truncated: {cause}"),
        false => error!("not a time trace: {cause}"),
    })
}

#[derive(Deserialize)]
struct File {
    #[serde(rename = "traceEvents")]
    events: Events,
    #[serde(rename = "beginningOfTime")]
    beginning: Option<Whole>,
    #[serde(default)]
    argv: Vec<String>,
    link: Option<Link>,
    #[serde(default)]
    merged: bool,
}

#[derive(Deserialize)]
struct Event<'a> {
    #[serde(default)]
    pid: Whole,
    #[serde(default)]
    tid: Whole,
    #[serde(borrow)]
    ph: Cow<'a, str>,
    #[serde(default)]
    ts: Whole,
    #[serde(default)]
    dur: Whole,
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    #[serde(borrow, default)]
    cat: Cow<'a, str>,
    #[serde(borrow, default)]
    args: Args<'a>,
}

/// A time in microseconds, or an ID. The format allows fractions of the first, and a rewritten file may add `.0`.
#[derive(Clone, Copy, Default)]
struct Whole(u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match f64::deserialize(deserializer)? {
            number @ 0.0..=LARGEST => Ok(Self(number as u64)),
            number => Err(D::Error::custom(format_args!("{number:e} is out of range"))),
        }
    }
}

#[derive(Default)]
struct Args<'a> {
    detail: Cow<'a, str>,
    others: String,
}

/// Unlike a bare `Cow`, this borrows from the file when it can.
#[derive(Deserialize)]
struct Borrowed<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Args<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Args::default())
    }
}

impl<'de: 'a, 'a> Visitor<'de> for Args<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object of arguments")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(Borrowed(key)) = members.next_key()? {
            if key == "detail" {
                self.detail = members.next_value::<Borrowed>()?.0;
            } else {
                let separator = if self.others.is_empty() { "" } else { "," };
                self.others.extend([separator, &to_string(&key), ":", members.next_value::<&RawValue>()?.get()]);
            }
        }
        Ok(self)
    }
}

/// The trace so far.
#[derive(Default)]
struct Events {
    trace: Trace,
    lane_indices: HashMap<(u64, u64), usize>,
    thread_names: HashMap<(u64, u64), String>,
    /// For each lane, the indices of the slices that a begin event opened and no end event has closed.
    begun: HashMap<(u64, u64), Vec<usize>>,
}

impl<'de> Deserialize<'de> for Events {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

impl<'de> Visitor<'de> for Events {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an array of events")
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut events: S) -> Result<Self, S::Error> {
        while let Some(event) = events.next_element()? {
            self.add(&event);
        }
        Ok(self)
    }
}

#[derive(Deserialize)]
struct Counted {
    count: u64,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Events {
    fn add(&mut self, event: &Event) {
        let thread = (event.pid.0, event.tid.0);
        // Clang's `Source` scopes are asynchronous: they need not nest with the thread's other slices.
        let lane_key = if matches!(&*event.ph, "b" | "e") { (thread.0, thread.1 + ASYNC_LANE) } else { thread };
        let strings = &mut self.trace.strings;
        match &*event.ph {
            "X" => match as_total(event, strings) {
                Some(total) => self.trace.totals.push(total),
                None => drop(self.push_slice(lane_key, event)),
            },
            "B" | "b" => {
                let index = self.push_slice(lane_key, event);
                self.begun.entry(lane_key).or_default().push(index);
            }
            "E" | "e" => {
                if let Some(index) = self.begun.get_mut(&lane_key).and_then(Vec::pop) {
                    let slice = &mut self.trace.lanes[self.lane_indices[&lane_key]].slices[index];
                    slice.duration = event.ts.0.saturating_sub(slice.start);
                }
            }
            "C" => {
                let (name, args) = (strings.add(&event.name), strings.add(&event.args.others));
                self.trace.counters.push(CounterSample { pid: thread.0, time: event.ts.0, name, args });
            }
            "M" => match (&*event.name, from_members(&event.args.others)) {
                ("process_name", Some(Named { name })) => self.trace.processes.push((thread.0, name)),
                ("thread_name", Some(Named { name })) => drop(self.thread_names.insert(thread, name)),
                _ => {}
            },
            _ => {}
        }
    }

    /// Returns the slice's index in its lane.
    fn push_slice(&mut self, (pid, tid): (u64, u64), event: &Event) -> usize {
        let Trace { lanes, strings, .. } = &mut self.trace;
        let lane = *self.lane_indices.entry((pid, tid)).or_insert_with(|| {
            lanes.push(Lane { pid, tid, name: event.name.to_string(), slices: Vec::new() });
            lanes.len() - 1
        });
        let slices = &mut lanes[lane].slices;
        slices.push(Slice {
            start: event.ts.0,
            duration: event.dur.0,
            name: strings.add(&event.name),
            detail: strings.add(&event.args.detail),
            category: strings.add(&event.cat),
            args: strings.add(&event.args.others),
            depth: 0,
        });
        slices.len() - 1
    }
}

fn as_total(event: &Event, strings: &mut Strings) -> Option<Total> {
    let name = event.name.strip_prefix(TOTAL_PREFIX)?;
    let Counted { count } = from_members(&event.args.others)?;
    let (name, category): (Text, Text) = (strings.add(name), strings.add(&event.cat));
    Some(Total { name, category, duration: event.dur.0, count })
}
