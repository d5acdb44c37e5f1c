//! Working out an output section's header from its contents and its description.

use bstr::ByteSlice;

use super::plan::Spec;
use super::runs::Run;
use super::{Content, Filler, Made, Material, OutputSection, Part};
use crate::args::{Machine, Magic};
use crate::diagnostic::Result;
use crate::elf::{self, SectionType, ShdrFields};
use crate::ensure;
use crate::script::ast::{self, OutputCommand, SectionKind};
use crate::sections::Traits;
use crate::symbols::Program;

/// No name holds a zero. A section of one input has this until it is finished, as finding its name misses the cache.
pub const UNNAMED: &[u8] = b"\0";
/// The traits that an output section has only if all its contents do.
const UNANIMOUS: Traits = Traits::MERGE.union(Traits::STRINGS).union(Traits::LARGE);

/// What some parts contribute to their output section's header.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub kind: SectionType,
    pub any: Traits,
    pub all: Traits,
    pub entry_size: u64,
}

impl Header {
    #[inline]
    pub(super) fn of_run(run: &Run) -> Self {
        Self { kind: run.kind, any: run.any_traits, all: run.all_traits, entry_size: run.entry_size.into() }
    }

    fn of_section(section: &OutputSection) -> Self {
        Self { kind: section.kind, any: section.traits, all: section.traits, entry_size: section.entry_size }
    }
}

impl Part {
    #[inline]
    pub(super) fn of_run(run: &Run, file: u32, index: u32) -> Self {
        Self { content: Content::Run { file, index }, offset: 0, size: run.size, align_log2: run.align_log2 }
    }
}

impl OutputSection {
    /// With `parts`, and the header of their one run.
    #[inline]
    pub(super) fn starting_with(self, run: &Run, parts: Vec<Part>) -> Self {
        let Header { kind, any, all, entry_size } = Header::of_run(run);
        Self { kind, traits: any.difference(UNANIMOUS) | all, entry_size, align: 1 << run.align_log2, parts, ..self }
    }

    #[inline]
    pub(super) fn add(&mut self, header: &Header, part: Part) -> Result<()> {
        self.merge_header(header, 1 << part.align_log2)?;
        if let Content::Made { made, .. } = part.content {
            self.made |= 1 << made as u32;
        }
        self.parts.push(part);
        Ok(())
    }

    /// Moves the parts of `other` to the end of this section.
    pub(super) fn absorb(&mut self, other: &mut Self) -> Result<()> {
        if !other.parts.is_empty() {
            self.merge_header(&Header::of_section(other), other.align)?;
            self.made |= other.made;
            self.parts.append(&mut other.parts);
        }
        Ok(())
    }

    #[inline]
    fn merge_header(&mut self, header: &Header, align: u64) -> Result<()> {
        if self.parts.is_empty() {
            (self.kind, self.traits, self.entry_size) = (header.kind, header.any, header.entry_size);
        }
        let mixes_tls = (self.traits | header.any).difference(self.traits & header.all).contains(Traits::TLS);
        ensure!(!mixes_tls, "section {} mixes thread-local and other data", self.name.as_bstr());
        self.traits = (self.traits | header.any).difference(UNANIMOUS) | self.traits & header.all;
        if self.kind != header.kind && header.kind != elf::SHT_NOBITS {
            self.kind = if self.kind == elf::SHT_NOBITS { header.kind } else { elf::SHT_PROGBITS };
        }
        self.entry_size = if self.entry_size == header.entry_size { self.entry_size } else { 0 };
        self.align = self.align.max(align);
        Ok(())
    }
}

impl OutputSection {
    pub(super) fn finish(&mut self, spec: &mut Spec, material: &Material) {
        let (program, config) = (material.program, material.program.config);
        if self.name == UNNAMED {
            self.name = material.input_of(&self.parts[0]).map_or(b"", |(object, section)| section.name(object));
        }
        if let Some(script) = spec.script() {
            self.obey(script);
        }
        if let Some(&(_, start)) = config.section_starts.iter().find(|(name, _)| name == self.name) {
            spec.start = Some(start);
        }
        self.is_orphan = spec.description.is_none();
        self.kind = match self.name {
            _ if !self.has_bytes() => self.kind,
            b".init_array" => elf::SHT_INIT_ARRAY,
            b".fini_array" => elf::SHT_FINI_ARRAY,
            b".preinit_array" => elf::SHT_PREINIT_ARRAY,
            _ => self.kind,
        };
        if self.is_alloc() && self.traits.contains(Traits::MERGE) || self.entry_size == 0 {
            self.traits -= Traits::MERGE | Traits::STRINGS;
        }
        self.is_overlaid = spec.description.is_some_and(|description| description.overlay.is_some());
        self.is_execute_only = config.execute_only || config.xosegment && is_pure_code(material, self);
        self.filler = default_filler(program, self);
        self.is_relro = !config.z.norelro && config.magic == Magic::Paged && is_written_once(program, self);
        // Until addresses are known, the size only says whether there is anything in it.
        let is_filled = self.parts.iter().any(|part| part.size != 0) || !spec.commands.is_empty();
        self.size = is_filled.into();
    }

    /// Applies what the description says about the header.
    fn obey(&mut self, script: &ast::OutputSection) {
        let is_data = |command: &OutputCommand| matches!(command, OutputCommand::Data { .. } | OutputCommand::Bytes(_));
        let has_data = script.commands.iter().any(is_data);
        if self.parts.is_empty() {
            // Room that is made by moving the location counter is for a stack or a heap.
            self.kind = elf::SHT_NOBITS;
            self.traits = if has_data { Traits::ALLOC } else { Traits::ALLOC | Traits::WRITE };
        }
        if has_data {
            self.kind = if self.has_bytes() { self.kind } else { elf::SHT_PROGBITS };
            self.entry_size = 0;
        }
        match script.kind {
            SectionKind::NoLoad => self.kind = elf::SHT_NOBITS,
            SectionKind::NoAlloc => self.traits -= Traits::ALLOC,
            SectionKind::Type(ast::Expr { kind: ast::ExprKind::Number(kind), .. }) => {
                self.kind = SectionType(kind as u32)
            }
            SectionKind::Type(_) | SectionKind::FromInputs => {}
        }
        if script.read_only {
            self.traits -= Traits::WRITE;
        }
    }
}

/// Whether the compiler promises that none of the section's code is read as data.
fn is_pure_code(material: &Material, section: &OutputSection) -> bool {
    let program = material.program;
    let is_pure = |part: &Part| {
        let Content::Run { file, index } = part.content else { return true };
        let headers = program.files.objects[file as usize].elf.headers;
        let mut members = material.runs.members(file, index).iter().map(|&id| program.sections.get(id));
        members.all(|it| it.size() == 0 || headers[it.header as usize].flags().contains(elf::SHF_AARCH64_PURECODE))
    };
    program.files.arch.machine == Machine::Aarch64 && section.parts.iter().all(is_pure)
}

fn default_filler(program: &Program, section: &OutputSection) -> Filler {
    let arch = program.files.arch;
    match section.name {
        _ if !section.traits.contains(Traits::EXECUTE) => Filler::ZEROS,
        // These are pasted together into one function, so their gaps are executed.
        b".init" | b".fini" => Filler::nops(arch.machine),
        _ if !super::is_laid_out_by_hand(program) => Filler::Word(arch.trap),
        // An image is to have the bytes that GNU ld gives it.
        _ if arch.machine == Machine::X86_64 => Filler::nops(arch.machine),
        _ => Filler::ZEROS,
    }
}

/// Whether only the loader writes to it.
fn is_written_once(program: &Program, section: &OutputSection) -> bool {
    let is_data = section.traits & (Traits::ALLOC | Traits::WRITE | Traits::EXECUTE) == Traits::ALLOC | Traits::WRITE;
    is_data
        && match section.name {
            b".got" | b".got.plt" => program.config.z.now || !section.holds(Made::GotPlt),
            b".dynamic" | b".data.rel.ro" | b".bss.rel.ro" | b".ctors" | b".dtors" | b".jcr" | b".eh_frame" => true,
            _ if section.traits.contains(Traits::TLS) || section.holds(Made::RelroPadding) => true,
            _ => matches!(section.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY),
        }
}
