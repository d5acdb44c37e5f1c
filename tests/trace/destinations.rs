//! Where a trace goes, and what it must never overwrite.

use crate::workshop::{Workshop, assert_has, slices};

#[test]
fn streams_are_written_to_and_never_replaced() {
    let shop = Workshop::new();
    for line in [
        "$LINK -time-trace-file=- | jq -r .link.outcome",
        "$LINK --time-trace=/dev/stdout | jq -r .link.outcome",
        "$LINK --time-trace=>(jq -r .link.outcome)",
        "mkfifo pipe; jq -r .link.outcome pipe & $LINK --time-trace=pipe; wait; test -p pipe",
        "echo first > log; $LINK --time-trace=/dev/stdout >> log; head -1 log | grep -q first && sed 1d log | jq -r .link.outcome",
        "ln -s target link; $LINK --time-trace=link && test -L link && jq -r .link.outcome target",
    ] {
        assert_eq!(shop.ok(line).out, "ok\n", "{line}");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_with_a_good_program() {
    let shop = Workshop::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let link = shop.command("$LINK --time-trace=-").stdout(writer).output().unwrap();
    assert!(link.status.success() && link.stderr.is_empty(), "{link:?}");
    shop.expect(42, "./app");
}

#[test]
fn a_folder_gets_a_new_trace_for_each_link() {
    let shop = Workshop::new();
    shop.ok("$LINK --time-trace=all/ && $LINK --time-trace=all && RLD_TIME_TRACE=$PWD/all $LINK");
    let names = shop.list("all");
    assert_eq!(names.len(), 3);
    assert!(names.iter().all(|name| name.ends_with(".time-trace") && name.split('-').count() == 5), "{names:?}");
    assert!(names.iter().all(|name| name[..13] == names[0][..13] && name.starts_with("app-")));
}

#[test]
fn the_environment_switches_tracing_on_and_flags_win() {
    let shop = Workshop::new();
    shop.ok("RLD_TIME_TRACE=0 $LINK && RLD_TIME_TRACE= $LINK && RLD_TIME_TRACE=1 $LINK --time-trace=flagged");
    assert!(shop.path("flagged").exists() && !shop.path("app.time-trace").exists());
    let coarse = "RLD_TIME_TRACE=1 RLD_TIME_TRACE_GRANULARITY=3600000000 $LINK";
    shop.ok(coarse);
    assert!(slices(&shop.json("app.time-trace")).is_empty());
    shop.ok(&format!("{coarse} -time-trace-granularity=0"));
    assert!(!slices(&shop.json("app.time-trace")).is_empty());
    assert_has(&shop.ok("RLD_TIME_TRACE=relative $LINK").err, "warning: ignoring RLD_TIME_TRACE");
}

#[test]
fn a_bad_path_is_an_error_before_linking_unless_the_environment_named_it() {
    let shop = Workshop::new();
    shop.ok("ln main.o alias.o");
    let inputs = || [shop.read("main.o"), shop.read("libanswer.a")];
    let before = inputs();
    for (line, cause) in [
        ("$LINK --time-trace=nowhere/trace", "nowhere/trace: No such file"),
        ("$LINK --time-trace=./app", "it is the output"),
        ("$LINK --time-trace=alias.o", "it is an input"),
        ("rld missing.o main.o -o app --time-trace=main.o", "it is an input"),
        ("rld main.o -L. -lanswer -o app --time-trace=libanswer.a", "it is an input"),
        ("rld -L. -lmissing -lanswer -o app --time-trace=libanswer.a", "an input"),
        ("rld main.o libanswer.a -o - --time-trace=-", "standard output"),
        ("$LINK -M --time-trace=-", "standard output"),
    ] {
        assert_has(&shop.expect(1, line).err, cause);
        assert!(!shop.path("app").exists() && inputs() == before, "{line}");
    }
    assert_has(&shop.ok("RLD_TIME_TRACE=$PWD/main.o/traces $LINK").err, "warning: cannot write the time trace");
    shop.expect(42, "./app");
}

#[test]
fn no_trace_goes_beside_an_output_that_is_not_a_regular_file() {
    let shop = Workshop::new();
    let link = shop.ok("mkfifo pipe; cat pipe > copy & rld main.o libanswer.a -o pipe -time-trace && wait");
    assert!(link.err.is_empty() && shop.read("copy").starts_with(b"\x7fELF"));
    assert!(!shop.list(".").iter().any(|name| name.ends_with(".time-trace") || name.ends_with(".tmp")));
}
