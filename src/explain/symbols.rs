//! Undefined and duplicate symbols.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;

use super::place;
use crate::args::Report;
use crate::diagnostic::{self, Error, Result, symbol_name};
use crate::elf::{self, RelaFields, SymFields};
use crate::input::SymbolId;
use crate::live::Live;
use crate::symbols::{Owner, Program};
use crate::trace;

const REFERENCES_SHOWN: usize = 3;

/// How many messages are worth the work of finding their places.
fn shown() -> usize {
    diagnostic::style().error_limit.wrapping_sub(1).saturating_add(2)
}

pub fn check_duplicates(program: &Program) -> Result<()> {
    let duplicates = program.symbols.duplicates.iter().take_while(|_| !program.config.allow_multiple_definition);
    let errors = duplicates.take(shown()).filter_map(|&(file, index)| {
        let id = program.files.objects[file as usize].id(index as usize)?;
        let Owner::Object(first, first_index) = program.symbols.get(id).owner() else { return None };
        let sites = [(first, first_index), (file as usize, index as usize)].map(|(file, index)| {
            let (object, sym) = (&program.files.objects[file], &program.files.objects[file].elf.symbols[index]);
            place::site("defined at", object, object.elf.section_index(index, sym).unwrap_or(usize::MAX), sym.value())
        });
        Some(Error::new(format_args!(
            "duplicate symbol: {}{}",
            symbol_name(program.files.names.get(id)),
            sites.concat()
        )))
    });
    diagnostic::forgivable(program.config.noinhibit_exec, Error::all(errors))
}

pub fn check_undefined(program: &Program, live: &Live) -> Result<()> {
    let config = program.config;
    let severity = |id: SymbolId| {
        let (global, name) = (program.symbols.get(id), program.files.names.get(id));
        match () {
            _ if config.is_relocatable() => Report::Ignore,
            _ if program.symbols.needs(id).load(Relaxed) == 0
                || config.ignore_unresolved.iter().any(|ignored| ignored == name) =>
            {
                Report::Ignore
            }
            _ if global.flags().visibility() == elf::STV_DEFAULT && !name.contains(&b'@') => {
                config.unresolved_in_objects
            }
            _ if config.noinhibit_exec => Report::Warn,
            _ => Report::Error,
        }
    };
    let undefined: Vec<_> =
        program.symbols.undefined.iter().copied().filter(|&id| severity(id) != Report::Ignore).collect();
    let mut errors: Vec<Error> = config
        .require_defined
        .iter()
        .filter(|name| program.find_defined(name).is_none())
        .map(|name| Error::new(format_args!("required symbol '{}' is not defined", symbol_name(name))))
        .collect();
    for (&id, references) in undefined.iter().zip(find_references(program, live, &undefined)) {
        let hidden = if program.symbols.get(id).flags().is_local() { "hidden " } else { "" };
        let mut message = format!("undefined {hidden}symbol: {}", symbol_name(program.files.names.get(id)));
        for &(file, header, offset) in references.iter().take(if errors.len() < shown() { REFERENCES_SHOWN } else { 0 })
        {
            message += &place::site("referenced by", &program.files.objects[file], header, offset);
        }
        if references.len() > REFERENCES_SHOWN {
            message += &format!("\n>>> referenced {} more times", references.len() - REFERENCES_SHOWN);
        }
        if severity(id) == Report::Error { errors.push(Error::new(message)) } else { diagnostic::warn(message) }
    }
    Error::all(errors)
}

/// For each of `wanted`: the object, section index and offset of each live reference.
fn find_references(program: &Program, live: &Live, wanted: &[SymbolId]) -> Vec<Vec<(usize, usize, u64)>> {
    let mut references = vec![Vec::new(); wanted.len()];
    if wanted.is_empty() {
        return references;
    }
    let _phase = trace::phase!("Find undefined references");
    let positions: HashMap<SymbolId, usize> = wanted.iter().copied().zip(0..).collect();
    let found = program.map_objects("Find references", |file| {
        let object = &program.files.objects[file];
        let sections =
            program.sections.objects[file].iter().filter(|&(id, section)| live.has(id) && section.is_alloc());
        let relocs =
            sections.flat_map(|(_, section)| section.relocs.iter().map(move |reloc| (section.header as usize, reloc)));
        relocs
            .filter_map(|(header, reloc)| {
                Some((*positions.get(&object.id(reloc.symbol())?)?, (file, header, reloc.offset())))
            })
            .collect::<Vec<_>>()
    });
    found.into_iter().flatten().for_each(|(position, reference)| references[position].push(reference));
    references
}
