//! Names that live code refers to and nothing defines.

use std::sync::atomic::Ordering::Relaxed;

use hashbrown::{HashMap, HashSet};

use super::{causes, references, relocations, report};
use crate::args::Report;
use crate::diagnostic::{self, Error, Result, symbol_name};
use crate::elf::{self, SymFields};
use crate::input::SymbolId;
use crate::live::Live;
use crate::symbols::Program;
use crate::{error, trace};

pub fn check(program: &Program, live: &Live) -> Result<()> {
    let config = program.config;
    let missing = config.require_defined.iter().filter(|name| program.find_defined(name).is_none());
    let mut errors: Vec<Error> =
        missing.map(|name| error!("required symbol '{}' is not defined", symbol_name(name))).collect();

    let ignored: HashSet<&[u8]> = config.ignore_unresolved.iter().map(Vec::as_slice).collect();
    let with_severity = |wanted: Report| {
        let (ids, ignored) = (program.symbols.undefined.iter().copied(), &ignored);
        ids.filter(move |&id| severity(program, id) == wanted && !ignored.contains(program.files.names.get(id)))
    };
    let mut shown: Vec<SymbolId> = with_severity(Report::Error).take(diagnostic::errors_shown()).collect();
    let error_count = shown.len();
    shown.extend(with_severity(Report::Warn).take(diagnostic::warnings_shown()));
    if !shown.is_empty() {
        let mut messages = describe(program, live, &shown);
        messages.drain(error_count..).for_each(diagnostic::warn);
        for (index, (message, &id)) in messages.into_iter().zip(&shown).enumerate() {
            let script = config.error_handling_script.as_deref().filter(|_| diagnostic::is_error_shown(index));
            errors.push(Error::new(message).tell(script, "undefined-symbol", program.files.names.get(id)));
        }
    }
    Error::all(errors)
}

fn severity(program: &Program, id: SymbolId) -> Report {
    let global = program.symbols.get(id);
    match () {
        _ if program.config.is_relocatable() || program.symbols.needs(id).load(Relaxed) == 0 => Report::Ignore,
        // The loader cannot supply a hidden name, or a version of no known library.
        _ if global.flags().visibility() == elf::STV_DEFAULT && !program.files.names.get(id).contains(&b'@') => {
            program.config.unresolved_in_objects
        }
        _ if program.config.noinhibit_exec => Report::Warn,
        _ => Report::Error,
    }
}

fn describe(program: &Program, live: &Live, ids: &[SymbolId]) -> Vec<String> {
    let _phase = trace::phase!("Explain undefined symbols");
    let references = references::find(program, live, ids);
    let causes = causes::find(program, ids);
    let discarded = discarded_definitions(program, ids);
    report::describe_each(&ids.iter().enumerate().collect::<Vec<_>>(), |&(at, id)| {
        let (name, references) = (program.files.names.get(*id), references::list(&references[at]));
        if let Some(&(file, index)) = discarded.get(id) {
            return relocations::discarded_target(program, file, index) + &references;
        }
        let visibility = match program.symbols.get(*id).flags().visibility() {
            elf::STV_INTERNAL => "internal ",
            elf::STV_HIDDEN => "hidden ",
            elf::STV_PROTECTED => "protected ",
            _ => "",
        };
        let cause = causes.get(at).and_then(Option::clone).or_else(|| causes::from_name(name)).unwrap_or_default();
        format!("undefined {visibility}symbol: {}{references}{cause}", symbol_name(name))
    })
}

/// An object that defines an undefined name can only have done so in a section that is gone.
fn discarded_definitions(program: &Program, ids: &[SymbolId]) -> HashMap<SymbolId, (usize, usize)> {
    let wanted: HashSet<_> = ids.iter().collect();
    let found = program.map_objects("Find discarded definitions", |file| {
        let defined = program.files.objects[file].globals().filter(|(_, sym, _)| !sym.is_undefined());
        defined.filter(|(.., id)| wanted.contains(id)).map(|(index, _, id)| (id, (file, index))).collect::<Vec<_>>()
    });
    found.into_iter().flatten().rev().collect()
}
