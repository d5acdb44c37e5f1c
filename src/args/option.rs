//! A row of the option table, and the index that finds rows by name. Both are built at compile time.

use super::builder::Builder;
use super::values::Value;
use crate::diagnostic::Result;

pub(super) struct Group {
    pub title: &'static str,
    pub options: &'static [Opt],
}

pub(super) struct Opt {
    /// Spellings, separated by spaces. After a `|` come those that switch the option off.
    pub names: &'static str,
    /// What help calls the value; a `|` separates choices.
    pub value_name: &'static str,
    pub help: &'static str,
    pub arity: Arity,
    pub action: Action,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arity {
    None,
    /// After `=`, or the next word; a one-letter option's may also follow it directly.
    Required,
    /// Only after `=`.
    Optional,
    /// After `=`, or the next word if that is a number.
    OptionalNumber,
}

#[derive(Clone, Copy)]
pub(super) enum Action {
    Flag(fn(&mut Builder)),
    /// Told whether the option is switched on.
    Toggle(fn(&mut Builder, bool)),
    /// A value that is absent is empty.
    Value(fn(&mut Builder, Value) -> Result<()>),
    /// Becomes this option of LLVM's plugin, followed by the value.
    Llvm(&'static str),
    Ignore,
    Refuse,
}

pub(super) const fn flag(names: &'static str, help: &'static str, apply: fn(&mut Builder)) -> Opt {
    Opt { names, value_name: "", help, arity: Arity::None, action: Action::Flag(apply) }
}

pub(super) const fn toggle(names: &'static str, help: &'static str, apply: fn(&mut Builder, bool)) -> Opt {
    Opt { names, value_name: "", help, arity: Arity::None, action: Action::Toggle(apply) }
}

/// An option with a value that may be wrong. `usage` is `NAMES=VALUE`, or `NAMES[=VALUE]`.
pub(super) const fn value(
    usage: &'static str,
    help: &'static str,
    apply: fn(&mut Builder, Value) -> Result<()>,
) -> Opt {
    row(usage, help, Action::Value(apply))
}

/// An option that runs `$effect` with the builder and the value; `?` refuses the value.
macro_rules! with {
    ($usage:literal, $help:literal, |$builder:pat_param, $value:pat_param| $effect:expr) => {
        $crate::args::option::value($usage, $help, |$builder, $value| {
            $effect;
            Ok(())
        })
    };
}
pub(super) use with;

pub(super) const fn llvm(usage: &'static str, help: &'static str, plugin_option: &'static str) -> Opt {
    row(usage, help, Action::Llvm(plugin_option))
}

/// Options that are accepted and change nothing.
pub(super) const fn ignored(usage: &'static str) -> Opt {
    row(usage, "", Action::Ignore)
}

/// Options that would change the output in a way that rld cannot.
pub(super) const fn refused(usage: &'static str, reason: &'static str) -> Opt {
    row(usage, reason, Action::Refuse)
}

const fn row(usage: &'static str, help: &'static str, action: Action) -> Opt {
    let mut end = 0;
    while end < usage.len() && !matches!(usage.as_bytes()[end], b'=' | b'[') {
        end += 1;
    }
    let (names, rest) = usage.split_at(end);
    let (arity, value_name) = match rest.as_bytes() {
        [] => (Arity::None, rest),
        [b'=', ..] => (Arity::Required, rest.split_at(1).1),
        _ => (Arity::Optional, rest.split_at(rest.len() - 1).0.split_at(2).1),
    };
    Opt { names, value_name, help, arity, action }
}

impl Opt {
    pub const fn or_next_number(self) -> Self {
        Self { arity: Arity::OptionalNumber, ..self }
    }

    /// Each spelling, and whether it switches the option on.
    pub fn spellings(&self) -> impl Iterator<Item = (&'static str, bool)> + use<> {
        let (on, off) = self.names.split_once('|').unwrap_or((self.names, ""));
        [(on, true), (off, false)].into_iter().flat_map(|(names, on)| names.split_whitespace().map(move |n| (n, on)))
    }
}

/// An open-addressing hash table from names, without their dashes, to rows.
pub(super) struct Index<const SLOTS: usize> {
    pub groups: &'static [Group],
    slots: [Slot; SLOTS],
}

/// A spelling, as a range of its row's `names`; empty in a free slot.
#[derive(Clone, Copy)]
struct Slot {
    group: u8,
    row: u8,
    start: u16,
    length: u8,
    is_on: bool,
}

impl<const SLOTS: usize> Index<SLOTS> {
    pub const fn new(groups: &'static [Group]) -> Self {
        let mut index = Self { groups, slots: [Slot { group: 0, row: 0, start: 0, length: 0, is_on: true }; SLOTS] };
        let (mut group, mut row) = (0, 0);
        while group < groups.len() {
            index.add(group as u8, row as u8, groups[group].options[row].names.as_bytes());
            (group, row) = if row + 1 < groups[group].options.len() { (group, row + 1) } else { (group + 1, 0) };
        }
        index
    }

    const fn add(&mut self, group: u8, row: u8, names: &[u8]) {
        let (mut start, mut is_on) = (0, true);
        while start < names.len() {
            if matches!(names[start], b' ' | b'-' | b'|') {
                is_on &= names[start] != b'|';
                start += 1;
                continue;
            }
            let mut end = start;
            while end < names.len() && names[end] != b' ' {
                end += 1;
            }
            let mut slot = hash(names.split_at(end).0.split_at(start).1) % SLOTS;
            while self.slots[slot].length != 0 {
                slot = (slot + 1) % SLOTS;
            }
            self.slots[slot] = Slot { group, row, start: start as u16, length: (end - start) as u8, is_on };
            start = end;
        }
    }

    /// The row, and whether `name` switches it on.
    pub fn find(&self, name: &[u8]) -> Option<(&'static Opt, bool)> {
        let probes = (hash(name)..).map(|slot| self.slots[slot % SLOTS]).take_while(|slot| slot.length != 0);
        probes.filter(|slot| usize::from(slot.length) == name.len()).find_map(|slot| {
            let option = &self.groups[usize::from(slot.group)].options[usize::from(slot.row)];
            option.names.as_bytes()[slot.start.into()..].starts_with(name).then_some((option, slot.is_on))
        })
    }

    pub fn options(&self) -> impl Iterator<Item = &'static Opt> + use<SLOTS> {
        self.groups.iter().flat_map(|group| group.options)
    }
}

const fn hash(mut name: &[u8]) -> usize {
    let mut hash = 0u32;
    while let [byte, rest @ ..] = name {
        hash = (hash ^ *byte as u32).wrapping_mul(0x9e37_79b1);
        name = rest;
    }
    (hash >> 16) as usize
}
