//! What a link's trace and summary hold.

use serde_json::Value;

use crate::workshop::{Workshop, array, assert_has, find, load_in_perfetto, slices};

const HEAVY: &str = "--whole-archive libheavy.a --no-whole-archive";

#[test]
fn a_trace_follows_the_format_and_changes_no_byte_of_the_output() {
    let shop = Workshop::new();
    shop.ok("$LINK && mv app untraced && $LINK -time-trace -time-trace-granularity=0 && cmp app untraced");
    shop.expect(42, "./app");
    shop.ok("python3 $HELPERS/check_trace.py app.time-trace");

    let trace = shop.json("app.time-trace");
    assert_eq!(slices(&trace)[0]["args"]["detail"], "app");
    assert_eq!(find(&trace["traceEvents"], "name", "process_name")["args"]["name"], "rld");
    assert_eq!(trace["argv"][1], "main.o");
    assert_eq!(trace["link"]["outcome"], "ok");
    assert_eq!(trace["link"]["output_bytes"], shop.read("app").len());
    let phase = &find(&trace["traceEvents"], "name", "Write output file")["args"];
    assert!(phase["function"].as_str().unwrap().starts_with("rld::"));
    assert!(phase["cpu_us"].is_u64() && phase["minor_faults"].is_u64() && phase["major_faults"].is_u64());
    assert!(find(&trace["traceEvents"], "ph", "C")["args"]["resident_bytes"].as_u64().unwrap() > 0);
}

#[test]
fn inputs_have_their_sizes_and_unused_members_no_row() {
    let shop = Workshop::new();
    shop.ok("gcc -O1 -g -c main.c && $LINK -time-trace");
    let inputs = &shop.json("app.time-trace")["link"]["inputs"];
    let (main, member) = (find(inputs, "path", "main.o"), find(inputs, "path", "libanswer.a(answer.o)"));
    assert_eq!(main["bytes_read"], shop.read("main.o").len());
    assert!(main["debug_bytes"].as_u64() > Some(0) && member["debug_bytes"] == 0);
    assert!(member["bytes_kept"].as_u64() > Some(0));
    assert!(!inputs.to_string().contains("unused.o"));
}

#[test]
fn granularity_drops_slices_and_leaves_the_sums_alone() {
    let shop = Workshop::new();
    shop.ok("$LINK -time-trace -time-trace-granularity 3600000000");
    let trace = shop.json("app.time-trace");
    assert!(slices(&trace).is_empty());
    assert_eq!(find(&trace["traceEvents"], "name", "Total Link")["args"]["count"], 1);
    assert!(find(&trace["link"]["inputs"], "path", "main.o")["time_us"].as_u64() > Some(0));
    assert_has(&shop.ok("rld-trace summary app.time-trace").out, "main.o");
}

#[test]
fn a_parallel_link_accounts_for_every_thread_and_loads_in_perfetto() {
    let shop = Workshop::new();
    shop.add_heavy_library();
    shop.ok(&format!("$LINK {HEAVY} --threads=3 --gc-sections --icf=all -time-trace -time-trace-granularity=0"));
    shop.ok("python3 $HELPERS/check_trace.py app.time-trace ICF");

    let trace = shop.json("app.time-trace");
    let number = |value: &Value| value.as_u64().unwrap();
    let link = &trace["link"];
    assert_eq!(link["threads"], 3);
    assert_eq!(link["thread_us"].as_object().unwrap().values().map(number).sum::<u64>(), 3 * number(&link["wall_us"]));
    let charged: u64 = array(&link["inputs"]).iter().map(|row| number(&row["time_us"])).sum();
    assert!(charged <= number(&link["thread_us"]["useful"]));
    assert!(slices(&trace).iter().any(|slice| slice["name"] == "Parse input files (worker)"));
    assert!(slices(&trace).iter().any(|slice| slice["args"]["detail"] == "libheavy.a(heavy7.o)"));

    let timed = array(&trace["traceEvents"]).iter().filter(|event| event["ph"] == "X").count();
    assert_eq!(load_in_perfetto(&shop, "app.time-trace"), format!("{timed}\n"));
}

#[test]
fn a_heavy_library_comes_first_in_the_summary_and_in_the_diff() {
    let shop = Workshop::new();
    shop.add_heavy_library();
    shop.ok("for run in 1 2 3; do $LINK --time-trace=old/; done");
    shop.ok(&format!("for run in 1 2 3; do $LINK {HEAVY} --gc-sections --time-trace=new/; done"));

    let printed = shop.ok(&format!("$LINK {HEAVY} --gc-sections --time-trace-summary -time-trace")).err;
    assert_has(printed.split("Costliest inputs").nth(1).unwrap().lines().nth(1).unwrap(), "libheavy.a");
    assert_has(&printed, "Most of libheavy.a was discarded");
    assert_has(&printed, "--no-whole-archive");
    assert_eq!(shop.ok("rld-trace summary app.time-trace").out, printed);

    assert_has(shop.ok("rld-trace diff old new").out.lines().nth(3).unwrap(), "libheavy.a");
    let diff = shop.ok("rld-trace diff old new --json").json();
    assert_eq!(diff["inputs"][0]["name"], "libheavy.a");
    assert!(diff["inputs"][0]["time_us"]["old"].is_null());
    assert_eq!(diff["flags_added"], serde_json::json!(["--gc-sections", "--no-whole-archive", "--whole-archive"]));
}

#[test]
fn the_summary_blames_debug_information_until_it_is_stripped() {
    let shop = Workshop::new();
    shop.write("types.c", (0..20_000).map(|n| format!("struct type{n} {{ int member{n}; }};\n")).collect::<String>());
    shop.ok("gcc -g -fno-eliminate-unused-debug-types -c types.c");
    assert_has(&shop.ok("$LINK types.o --time-trace-summary").err, "--strip-debug");
    assert!(!shop.ok("$LINK types.o --time-trace-summary -S").err.contains("Debug information"));
    assert!(!shop.path("app.time-trace").exists());
}

#[test]
fn the_summary_fits_the_terminal_and_honours_no_color() {
    let shop = Workshop::new();
    let on_terminal = "python3 $HELPERS/on_terminal.py 44 '' $LINK --time-trace-summary";
    assert_has(&shop.ok(on_terminal).out, "\x1b[1m");
    let plain = shop.ok(&format!("NO_COLOR=1 {on_terminal}")).out;
    assert_has(&plain, "Parallel efficiency");
    assert!(!plain.contains('\x1b') && plain.lines().all(|line| line.chars().count() <= 44), "{plain}");
}

#[test]
fn a_slow_link_shows_its_phase_on_a_terminal_and_erases_it() {
    let shop = Workshop::new();
    assert_eq!(shop.ok("python3 $HELPERS/on_terminal.py 80 never $LINK").out.replace("\r\x1b[K", ""), "");
    shop.add_probe();
    let held = "$LINK --time-trace-tool=./probe.so=hold:markLive";
    let drawn = shop.ok(&format!("python3 $HELPERS/on_terminal.py 80 markLive {held}")).out;
    assert!(drawn.starts_with("\rrld: ") && drawn.ends_with("\r\x1b[K") && !drawn.contains('\n'), "{drawn:?}");
    assert_has(&drawn, " s  markLive");
}
