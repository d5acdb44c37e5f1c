//! Runs the behaviour cases: the shell scripts in the folders beside this file, each once for every target.
//!
//! A case is named `TARGET::FOLDER/FILE`. It runs in an empty folder after `prelude.sh`, and passes if every
//! command does. A case in a folder named after a target, or with a line `# only: TARGET`, runs on that one alone.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, io};

use libtest_mimic::{Arguments, Failed, Trial};

const TARGETS: [&str; 2] = ["x86_64", "aarch64"];
const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
/// Far above any case's needs: it only turns a hang into a failure.
const TIME_LIMIT: &str = "120s";
const TIMED_OUT: i32 = 124;
const LOG_LINES_SHOWN: usize = 30;

fn main() -> io::Result<ExitCode> {
    let mut trials = Vec::new();
    for folder in sorted_entries(Path::new(CASES))?.iter().filter(|path| path.is_dir()) {
        for script in sorted_entries(folder)? {
            let text = fs::read_to_string(&script)?;
            let only = text.lines().find_map(|line| line.strip_prefix("# only: "));
            let only = only.or(TARGETS.into_iter().find(|target| folder.ends_with(target)));
            assert!(only.is_none_or(|only| TARGETS.contains(&only)), "{}: unknown target", script.display());
            for target in TARGETS.into_iter().filter(|&target| only.is_none_or(|only| only == target)) {
                let case = Case { target, script: script.clone() };
                trials.push(Trial::test(format!("{target}::{}", case.name()), move || case.run()));
            }
        }
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}

fn sorted_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

struct Case {
    target: &'static str,
    script: PathBuf,
}

impl Case {
    fn name(&self) -> String {
        self.script.strip_prefix(CASES).expect("found under CASES").with_extension("").display().to_string()
    }

    /// A case that fails keeps its files and its log until it runs again.
    fn run(&self) -> Result<(), Failed> {
        let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join(self.target).join(self.name());
        if home.exists() {
            fs::remove_dir_all(&home)?;
        }
        fs::create_dir_all(home.join("work"))?;
        let log = File::create(home.join("log"))?;
        let status = Command::new("timeout")
            .args(["--kill-after=2s", TIME_LIMIT, "bash"])
            .arg(&self.script)
            .env("BASH_ENV", Path::new(CASES).join("prelude.sh"))
            .current_dir(home.join("work"))
            .env("ARCH", self.target)
            .env("LD", self.linker())
            .stdin(Stdio::null())
            .stdout(log.try_clone()?)
            .stderr(log)
            .status()?;
        if status.success() {
            return Ok(fs::remove_dir_all(&home)?);
        }
        let log = fs::read(home.join("log"))?;
        let log = String::from_utf8_lossy(&log);
        let lines: Vec<_> = log.lines().map(|line| format!("{line:.240}")).collect();
        let tail = lines[lines.len().saturating_sub(LOG_LINES_SHOWN)..].join("\n");
        let ending = if status.code() == Some(TIMED_OUT) { "timed out".to_owned() } else { status.to_string() };
        Err(format!("{tail}\n{ending}; the files are in {}", home.display()).into())
    }

    /// `RLD_TEST_LINKER` tries the cases on another linker. GNU ld has a program for each `{target}`.
    fn linker(&self) -> impl AsRef<OsStr> {
        let linker = env::var("RLD_TEST_LINKER").unwrap_or_else(|_| env!("CARGO_BIN_EXE_rld").to_owned());
        linker.replace("{target}", self.target)
    }
}
