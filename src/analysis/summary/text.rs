//! A summary on one screen.

use super::{LinkFigures, Lto, NamedTime, Phase, Summary, is_whole_run};
use crate::analysis::efficiency::{Efficiency, fraction};
use crate::analysis::libraries::Library;
use crate::analysis::model::Outcome;
use crate::analysis::terminal::{Row, Screen, counted, percent, size, time};

const PHASE_ROWS: usize = 11;
const INPUT_ROWS: usize = 6;
const SELF_TIME_ROWS: usize = 8;
const LTO_ROWS: usize = 3;
const FINDINGS: usize = 3;

impl Summary {
    pub fn show(&self, screen: &mut Screen) {
        self.show_headline(screen);
        self.show_phases(screen);
        match self.link {
            Some(_) => self.show_inputs(screen),
            None => self.show_self_times(screen),
        }
        if let Some(efficiency) = &self.efficiency {
            show_efficiency(efficiency, screen);
        }
        if let Some(lto) = &self.lto {
            show_lto(lto, screen);
        }
        if !self.findings.is_empty() {
            screen.heading("Findings");
        }
        for finding in self.findings.iter().take(FINDINGS) {
            screen.paragraph("  • ", &format!("{} {}", finding.text, finding.advice));
        }
    }

    fn show_headline(&self, screen: &mut Screen) {
        let (output, wall) = (&self.output, time(self.wall_us));
        let Some(link @ LinkFigures { outcome, stopped_in, .. }) = &self.link else {
            let program = if self.program.is_empty() { "the traced program" } else { &self.program };
            return screen.title(&format!("{output}: {program} ran for {wall}"));
        };
        let place = stopped_in.as_ref().map(|phase| format!(", in \"{phase}\"")).unwrap_or_default();
        screen.title(&match outcome {
            Outcome::Ok => format!("Linked {output} in {wall}"),
            Outcome::Error => format!("Linking {output} failed after {wall}{place}"),
            Outcome::Interrupted => format!("Linking {output} was interrupted after {wall}{place}"),
        });
        let (threads, cpu, memory) = (counted(link.threads, "thread"), time(link.cpu_us), size(link.peak_rss_bytes));
        let written = link.output_bytes.map(|bytes| format!(", {} written", size(bytes))).unwrap_or_default();
        screen.paragraph("", &format!("{threads}, {cpu} of processor time, peak memory {memory}{written}"));
    }

    /// The longest phases, in the order in which they ran.
    fn show_phases(&self, screen: &mut Screen) {
        let mut hidden_depths = Vec::new();
        let mut shown: Vec<(usize, usize, &Phase)> = Vec::new();
        for (index, phase) in self.phases.iter().enumerate() {
            while hidden_depths.pop_if(|depth| *depth >= phase.depth).is_some() {}
            if is_whole_run(&phase.name) {
                hidden_depths.push(phase.depth);
            } else {
                shown.push((index, phase.depth - hidden_depths.len(), phase));
            }
        }
        // The sort is stable, so a parent is never cut off before its child.
        shown.sort_by_key(|(.., phase)| std::cmp::Reverse(phase.wall_us));
        shown.truncate(PHASE_ROWS);
        shown.sort_by_key(|&(index, ..)| index);

        let is_parallel = self.link.as_ref().is_some_and(|link| link.threads > 1);
        let row = |(_, depth, phase): (usize, usize, &Phase)| {
            let share = fraction(phase.wall_us, self.wall_us);
            let mut figures = vec![time(phase.wall_us), percent(share), time(phase.self_us)];
            figures.extend(phase.efficiency.map(|efficiency| percent(efficiency.parallel_efficiency)));
            Row { name: "  ".repeat(depth) + &phase.name, figures, bar: Some(share) }
        };
        let headings = ["Phases", "time", "share", "self", "efficiency"];
        screen.table(&headings[..if is_parallel { 5 } else { 4 }], &shown.into_iter().map(row).collect::<Vec<_>>());
    }

    fn show_inputs(&self, screen: &mut Screen) {
        let all_us = self.inputs.iter().map(|library| library.cost.time_us).fold(0, u64::saturating_add);
        let rows: Vec<Row> = self.inputs.iter().take(INPUT_ROWS).map(|library| library_row(library, all_us)).collect();
        screen.table(&["Costliest inputs", "time", "read", "kept", "debug"], &rows);
        if self.inputs.len() > INPUT_ROWS {
            let rest = &self.inputs[INPUT_ROWS..];
            let rest_us = rest.iter().map(|library| library.cost.time_us).fold(0, u64::saturating_add);
            screen.note(&format!("and {} more, {} in all", rest.len(), time(rest_us)));
        }
    }

    fn show_self_times(&self, screen: &mut Screen) {
        let mut totals: Vec<_> = self.totals.iter().filter_map(|total| Some((total.self_us?, total))).collect();
        totals.sort_by_key(|&(self_us, _)| std::cmp::Reverse(self_us));
        let rows = totals.into_iter().take(SELF_TIME_ROWS).map(|(self_us, total)| Row {
            name: total.name.clone(),
            figures: vec![time(self_us), time(total.total_us), total.count.to_string()],
            bar: Some(fraction(self_us, self.wall_us)),
        });
        screen.table(&["Most self time", "self", "total", "count"], &rows.collect::<Vec<_>>());
    }
}

/// Its time, and the bytes read, kept and of debug information. The bar is its share of `all_us`.
pub fn library_row(Library { name, cost, .. }: &Library, all_us: u64) -> Row {
    Row {
        name: name.clone(),
        figures: vec![time(cost.time_us), size(cost.bytes_read), size(cost.bytes_kept), size(cost.debug_bytes)],
        bar: Some(fraction(cost.time_us, all_us)),
    }
}

fn show_efficiency(efficiency: &Efficiency, screen: &mut Screen) {
    let terms = [
        ("├ serialization", Some(efficiency.serialization)),
        ("├ load balance", Some(efficiency.load_balance)),
        ("└ scheduling", Some(efficiency.scheduling)),
        ("serial share", efficiency.serial_share),
        ("offload share", Some(efficiency.offload_share).filter(|&share| share > 0.0)),
    ];
    let row = |(name, value): (&str, Option<f64>)| {
        value.map(|value| Row { name: name.into(), figures: vec![percent(value)], bar: Some(value) })
    };
    let rows: Vec<Row> = terms.into_iter().filter_map(row).collect();
    screen.table(&["Parallel efficiency", &percent(efficiency.parallel_efficiency)], &rows);
}

fn show_lto(lto: &Lto, screen: &mut Screen) {
    let mut headline = format!("LTO took {}", time(lto.wall_us));
    if let Some(balance) = lto.balance {
        headline += &format!(" on {}, balance {}", counted(lto.back_ends, "back end"), percent(balance));
    }
    if let Some((cpu_us, bytes)) = lto.children_cpu_us.zip(lto.children_peak_rss_bytes) {
        headline += &format!("; its child processes used {} and at most {} each", time(cpu_us), size(bytes));
    }
    screen.heading(&headline);
    for (title, times) in [("Slowest modules", &lto.modules), ("Slowest passes", &lto.passes)] {
        let row = |NamedTime { name, time_us }: &NamedTime| Row {
            name: name.clone(),
            figures: vec![time(*time_us)],
            bar: Some(fraction(*time_us, lto.wall_us)),
        };
        screen.table(&[title, "time"], &times.iter().take(LTO_ROWS).map(row).collect::<Vec<_>>());
    }
}
