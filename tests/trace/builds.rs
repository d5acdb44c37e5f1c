//! Whole builds, traced through `rld-trace record`.

use serde_json::Value;

use crate::workshop::{Workshop, array, assert_has, find, slices};

#[test]
fn a_cmake_and_ninja_build() {
    let shop = Workshop::new();
    shop.write("use.c", "int answer(void); int main(void) { return answer(); }");
    shop.write(
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(demo C)\nadd_library(answer STATIC answer.c)\n\
         foreach(name one two)\nadd_executable(${name} use.c)\ntarget_link_libraries(${name} answer)\nendforeach()\n",
    );
    shop.ok("CC=clang-19 CFLAGS=-ftime-trace LDFLAGS=--ld-path=rld cmake -G Ninja -B build");
    assert_has(&shop.ok("rld-trace record -o traces -- ninja -C build").out, "2 links took");
    shop.expect(42, "build/two");

    let overview = shop.ok("rld-trace summary traces build --json").json();
    assert_eq!(find(&overview["repeated"], "name", "libanswer.a")["links"], 2);
    assert!(array(&overview["links"]).len() == 2 && overview["other_traces"].as_u64() >= Some(3));

    shop.ok("rld-trace merge traces build/CMakeFiles/*.dir --ninja-log build/.ninja_log -o merged.json");
    let merged = shop.json("merged.json");
    let span =
        |slice: &Value| (slice["ts"].as_u64().unwrap(), slice["ts"].as_u64().unwrap() + slice["dur"].as_u64().unwrap());
    let process = array(&merged["traceEvents"]).iter().find(|event| event["args"]["name"] == "rld two").unwrap();
    let link =
        slices(&merged).into_iter().find(|it| it["pid"] == process["pid"] && it["name"] == "ExecuteLinker").unwrap();
    let (step, link) = (span(find(&merged["traceEvents"], "name", "two")), span(link));
    assert!(step.0 <= link.0 && link.1 <= step.1 + 1000, "{step:?} {link:?}");

    // Nothing is left to link, and the earlier traces are not this run's.
    assert_has(&shop.ok("rld-trace record -o traces -- ninja -C build").err, "no link used rld");
}

#[test]
fn a_cargo_build() {
    let shop = Workshop::new();
    shop.write("Cargo.toml", "[package]\nname = \"demo\"\nedition = \"2021\"\n[workspace]\n");
    shop.ok("mkdir src; echo 'fn main() {}' | tee build.rs > src/main.rs");
    let flags = "XDG_CACHE_HOME=$PWD/cache; export RUSTFLAGS=\"-Clinker-features=-lld -Clink-arg=-B$(rld --ld-dir)\"";
    let printed = shop.ok(&format!("export {flags}; rld-trace record -o traces -- cargo build --offline")).out;
    assert_has(&printed, "2 links took");
    let overview = shop.ok("rld-trace summary traces --json").json();
    assert_eq!(find(&overview["repeated"], "name", "libstd.rlib")["links"], 2);
    assert!(find(&overview["inputs"], "name", "demo")["files"].as_u64() >= Some(1));
    assert_eq!(array(&shop.ok("rld-trace diff traces traces --json").json()["links"]).len(), 2);
}

#[test]
fn record_passes_on_the_status_and_says_how_to_use_rld() {
    let shop = Workshop::new();
    let record = |status, command| shop.expect(status, &format!("TMPDIR=$PWD rld-trace record -- {command}"));
    assert_has(&record(7, "sh -c '$LINK; exit 7'").out, "Linked app in");
    assert_has(&record(0, "true").err, "--ld-dir");
    assert_has(&record(127, "./absent").err, "cannot run ./absent");
    record(128 + 15, "sh -c 'kill $$'");
    assert_eq!(shop.list(".").iter().filter(|name| name.starts_with("rld-traces-")).count(), 1);
}
