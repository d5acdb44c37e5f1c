//! Putting the LTO plugin's own trace on the link's timeline.
//!
//! The plugin's slices on the main thread go inside the scope that waited for it. Each back-end thread gets a lane.

use hashbrown::HashSet;

use super::model::{Lane, Slice, Text, Total, Trace};
use super::nesting;

/// Adds `foreign`, which the link was given at time `given`, to `trace`.
pub fn merge(trace: &mut Trace, foreign: &Trace, given: u64, granularity: u64) {
    // A scope that granularity left out holds nothing long enough to show.
    let host = host_span(trace.main_slices(), given).unwrap_or_default();
    let stated_offset =
        foreign.beginning.zip(trace.beginning).map(|(theirs, ours)| i128::from(theirs) - i128::from(ours));
    let (first, last) = foreign.extent();
    // The two clocks meet through the time of day, which may have been set in between.
    let overlaps =
        |offset: &i128| offset + i128::from(first) < host.1.into() && offset + i128::from(last) > host.0.into();
    let offset = stated_offset.filter(overlaps).unwrap_or(i128::from(host.0) - i128::from(first));
    let place = |time: u64| (i128::from(time) + offset).clamp(host.0.into(), host.1.into()) as u64;

    for lane in &foreign.lanes {
        let placed = |slice: &Slice| {
            let (start, end) = (place(slice.start), place(slice.end()));
            let slice = Slice { start, duration: end - start, ..*slice };
            (slice.duration >= granularity)
                .then(|| Slice { category: Text::PLUGIN, ..trace.strings.import(&foreign.strings, &slice) })
        };
        let slices: Vec<Slice> = lane.slices.iter().filter_map(placed).collect();
        let target = target_lane(&mut trace.lanes, lane);
        target.slices.extend(slices);
        nesting::tidy(&mut target.slices);
    }

    let own: HashSet<Text> = trace.totals.iter().map(|total| total.name).collect();
    for total in &foreign.totals {
        let name = trace.strings.add(&foreign.strings[total.name]);
        // A scope that both sides name is the same time seen twice.
        if !own.contains(&name) {
            trace.totals.push(Total { name, category: Text::PLUGIN, ..*total });
        }
    }
    nesting::sort_totals(&mut trace.totals);
}

/// The longest wait for the plugin in the phase that was open at `given`, or else that phase.
fn host_span(main: &[Slice], given: u64) -> Option<(u64, u64)> {
    let phase =
        main.iter().rposition(|slice| slice.category == Text::PHASE && slice.start <= given && given <= slice.end())?;
    let waits = main[phase..].iter().filter(|slice| slice.category == Text::OFFLOAD && slice.start <= given);
    let host = waits.max_by_key(|wait| wait.duration).unwrap_or(&main[phase]);
    Some((host.start, host.end()))
}

fn target_lane<'a>(lanes: &'a mut Vec<Lane>, foreign: &Lane) -> &'a mut Lane {
    if foreign.tid == foreign.pid {
        return &mut lanes[0];
    }
    let mut tid = foreign.tid;
    while lanes.iter().any(|lane| lane.tid == tid) {
        tid = tid.wrapping_add(1);
    }
    let name = if foreign.name.is_empty() { "LTO back end" } else { &foreign.name };
    let pid = lanes[0].pid;
    lanes.push_mut(Lane { pid, tid, name: name.into(), slices: Vec::new() })
}
