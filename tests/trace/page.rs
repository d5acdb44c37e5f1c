//! The HTML report, used in headless Chromium.

use serde_json::{Value, json};

use crate::workshop::{Workshop, assert_has};

/// Opens the report of `traces`, and checks that zoom and search work.
fn use_report(shop: &Workshop, traces: &str, query: &str) -> Value {
    let seen = shop
        .ok(&format!("rld-trace report {traces} -o page.html && node $HELPERS/use-report.js page.html '{query}'"))
        .json();
    assert!(seen["zoomedRange"] != seen["range"] && seen["resetRange"] == seen["range"], "{seen}");
    assert!(seen["zoomRedraws"] == true && seen["searchRedraws"] == true, "{seen}");
    seen
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn hostile_names_stay_text_on_the_page_and_on_the_terminal() {
    let shop = Workshop::new();
    // The slash makes `<` a folder.
    let name = "</script><img src=x onerror=alert(1)>.o";
    shop.ok(&format!("mkdir '<' && cp main.o '{name}' && cp unused.o $'\\e[2J\\n\\xc2\\x9b\\xff.o'"));
    let link = format!("rld '{name}' $'\\e'*.o libanswer.a -o '<!--<b>' --time-trace=trace -time-trace-granularity=0");
    let summary = shop.ok(&format!("{link} --time-trace-summary")).err;
    assert_has(&summary, "\\u{1b}[2J\\n\\u{9b}");
    let others = shop.ok("rld-trace summary trace --json; rld-trace diff $SAMPLES/rld-format1.time-trace trace").out;
    assert!(![summary, others].concat().contains(|c: char| c.is_control() && c != '\n'));

    let seen = use_report(&shop, "trace", "onerror=alert");
    assert_eq!(seen["images"], 0);
    assert_has(text(&seen["page"]), "<!--<b>");
    assert_has(text(&seen["page"]), "script><img src=x onerror=alert(1)>.o");
    assert!(!text(&seen["matches"]).starts_with('0'));
    assert_has(&seen["hovered"].to_string(), "ExecuteLinker");
    assert_has(text(&seen["openedTiles"]), "answer.o");
}

#[test]
fn the_overview_leads_to_each_trace() {
    let seen = use_report(&Workshop::new(), "$SAMPLES", "thin backend");
    assert_has(text(&seen["overview"]), "clang19-ftime-trace");
    assert_has(text(&seen["page"]), "Slowest LTO passes");
    assert!(text(&seen["matches"]).starts_with("3 matches"));
}

#[test]
fn a_hundred_thousand_slices_can_be_searched_and_hovered_over() {
    let shop = Workshop::new();
    let event = |index: u32| {
        let args = json!({"detail": format!("file{index}.o")});
        json!({"pid": 1, "tid": 1 + index % 4, "ph": "X", "name": "Parse", "ts": index / 4 * 10, "dur": 10, "args": args})
    };
    shop.write("trace", json!({"traceEvents": (0..100_000).map(event).collect::<Value>()}).to_string());
    let seen = use_report(&shop, "trace", "file9999");
    assert!(text(&seen["matches"]).starts_with("11 matches"));
    assert_has(text(&seen["hovered"][0]), "file4");
}
