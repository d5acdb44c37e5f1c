//! `rld-trace` on stored traces: other programs', older ones, and ones that were saved badly.

use rld::analysis::nesting::Tally;
use serde_json::{Value, json};

use crate::workshop::{REPOSITORY, Workshop, array, assert_has, find, load_in_perfetto, slices};

const SAMPLES: [&str; 8] = [
    "rld-format1.time-trace",
    "lld19.time-trace",
    "lld22.time-trace",
    "lld19-thinlto.time-trace",
    "lld22-thinlto.time-trace",
    "llvmgold19.json",
    "clang19-ftime-trace.json",
    "libomptarget.json",
];

#[test]
fn every_command_works_on_every_sample() {
    let shop = Workshop::new();
    for sample in SAMPLES {
        shop.ok(&format!("cp $SAMPLES/{sample} trace"));
        assert_has(&shop.ok("rld-trace summary - < trace").out, "Phases");
        assert_eq!(shop.ok("rld-trace diff trace trace --fail-above 0 --json").json()["wall_us"]["change"], 0);
        assert_has(&shop.ok("rld-trace report trace -o -").out, "</html>");

        let summary = shop.ok("rld-trace summary trace --json").json();
        let trace = shop.json("trace");
        for total in array(&summary["totals"]) {
            let own = find(&trace["traceEvents"], "name", &format!("Total {}", total["name"].as_str().unwrap()));
            assert_eq!((&total["total_us"], &total["count"]), (&own["dur"], &own["args"]["count"]));
        }
        for key in ["efficiency", "inputs", "peak_rss_bytes"] {
            assert_eq!(summary.get(key).is_some(), sample.starts_with("rld"), "{key} of {sample}");
        }
        shop.ok("rld-trace merge trace -o merged");
        assert_nested(&shop.json("merged"));
    }
}

fn assert_nested(trace: &Value) {
    let mut open: Vec<(&Value, u64, u64)> = Vec::new();
    for slice in slices(trace) {
        let start = slice["ts"].as_u64().unwrap();
        let end = start + slice["dur"].as_u64().unwrap();
        open.retain(|&(tid, _, parent_end)| *tid == slice["tid"] && parent_end > start);
        assert!(start < end && open.iter().all(|parent| parent.1 <= start && end <= parent.2), "{slice}");
        open.push((&slice["tid"], start, end));
    }
}

/// These two were written at granularity 0, so their slices hold all that their totals count.
#[test]
fn rebuilt_nesting_gives_the_totals_that_lld_counted() {
    for sample in ["lld19.time-trace", "lld22.time-trace"] {
        let bytes = std::fs::read(format!("{REPOSITORY}/testdata/traces/{sample}")).unwrap();
        let trace = rld::analysis::json::read(bytes).unwrap();
        let mut tally = Tally::default();
        trace.main_slices().iter().for_each(|slice| tally.add(0, slice));
        let totals = tally.totals();
        assert_eq!(totals.len(), trace.totals.len());
        for total in totals {
            let name = &trace.strings[total.name];
            let own = trace.total(name).unwrap();
            // Each slice was rounded by itself.
            assert!(total.duration.abs_diff(own.duration) <= own.count, "{name}");
        }
    }
}

#[test]
fn a_recursive_scope_counts_once_and_a_tie_goes_to_the_later_slice() {
    let shop = Workshop::new();
    let event = |name, ts, dur| json!({"pid": 1.0, "tid": 1, "ph": "X", "name": name, "ts": ts, "dur": dur});
    let events =
        [event("leaf", 0.0, 10.4), event("walk", 0.0, 10.0), event("walk", 20.0, 30.0), event("walk", 0.0, 100.0)];
    shop.write("trace", json!({"traceEvents": events}).to_string());
    let totals = &shop.ok("rld-trace summary trace --json").json()["totals"];
    assert_eq!(totals[0], json!({"name": "walk", "total_us": 100, "self_us": 90, "count": 1}));
    assert_eq!(totals[1], json!({"name": "leaf", "total_us": 10, "self_us": 10, "count": 1}));
}

#[test]
fn lto_has_its_balance_modules_and_passes() {
    let lto = &Workshop::new().ok("rld-trace summary $SAMPLES/lld22-thinlto.time-trace --json").json()["lto"];
    assert_eq!(lto["back_ends"], 2);
    assert!((lto["balance"].as_f64().unwrap() - (32228.0 + 37202.0) / 2.0 / 37202.0).abs() < 1e-9);
    assert_eq!(lto["modules"][0], json!({"name": "main.o", "time_us": 32228}));
    assert_eq!(lto["passes"][0]["name"], "X86 DAG->DAG Instruction Selection");
}

#[test]
fn a_trace_reads_the_same_however_it_was_saved() {
    let shop = Workshop::new();
    let answer =
        |filter| shop.ok(&format!("cat $SAMPLES/rld-format1.time-trace | {filter} | rld-trace summary - --json")).out;
    let clean = answer("cat");
    for filter in ["jq --sort-keys .", "jq --tab . | sed 's/$/\\r/'", "(printf '\\xef\\xbb\\xbf\\n'; cat; echo)"] {
        assert_eq!(answer(filter), clean, "{filter}");
    }
}

#[test]
fn a_bad_file_is_named_and_other_json_in_a_folder_is_passed_over() {
    let shop = Workshop::new();
    shop.ok(
        "mkdir -p all/deep; cp $SAMPLES/lld19.time-trace all; cp $SAMPLES/lld22.time-trace all/deep; ln -s .. all/loop",
    );
    shop.write("all/compile_commands.json", "[{\"file\": \"a.c\"}]");
    shop.write("all/schema.json", "{\"traceEvents\": \"a list\"}");
    shop.write("all/settings.json", "{ // not even JSON");
    shop.ok("rld-trace merge all -o all/merged.json");
    assert_eq!(array(&shop.ok("rld-trace summary all all/deep --json").json()["links"]).len(), 2);

    shop.write("empty", "");
    shop.write("nested", format!("{{\"traceEvents\":[{{\"ph\":\"X\",\"args\":{{\"a\":{}", "[".repeat(1 << 20)));
    shop.write("far", r#"{"traceEvents":[{"ph":"X","ts":1e300,"dur":1}]}"#);
    for bad in ["all/compile_commands.json", "all/schema.json", "main.o", "empty", "nested", "far", "missing"] {
        assert_has(&shop.expect(2, &format!("rld-trace summary {bad}")).err, &format!("error: {bad}: "));
    }
    assert_has(
        &shop.expect(2, "truncate -s 5G all/huge.json; rld-trace summary all/huge.json").err,
        "larger than 4 GiB",
    );
    shop.ok("rld-trace summary all && rm all/huge.json");
    shop.ok("head -c 5000 all/lld19.time-trace > all/cut.time-trace");
    assert_has(&shop.expect(2, "rld-trace summary all").err, "all/cut.time-trace: the trace is truncated");
    assert_has(&shop.expect(2, "mkdir none; rld-trace summary none").err, "none: no traces found");
    assert_has(&shop.expect(2, "rld-trace report far -o ./far").err, "it is also an input");
}

/// Writes a copy of the stored rld trace, changed by a jq filter.
fn variant(shop: &Workshop, name: &str, filter: &str) {
    shop.ok(&format!("mkdir -p $(dirname {name}); jq '{filter}' $SAMPLES/rld-format1.time-trace > {name}.time-trace"));
}

#[test]
fn diff_pairs_by_output_and_takes_medians() {
    let shop = Workshop::new();
    for (name, output, wall_us) in [
        ("old/1", "bin/app", 1000),
        ("old/2", "bin/app", 9000),
        ("old/3", "bin/app", 1100),
        ("old/4", "test/app", 500),
        ("old/5", "gone", 7000),
        ("new/1", "bin/app", 1500),
        ("new/2", "test/app", 500),
    ] {
        let directory = &name[..3];
        variant(
            &shop,
            name,
            &format!(r#".link += {{output: "{output}", directory: "/{directory}", wall_us: {wall_us}}}"#),
        );
    }
    variant(&shop, "new/3", r#".link += {output: "bin/app", directory: "/new", wall_us: 1, outcome: "error"}"#);
    let diff = shop.ok("rld-trace diff old new --json --fail-above 25").json();
    assert_eq!(diff["wall_us"], json!({"old": 1600, "new": 2000, "change": 400}));
    assert_eq!((&diff["links"][0]["name"], &diff["only_old"]), (&json!("bin/app"), &json!(["gone"])));
    assert_has(&shop.expect(1, "rld-trace diff old new --fail-above 24.9").err, "grew by 25.0%");
    shop.ok("rld-trace diff new old --fail-above 0");
    shop.expect(2, "rld-trace diff old missing --fail-above 10");
    shop.expect(2, "rld-trace diff old new --fail-above soon");
    assert_has(&shop.ok("rld-trace diff $SAMPLES/lld22.time-trace old/1.time-trace").out, "Load input files");
}

#[test]
fn findings_need_the_figures_that_support_them() {
    let shop = Workshop::new();
    let kinds = |filter: &str| {
        variant(&shop, "changed", filter);
        shop.ok("rld-trace summary changed.time-trace --json | jq -r '[.findings[].kind] | join(\" \")'").out
    };
    assert_eq!(kinds("."), "\n");
    assert_eq!(kinds(".link.major_faults = 900"), "cold-cache\n");
    let phase = r#"{name: "Parse", cat: "phase", ts: 1000000, dur: 10000, args: {thread_us: {useful: 11000, imbalance: 9000}}}"#;
    let task = r#"{name: "Parse object", ts: 1000000, dur: 9900, args: {detail: "main.o"}}"#;
    let added = format!(
        r#".traceEvents[0] as {{$pid, $tid, $ph}} | .traceEvents += [({phase}, {task}) + {{$pid, $tid, $ph}}]"#
    );
    assert_eq!(kinds(&added), "long-task\n");
}

#[test]
fn a_merged_timeline_loads_in_perfetto_with_a_process_for_each_trace() {
    let shop = Workshop::new();
    shop.ok("rld-trace merge $SAMPLES --ninja-log $SAMPLES/ninja_log -o merged.json");
    let merged = shop.json("merged.json");
    assert_nested(&merged);
    let processes = array(&merged["traceEvents"]).iter().filter(|event| event["name"] == "process_name");
    assert_eq!(processes.count(), SAMPLES.len() + 1);
    assert_eq!(slices(&merged).iter().filter(|slice| slice["cat"] == "ninja").count(), 7);
    assert_eq!(load_in_perfetto(&shop, "merged.json"), format!("{}\n", slices(&merged).len()));
}
