//! Help, the manual page and completions, which clap renders from the option table, and suggestions.
//!
//! A link that needs none of them builds no clap structure.

use std::fmt::Write;

use bstr::ByteSlice;
use clap::builder::PossibleValuesParser;
use clap::{Arg, ArgAction, ValueHint};
use clap_complete::Shell;

use super::option::{Action, Arity, Index, Opt};
use super::table::{KEYWORDS, OPTIONS};
use crate::diagnostic::{Context, Result};

const INTRODUCTION: &str = "A long option takes one dash or two, and its value follows = or is the next word. \
    A value in brackets is optional and follows = only. @FILE stands for the words in FILE.";

pub(super) fn help() -> String {
    // libtool looks for this line.
    format!("{}\nrld: supported targets: elf64-x86-64 elf64-littleaarch64\n", command().render_help())
}

pub(super) fn manual() -> Result<Vec<u8>> {
    let mut page = Vec::new();
    clap_mangen::Man::new(command()).render(&mut page).context(|| "cannot render the manual page")?;
    Ok(page)
}

pub(super) fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command(), "rld", &mut script);
    script
}

fn command() -> clap::Command {
    let mut command = clap::Command::new("rld")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .disable_help_flag(true)
        .disable_version_flag(true)
        .next_line_help(true)
        .term_width(100)
        .after_help(keyword_help())
        .arg(
            Arg::new("FILE")
                .num_args(0..)
                .value_hint(ValueHint::FilePath)
                .help(format!("Objects, archives, shared libraries and linker scripts. {INTRODUCTION}")),
        );
    for group in OPTIONS.groups {
        let arguments = group.options.iter().filter(|option| option.has_effect()).flat_map(arguments);
        command = command.next_help_heading(group.title).args(arguments);
    }
    command
}

/// One argument for the option, and one for its opposite.
fn arguments(option: &Opt) -> impl Iterator<Item = Arg> {
    [true, false].into_iter().filter_map(move |side| {
        let names = || option.spellings().filter(move |(_, is_on)| *is_on == side).map(|(name, _)| name);
        let help = if side { option.help.to_owned() } else { format!("Undo {}", option.spellings().next()?.0) };
        let mut argument = Arg::new(names().next()?).help(help);
        let mut longs = names().filter_map(|name| name.strip_prefix("--"));
        argument = argument.long(longs.next()).visible_aliases(longs);
        // Shells cannot complete `-(`.
        let mut shorts = names().filter_map(|name| name[1..].parse().ok()).filter(char::is_ascii_alphabetic);
        argument = argument.short(shorts.next()).visible_short_aliases(shorts);
        let value = argument.clone().value_name(option.value_name).hide_possible_values(true);
        let value = match option.value_name {
            "DIR" => value.value_hint(ValueHint::DirPath),
            "KEYWORD" => value.value_parser(PossibleValuesParser::new(working_names(&KEYWORDS))),
            choices if choices.contains('|') => value.value_parser(PossibleValuesParser::new(choices.split('|'))),
            _ => value,
        };
        Some(match option.arity {
            Arity::None => argument.action(ArgAction::SetTrue),
            Arity::Required => value,
            Arity::Optional | Arity::OptionalNumber => value.num_args(0..=1).require_equals(true),
        })
    })
}

fn keyword_help() -> String {
    let mut text = String::new();
    for group in KEYWORDS.groups.iter().filter(|group| group.options.iter().any(Opt::has_effect)) {
        _ = writeln!(text, "{}:", group.title);
        for option in group.options {
            _ = writeln!(text, "  -z {}\n          {}", option.usages().join(", -z "), option.help);
        }
        text.push('\n');
    }
    text
}

fn working_names<const N: usize>(index: &Index<N>) -> impl Iterator<Item = &'static str> {
    index.options().filter(|option| option.has_effect()).flat_map(Opt::spellings).map(|(name, _)| name)
}

impl Opt {
    pub(super) fn has_effect(&self) -> bool {
        !matches!(self.action, Action::Ignore | Action::Refuse)
    }

    /// Each spelling with its value.
    pub(super) fn usages(&self) -> Vec<String> {
        let usage = |(name, _): (&str, bool)| match self.arity {
            Arity::None => name.to_owned(),
            Arity::Required if name.len() == 2 => format!("{name} {}", self.value_name),
            Arity::Required => format!("{name}={}", self.value_name),
            Arity::Optional | Arity::OptionalNumber => format!("{name}[={}]", self.value_name),
        };
        self.spellings().map(usage).collect()
    }
}

/// Finds what a mistyped name meant. A search is slow, so a flood of mistakes gets only a few.
#[derive(Default)]
pub(super) struct Suggester {
    searches: usize,
}

impl Suggester {
    /// `, did you mean '...'?`, or nothing.
    pub fn hint<const N: usize>(&mut self, index: &Index<N>, name: &[u8]) -> String {
        self.searches += 1;
        if self.searches > 20 || name.len() > 100 {
            return String::new();
        }
        let typed = name.to_str_lossy();
        if typed.starts_with("Wl,") {
            return "; -Wl, is for the compiler, and the linker takes what follows it as separate words".into();
        }
        // Slips come first, and then abbreviations. Three letters can turn an option into its opposite.
        let most_slips = (typed.len() / 4).min(2);
        let distance = |spelling: &'static str| {
            let known = spelling.trim_start_matches('-');
            let slips = Some(strsim::osa_distance(&typed, known)).filter(|&slips| slips <= most_slips);
            Some((slips.or_else(|| (typed.len() > 2 && known.starts_with(&*typed)).then_some(known.len()))?, spelling))
        };
        let accepted = index.options().filter(|option| !matches!(option.action, Action::Refuse));
        let spelling =
            accepted.flat_map(Opt::spellings).filter_map(|(spelling, _)| distance(spelling)).min().map(|it| it.1);
        spelling.map(|name| format!(", did you mean '{name}'?")).unwrap_or_default()
    }
}
