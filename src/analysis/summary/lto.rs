//! Link-time optimisation: how evenly its back ends were loaded, and which modules and passes took the time.

use hashbrown::HashMap;
use serde::Serialize;

use super::NamedTime;
use crate::analysis::efficiency::fraction;
use crate::analysis::model::{Slice, Strings, Text, Trace};
use crate::analysis::nesting;

/// LLVM's scopes whose detail is a module.
const MODULE_SCOPES: [&str; 2] = ["Thin backend", "OptModule"];
const ROWS: usize = 10;

#[derive(Debug, Serialize)]
pub struct Lto {
    pub wall_us: u64,
    /// The threads, other than the main one, that ran back ends.
    pub back_ends: u64,
    /// Their mean busy time over the largest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub balance: Option<f64>,
    /// For a plugin that runs other programs, as GCC's does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children_cpu_us: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children_peak_rss_bytes: Option<u64>,
    pub modules: Vec<NamedTime>,
    /// By self time.
    pub passes: Vec<NamedTime>,
}

/// `None` unless code was generated: lld has an `LTO` scope in every link.
pub fn figures(trace: &Trace) -> Option<Lto> {
    let wall_us = trace.total("LTO")?.duration;
    let mut modules = HashMap::new();
    let mut passes = HashMap::new();
    let mut busy_times = Vec::new();
    for (index, lane) in trace.lanes.iter().enumerate() {
        let mut lto_end = if index == 0 { 0 } else { u64::MAX };
        let in_back_end = |(slice, _): &(&Slice, u64)| match trace.link {
            Some(_) => slice.category == Text::PLUGIN,
            None if &trace.strings[slice.name] == "LTO" => {
                lto_end = slice.end();
                false
            }
            None => slice.start < lto_end,
        };
        let slices: Vec<_> = lane.slices.iter().zip(nesting::self_times(&lane.slices)).filter(in_back_end).collect();
        let busy = add_modules(&trace.strings, slices.iter().map(|&(slice, _)| slice), &mut modules);
        busy_times.extend((index != 0 && busy != 0).then_some(busy));
        for (slice, time) in slices {
            if let Some(pass) = pass_name(&trace.strings, slice) {
                *passes.entry(pass).or_default() += time;
            }
        }
    }
    let waits = || trace.main_slices().iter().filter(|slice| slice.category == Text::OFFLOAD).map(|it| trace.facts(it));
    let back_ends = busy_times.len() as u64;
    let lto = Lto {
        wall_us,
        back_ends,
        balance: busy_times.iter().max().map(|most| fraction(busy_times.iter().sum(), most * back_ends)),
        children_cpu_us: waits().filter_map(|facts| facts.children_cpu_us).reduce(u64::saturating_add),
        children_peak_rss_bytes: waits().filter_map(|facts| facts.children_peak_rss_bytes).max(),
        modules: slowest(&trace.strings, modules),
        passes: slowest(&trace.strings, passes),
    };
    (trace.link.is_some() || !lto.modules.is_empty()).then_some(lto)
}

/// Charges a thread's time to modules, and returns the length of the union of its slices.
///
/// A thread optimises a module and then generates its code. Older plugins name the module only in the second step,
/// so time that has no module yet goes to the next one named.
fn add_modules<'a>(
    strings: &Strings,
    slices: impl Iterator<Item = &'a Slice>,
    modules: &mut HashMap<Text, u64>,
) -> u64 {
    let (mut busy, mut uncharged, mut reached) = (0, 0, 0);
    for slice in slices {
        if slice.start >= reached {
            reached = slice.end();
            busy += slice.duration;
            uncharged += slice.duration;
        }
        if MODULE_SCOPES.contains(&&strings[slice.name]) {
            *modules.entry(slice.detail).or_default() += std::mem::take(&mut uncharged);
        }
    }
    busy
}

fn pass_name(strings: &Strings, slice: &Slice) -> Option<Text> {
    match &strings[slice.name] {
        "RunPass" => Some(slice.detail),
        // These only run other passes.
        name if name.ends_with("WrapperPass") || name.ends_with("RepeatedPass") => None,
        name => name.ends_with("Pass").then_some(slice.name),
    }
}

fn slowest(strings: &Strings, times: HashMap<Text, u64>) -> Vec<NamedTime> {
    let mut times = NamedTime::slowest_first(times.into_iter().map(|(name, time)| (&strings[name], time)));
    times.truncate(ROWS);
    times
}
