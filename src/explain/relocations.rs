//! Relocations that cannot be resolved, or whose values do not fit.

use super::place::Place;
use super::report;
use crate::arch::{Fault, Refusal};
use crate::diagnostic::{self, Error, Result, plain_name, symbol_name};
use crate::elf::{self, LE, Rela, RelaFields, SymFields};
use crate::error;
use crate::input::{Group, InputFile, Object};
use crate::live::{Live, Refused};
use crate::sections::{Kind, SectionId, Traits};
use crate::symbols::{Owner, Program};

pub fn check_refused(program: &Program, live: &Live) -> Result<()> {
    let is_harmful = |refused: &&Refused| {
        let (object, section) =
            (&program.files.objects[program.sections.owner(refused.section)], program.sections.get(refused.section));
        // Older compilers put one exception table, outside any group, beside functions that may be discarded.
        let describes_code = section.kind == Kind::EhFrame || section.name(object).starts_with(b".gcc_except_table");
        !(refused.why == Some(Refusal::Discarded) && describes_code)
    };
    // One cause tends to affect all of an object's relocations, and should not crowd out the other objects.
    const SHOWN_FOR_AN_OBJECT: usize = 5;
    let refused =
        live.findings.iter().flat_map(|findings| findings.refused.iter().filter(is_harmful).take(SHOWN_FOR_AN_OBJECT));
    let refused: Vec<_> = refused.take(diagnostic::errors_shown()).collect();
    Error::all(report::describe_each(&refused, |Refused { section, reloc, why }| match why {
        Some(why) => refusal(program, *section, reloc, *why),
        None => relocation_fault(program, *section, reloc, Fault::InvalidSymbol),
    }))
}

fn refusal(program: &Program, section: SectionId, reloc: &Rela, why: Refusal) -> Error {
    let place = Place::in_section(program, section, reloc.offset());
    let (kind, symbol) = (program.files.arch.relocation_name(reloc.kind()), reloc.symbol());
    let (name, target) = (symbol_name(place.object.elf.symbol_name(symbol)), target(place.object, symbol));
    let reference = place.site("referenced by");
    let message = match why {
        Refusal::UnknownType => format!("unknown relocation {kind} against {target}"),
        Refusal::NeedsPic => format!("relocation {kind} cannot be used against {target}; recompile with -fPIC"),
        Refusal::AbsoluteSymbol => format!("relocation {kind} cannot refer to absolute symbol: {name}"),
        Refusal::NoCopy => {
            format!("unresolvable relocation {kind} against {target}; recompile with -fPIC or remove '-z nocopyreloc'")
        }
        Refusal::TlsMismatch => {
            let is_tls = |sym: &elf::Sym| sym.st_type() == elf::STT_TLS;
            let problem = match place.object.id(symbol).and_then(|id| program.owning_sym(id)).is_some_and(is_tls) {
                true => "is not thread-local, but the definition is",
                false => "is thread-local, but the definition is not",
            };
            format!("TLS attribute mismatch: {name}\n>>> the reference ({kind}) {problem}")
        }
        Refusal::LocalExec if program.mode.is_shared => {
            format!("relocation {kind} against {name} cannot be used with -shared; recompile with -fPIC")
        }
        Refusal::LocalExec => {
            format!("relocation {kind} against {name} cannot reach a shared library's variable; recompile with -fPIC")
        }
        Refusal::Discarded => {
            let (file, index) = match place.object.id(symbol).map(|id| program.symbols.get(id).owner()) {
                Some(Owner::Undefined(file, index) | Owner::Object(file, index)) => (file, index),
                _ => (program.sections.owner(section), symbol),
            };
            return error!("{}{reference}", discarded_target(program, file, index));
        }
    };
    error!("{message}{}{reference}", definition(program, place.object, symbol))
}

/// The start of the message about a reference to an object's symbol whose section is gone.
pub fn discarded_target(program: &Program, file: usize, index: usize) -> String {
    let (files, object) = (program.files, &program.files.objects[file]);
    let is_section = object.elf.symbols.get(index).is_some_and(|sym| sym.st_type() == elf::STT_SECTION);
    let what = if is_section { "a discarded section" } else { "a symbol in a discarded section" };
    let name = symbol_name(object.elf.symbol_name(index));
    let mut message = format!("relocation refers to {what}: {name}\n>>> defined in {}", object.file);
    let header = Place::of_symbol(object, index).map_or(usize::MAX, |place| place.header);
    let holds_it = |group: &&Group| group.members.iter().any(|member| member.get(LE) as usize == header);
    let lost = object.groups.iter().find(holds_it).filter(|group| !files.names.keeps_group(file, group));
    if let Some(signature) = lost.and_then(Group::signature) {
        message += &format!("\n>>> section group signature: {}", plain_name(files.names.get(signature)));
        message +=
            &format!("\n>>> prevailing definition is in {}", files.objects[files.names.group_keeper(signature)].file);
    } else if let Some(header) = object.elf.headers.get(header) {
        let section = plain_name(object.elf.section_name(header));
        message += &format!("\n>>> its section {section} is excluded, or a script sends it to /DISCARD/");
    }
    message
}

pub fn relocation_fault(program: &Program, section: SectionId, reloc: &Rela, fault: Fault) -> Error {
    let place = Place::in_section(program, section, reloc.offset());
    let kind = program.files.arch.relocation_name(reloc.kind());
    let problem = match fault {
        Fault::OutOfRange { value, min, max } => &format!("out of range: {value} is not in [{min}, {max}]"),
        Fault::Misaligned { value, align } => &format!("({value:#x} is not aligned to {align} bytes)"),
        Fault::OutsideSection => "lies outside its section",
        Fault::OutsidePieces => "points outside a mergeable section",
        Fault::UnknownInstruction => "is on an instruction that it does not suit",
        Fault::SlotWithAddend => "needs a GOT slot for a symbol plus an offset; use a global symbol without one",
        Fault::InvalidSymbol => return error!("{}: relocation {kind} has an invalid symbol index", place.exact()),
        Fault::NotLoaded => "cannot be used in a section that is not loaded",
    };
    let advice = match fault {
        Fault::OutOfRange { .. } if program.sections.get(section).traits.contains(Traits::DEBUG) => {
            "\n>>> the debug information is too large for 32-bit offsets: \
             compile with -gsplit-dwarf, -fdebug-types-section or -gdwarf64"
        }
        Fault::OutOfRange { max, .. } if max >= i32::MAX.into() => {
            "\n>>> the value would be truncated to fit: place the sections closer, or compile with a larger -mcmodel"
        }
        _ => "",
    };
    let target = target(place.object, reloc.symbol());
    let lead = if matches!(fault, Fault::Misaligned { .. }) { "improper alignment for " } else { "" };
    error!(
        "{}: {lead}relocation {kind} {problem}; references {}{}{}{advice}",
        place.exact(),
        target.strip_prefix("symbol ").unwrap_or(&target),
        place.source().map(|source| format!("\n>>> referenced by {source}")).unwrap_or_default(),
        definition(program, place.object, reloc.symbol()),
    )
}

pub fn target(object: &Object, symbol: usize) -> String {
    let name = symbol_name(object.elf.symbol_name(symbol));
    match object.elf.symbols.get(symbol) {
        Some(sym) if sym.st_type() == elf::STT_SECTION => format!("section '{name}'"),
        Some(sym) if sym.st_bind() == elf::STB_LOCAL => format!("local symbol '{name}'"),
        _ => format!("symbol '{name}'"),
    }
}

/// The line that says which file defines the object's symbol, if one does.
fn definition(program: &Program, object: &Object, symbol: usize) -> String {
    let definer: Option<&InputFile> = match object.id(symbol).map(|id| program.symbols.get(id).owner()) {
        Some(Owner::Object(file, _)) => Some(&program.files.objects[file].file),
        Some(Owner::Library(file, _)) => Some(&program.files.libraries[file].file),
        Some(_) => None,
        None => object.elf.symbols.get(symbol).filter(|sym| !sym.is_undefined()).map(|_| &object.file),
    };
    definer.map(|file| format!("\n>>> defined in {file}")).unwrap_or_default()
}
