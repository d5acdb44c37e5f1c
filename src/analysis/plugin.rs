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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::json;
    use crate::analysis::summary::Summary;

    #[test]
    fn llvmgold_gets_a_lane_for_each_back_end_inside_the_wait() {
        let foreign = json::read(include_bytes!("../../testdata/traces/llvmgold19.json")).unwrap();
        let slice = |name, cat, ts, dur| serde_json::json!({"ph": "X", "name": name, "cat": cat, "ts": ts, "dur": dur});
        let link = serde_json::json!({
            "traceEvents": [slice("LTO", "phase", 100, 20_000), slice("Run plugin", "offload", 900, 15_000)],
            "beginningOfTime": foreign.beginning.unwrap() - 1000,
            "link": {},
        });
        let mut trace = json::read(link.to_string()).unwrap();
        merge(&mut trace, &foreign, 16_000, 0);

        let plugin = || trace.slices().filter(|slice| slice.category == Text::PLUGIN);
        assert!(plugin().all(|slice| slice.duration > 0 && slice.start >= 900 && slice.end() <= 15_900));
        assert!(plugin().any(|slice| &trace.strings[slice.detail] == "main.o" && slice.start == 4272 + 1000));
        assert!(trace.lanes.iter().all(|lane| nesting::is_parents_first(&lane.slices)));
        assert_eq!(trace.total("OptModule").unwrap().count, 3);
        let lto = Summary::of(&trace, "").lto.unwrap();
        assert_eq!((lto.back_ends, lto.modules.len()), (2, 3));
    }
}
