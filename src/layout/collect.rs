//! Gathering runs and made sections into output sections, and working out each section's header from its contents.

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::plan::Spec;
use super::rank::{Rank, rank};
use super::{Content, Filler, Made, MadeSection, Material, OutputSection, Part, sorting};
use crate::args::{Machine, Magic};
use crate::diagnostic::Result;
use crate::elf::{self, SectionType, ShdrFields};
use crate::script::ast::{self, OutputCommand, SectionKind};
use crate::script::outline::Description;
use crate::sections::placement::{Scratch, Slot};
use crate::sections::{SectionId, Traits};
use crate::symbols::Program;
use crate::{bail, ensure};

/// The traits that an output section has only if all its contents do.
const UNANIMOUS: Traits = Traits::MERGE.union(Traits::STRINGS).union(Traits::LARGE);

pub struct Node {
    pub section: OutputSection,
    pub spec: Spec,
    /// Rises with the position of its first part among the inputs.
    pub arrival: (SectionId, u64),
}

/// One for each of the outline's descriptions, and then one for each other output section that has contents.
pub fn nodes(material: &Material) -> Result<Vec<Node>> {
    let program = material.program;
    let placement = &program.sections.placement;
    let (mut slots, mut alone) = fill_slots(material)?;
    // Slots are numbered as threads come to them.
    let arrival = |section: &OutputSection| {
        let first = section.parts.first().and_then(|part| material.runs.first_section(part));
        first.map_or((SectionId::NONE, section.made.trailing_zeros().into()), |(_, id)| (id, 0))
    };
    let arrivals: Vec<_> = slots.iter().map(arrival).collect();
    sorting::arrange(material, &mut slots);

    let mut nodes: Vec<Node> = placement.outline.descriptions.iter().map(Node::described).collect();
    let mut rules = placement.rules.iter().zip(&mut slots).peekable();
    for (index, node) in nodes.iter_mut().enumerate() {
        for (at, command) in placement.outline.descriptions[index].section.commands.iter().enumerate() {
            if !matches!(command, OutputCommand::Inputs(_)) {
                node.spec.commands.push((node.section.parts.len(), command));
            }
            while let Some((_, slot)) = rules.next_if(|(rule, _)| (rule.description, rule.command) == (index, at)) {
                node.section.absorb(slot)?;
            }
        }
    }

    let described = nodes.iter().enumerate().rev().map(|(index, node)| (node.section.name, index));
    let described: HashMap<_, _> = described.collect();
    let orphan = |section, arrival| Node { section, spec: Spec { is_orphan: true, ..Spec::default() }, arrival };
    nodes.reserve(alone.len() + slots.len());
    let named = slots.into_iter().zip(arrivals).skip(placement.rules.len());
    for (mut slot, arrival) in named.filter(|(slot, _)| !slot.parts.is_empty()) {
        match described.get(slot.name).filter(|_| rank(program, &slot) != Rank::SymbolTable) {
            Some(&index) => nodes[index].section.absorb(&mut slot)?,
            None if placement.is_unique(slot.name) && slot.made == 0 => {
                alone.extend(slot.parts.chunk_by(|_, next| !next.is_run()).map(<[Part]>::to_vec))
            }
            None => nodes.push(orphan(slot, arrival)),
        }
    }
    for parts in alone {
        let Some(&Part { content: Content::Run { file, index }, .. }) = parts.first() else { continue };
        let name = material.input_of(&parts[0]).map_or(&b""[..], |(object, section)| section.name(object));
        let (mut section, run) = (OutputSection::new(name), &material.runs.objects[file as usize].runs[index as usize]);
        section.merge_header(&Header::of_run(run), 1 << run.align_log2)?;
        section.parts = parts;
        let arrival = arrival(&section);
        nodes.push(orphan(section, arrival));
    }
    if !placement.outline.replaces_default {
        for (insert, _) in &placement.outline.insertions {
            let is_missing = |section: &OutputSection| nodes.iter().all(|node| node.section.name != section.name);
            nodes.extend(usual_section(&insert.section).filter(is_missing).map(|it| orphan(it, (SectionId(0), 0))));
        }
    }
    for node in &mut nodes {
        node.finish(material);
    }
    Ok(nodes)
}

/// An empty stand-in, so that `INSERT` can name a section of the default layout that this link happens not to have.
fn usual_section(name: &'static [u8]) -> Option<OutputSection> {
    let (kind, traits) = match name {
        b".text" => (elf::SHT_PROGBITS, Traits::EXECUTE),
        b".rodata" => (elf::SHT_PROGBITS, Traits::empty()),
        b".data" | b".data.rel.ro" | b".got" | b".init_array" | b".fini_array" => (elf::SHT_PROGBITS, Traits::WRITE),
        b".bss" => (elf::SHT_NOBITS, Traits::WRITE),
        _ => return None,
    };
    Some(OutputSection { kind, traits: traits | Traits::ALLOC, ..OutputSection::new(name) })
}

/// The contents of each slot, and the parts that are each a section of their own.
fn fill_slots(material: &Material) -> Result<(Vec<OutputSection>, Vec<Vec<Part>>)> {
    let Material { program, runs, made, spilled, .. } = *material;
    let mut scratch = Scratch::default();
    let made_slots = made.iter().map(|made| place_made(program, made, &mut scratch)).collect::<Result<Vec<_>>>()?;
    let mut slots: Vec<_> = program.sections.placement.slot_names().into_iter().map(OutputSection::new).collect();
    let mut alone = Vec::new();
    let mut add = |slot: Slot, header: Header, part: Part| {
        let slot = if spilled.is_empty() { slot } else { spilled.get(&part.content).copied().unwrap_or(slot) };
        let Some(section) = slots.get_mut(slot.0 as usize) else {
            alone.push(vec![part]);
            return Ok(());
        };
        section.add(&header, part)
    };
    for (object, file) in runs.objects.iter().zip(0..) {
        for (run, index) in object.runs.iter().zip(0..) {
            let part =
                Part { content: Content::Run { file, index }, offset: 0, size: run.size, align_log2: run.align_log2 };
            add(run.slot, Header::of_run(run), part)
                .map_err(|error| error.within(program.files.objects[file as usize].file))?;
        }
    }
    for (section, slot) in made.iter().zip(made_slots) {
        let Some(slot) = slot else { continue };
        let mut traits = section.traits;
        if section.made == Made::Dynamic && program.config.z.rodynamic {
            traits -= Traits::WRITE;
        }
        let header = Header { kind: section.kind, any: traits, all: traits, entry_size: section.entry_size };
        for (&size, piece) in section.pieces.iter().zip(0..).filter(|&(&size, piece)| size != 0 || piece == 0) {
            let align_log2 = if piece == 0 { section.align.trailing_zeros() as u8 } else { 0 };
            let size = if section.made == Made::UnwindTerminator && !is_unwind_table_ended(program) { 0 } else { size };
            let content = Content::Made { made: section.made, piece };
            add(slot, header, Part { content, offset: 0, size, align_log2 })?;
        }
    }
    Ok((slots, alone))
}

/// `None` leaves the section out.
fn place_made(program: &Program, section: &MadeSection, scratch: &mut Scratch) -> Result<Option<Slot>> {
    let placement = &program.sections.placement;
    // What GNU ld's scripts call it.
    let other_name: Option<&[u8]> = match section.made {
        _ if section.is_table_of_contents() => return Ok(Some(placement.named_slot(section.name, scratch))),
        // Whoever lays out every byte does not expect one.
        Made::BuildId if !program.config.build_id_is_explicit && super::is_laid_out_by_hand(program) => {
            return Ok(None);
        }
        Made::PltRelocations if !program.mode.is_dynamic => Some(b".rela.iplt"),
        Made::Copies => Some(b".dynbss"),
        _ => None,
    };
    let flags = section.traits.to_elf();
    let name = other_name.filter(|name| placement.keeps_by_rule(name, flags, scratch)).unwrap_or(section.name);
    let slot = placement.place(None, name, flags, scratch).map(|placed| placed.slot);
    let is_used_by_code = matches!(section.made, Made::Got | Made::Plt | Made::SecondPlt | Made::Copies);
    if slot.is_none() && is_used_by_code && !section.is_empty() {
        bail!("the script discards {}, which the program's code uses", section.name.as_bstr());
    }
    Ok(slot)
}

impl MadeSection {
    /// It describes the file itself, so no script can move or discard it.
    fn is_table_of_contents(&self) -> bool {
        matches!(
            self.made,
            Made::StackNote | Made::Symbols | Made::WideSectionIndices | Made::SectionNames | Made::Strings
        )
    }
}

/// In an image that a script lays out, `.eh_frame` has a terminator only if an input brings one, as `crtend.o` does.
fn is_unwind_table_ended(program: &Program) -> bool {
    let mut tables = program
        .sections
        .objects
        .iter()
        .flat_map(|object| object.eh_frames.iter().map(|&position| object.sections[position as usize].bytes()));
    !super::is_laid_out_by_hand(program) || program.mode.is_dynamic || tables.any(|bytes| bytes == [0; 4])
}

/// What some parts contribute to their output section's header.
#[derive(Clone, Copy)]
struct Header {
    kind: SectionType,
    any: Traits,
    all: Traits,
    entry_size: u64,
}

impl Header {
    #[inline]
    fn of_run(run: &super::runs::Run) -> Self {
        Self { kind: run.kind, any: run.any_traits, all: run.all_traits, entry_size: run.entry_size.into() }
    }

    fn of_section(section: &OutputSection) -> Self {
        Self { kind: section.kind, any: section.traits, all: section.traits, entry_size: section.entry_size }
    }
}

impl OutputSection {
    #[inline]
    fn add(&mut self, header: &Header, part: Part) -> Result<()> {
        self.merge_header(header, 1 << part.align_log2)?;
        if let Content::Made { made, .. } = part.content {
            self.made |= 1 << made as u32;
        }
        // Under `-r` most sections never get a second part.
        self.parts.reserve_exact(usize::from(self.parts.is_empty()));
        self.parts.push(part);
        Ok(())
    }

    /// Moves the parts of `other` to the end of this section.
    fn absorb(&mut self, other: &mut Self) -> Result<()> {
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

impl Node {
    fn described(description: &Description) -> Self {
        let spec = Spec { description: Some(*description), is_orphan: true, ..Spec::default() };
        Self { section: OutputSection::new(&description.section.name), spec, arrival: (SectionId(0), 0) }
    }

    fn finish(&mut self, material: &Material) {
        let (program, config) = (material.program, material.program.config);
        if let Some(script) = self.spec.script() {
            self.obey(script);
        }
        let section = &mut self.section;
        self.spec.start = config.section_starts.iter().find(|(name, _)| name == section.name).map(|start| start.1);
        section.kind = match section.name {
            _ if !section.has_bytes() => section.kind,
            b".init_array" => elf::SHT_INIT_ARRAY,
            b".fini_array" => elf::SHT_FINI_ARRAY,
            b".preinit_array" => elf::SHT_PREINIT_ARRAY,
            _ => section.kind,
        };
        if section.is_alloc() && section.traits.contains(Traits::MERGE) || section.entry_size == 0 {
            section.traits -= Traits::MERGE | Traits::STRINGS;
        }
        section.is_overlaid = self.spec.description.is_some_and(|description| description.overlay.is_some());
        section.is_execute_only = config.execute_only || config.xosegment && is_pure_code(material, section);
        section.filler = default_filler(program, section);
        section.is_relro = !config.z.norelro && config.magic == Magic::Paged && is_written_once(program, section);
        // Until addresses are known, the size only says whether there is anything in it.
        let is_filled = section.parts.iter().any(|part| part.size != 0) || !self.spec.commands.is_empty();
        section.size = is_filled.into();
    }

    /// Applies what the description says about the header.
    fn obey(&mut self, script: &ast::OutputSection) {
        let section = &mut self.section;
        let is_data = |command: &OutputCommand| matches!(command, OutputCommand::Data { .. } | OutputCommand::Bytes(_));
        let has_data = script.commands.iter().any(is_data);
        if section.parts.is_empty() {
            // Room that is made by moving the location counter is for a stack or a heap.
            section.kind = elf::SHT_NOBITS;
            section.traits = if has_data { Traits::ALLOC } else { Traits::ALLOC | Traits::WRITE };
        }
        if has_data {
            section.kind = if section.has_bytes() { section.kind } else { elf::SHT_PROGBITS };
            section.entry_size = 0;
        }
        match script.kind {
            SectionKind::NoLoad => section.kind = elf::SHT_NOBITS,
            SectionKind::NoAlloc => section.traits -= Traits::ALLOC,
            SectionKind::Type(ast::Expr { kind: ast::ExprKind::Number(kind), .. }) => {
                section.kind = SectionType(kind as u32)
            }
            SectionKind::Type(_) | SectionKind::FromInputs => {}
        }
        if script.read_only {
            section.traits -= Traits::WRITE;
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
