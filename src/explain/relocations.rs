//! Relocations that cannot be resolved, or whose values do not fit.

use bstr::ByteSlice;

use super::place;
use crate::arch::{Fault, Refusal};
use crate::diagnostic::{Error, Result, symbol_name};
use crate::elf::{self, Rela, RelaFields};
use crate::error;
use crate::live::{Live, Refused};
use crate::sections::{Kind, SectionId, Traits};
use crate::symbols::{Owner, Program};

/// One cause tends to affect many relocations.
const SHOWN_FOR_AN_OBJECT: usize = 5;
const MOST_SHOWN: usize = 100;

pub fn check_refused(program: &Program, live: &Live) -> Result<()> {
    let is_harmful = |refused: &&Refused| {
        let (object, section) =
            (&program.files.objects[program.sections.owner(refused.section)], program.sections.get(refused.section));
        // Older compilers put one exception table, outside any group, beside functions that may be discarded.
        let describes_code = section.kind == Kind::EhFrame || section.name(object).starts_with(b".gcc_except_table");
        !(refused.why == Some(Refusal::Discarded) && describes_code)
    };
    let refused =
        live.findings.iter().flat_map(|findings| findings.refused.iter().filter(is_harmful).take(SHOWN_FOR_AN_OBJECT));
    Error::all(refused.take(MOST_SHOWN).map(|Refused { section, reloc, why }| match why {
        Some(why) => refusal(program, *section, reloc, *why),
        None => relocation_fault(program, *section, reloc, Fault::InvalidSymbol),
    }))
}

fn refusal(program: &Program, section: SectionId, reloc: &Rela, why: Refusal) -> Error {
    let (kind, target) = (program.files.arch.relocation_name(reloc.kind()), target(program, section, reloc));
    let message = match why {
        Refusal::UnknownType => format!("unknown relocation {kind} against {target}"),
        Refusal::NeedsPic => format!("relocation {kind} cannot be used against {target}; recompile with -fPIC"),
        Refusal::AbsoluteSymbol => format!("relocation {kind} cannot refer to absolute {target}; recompile with -fPIC"),
        Refusal::NoCopy => {
            format!("unresolvable relocation {kind} against {target}; recompile with -fPIC or remove '-z nocopyreloc'")
        }
        Refusal::TlsMismatch => {
            format!("relocation {kind} against {target}: one of them is thread-local and the other is not")
        }
        Refusal::LocalExec => format!(
            "relocation {kind} against {target} cannot be used with -shared or a library's variable; recompile with -fPIC"
        ),
        Refusal::Discarded => format!("relocation refers to a symbol in a discarded section: {target}"),
    };
    error!("{message}{}", sites(program, section, reloc))
}

pub fn relocation_fault(program: &Program, section: SectionId, reloc: &Rela, fault: Fault) -> Error {
    let problem = match fault {
        Fault::OutOfRange { value, min, max } => format!("out of range: {value} is not in [{min}, {max}]"),
        Fault::Misaligned { value, align } => format!("is misaligned: {value:#x} is not a multiple of {align}"),
        Fault::OutsideSection => "lies outside its section".into(),
        Fault::OutsidePieces => "points outside a mergeable section".into(),
        Fault::UnknownInstruction => "is on an instruction that it does not suit".into(),
        Fault::InvalidSymbol => "has an invalid symbol index".into(),
        Fault::NotLoaded => "cannot be used in a section that is not loaded".into(),
    };
    let is_debug_overflow =
        matches!(fault, Fault::OutOfRange { .. }) && program.sections.get(section).traits.contains(Traits::DEBUG);
    let advice = "\n>>> the debug information is too large for 32-bit offsets: compile with -gsplit-dwarf, -fdebug-types-section or -gdwarf64";
    let (kind, target) = (program.files.arch.relocation_name(reloc.kind()), target(program, section, reloc));
    error!(
        "relocation {kind} {problem}; references {target}{}{}",
        sites(program, section, reloc),
        if is_debug_overflow { advice } else { "" }
    )
}

fn target(program: &Program, section: SectionId, reloc: &Rela) -> String {
    let elf = &program.files.objects[program.sections.owner(section)].elf;
    let name = elf.symbol_name(reloc.symbol());
    match elf.symbols.get(reloc.symbol()) {
        Some(sym) if sym.st_type() == elf::STT_SECTION => format!("section '{}'", name.as_bstr()),
        Some(sym) if sym.st_bind() == elf::STB_LOCAL => format!("local symbol '{}'", symbol_name(name)),
        _ => format!("symbol '{}'", symbol_name(name)),
    }
}

fn sites(program: &Program, section: SectionId, reloc: &Rela) -> String {
    let files = program.files;
    let object = &files.objects[program.sections.owner(section)];
    let definer = match object.id(reloc.symbol()).map(|id| program.symbols.get(id).owner()) {
        Some(Owner::Object(file, _)) => Some(files.objects[file].file),
        Some(Owner::Library(file, _)) => Some(files.libraries[file].file),
        Some(_) => None,
        None => Some(object.file),
    };
    let definition = definer.map(|file| format!("\n>>> defined in {file}")).unwrap_or_default();
    definition + &place::site("referenced by", object, program.sections.get(section).header as usize, reloc.offset())
}
