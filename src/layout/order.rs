//! The output sections, their order, and the order of the parts within each.

use bstr::ByteSlice;

use super::{Content, Made, MadeSection, OutputSection, Part, Runs};
use crate::diagnostic::Result;
use crate::elf::{self, SectionType};
use crate::ensure;
use crate::sections::Traits;
use crate::symbols::Program;

/// The traits that an output section has only if all its contents do.
const UNANIMOUS: Traits = Traits::MERGE.union(Traits::STRINGS).union(Traits::LARGE);

pub fn output_sections(program: &Program, runs: &Runs, made: &[MadeSection]) -> Result<Vec<OutputSection>> {
    let mut sections = collect(program, runs, made)?;
    for section in &mut sections {
        section.finish_header(program);
    }
    if !program.config.is_relocatable() {
        sections.sort_by_key(|section| rank(program, section));
    }
    for section in
        sections.iter_mut().filter(|section| matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY))
    {
        section.parts.sort_by_cached_key(|part| {
            let (file, id) = runs.first_section(part)?;
            Some(priority(program.sections.get(id).name(&program.files.objects[file])))
        });
    }
    sort_by_link_order(program, runs, &mut sections);
    Ok(sections)
}

/// One output section for each slot that has contents, in order of first appearance.
fn collect(program: &Program, runs: &Runs, made: &[MadeSection]) -> Result<Vec<OutputSection>> {
    let placement = &program.sections.placement;
    let mut memo = Default::default();
    let made_slots: Vec<_> =
        made.iter().map(|made| placement.place(None, made.name, made.traits.to_elf(), &mut memo)).collect();
    let names = placement.slot_names();
    let (mut sections, mut section_of_slot) = (Vec::<OutputSection>::new(), vec![None; names.len()]);
    let mut add = |slot: usize, header: Header, part: Part| {
        let index = section_of_slot.get_mut(slot).map_or(sections.len(), |index| *index.get_or_insert(sections.len()));
        if index == sections.len() {
            // `Slot::ALONE` has no name.
            let own_name = || {
                runs.first_section(&part).map(|(file, id)| program.sections.get(id).name(&program.files.objects[file]))
            };
            sections.push(OutputSection::new(names.get(slot).copied().or_else(own_name).unwrap_or_default(), &header));
        }
        sections[index].add(&header, part)
    };
    for (object, file) in runs.objects.iter().zip(0..) {
        for (run, index) in object.runs.iter().zip(0..) {
            let header =
                Header { kind: run.kind, any: run.any_traits, all: run.all_traits, entry_size: run.entry_size.into() };
            let part =
                Part { content: Content::Run { file, index }, offset: 0, size: run.size, align_log2: run.align_log2 };
            add(run.slot.0 as usize, header, part)
                .map_err(|error| error.within(program.files.objects[file as usize].file))?;
        }
    }
    for (section, placed) in made.iter().zip(made_slots) {
        let Some(placed) = placed else { continue };
        let header = Header::of(section);
        for (&size, piece) in section.pieces.iter().zip(0..).filter(|&(&size, piece)| size != 0 || piece == 0) {
            let align_log2 = if piece == 0 { section.align.trailing_zeros() as u8 } else { 0 };
            add(
                placed.slot.0 as usize,
                header,
                Part { content: Content::Made { made: section.made, piece }, offset: 0, size, align_log2 },
            )?;
        }
    }
    Ok(sections)
}

/// What a part contributes to its output section's header.
#[derive(Clone, Copy)]
pub struct Header {
    kind: SectionType,
    any: Traits,
    all: Traits,
    entry_size: u64,
}

impl Header {
    pub fn of(made: &MadeSection) -> Self {
        Self { kind: made.kind, any: made.traits, all: made.traits, entry_size: made.entry_size }
    }
}

impl OutputSection {
    pub(super) fn new(name: &'static [u8], first: &Header) -> Self {
        let (name_offset, link, info, is_relro, address, offset, size, parts) = Default::default();
        let (kind, traits, entry_size) = (first.kind, first.any, first.entry_size);
        Self {
            name,
            name_offset,
            kind,
            traits,
            other_flags: elf::SectionFlags(0),
            align: 1,
            entry_size,
            link,
            info,
            is_relro,
            address,
            offset,
            size,
            parts,
        }
    }

    #[inline]
    fn add(&mut self, header: &Header, part: Part) -> Result<()> {
        let mixes_tls = (self.traits | header.any).difference(self.traits & header.all).contains(Traits::TLS);
        ensure!(!mixes_tls, "section {} mixes thread-local and other data", self.name.as_bstr());
        self.traits = (self.traits | header.any).difference(UNANIMOUS) | self.traits & header.all;
        if self.kind != header.kind && header.kind != elf::SHT_NOBITS {
            self.kind = if self.kind == elf::SHT_NOBITS { header.kind } else { elf::SHT_PROGBITS };
        }
        self.entry_size = if self.entry_size == header.entry_size { self.entry_size } else { 0 };
        self.align = self.align.max(1 << part.align_log2);
        self.parts.push(part);
        Ok(())
    }

    fn finish_header(&mut self, program: &Program) {
        self.kind = match self.name {
            b".init_array" => elf::SHT_INIT_ARRAY,
            b".fini_array" => elf::SHT_FINI_ARRAY,
            b".preinit_array" => elf::SHT_PREINIT_ARRAY,
            _ => self.kind,
        };
        if self.is_alloc() && self.traits.contains(Traits::MERGE) || self.entry_size == 0 {
            self.traits -= Traits::MERGE | Traits::STRINGS;
        }
        let is_written_once = match self.name {
            b".got" | b".dynamic" | b".data.rel.ro" | b".bss.rel.ro" | b".ctors" | b".dtors" | b".jcr"
            | b".eh_frame" => true,
            b".got.plt" => program.config.z.now,
            _ => matches!(self.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY),
        };
        let is_data = self.traits & (Traits::ALLOC | Traits::WRITE | Traits::EXECUTE) == Traits::ALLOC | Traits::WRITE;
        self.is_relro = !program.config.z.norelro && is_data && (is_written_once || self.traits.contains(Traits::TLS));
    }
}

/// The order of the output. Sections with the same permissions are neighbours, so that few segments load them all, and
/// large data lies at the edges, so that it does not come between code and small data.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Interpreter,
    /// Notes of one alignment share a segment.
    Note(std::cmp::Reverse<u64>),
    LoaderTable,
    LargeReadOnly,
    ReadOnly,
    UnwindIndex,
    Unwind,
    Code,
    WritableCode,
    Tls {
        is_zeros: bool,
    },
    Relro {
        is_zeros: bool,
    },
    Data {
        is_zeros: bool,
    },
    LateReadOnly,
    LargeData {
        is_zeros: bool,
    },
    LargeCode,
    NotLoaded,
    SymbolTable,
}

fn rank(program: &Program, section: &OutputSection) -> Rank {
    let has = |traits| section.traits.contains(traits);
    let is_zeros = !section.has_bytes();
    match section.kind {
        elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB if !section.is_alloc() => Rank::SymbolTable,
        _ if !section.is_alloc() => Rank::NotLoaded,
        _ if has(Traits::TLS) => Rank::Tls { is_zeros },
        _ if has(Traits::EXECUTE | Traits::WRITE) => Rank::WritableCode,
        _ if has(Traits::EXECUTE | Traits::LARGE) => Rank::LargeCode,
        _ if has(Traits::EXECUTE) => Rank::Code,
        _ if section.is_relro => Rank::Relro { is_zeros },
        _ if has(Traits::WRITE | Traits::LARGE) => Rank::LargeData { is_zeros },
        _ if has(Traits::WRITE) => Rank::Data { is_zeros },
        _ if has(Traits::LARGE) && program.config.z.lrodata_after_bss => Rank::LateReadOnly,
        _ if has(Traits::LARGE) => Rank::LargeReadOnly,
        _ if section.name == b".interp" => Rank::Interpreter,
        _ if section.holds(Made::UnwindIndex) => Rank::UnwindIndex,
        _ if section.name == b".eh_frame" => Rank::Unwind,
        elf::SHT_NOTE => Rank::Note(std::cmp::Reverse(section.align)),
        elf::SHT_PROGBITS | elf::SHT_NOBITS => Rank::ReadOnly,
        _ => Rank::LoaderTable,
    }
}

/// Constructors with lower numbers run first, and those without a number last. `.ctors` counts the other way.
pub fn priority(name: &[u8]) -> u32 {
    const LAST: u32 = 65_536;
    let number = name.rsplit_once_str(".").and_then(|(_, digits)| digits.to_str().ok()?.parse::<u16>().ok());
    let counts_down = name.starts_with(b".ctors") || name.starts_with(b".dtors");
    number.map_or(LAST, |number| if counts_down { u16::MAX - number } else { number }.into())
}

/// Puts link-order sections in the order of the sections that they describe.
fn sort_by_link_order(program: &Program, runs: &Runs, sections: &mut [OutputSection]) {
    if !sections.iter().any(|section| section.traits.contains(Traits::LINK_ORDER)) {
        return;
    }
    let mut sequence = vec![0; runs.count()];
    for (number, part) in sections.iter().flat_map(|section| &section.parts).enumerate() {
        if let Content::Run { file, index } = part.content {
            sequence[runs.id(file, index)] = number;
        }
    }
    for section in sections.iter_mut().filter(|section| section.traits.contains(Traits::LINK_ORDER)) {
        let key =
            |part: &Part| runs.described_by(program, part).map(|position| (sequence[position.run], position.offset));
        section.parts.sort_by_cached_key(key);
    }
}
