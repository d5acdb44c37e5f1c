//! However a link ends, it writes its trace, leaves no litter and returns its jobserver tokens.

use std::os::unix::process::ExitStatusExt;

use rustix::process::{Pid, Signal, kill_process};

use crate::workshop::{Workshop, assert_has, slices};

const TRACED: &str = "-time-trace -time-trace-granularity=0";

/// The names of the slices that are marked with `outcome`, which must be the link's.
fn unfinished(shop: &Workshop, outcome: &str) -> Vec<String> {
    shop.ok("python3 $HELPERS/check_trace.py app.time-trace --failed ExecuteLinker");
    let trace = shop.json("app.time-trace");
    assert_eq!(trace["link"]["outcome"], outcome);
    assert!(!shop.path("app").exists() && !shop.list(".").iter().any(|name| name.ends_with(".tmp")));
    let marked = slices(&trace).into_iter().filter(|slice| slice["args"]["unfinished"] == outcome);
    marked.map(|slice| slice["name"].as_str().unwrap().into()).collect()
}

#[test]
fn a_failed_link_marks_the_phases_that_it_was_in() {
    let shop = Workshop::new();
    shop.expect(1, &format!("$LINK missing.o {TRACED}"));
    assert_eq!(unfinished(&shop, "error")[..2], ["ExecuteLinker", "Load input files"]);

    let printed = shop.expect(1, &format!("rld main.o -o app {TRACED} --time-trace-summary")).err;
    assert_has(&printed, "Linking app failed after");
    assert_eq!(unfinished(&shop, "error")[..2], ["ExecuteLinker", "Link"]);
}

#[test]
fn an_interrupted_link_writes_its_trace_and_dies_by_the_signal() {
    for signal in [Signal::INT, Signal::TERM] {
        let shop = Workshop::new();
        let mut link = shop.held_link("markLive", &format!("exec env --default-signal $LINK {TRACED} > tool.json"));
        kill_process(Pid::from_child(&link), signal).unwrap();
        assert_eq!(link.wait().unwrap().signal(), Some(signal.as_raw()));
        assert_eq!(unfinished(&shop, "interrupted"), ["ExecuteLinker", "Link", "markLive"]);
        assert_eq!(shop.json("tool.json")["outcome"], 2);
    }
}

#[test]
fn a_link_that_is_stuck_opening_a_file_names_it() {
    let shop = Workshop::new();
    let line = format!("mkfifo stuck.o; exec $LINK stuck.o {TRACED}");
    let mut link = shop.command(&line).spawn().unwrap();
    // Opening the other end succeeds once the link has the FIFO open, and then leaves it waiting for data.
    let flags = rustix::fs::OFlags::WRONLY | rustix::fs::OFlags::NONBLOCK;
    let _writer = loop {
        match rustix::fs::open(shop.path("stuck.o"), flags, rustix::fs::Mode::empty()) {
            Ok(writer) => break writer,
            Err(_) => assert!(link.try_wait().unwrap().is_none(), "the link did not wait for the FIFO"),
        }
        std::thread::yield_now();
    };
    kill_process(Pid::from_child(&link), Signal::TERM).unwrap();
    assert_eq!(link.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(unfinished(&shop, "interrupted"), ["ExecuteLinker", "Load input files", "Open file"]);
    assert_eq!(slices(&shop.json("app.time-trace")).last().unwrap()["args"]["detail"], "stuck.o");
}

#[test]
fn an_ignored_signal_stays_ignored() {
    let shop = Workshop::new();
    let mut link = shop.held_link("markLive", "trap '' HUP; exec $LINK -time-trace > tool.json");
    kill_process(Pid::from_child(&link), Signal::HUP).unwrap();
    shop.write("go", "");
    assert!(link.wait().unwrap().success());
    assert_eq!(shop.json("app.time-trace")["link"]["outcome"], "ok");
}

#[test]
fn a_library_that_calls_exit_still_leaves_a_trace() {
    let shop = Workshop::new();
    shop.add_probe();
    shop.ok(&format!("$LINK {TRACED} --time-trace-tool=./probe.so=exit:markLive"));
    shop.ok("python3 $HELPERS/check_trace.py app.time-trace --failed markLive");
}

/// A link that is large enough to want threads, under a jobserver whose pipe stays open as descriptor 7.
struct SharedBuild {
    shop: Workshop,
    pipe: std::fs::File,
}

impl SharedBuild {
    const LINK: &str = "exec 7<>tokens; exec $LINK --whole-archive libheavy.a -time-trace > tool.json";

    fn new() -> Self {
        let shop = Workshop::new();
        shop.add_heavy_library();
        shop.ok("mkfifo tokens");
        let flags = rustix::fs::OFlags::RDWR | rustix::fs::OFlags::NONBLOCK;
        let pipe = rustix::fs::open(shop.path("tokens"), flags, rustix::fs::Mode::empty()).unwrap().into();
        Self { shop, pipe }
    }

    fn line(auth: &str) -> String {
        format!("export MAKEFLAGS='-j2 --jobserver-auth={auth}'; {}", Self::LINK)
    }

    fn give_token(&self) {
        rustix::io::write(&self.pipe, b"x").unwrap();
    }

    fn take_tokens(&self) -> Vec<u8> {
        let mut tokens = [0; 16];
        let count = rustix::io::read(&self.pipe, &mut tokens).unwrap_or(0);
        tokens[..count].to_vec()
    }

    fn threads(&self) -> usize {
        self.shop.json("app.time-trace")["link"]["threads"].as_u64().unwrap() as usize
    }
}

#[test]
fn threads_follow_the_jobserver_and_every_ending_returns_its_tokens() {
    let build = SharedBuild::new();
    let cores = std::thread::available_parallelism().unwrap().get();
    build.shop.ok(&SharedBuild::line("7,7"));
    assert_eq!(build.threads(), 1);
    // Descriptors that make has closed.
    build.shop.ok(&SharedBuild::line("3,4"));
    assert_eq!(build.threads(), cores);

    for (auth, more, status) in [("7,7", "", 0), ("fifo:tokens", "", 0), ("7,7", "main.o", 1)] {
        build.give_token();
        build.shop.expect(status, &format!("{} {more}", SharedBuild::line(auth)));
        assert_eq!((build.threads(), build.take_tokens()), (cores.min(2), b"x".to_vec()), "{auth} {more}");
    }

    // A token that comes free in the middle of the link is taken up.
    let mut link = build.shop.held_link("markLive", &SharedBuild::line("7,7"));
    build.give_token();
    build.shop.write("go", "");
    assert!(link.wait().unwrap().success());
    assert_eq!((build.threads(), build.take_tokens()), (cores.min(2), b"x".to_vec()));

    for signal in [Signal::TERM, Signal::ABORT] {
        build.shop.ok("rm -f go held");
        build.give_token();
        let mut link = build.shop.held_link("markLive", &format!("ulimit -c 0; {}", SharedBuild::line("7,7")));
        kill_process(Pid::from_child(&link), signal).unwrap();
        assert_eq!((link.wait().unwrap().signal(), build.take_tokens()), (Some(signal.as_raw()), b"x".to_vec()));
    }
}
