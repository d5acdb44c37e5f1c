//! Which of a script's input descriptions takes a section: the first that matches.
//!
//! Patterns are grouped by their file pattern. A thread works out once for each file which groups apply, and each of
//! those is one lookup for a section, however many patterns it has.

use hashbrown::HashMap;

use crate::elf::SectionFlags;
use crate::input::InputFile;
use crate::script::ast::{FilePattern, InputSections, OutputCommand, SectionPattern, SortKey, base_name};
use crate::script::outline::Outline;
use crate::script::pattern::{Pattern, PatternSet};

/// Neighbouring patterns of one input description that are sorted alike. Their sections stay mingled.
#[derive(Clone, Copy)]
pub struct Rule {
    /// An index of the outline's descriptions, and one of that description's commands.
    pub description: usize,
    pub command: usize,
    pub inputs: &'static InputSections,
    pub patterns: &'static [SectionPattern],
}

impl Rule {
    /// In the order in which they choose: that of the scripts, with those of a class where that is defined.
    pub fn all(outline: &Outline) -> Vec<Self> {
        let mut rules = Vec::new();
        for (description, described) in outline.descriptions.iter().enumerate() {
            for (command, body) in described.section.commands.iter().enumerate() {
                let OutputCommand::Inputs(inputs) = body else { continue };
                let alike = inputs.patterns.chunk_by(|a, b| (&a.sort, a.reverse) == (&b.sort, b.reverse));
                rules.extend(alike.map(|patterns| Self { description, command, inputs, patterns }));
            }
        }
        if !outline.classes.is_empty() {
            // A member's patterns come before those of the next, wherever the references are.
            rules.sort_by_cached_key(|rule| match &rule.inputs.class {
                Some(member) => (outline.classes[&member.class[..]], member.position),
                None => ((rule.description, usize::MAX), 0),
            });
        }
        rules
    }

    pub fn class(&self) -> Option<&'static [u8]> {
        self.inputs.class.as_ref().map(|member| &member.class[..])
    }

    /// Outermost first. `fallback` is `--sort-section`, which breaks the ties of at most one key.
    pub fn sort_keys(&self, fallback: Option<SortKey>) -> [Option<SortKey>; 2] {
        match self.patterns[0].sort[..] {
            [SortKey::None, ..] => [None, None],
            [] => [fallback, None],
            [key] => [Some(key), fallback.filter(|_| key != SortKey::InitPriority)],
            [outer, inner, ..] => [Some(outer), Some(inner)],
        }
    }
}

#[derive(Default)]
pub struct Matcher {
    groups: Vec<Group>,
    /// For each group, a pattern that the name or the archive of every file that it applies to matches.
    file_names: PatternSet,
}

struct Group {
    file: &'static FilePattern,
    names: PatternSet,
    /// For each of `names`: its rule's index, and the conditions that go with it.
    owners: Vec<(usize, &'static InputSections, &'static SectionPattern)>,
}

/// One thread's list of the groups that apply to the last file that it asked about.
#[derive(Default)]
pub struct FileMemo {
    file: Option<Option<u32>>,
    groups: Vec<usize>,
}

impl Matcher {
    pub fn new<'a>(rules: impl Iterator<Item = (usize, &'a Rule)>) -> Self {
        let (mut numbers, mut groups) = (HashMap::new(), Vec::new());
        for (index, &Rule { inputs, patterns, .. }) in rules {
            let (archive, name) = parts_of(&inputs.file);
            let key = (std::mem::discriminant(&inputs.file), archive.map(Pattern::text), name.map(Pattern::text));
            let number = *numbers.entry(key).or_insert(groups.len());
            if number == groups.len() {
                groups.push((&inputs.file, Vec::new(), Vec::new()));
            }
            let (_, names, owners) = &mut groups[number];
            for pattern in patterns {
                names.extend(pattern.names.iter().cloned());
                owners.resize(names.len(), (index, inputs, pattern));
            }
        }
        let file_names = groups.iter().map(|group| parts_of(group.0).1.cloned().unwrap_or_else(|| Pattern::new(b"*")));
        let file_names = PatternSet::new(file_names);
        let groups =
            groups.into_iter().map(|(file, names, owners)| Group { file, names: PatternSet::new(names), owners });
        Self { groups: groups.collect(), file_names }
    }

    /// The index of the first rule, from `from` on, that matches. The linker's own sections have no file.
    pub fn first(
        &self,
        file: Option<&InputFile>,
        name: &[u8],
        flags: SectionFlags,
        from: usize,
        memo: &mut FileMemo,
    ) -> Option<usize> {
        if self.groups.is_empty() {
            return None;
        }
        let (archive, file_name) = file.map_or((None, &b""[..]), InputFile::archive_and_name);
        if memo.file.replace(file.map(|file| file.id)) != Some(file.map(|file| file.id)) {
            let names = archive.into_iter().chain(archive.map(base_name)).chain([file_name]);
            memo.groups = names.flat_map(|name| self.file_names.all(name)).collect();
            memo.groups.sort_unstable();
            memo.groups.dedup();
            memo.groups.retain(|&group| self.groups[group].file.matches(archive, file_name));
        }
        let first_in = |group: &Group| {
            let accept = |index: usize| {
                let (rule, inputs, pattern) = group.owners[index];
                rule >= from
                    && flags.0 & (inputs.with_flags | inputs.without_flags) == inputs.with_flags
                    && !pattern.exclude_files.iter().any(|excluded| excluded.matches(archive, file_name))
            };
            group.names.first_where(name, accept).map(|index| group.owners[index].0)
        };
        memo.groups.iter().filter_map(|&group| first_in(&self.groups[group])).min()
    }
}

/// The patterns for the archive and for the file's own name.
fn parts_of(file: &FilePattern) -> (Option<&Pattern>, Option<&Pattern>) {
    match file {
        FilePattern::Any => (None, None),
        FilePattern::Name(name) | FilePattern::OutsideArchive(name) => (None, Some(name)),
        FilePattern::Member { archive, member } => (Some(archive), Some(member)),
    }
}
