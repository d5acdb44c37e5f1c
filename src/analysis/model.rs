//! A trace in memory. Times are whole microseconds since the traced program started.

use std::hash::BuildHasher;
use std::ops::Index;

use hashbrown::{DefaultHashBuilder, HashTable};
use serde::{Deserialize, Serialize};

use super::efficiency::ThreadTime;

#[derive(Debug, Default)]
pub struct Trace {
    pub strings: Strings,
    /// The main thread's lane comes first.
    pub lanes: Vec<Lane>,
    /// Longest first. They include the slices that granularity left out.
    pub totals: Vec<Total>,
    pub counters: Vec<CounterSample>,
    /// Each process's ID and name.
    pub processes: Vec<(u64, String)>,
    /// Microseconds since the epoch.
    pub beginning: Option<u64>,
    pub argv: Vec<String>,
    /// Only rld's own traces have this.
    pub link: Option<Link>,
    /// Whether `rld-trace merge` made this from other traces.
    pub is_merged: bool,
}

/// One thread's slices, parents first.
#[derive(Debug, Default)]
pub struct Lane {
    pub pid: u64,
    pub tid: u64,
    pub name: String,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub start: u64,
    pub duration: u64,
    pub name: Text,
    pub detail: Text,
    pub category: Text,
    /// The members of `args` other than `detail`, as JSON without the braces.
    pub args: Text,
    /// How many slices enclose it.
    pub depth: u32,
}

/// The time in all scopes of one name, not counting those inside another of that name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Total {
    pub name: Text,
    pub category: Text,
    pub duration: u64,
    pub count: u64,
}

#[derive(Clone, Copy, Debug)]
pub struct CounterSample {
    pub pid: u64,
    pub time: u64,
    pub name: Text,
    /// As in [`Slice::args`].
    pub args: Text,
}

/// The figures of a whole link.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Link {
    pub format: u32,
    pub version: String,
    pub output: String,
    /// The working folder, which relative paths start from.
    pub directory: String,
    pub outcome: Outcome,
    pub threads: u64,
    pub wall_us: u64,
    pub cpu_us: u64,
    pub peak_rss_bytes: u64,
    pub minor_faults: u64,
    pub major_faults: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_bytes: Option<u64>,
    pub thread_us: ThreadTime,
    /// The part of the useful time that lies outside parallel regions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub serial_work_us: Option<u64>,
    /// The writer adds these itself, in pieces.
    #[serde(skip_serializing)]
    pub inputs: Vec<InputRow>,
}

/// The numbers are those of the live tools' header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    #[default]
    Ok = 0,
    Error = 1,
    Interrupted = 2,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct InputRow {
    pub path: String,
    pub time_us: u64,
    pub bytes_read: u64,
    pub bytes_kept: u64,
    pub debug_bytes: u64,
}

/// What rld puts in a slice's `args` besides its detail.
#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SliceFacts {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minor_faults: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub major_faults: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thread_us: Option<ThreadTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children_cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children_peak_rss_bytes: Option<u64>,
    /// Set on a scope that was still open when the link ended this way.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Outcome>,
}

/// The slice that holds a whole link, in rld's traces and in lld's.
pub const WHOLE_LINK: &str = "ExecuteLinker";

impl Slice {
    pub fn end(&self) -> u64 {
        self.start + self.duration
    }
}

impl Trace {
    pub fn slices(&self) -> impl Iterator<Item = &Slice> {
        self.lanes.iter().flat_map(|lane| &lane.slices)
    }

    pub fn main_slices(&self) -> &[Slice] {
        self.lanes.first().map_or(&[], |lane| &lane.slices)
    }

    pub fn program(&self) -> &str {
        self.processes.first().map_or("", |(_, name)| name)
    }

    pub fn total(&self, name: &str) -> Option<&Total> {
        self.totals.iter().find(|total| &self.strings[total.name] == name)
    }

    /// The first start and the last end.
    pub fn extent(&self) -> (u64, u64) {
        let roots = || self.slices().filter(|slice| slice.depth == 0);
        (roots().map(|slice| slice.start).min().unwrap_or(0), roots().map(Slice::end).max().unwrap_or(0))
    }

    pub fn wall(&self) -> u64 {
        let (start, end) = self.extent();
        let stated = self.link.as_ref().map(|link| link.wall_us);
        let longest_total = self.totals.first().map(|total| total.duration);
        [stated, Some(end - start), longest_total].into_iter().flatten().find(|&time| time != 0).unwrap_or(0)
    }

    /// Empty for another program's slice.
    pub fn facts(&self, slice: &Slice) -> SliceFacts {
        self.link.as_ref().and_then(|_| super::json::from_members(&self.strings[slice.args])).unwrap_or_default()
    }
}

/// A string in a trace's [`Strings`]. Equal strings have equal IDs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Text(u32);

impl Text {
    pub const NONE: Self = Self(0);
    // The categories of rld's slices. A task has none.
    pub const PHASE: Self = Self(1);
    pub const OFFLOAD: Self = Self(2);
    pub const WORKER: Self = Self(3);
    pub const PLUGIN: Self = Self(4);
    pub const SERIAL: Self = Self(5);
    const PREDEFINED: [&str; 6] = ["", "phase", "offload", "worker", "plugin", "serial"];

    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether this category is that of a step of the link.
    pub fn is_phase(self) -> bool {
        self == Self::PHASE || self == Self::OFFLOAD
    }
}

/// Each distinct string of a trace, stored once.
#[derive(Debug)]
pub struct Strings {
    joined: String,
    /// String `n` lies between bounds `n` and `n + 1`.
    bounds: Vec<usize>,
    /// With part of each hash, so that growing reads no string.
    ids: HashTable<(Text, u32)>,
    hasher: DefaultHashBuilder,
}

impl Default for Strings {
    fn default() -> Self {
        let mut strings =
            Self { joined: String::new(), bounds: vec![0, 0], ids: HashTable::new(), hasher: Default::default() };
        for text in Text::PREDEFINED {
            strings.add(text);
        }
        strings
    }
}

impl Strings {
    pub fn add(&mut self, text: &str) -> Text {
        if text.is_empty() {
            return Text::NONE;
        }
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(text) as u32;
        if let Some(&(id, _)) = self.ids.find(widen(hash), |&(id, other)| other == hash && &self[id] == text) {
            return id;
        }
        let id = Text(self.bounds.len() as u32 - 1);
        self.joined.push_str(text);
        self.bounds.push(self.joined.len());
        self.ids.insert_unique(widen(hash), (id, hash), |&(_, hash)| widen(hash));
        id
    }

    /// In the order of their IDs.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.bounds.windows(2).map(|bounds| &self.joined[bounds[0]..bounds[1]])
    }

    /// A copy of `slice`, whose strings are in `source`, with its strings in here.
    pub fn import(&mut self, source: &Self, slice: &Slice) -> Slice {
        let [name, detail, category, args] =
            [slice.name, slice.detail, slice.category, slice.args].map(|text| self.add(&source[text]));
        Slice { name, detail, category, args, ..*slice }
    }
}

impl Index<Text> for Strings {
    type Output = str;

    fn index(&self, text: Text) -> &str {
        &self.joined[self.bounds[text.index()]..self.bounds[text.index() + 1]]
    }
}
