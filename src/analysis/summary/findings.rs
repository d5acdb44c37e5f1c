//! What the figures say about a slow link, and the flag that would help. Each rule is one function.

use serde::Serialize;

use super::Summary;
use crate::analysis::efficiency::fraction;
use crate::analysis::libraries::{self, Library};
use crate::analysis::model::{InputRow, Link, Outcome, Slice, Text, Trace};
use crate::analysis::terminal::{percent, size, time};

#[derive(Debug, Serialize)]
pub struct Finding {
    /// Fixed for each rule, for scripts.
    pub kind: &'static str,
    pub text: String,
    pub advice: String,
}

struct Evidence<'a> {
    trace: &'a Trace,
    link: &'a Link,
    summary: &'a Summary,
}

type Rule = fn(&Evidence) -> Option<(String, String)>;

/// In the order of how much they tend to matter.
const RULES: [(&str, Rule); 8] = [
    ("lto", lto_dominates),
    ("cold-cache", cold_cache),
    ("debug-info", debug_dominates),
    ("long-task", one_task_bounds_a_phase),
    ("discarded-library", mostly_discarded),
    ("one-thread", one_thread),
    ("icf", costly_folding),
    ("busy-machine", busy_machine),
];

/// Below this, no amount of data makes a link slow.
const NOTABLE_BYTES: u64 = 256 << 10;
/// Below this, changing how a library is linked cannot be worth the trouble.
const NOTABLE_LIBRARY_US: u64 = 500;
/// A link shorter than this has nothing to gain from more threads or another flag.
const NOTABLE_US: u64 = 50_000;

pub fn all(trace: &Trace, summary: &Summary) -> Vec<Finding> {
    // The figures of a link that stopped early describe only a part of it.
    let Some(link) = trace.link.as_ref().filter(|link| link.outcome == Outcome::Ok) else { return Vec::new() };
    let evidence = Evidence { trace, link, summary };
    let apply = |(kind, rule): (_, Rule)| rule(&evidence).map(|(text, advice)| Finding { kind, text, advice });
    RULES.into_iter().filter_map(apply).collect()
}

impl Evidence<'_> {
    fn has_flag(&self, names: &[&str]) -> bool {
        let flags = self.trace.argv.iter().filter(|word| word.starts_with('-'));
        flags.filter_map(|flag| flag.trim_start_matches('-').split('=').next()).any(|name| names.contains(&name))
    }

    fn sum(&self, figure: fn(&InputRow) -> u64) -> u64 {
        self.summary.inputs.iter().map(|library| figure(&library.cost)).fold(0, u64::saturating_add)
    }

    /// The part of the working threads' time in which they were not running.
    fn stalled_share(&self) -> f64 {
        fraction(self.link.thread_us.useful.saturating_sub(self.link.cpu_us), self.link.thread_us.useful)
    }
}

fn lto_dominates(evidence: &Evidence) -> Option<(String, String)> {
    let lto = evidence.summary.lto.as_ref()?;
    let share = fraction(lto.wall_us, evidence.summary.wall_us);
    let advice = match lto.modules.first() {
        _ if lto.children_cpu_us.is_some() => "With GCC, -flto=auto generates code on every core.".into(),
        Some(module) if lto.balance.is_some_and(|balance| balance < 0.6) => {
            format!("The back ends wait for {}: split it, or compile it with -fno-lto.", module.name)
        }
        Some(_) if lto.back_ends == 0 => "Compile with -flto=thin, which uses every core and can be cached.".into(),
        _ => "With ThinLTO, --thinlto-cache-dir=DIR reuses the modules that have not changed.".into(),
    };
    (share >= 0.5).then(|| (format!("Link-time optimisation takes {} of the link.", percent(share)), advice))
}

fn cold_cache(evidence: &Evidence) -> Option<(String, String)> {
    let faults = evidence.link.major_faults;
    (faults >= 200 || faults >= 10 && evidence.stalled_share() >= 0.1).then(|| {
        let text = format!("The page cache was cold: the link waited for the disk {faults} times.");
        (text, "Time a second link before tuning. More --threads than cores overlap the reads.".into())
    })
}

fn debug_dominates(evidence: &Evidence) -> Option<(String, String)> {
    let debug = evidence.sum(|row| row.debug_bytes);
    let share = fraction(debug, evidence.sum(|row| row.bytes_kept));
    (debug >= NOTABLE_BYTES && share >= 0.5).then(|| {
        let text = format!("Debug information dominates: {}, {} of what was linked.", size(debug), percent(share));
        (text, "Link with --strip-debug, or compile with -gsplit-dwarf (rustc: -Csplit-debuginfo=unpacked).".into())
    })
}

fn one_task_bounds_a_phase(evidence: &Evidence) -> Option<(String, String)> {
    let Evidence { trace, link, .. } = evidence;
    let phases: Vec<&Slice> = trace.main_slices().iter().filter(|slice| slice.category == Text::PHASE).collect();
    let is_long_task = |slice: &&Slice| {
        let is_long = slice.duration >= 1000 && fraction(slice.duration, link.wall_us) >= 0.05;
        is_long && slice.category == Text::NONE && slice.depth != 0
    };
    let is_input = |task: &&Slice| link.inputs.iter().any(|row| row.path == trace.strings[task.detail]);
    let bounded = trace.slices().filter(is_long_task).filter(is_input).filter_map(|task| {
        let phase = phases.iter().rfind(|phase| phase.start <= task.start && task.end() <= phase.end())?;
        let efficiency = trace.facts(phase).thread_us?.efficiency(None)?;
        (fraction(task.duration, phase.duration) >= 0.6 && efficiency.parallel_efficiency < 0.8)
            .then_some((task, phase))
    });
    let (task, phase) = bounded.max_by_key(|(task, _)| task.duration)?;
    let (name, phase_name) = (libraries::file_name(&trace.strings[task.detail]), &trace.strings[phase.name]);
    let (spent, whole) = (time(task.duration), time(phase.duration));
    let text = format!("One object bounds \"{phase_name}\": {name} takes {spent} of its {whole}.");
    Some((text, "More --threads will not help. Split its source file (rustc: raise -Ccodegen-units).".into()))
}

fn mostly_discarded(evidence: &Evidence) -> Option<(String, String)> {
    // Stripping discards much on purpose, and with LTO what is kept is charged to the generated objects.
    if evidence.has_flag(&["S", "s", "strip-debug", "strip-all"]) || evidence.summary.lto.is_some() {
        return None;
    }
    let all_time = evidence.sum(|row| row.time_us);
    // Symbol tables and relocations are read and never kept, so even a library that is all used keeps only a third.
    let is_wasted = |Library { cost, name, .. }: &&Library| {
        let is_archive = name.ends_with(".a") || name.ends_with(".rlib");
        let is_costly = cost.bytes_read >= NOTABLE_BYTES
            && cost.time_us >= NOTABLE_LIBRARY_US
            && fraction(cost.time_us, all_time) >= 0.1;
        is_archive && is_costly && fraction(cost.bytes_kept, cost.bytes_read) < 0.1
    };
    let Library { name, cost, .. } = evidence.summary.inputs.iter().find(is_wasted)?;
    let text = format!("Most of {name} was discarded: {} read, {} kept.", size(cost.bytes_read), size(cost.bytes_kept));
    let advice = match evidence.has_flag(&["whole-archive"]) {
        true => "Put it after --no-whole-archive, so that only the members in use are read.",
        false => "Link it as a shared library (-Bdynamic), or split it into smaller objects.",
    };
    Some((text, advice.into()))
}

fn one_thread(evidence: &Evidence) -> Option<(String, String)> {
    let link = evidence.link;
    let serial_share = evidence.summary.efficiency?.serial_share?;
    (link.threads == 1 && link.thread_us.useful >= NOTABLE_US && serial_share < 0.5).then(|| {
        let text =
            format!("The link ran on one thread, though {} of its work is parallel.", percent(1.0 - serial_share));
        (text, "Pass --threads=N. Without it rld takes only the cores that the build's jobserver has free.".into())
    })
}

fn costly_folding(evidence: &Evidence) -> Option<(String, String)> {
    let wall_us = evidence.summary.wall_us;
    let share = fraction(evidence.trace.total("ICF")?.duration, wall_us);
    (wall_us >= NOTABLE_US && share >= 0.2).then(|| {
        let text = format!("Folding identical code takes {} of the link.", percent(share));
        (text, "Use --icf=none in builds that you do not ship.".into())
    })
}

fn busy_machine(evidence: &Evidence) -> Option<(String, String)> {
    let share = evidence.stalled_share();
    (evidence.link.wall_us >= NOTABLE_US && share >= 0.35 && cold_cache(evidence).is_none()).then(|| {
        let text =
            format!("For {} of their working time the threads were waiting for a core or the disk.", percent(share));
        (text, "If other jobs were running, lower the build's -j or the link's --threads.".into())
    })
}
