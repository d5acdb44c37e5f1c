//! A diff for a person.

use super::{Change, Diff, InputChange, NamedChange};
use crate::analysis::overview::short_path;
use crate::analysis::terminal::{Row, Screen, counted, size, time};

const ROWS: usize = 8;

type Unit = fn(u64) -> String;

impl Diff {
    pub fn show(&self, screen: &mut Screen) {
        let [old, new, change, _] = self.wall_us.cells(time);
        let links = counted(self.links.len() as u64, "link");
        screen.title(&format!("{old} → {new} ({change}, {:+.1}%) over {links}", self.percent));

        let input = |input: &InputChange| {
            let mut row = input.time_us.row(&input.name, time);
            row.figures.extend([input.bytes_read, input.bytes_kept].map(|bytes| signed(bytes.change, size)));
            row
        };
        let rows: Vec<Row> = self.inputs.iter().take(ROWS).map(input).collect();
        screen.table(&["Inputs", "change", "", "old", "new", "read", "kept"], &rows);
        show_times("Phases", &self.phases, str::to_string, screen);
        if self.links.len() > 1 {
            show_times("Links", &self.links, short_path, screen);
        }
        let resources: [(&str, _, Unit); 3] = [
            ("Processor time", self.cpu_us, time),
            ("Peak memory", self.peak_rss_bytes, size),
            ("Output size", self.output_bytes, size),
        ];
        let rows: Vec<Row> = resources.into_iter().filter_map(|(name, it, unit)| Some(it?.row(name, unit))).collect();
        screen.table(&["Resources", "change", "", "old", "new"], &rows);

        for (title, items) in [
            ("Flags added", &self.flags_added),
            ("Flags removed", &self.flags_removed),
            ("Only in the old traces, and not counted", &self.only_old),
            ("Only in the new traces, and not counted", &self.only_new),
            ("Failed or interrupted on one side", &self.unfinished),
        ] {
            if !items.is_empty() {
                screen.heading(title);
                items.iter().take(ROWS).for_each(|item| screen.paragraph("  ", item));
            }
            if items.len() > ROWS {
                screen.note(&format!("and {} more", items.len() - ROWS));
            }
        }
    }
}

fn show_times(title: &str, changes: &[NamedChange], name: fn(&str) -> String, screen: &mut Screen) {
    let rows: Vec<Row> = changes.iter().take(ROWS).map(|it| it.time_us.row(&name(&it.name), time)).collect();
    screen.table(&[title, "change", "", "old", "new"], &rows);
}

impl Change {
    /// The old and new values, the change, and the change in proportion.
    fn cells(self, unit: Unit) -> [String; 4] {
        let [old, new] = [self.old, self.new].map(|value| value.map_or("-".into(), unit));
        let proportion = match (self.old, self.new) {
            (None, _) => "added".into(),
            (_, None) => "removed".into(),
            _ => self.percent().map(|percent| format!("{percent:+.0}%")).unwrap_or_default(),
        };
        [old, new, signed(self.change, unit), proportion]
    }

    fn row(self, name: &str, unit: Unit) -> Row {
        let [old, new, change, proportion] = self.cells(unit);
        Row { name: name.into(), figures: vec![change, proportion, old, new], bar: None }
    }
}

fn signed(change: i128, unit: Unit) -> String {
    match change {
        0 => "0".into(),
        _ => format!("{}{}", if change < 0 { '-' } else { '+' }, unit(change.unsigned_abs() as u64)),
    }
}
