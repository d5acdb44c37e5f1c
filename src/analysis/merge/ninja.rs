//! Ninja's `.ninja_log`, and where its steps lie in the time of day.
//!
//! A line is `START END MTIME OUTPUT HASH`, with tabs between. The first two are milliseconds since that run of
//! Ninja began, which the log does not record, and each run appends to the log. `MTIME` is a time of day within the
//! step, unless the step kept an old file. So the steps bound when their run began, and the traces bound it closer.

use std::ops::Range;

use hashbrown::HashMap;

use crate::analysis::libraries::file_name;
use crate::diagnostic::Result;
use crate::text::without_byte_order_mark;
use crate::{ensure, error};

/// File times come from a coarse clock.
const SLACK_US: i64 = 20_000;

pub struct Step {
    pub outputs: Vec<String>,
    /// In microseconds: since its run began, until [`place`] makes them since the epoch.
    pub span: Range<u64>,
    hash: String,
}

/// One run of Ninja.
pub struct Build {
    steps: Vec<Step>,
    /// The run began no earlier than the first time and no later than the second.
    bounds: Option<(i64, i64)>,
}

pub fn parse(log: &[u8]) -> Result<Vec<Build>> {
    let text = String::from_utf8_lossy(without_byte_order_mark(log)).replace("\r\n", "\n");
    let mut lines = (1..).zip(text.split(['\n', '\r']).map(str::trim)).filter(|(_, line)| !line.is_empty());
    ensure!(lines.next().is_some_and(|(_, line)| line.starts_with("# ninja log v")), "not a Ninja log");
    let mut builds: Vec<Build> = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.starts_with('#')) {
        let (step, modified_us) =
            parse_line(line).ok_or_else(|| error!("line {number} is not a step of a Ninja log"))?;
        let bounds =
            (modified_us > 0).then(|| (modified_us - step.span.end as i64, modified_us - step.span.start as i64));
        match builds.last_mut() {
            Some(build) if build.is_continued_by(&step, bounds) => build.add(step, bounds),
            _ => builds.push(Build { steps: vec![step], bounds }),
        }
    }
    Ok(builds)
}

fn parse_line(line: &str) -> Option<(Step, i64)> {
    let [start, end, modified, output, hash] = *line.splitn(5, '\t').map(str::trim).collect::<Vec<_>>() else {
        return None;
    };
    let [start, end] = [start, end].map(|time| time.parse::<u32>().map(|milliseconds| u64::from(milliseconds) * 1000));
    let span = Some(start.ok()?..end.ok()?).filter(|span| span.start <= span.end)?;
    Some((Step { outputs: vec![output.into()], span, hash: hash.into() }, modified.parse::<i64>().ok()? / 1000))
}

impl Build {
    /// Steps are logged as they end.
    fn is_continued_by(&self, step: &Step, bounds: Option<(i64, i64)>) -> bool {
        let began_later =
            self.bounds.zip(bounds).is_some_and(|((_, latest), (earliest, _))| earliest > latest + SLACK_US);
        !began_later && self.steps.last().is_none_or(|last| last.span.end <= step.span.end)
    }

    fn add(&mut self, step: Step, bounds: Option<(i64, i64)>) {
        // An old file's time is too early for both bounds, so the later of each is the one to trust.
        self.bounds = self.bounds.into_iter().chain(bounds).reduce(|a, b| (a.0.max(b.0), a.1.max(b.1)));
        match self.steps.last_mut() {
            Some(last) if last.span == step.span && last.hash == step.hash => last.outputs.extend(step.outputs),
            _ => self.steps.push(step),
        }
    }

    /// When the run began. `traces` holds the spans of the traces of each file name.
    fn origin(&self, traces: &HashMap<&str, Vec<&Range<u64>>>) -> Option<i64> {
        let (earliest, latest) = self.bounds?;
        let (mut low, mut high) = (earliest, latest);
        for step in &self.steps {
            for trace in step.outputs.iter().filter_map(|output| traces.get(subject(output))).flatten() {
                // A trace lies inside its step. Ninja rounds the step's times down.
                let (from, to) =
                    (trace.end as i64 - step.span.end as i64 - 1000, trace.start as i64 - step.span.start as i64);
                if from <= to && from <= latest + SLACK_US && to >= earliest - SLACK_US {
                    (low, high) = (low.max(from), high.min(to));
                }
            }
        }
        // A step starts well before its tool does and ends right after it, so the lower bound is the tight one.
        Some((low + 1000).min(high.max(low)).max(0))
    }
}

/// What a step's output and the name of its trace have in common: Clang writes `a.c.json` beside `a.c.o`.
fn subject(output: &str) -> &str {
    file_name(output.strip_suffix(".o").unwrap_or(output))
}

/// The steps of the runs that the traces belong to, or else of the last run, in the time of day.
pub fn place(builds: Vec<Build>, traces: &[(&str, Range<u64>)]) -> Vec<Step> {
    let mut by_subject: HashMap<&str, Vec<&Range<u64>>> = HashMap::new();
    traces.iter().for_each(|(output, span)| by_subject.entry(subject(output)).or_default().push(span));
    let first = traces.iter().map(|(_, span)| span.start).min().unwrap_or(0);
    let last = traces.iter().map(|(_, span)| span.end).max().unwrap_or(0);

    let last_index = builds.len().saturating_sub(1);
    let mut placed = Vec::new();
    for (index, mut build) in builds.into_iter().enumerate() {
        let origin = build.origin(&by_subject).map_or(first, |origin| origin as u64);
        build.steps.iter_mut().for_each(|step| step.span = step.span.start + origin..step.span.end + origin);
        let is_traced = build.bounds.is_some() && origin < last && build.steps.iter().any(|step| step.span.end > first);
        if is_traced || index == last_index && placed.is_empty() {
            placed.extend(build.steps);
        }
    }
    placed
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_RUNS: &str = "# ninja log v5\n\
        0\t100\t1000090000000\ta.o\t1\n\
        0\t200\t2000190000000\ta.o\t1\n\
        200\t300\t2000280000000\tlib.so\t2\n\
        200\t300\t2000280000000\tlib.so.1\t2\n";

    #[test]
    fn keeps_the_run_that_was_traced_and_puts_its_steps_around_the_traces() {
        let trace = 2_000_250_000..2_000_299_000;
        let steps = place(parse(TWO_RUNS.as_bytes()).unwrap(), &[("lib.so", trace.clone())]);
        assert_eq!(steps.iter().map(|step| step.outputs.join(" ")).collect::<Vec<_>>(), ["a.o", "lib.so lib.so.1"]);
        assert!(steps[1].span.start <= trace.start && trace.end <= steps[1].span.end);
    }

    #[test]
    fn reads_a_log_saved_on_windows_and_names_a_bad_line() {
        let saved = format!("\u{feff}{}\r\n", TWO_RUNS.replace('\n', "\r\n"));
        assert_eq!(parse(saved.as_bytes()).unwrap().len(), 2);
        assert_eq!(parse(TWO_RUNS.replace('\n', "\r").as_bytes()).unwrap().len(), 2);
        assert!(parse(b"# ninja log v5\n\n1\t2\n").is_err_and(|error| error.to_string().contains("line 3")));
    }
}
