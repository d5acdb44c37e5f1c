//! `--why-live`: the shortest chain of references from a root of garbage collection to each matching symbol.

use super::place::Place;
use super::report::{self, Text};
use crate::diagnostic::{Result, demangle};
use crate::eh_frame::Frames;
use crate::elf::{self, SymFields};
use crate::live::{self, Step};
use crate::reloc::Decisions;
use crate::script::pattern::PatternSet;
use crate::sections::{SectionId, Traits};
use crate::symbols::{Bindings, Flags, Owner, Program};
use crate::trace;

pub fn why_live(program: &Program, bindings: &Bindings, frames: &Frames, decisions: &Decisions) -> Result<()> {
    let config = program.config;
    if config.why_live.is_empty() {
        return Ok(());
    }
    let _phase = trace::phase!("Explain live symbols");
    let steps = config.gc_sections.then(|| live::shortest_paths(program, bindings, frames, decisions));
    let patterns = PatternSet::new(config.why_live.iter().cloned());
    // Demangling every name is slow, and only a pattern with these characters needs it.
    let is_source_form = config.why_live.iter().any(|pattern| pattern.text().iter().any(|byte| b":(".contains(byte)));
    let matches = |name: &[u8]| {
        patterns.matches(name) || is_source_form && demangle(name).is_some_and(|name| patterns.matches(name.as_bytes()))
    };
    report::print(&program.map_objects("Follow references", |file| {
        let (object, mut text) = (&program.files.objects[file], Text::default());
        for (index, (sym, binding)) in object.elf.symbols.iter().zip(&bindings.0[file]).enumerate() {
            let is_own =
                object.id(index).is_none_or(|id| program.symbols.get(id).owner() == Owner::Object(file, index));
            let is_named = sym.st_type() != elf::STT_SECTION && sym.name_offset() != 0;
            if !is_own || !is_named || !binding.section.is_some() || !matches(object.elf.symbol_name(index)) {
                continue;
            }
            if steps.as_ref().is_some_and(|steps| steps[binding.section.index()] == Step::Unreached) {
                continue;
            }
            let mut chain = Chain { program, text: &mut text };
            chain.mention("live symbol: ", binding.section, Some(index));
            match &steps {
                Some(steps) => chain.follow(steps, binding.section, index),
                None => _ = text.add(" (no --gc-sections)"),
            }
            text.add("\n");
        }
        text
    }))
}

struct Chain<'a> {
    program: &'a Program<'a>,
    text: &'a mut Text,
}

impl Chain<'_> {
    /// Continues after the mention of a symbol in `section`.
    fn follow(&mut self, steps: &[Step], mut section: SectionId, symbol: usize) {
        let mut symbol = Some(symbol);
        loop {
            let step = steps[section.index()];
            let root = if step == Step::Root { self.root_symbol(section) } else { None };
            let entrance = match step {
                Step::Reference { symbol, .. } => self.definition(section, symbol),
                _ => root.map(|(index, _)| index),
            };
            // The section may live for the sake of another of its symbols.
            if symbol != entrance {
                if symbol.is_some() {
                    self.mention("\n>>> in live section: ", section, None);
                }
                if entrance.is_some() {
                    self.mention("\n>>> contained live symbol: ", section, entrance);
                }
            }
            let label;
            (label, section, symbol) = match step {
                Step::Reference { from, offset, .. } => {
                    ("\n>>> referenced by: ", from, Place::in_section(self.program, from, offset).symbol())
                }
                Step::Unwinding(function) => ("\n>>> referenced by the unwind table of: ", function, None),
                Step::Tie(other) => ("\n>>> tied by a group or SHF_LINK_ORDER to: ", other, None),
                Step::Root | Step::Unreached => {
                    let reason = root.map_or_else(|| self.section_reason(section), |(_, reason)| reason);
                    self.text.add(" (").add(reason).add(")");
                    return;
                }
            };
            self.mention(label, section, symbol);
        }
    }

    fn mention(&mut self, label: &str, section: SectionId, symbol: Option<usize>) {
        let object = &self.program.files.objects[self.program.sections.owner(section)];
        match symbol.map(|index| object.elf.symbol_name(index)) {
            Some(name) => self.text.add(label).file(&object.file).add(":(").symbol(name).add(")"),
            None => self.text.add(label).section(self.program, section),
        };
    }

    /// The index, in the object of `section`, of the symbol through which a reference enters it.
    fn definition(&self, section: SectionId, (file, index): (u32, u32)) -> Option<usize> {
        let object = &self.program.files.objects[file as usize];
        match object.id(index as usize).map(|id| self.program.symbols.get(id).owner()) {
            Some(Owner::Object(owner, index)) if owner == self.program.sections.owner(section) => Some(index),
            Some(_) => None,
            // Assemblers refer to a static function through its section.
            None if object.elf.symbols[index as usize].st_type() == elf::STT_SECTION => {
                let first = Place::in_section(self.program, section, 0).symbol();
                first.filter(|&at| object.elf.symbols[at].size() == self.program.sections.get(section).size())
            }
            None => Some(index as usize),
        }
    }

    /// The index of the symbol that makes the section a root, and why it does.
    fn root_symbol(&self, section: SectionId) -> Option<(usize, &'static str)> {
        let (program, config) = (self.program, self.program.config);
        let file = program.sections.owner(section);
        let owned = program.symbols.owned[file].iter().zip(program.owned_by(file));
        let reasons = owned.filter(|&(_, id)| program.symbols.get(id).binding().section == section);
        let reasons = reasons.filter_map(|(&index, id)| {
            let (name, flags) = (program.files.names.get(id), program.symbols.get(id).flags());
            let (rank, reason) = match () {
                _ if name == program.entry_name() => (0, "entry point"),
                _ if name == config.init.as_deref().unwrap_or(b"_init") => (1, "initializer function"),
                _ if name == config.fini.as_deref().unwrap_or(b"_fini") => (1, "finalizer function"),
                _ if flags.contains(Flags::EXPORTED) || config.gc_keep_exported && !flags.is_local() => {
                    (3, "externally visible symbol")
                }
                _ if program.files.roots.contains(&id) => (2, "named on the command line or in a script"),
                _ => return None,
            };
            Some((rank, index as usize, reason))
        });
        reasons.min().map(|(_, index, reason)| (index, reason))
    }

    fn section_reason(&self, section: SectionId) -> &'static str {
        match self.program.sections.get(section) {
            section if section.traits.contains(Traits::ROOT) => "retained by its name, type or flags, or by KEEP",
            section if section.is_alloc() => "its bounds are named on the command line or in a script",
            _ => "not loaded",
        }
    }
}
