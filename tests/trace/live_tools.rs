//! Shared libraries that watch a link.

use serde_json::Value;

use crate::workshop::{Workshop, assert_has};

fn counts<const N: usize>(report: &Value, keys: [&str; N]) -> [u64; N] {
    keys.map(|key| report[key].as_u64().unwrap())
}

#[test]
fn a_slow_tool_gets_everything_or_an_exact_count_of_what_it_missed() {
    let shop = Workshop::new();
    shop.add_heavy_library();
    shop.add_probe();
    let watch = |mode| {
        shop.ok(&format!("$LINK --whole-archive libheavy.a --threads=3 --time-trace-tool=probe.so={mode}")).json()
    };
    let keys = ["left", "recorded", "delivered", "dropped", "largest"];

    let [left, recorded, delivered, dropped, largest] = counts(&watch("lossless"), keys);
    assert!(recorded > 50 && largest <= 4);
    assert_eq!([left, delivered, dropped], [recorded, recorded, 0]);

    let [left, recorded, delivered, dropped, largest] = counts(&watch("discard"), keys);
    assert!(delivered > 0 && dropped > 0 && largest <= 4);
    assert_eq!([left, delivered + dropped], [recorded; 2]);

    // Two phases are open before a tool is loaded.
    let [entered, left] = counts(&watch("phases"), ["entered", "left"]);
    assert!(entered + 2 == left && left < recorded - 24, "{entered} {left} {recorded}");
}

#[test]
fn a_tool_learns_its_place_and_the_outcome() {
    let shop = Workshop::new();
    shop.add_probe();
    let report = shop.expect(1, "rld main.o --time-trace-tool=./probe.so=decline --time-trace-tool=./probe.so").json();
    assert_eq!(counts(&report, ["order", "outcome"]), [1, 1]);
}

#[test]
fn a_tool_that_cannot_start_is_an_error_and_later_trouble_a_warning() {
    let shop = Workshop::new();
    shop.add_probe();
    shop.ok("gcc -shared -fPIC unused.c -o plain.so");
    for (tool, cause) in [
        ("./missing.so", "No such file"),
        ("./plain.so", "rld_tool_configure"),
        ("./probe.so=fail", "no licence"),
        ("./probe.so=future", "ABI version 2"),
        ("./probe.so=short", "size"),
        ("./probe.so=roomless", "capacity"),
    ] {
        let printed = shop.expect(1, &format!("$LINK --time-trace-tool={tool}")).err;
        assert_has(&printed, &format!("error: trace tool {}: ", tool.split('=').next().unwrap()));
        assert_has(&printed, cause);
    }
    let link = shop.ok("$LINK --time-trace-tool=./probe.so=trouble");
    assert_has(&link.err, "warning: trace tool ./probe.so: a callback failed with status 7");
    assert_eq!(link.json()["entered"], 1);
    shop.expect(42, "./app");
}

#[test]
fn the_example_tool_leaves_evidence_of_a_link_that_is_killed() {
    let shop = Workshop::new();
    shop.ok("gcc -Wall -Wextra -Werror -shared -fPIC -O2 $TOOLS/stream_slices.c -o stream.so");
    shop.ok("$LINK --time-trace-tool=./stream.so");
    assert_eq!(shop.ok("jq -sr '.[-1].outcome, any(.detail == \"main.o\")' app.jsonl").out, "ok\ntrue\n");

    let mut link = shop.held_link("markLive", "exec $LINK --time-trace-tool=./stream.so=killed.jsonl");
    link.kill().unwrap();
    link.wait().unwrap();
    assert_eq!(shop.ok("jq -sr 'map(select(.event == \"enter\"))[-1].name' killed.jsonl").out, "markLive\n");
}
