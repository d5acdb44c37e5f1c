//! A temporary folder to compile and link in, and ways to look at what comes out.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Exits with status 42, and needs no C library.
const MAIN: &str = r#"int answer(void);
void _start(void) { __asm__ volatile("syscall" : : "a"(60), "D"(answer())); }"#;

/// Holds `main.o` and `libanswer.a`, which link into a program.
pub struct Workshop(tempfile::TempDir);

impl Workshop {
    pub fn new() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        shop.write("main.c", MAIN);
        shop.write("answer.c", "int answer(void) { return 42; }");
        shop.write("unused.c", "int unused(void) { return 0; }");
        shop.ok("gcc -O1 -c main.c answer.c unused.c && ar rc libanswer.a answer.o unused.o");
        shop
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.read(name)).unwrap()
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let names = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().file_name());
        let mut names: Vec<String> = names.map(|name| name.into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A shell line that finds `rld` and `rld-trace` by name. `$LINK` links the program as `app`.
    pub fn command(&self, line: &str) -> Command {
        let programs = Path::new(env!("CARGO_BIN_EXE_rld")).parent().unwrap();
        let mut command = Command::new("bash");
        command.args(["-o", "pipefail", "-c", line]).current_dir(self.0.path()).stdin(Stdio::null());
        command.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
        command.env("LINK", "rld main.o libanswer.a -o app").env("TERM", "xterm");
        command.env("HELPERS", format!("{REPOSITORY}/tests/trace/helpers"));
        command.env("SAMPLES", format!("{REPOSITORY}/testdata/traces"));
        command.env("TOOLS", format!("{REPOSITORY}/docs/tools"));
        let inherited = ["RLD_TIME_TRACE", "RLD_TIME_TRACE_GRANULARITY", "CARGO_MAKEFLAGS", "MAKEFLAGS", "MFLAGS"];
        for name in inherited.into_iter().chain(["NO_COLOR", "COLUMNS", "CARGO_TARGET_DIR"]) {
            command.env_remove(name);
        }
        command
    }

    /// Runs a line that must end with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> Printed {
        let Output { status: actual, stdout, stderr } = self.command(line).output().unwrap();
        let [out, err] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert_eq!(actual.code(), Some(status), "{line}\n{out}\n{err}");
        Printed { out, err }
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Printed {
        self.expect(0, line)
    }

    /// Adds `libheavy.a`: 24 members of 1,500 functions that call each other.
    pub fn add_heavy_library(&self) {
        for member in 0..24 {
            let function = |index| {
                let name = format!("heavy{member}_{index}");
                let callee = format!("heavy{}_{index}", (member + 1) % 24);
                format!(".section .text.{name},\"ax\"\n.globl {name}\n{name}:\n.rept 8\ncall {callee}\n.endr\nret\n")
            };
            self.write(&format!("heavy{member}.s"), (0..1500).map(function).collect::<String>());
        }
        self.ok("for source in heavy*.s; do as $source -o ${source%.s}.o; done; ar rc libheavy.a heavy*.o");
    }

    /// Builds `probe.so`, the live tool in `helpers/probe.c`.
    pub fn add_probe(&self) {
        self.ok("gcc -Wall -Werror -shared -fPIC -I$TOOLS $HELPERS/probe.c -o probe.so");
    }

    /// Starts a link and returns once the probe is holding it at the start of `phase`, until the file `go` exists.
    pub fn held_link(&self, phase: &str, line: &str) -> Child {
        self.add_probe();
        let line = format!("{line} '--time-trace-tool=./probe.so=hold:{phase}'");
        let mut link = self.command(&line).spawn().unwrap();
        while !self.path("held").exists() {
            assert!(link.try_wait().unwrap().is_none(), "the link ended before {phase}");
            std::thread::sleep(Duration::from_millis(5));
        }
        link
    }
}

pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Printed {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

pub fn array(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("not an array: {value}"))
}

/// The timed events other than totals.
pub fn slices(trace: &Value) -> Vec<&Value> {
    let is_slice = |event: &&Value| event["ph"] == "X" && !event["name"].as_str().unwrap().starts_with("Total ");
    array(&trace["traceEvents"]).iter().filter(is_slice).collect()
}

/// The first of `items` whose `key` is `wanted`.
#[track_caller]
pub fn find<'a>(items: &'a Value, key: &str, wanted: &str) -> &'a Value {
    array(items).iter().find(|item| item[key] == wanted).unwrap_or_else(|| panic!("no {key} is {wanted} in {items}"))
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "{wanted:?} is not in:\n{text}");
}

/// What Perfetto's own engine makes of a trace: its number of slices, then a line for each kind of error.
pub fn load_in_perfetto(shop: &Workshop, trace: &str) -> String {
    let folder = format!("{}/perfetto", env!("CARGO_TARGET_TMPDIR"));
    let queries = "'select count(*) from slice' \"select name from stats where value > 0 and severity != 'info'\"";
    shop.ok(&format!("node $HELPERS/perfetto-query.js \"$($HELPERS/perfetto-engine '{folder}')\" {trace} {queries}"))
        .out
}
