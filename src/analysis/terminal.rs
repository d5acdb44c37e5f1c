//! Laying out figures for a person at a terminal. All text passes through here, so no name can steer the terminal.

use std::io::IsTerminal;
use std::os::fd::AsFd;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::diagnostic::printable;

/// Text being laid out for one stream.
pub struct Screen {
    width: usize,
    colored: bool,
    text: String,
}

/// One line of a table: a name, figures that line up on the right, and perhaps a bar.
pub struct Row {
    pub name: String,
    pub figures: Vec<String>,
    /// From 0 to 1.
    pub bar: Option<f64>,
}

const BOLD: &str = "1";
const DIM: &str = "2";
const CYAN: &str = "36";
const GAP: usize = 2;
const WIDEST: usize = 110;
const LONGEST_BAR: usize = 24;
const SHORTEST_BAR: usize = 6;
const SHORTEST_NAME: usize = 18;

impl Screen {
    /// Follows the stream's width, `COLUMNS` and `NO_COLOR`. `color` overrides the last.
    pub fn of(stream: impl AsFd + IsTerminal, color: Option<bool>) -> Self {
        let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
        let measured = rustix::termios::tcgetwinsize(&stream).ok().map(|size| usize::from(size.ws_col));
        let width = [measured, stated].into_iter().flatten().filter(|&width| width != 0).min().unwrap_or(100);
        let wants_color = || stream.is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        Self { width: width.clamp(20, WIDEST), colored: color.unwrap_or_else(wants_color), text: String::new() }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn title(&mut self, text: &str) {
        self.wrap("", text, Some(BOLD));
    }

    /// A title after an empty line.
    pub fn heading(&mut self, text: &str) {
        self.text.push('\n');
        self.title(text);
    }

    /// Wrapped between words, with `prefix` before the first line and spaces under it.
    pub fn paragraph(&mut self, prefix: &str, text: &str) {
        self.wrap(prefix, text, None);
    }

    pub fn note(&mut self, text: &str) {
        self.wrap("  ", text, Some(DIM));
    }

    /// `headings` are the table's title and then one for each figure. On a narrow screen the last figures are left off.
    pub fn table(&mut self, headings: &[&str], rows: &[Row]) {
        let Some((title, headings)) = headings.split_first().filter(|_| !rows.is_empty()) else { return };
        let column_width = |(column, heading): (usize, &&str)| {
            let cells = rows.iter().filter_map(|row| row.figures.get(column));
            GAP + cells.map(|cell| cell.width()).fold(heading.width(), usize::max)
        };
        let mut widths: Vec<usize> = headings.iter().enumerate().map(column_width).collect();
        while widths.len() > 1 && SHORTEST_NAME + widths.iter().sum::<usize>() > self.width {
            widths.pop();
        }
        let names: Vec<String> = rows.iter().map(|row| format!("  {}", one_line(&row.name))).collect();
        let room = self.width.saturating_sub(widths.iter().sum());
        let name_width = names.iter().map(|name| name.width()).fold(title.width(), usize::max).min(room);
        let bar_width = (room - name_width).saturating_sub(GAP).min(LONGEST_BAR);

        let figures = |cells: &mut dyn Iterator<Item = &str>| -> String {
            cells.zip(&widths).map(|(cell, width)| format!("{cell:>width$}")).collect()
        };
        self.text.push('\n');
        self.paint(&fit(title, name_width), Some(BOLD));
        self.paint(&figures(&mut headings.iter().copied()), Some(DIM));
        self.end_line();
        for (row, name) in rows.iter().zip(&names) {
            self.text += &fit(name, name_width);
            self.text += &figures(&mut row.figures.iter().map(String::as_str).chain(std::iter::repeat("")));
            if let Some(share) = row.bar.filter(|_| bar_width >= SHORTEST_BAR) {
                self.text += &" ".repeat(GAP);
                self.paint(&bar(share, bar_width), Some(CYAN));
            }
            self.end_line();
        }
    }

    fn wrap(&mut self, prefix: &str, text: &str, style: Option<&str>) {
        let room = self.width - prefix.width();
        let mut lines = vec![String::new()];
        for word in one_line(text).split(' ') {
            match lines.last_mut() {
                Some(line) if line.is_empty() => *line += word,
                Some(line) if line.width() + 1 + word.width() <= room => *line += &format!(" {word}"),
                _ => lines.push(word.into()),
            }
        }
        for (index, line) in lines.iter().enumerate() {
            self.text += &if index == 0 { prefix.into() } else { " ".repeat(prefix.width()) };
            self.paint(fit(line, room).trim_end(), style);
            self.end_line();
        }
    }

    fn paint(&mut self, text: &str, style: Option<&str>) {
        match style.filter(|_| self.colored && !text.is_empty()) {
            Some(style) => self.text += &format!("\x1b[{style}m{text}\x1b[0m"),
            None => self.text += text,
        }
    }

    fn end_line(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text.push('\n');
    }
}

fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Pads `text` to `width` columns, or cuts out its middle: both ends of a path say more.
fn fit(text: &str, width: usize) -> String {
    let take = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> Vec<char> {
        let fits =
            |character: &char| room.checked_sub(character.width().unwrap_or(0)).map(|left| room = left).is_some();
        characters.take_while(fits).collect()
    };
    let mut fitted = text.to_string();
    if text.width() > width {
        let tail = take(&mut text.chars().rev(), width / 2);
        let head = take(&mut text.chars(), width.saturating_sub(width / 2 + 1));
        fitted = head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect();
    }
    let padding = " ".repeat(width.saturating_sub(fitted.width()));
    fitted + &padding
}

fn bar(share: f64, width: usize) -> String {
    let eighths = (share.clamp(0.0, 1.0) * width as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

pub fn time(microseconds: u64) -> String {
    match microseconds {
        0..1000 => format!("{microseconds} µs"),
        1000..1_000_000 => format!("{:.1} ms", microseconds as f64 / 1e3),
        _ => format!("{:.2} s", microseconds as f64 / 1e6),
    }
}

pub fn size(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} B"),
        1 => format!("{:.0} KiB", bytes as f64 / 1024.0),
        2 => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
        _ => format!("{:.2} GiB", bytes as f64 / f64::from(1 << 30)),
    }
}

pub fn percent(fraction: f64) -> String {
    format!("{:.0}%", fraction * 100.0)
}

/// `count` and `noun`, in the plural if need be.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
