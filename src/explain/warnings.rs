//! Warnings about links that work, but perhaps not as meant.

use std::sync::atomic::Ordering::Relaxed;

use bstr::ByteSlice;
use hashbrown::HashSet;
use object::read::elf::SectionHeader;

use super::place::Place;
use super::{raw_symbols, references, relocations};
use crate::diagnostic::{self, plain_name, symbol_name, warn};
use crate::elf::{self, LE, SymFields};
use crate::input::{InputFile, SymbolId};
use crate::live::Live;
use crate::sections::Traits;
use crate::symbols::{Flags, Owner, Program};

/// `--warn-common`
pub fn about_commons(program: &Program) {
    let objects = &program.files.objects;
    for (file, object) in objects.iter().enumerate().take_while(|_| program.config.warn_common) {
        for (index, id) in object.commons.iter().filter_map(|&at| Some((at as usize, object.id(at as usize)?))) {
            let Owner::Object(owner, owner_index) = program.symbols.get(id).owner() else { continue };
            let (name, winner) = (symbol_name(program.files.names.get(id)), &objects[owner].elf.symbols[owner_index]);
            let problem = match winner.is_common() {
                _ if (owner, owner_index) == (file, index) => continue,
                true => format!("multiple common of {name}"),
                false => format!("common {name} is overridden"),
            };
            warn(format_args!(
                "{problem}\n>>> defined in {} with size {}\n>>> common in {} with size {}",
                objects[owner].file,
                winner.size(),
                object.file,
                object.elf.symbols[index].size()
            ));
        }
    }
}

pub fn about_references(program: &Program, live: &Live) {
    if program.config.warn_textrel {
        about_text_relocations(program, live);
    }
    if program.config.warn_ifunc_textrel && program.config.z.notext {
        about_ifuncs(program, live);
    }
    from_inputs(program, live);
}

/// Names the first in each object.
fn about_text_relocations(program: &Program, live: &Live) {
    for findings in live.findings.iter().filter(|findings| findings.has_text_relocations) {
        let relocs = findings.rebases.iter().chain(&findings.lookups);
        let in_text = relocs.filter(|reloc| !program.sections.get(reloc.section).traits.contains(Traits::WRITE));
        let Some(reloc) = in_text.min_by_key(|reloc| (reloc.section, reloc.offset)) else { continue };
        let place = Place::in_section(program, reloc.section, reloc.offset);
        warn(format_args!(
            "creating DT_TEXTREL for a relocation against {} in read-only section '{}'; recompile with -fPIC{}",
            relocations::target(place.object, reloc.symbol as usize),
            plain_name(program.sections.get(reloc.section).name(place.object)),
            place.site("referenced by")
        ));
    }
}

fn about_ifuncs(program: &Program, live: &Live) {
    for (file, (object, findings)) in program.files.objects.iter().zip(&live.findings).enumerate() {
        let is_used =
            |&index: &u32| object.id(index as usize).is_some_and(|id| program.symbols.needs(id).load(Relaxed) != 0);
        let globals = program.symbols.owned[file].iter().copied().filter(is_used);
        for index in findings.local_needs.iter().map(|&(index, _)| index).chain(globals) {
            if object.elf.symbols[index as usize].st_type() == elf::STT_GNU_IFUNC {
                warn(format_args!(
                    "using ifunc symbols when text relocations are allowed may crash with glibc 2.28 or earlier: {}\
                     \n>>> defined in {}",
                    symbol_name(object.elf.symbol_name(index as usize)),
                    object.file
                ));
            }
        }
    }
}

/// A section `.gnu.warning.NAME` holds a text for those who use `NAME`, and `.gnu.warning` for all who link its object.
fn from_inputs(program: &Program, live: &Live) {
    let files = program.files;
    let objects = files.objects.iter().zip(&program.sections.objects).filter(|(_, sections)| sections.has_warnings);
    let objects = objects.map(|(object, _)| (&object.file, true));
    let libraries = files.libraries.iter().map(|library| (&library.file, false));
    let (mut ids, mut texts, mut seen) = (Vec::<SymbolId>::new(), Vec::new(), HashSet::new());
    for (file, is_object) in objects.chain(libraries) {
        for (suffix, text) in warning_sections(file) {
            let id = suffix.strip_prefix(b".").and_then(|name| files.names.find(name));
            // Another library's function of the same name does not deserve the warning.
            let is_meant = |id: SymbolId| match program.symbols.get(id).owner() {
                _ if !program.symbols.get(id).flags().contains(Flags::REFERENCED) => false,
                Owner::Library(owner, _) => files.libraries[owner].file.id == file.id,
                _ => is_object,
            };
            if let Some(id) = id.filter(|&id| is_meant(id) && seen.insert(id)) {
                ids.push(id);
                texts.push((file.id, text));
            } else if suffix.is_empty() && is_object {
                diagnostic::pass_on_warning(format_args!("{file}: {}", as_message(text)));
            }
        }
    }
    if ids.is_empty() {
        return;
    }
    for (mut places, (author, text)) in references::find(program, live, &ids).into_iter().zip(texts) {
        places.retain(|place| place.object.file.id != author);
        if !places.is_empty() {
            diagnostic::pass_on_warning(as_message(text) + &references::list(&places));
        }
    }
}

/// What follows `.gnu.warning` in each such section's name, and the section's contents.
fn warning_sections(file: &InputFile) -> impl Iterator<Item = (&'static [u8], &'static [u8])> {
    let (sections, bytes) = (raw_symbols::sections(file), file.bytes);
    sections.iter().filter_map(move |header| {
        let suffix = sections.section_name(LE, header).ok()?.strip_prefix(b".gnu.warning")?;
        Some((suffix, header.data(LE, bytes).ok()?))
    })
}

fn as_message(contents: &[u8]) -> String {
    elf::string_at(contents, 0).unwrap_or(contents).to_str_lossy().trim_end().to_owned()
}
