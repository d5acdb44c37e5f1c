//! Gathering runs and made sections into output sections.

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::header::{Header, UNNAMED};
use super::plan::Spec;
use super::rank::{Rank, rank};
use super::{Content, Made, MadeSection, Material, OutputSection, Part, SECTIONS_IN_A_TASK, sorting};
use crate::diagnostic::Result;
use crate::script::ast::OutputCommand;
use crate::sections::placement::{Scratch, Slot};
use crate::sections::{SectionId, Traits};
use crate::symbols::Program;
use crate::trace::Detail;
use crate::{bail, elf, parallel};

/// Output sections in no order yet: one for each of the outline's descriptions, and then the others that have contents.
///
/// Under `-r` there can be a million. So they are made where they stay, in the order in which they will most likely be.
#[derive(Default)]
pub struct Gathered {
    pub sections: Vec<OutputSection>,
    pub specs: Vec<Spec>,
    pub arrivals: Vec<Arrival>,
}

/// Rises with the position of a section's first part among the inputs, and then among the made sections.
pub type Arrival = (SectionId, u8);

pub fn gather(material: &Material) -> Result<Gathered> {
    let placement = &material.program.sections.placement;
    let mut gathered = Gathered::default();
    for description in &placement.outline.descriptions {
        gathered.push(OutputSection::new(&description.section.name), (SectionId(0), 0)).description =
            Some(*description);
    }
    let described = gathered.sections.len();
    let (mut by_rule, slots) = gathered.fill_slots(material)?;
    let named = gathered.sections[described..].iter_mut().zip(&slots).filter(|(_, slot)| **slot != Slot::ALONE);
    let ruled = by_rule.iter_mut().zip((0..).map(Slot)).filter(|(section, _)| !section.parts.is_empty());
    sorting::arrange(material, ruled.chain(named.map(|(section, &slot)| (section, slot))).collect());

    let mut rules = placement.rules.iter().zip(&mut by_rule).peekable();
    for (index, (section, spec)) in gathered.sections.iter_mut().zip(&mut gathered.specs).enumerate().take(described) {
        for (at, command) in placement.outline.descriptions[index].section.commands.iter().enumerate() {
            if !matches!(command, OutputCommand::Inputs(_)) {
                spec.commands.push((section.parts.len(), command));
            }
            while let Some((_, slot)) = rules.next_if(|(rule, _)| (rule.description, rule.command) == (index, at)) {
                section.absorb(slot)?;
            }
        }
    }
    if described != 0 || !material.program.config.unique_sections.is_empty() {
        gathered.regroup_named(material, &slots)?;
    }
    for (insert, _) in placement.outline.insertions.iter().filter(|_| !placement.outline.replaces_default) {
        let is_missing = |usual: &OutputSection| gathered.sections.iter().all(|section| section.name != usual.name);
        if let Some(usual) = usual_section(&insert.section).filter(is_missing) {
            gathered.push(usual, (SectionId(0), 0));
        }
    }
    let tasks = gathered.sections.chunks_mut(SECTIONS_IN_A_TASK).zip(gathered.specs.chunks_mut(SECTIONS_IN_A_TASK));
    parallel::map_items(
        "Describe sections",
        tasks.collect(),
        |_| Detail::None,
        |_, (sections, specs)| {
            sections.iter_mut().zip(specs).for_each(|(section, spec)| section.finish(spec, material))
        },
    );
    Ok(gathered)
}

impl Gathered {
    fn push(&mut self, section: OutputSection, arrival: Arrival) -> &mut Spec {
        self.sections.push(section);
        self.arrivals.push(arrival);
        self.specs.push_mut(Spec::default())
    }

    /// Adds a section for each named slot that has contents, and for each part that stands alone. Returns the contents of
    /// each rule's slot, and the slots of the added sections.
    fn fill_slots(&mut self, material: &Material) -> Result<(Vec<OutputSection>, Vec<Slot>)> {
        let Material { program, runs, made, spilled, .. } = *material;
        let (placement, mut scratch) = (&program.sections.placement, Scratch::default());
        let made_slots = made.iter().map(|made| place_made(program, made, &mut scratch)).collect::<Result<Vec<_>>>()?;
        let names = placement.slot_names();
        let mut by_rule: Vec<_> = names[..placement.rules.len()].iter().copied().map(OutputSection::new).collect();
        let lone = runs.objects.iter().take_while(|_| program.config.is_relocatable()).flat_map(|object| &object.runs);
        let room =
            parallel::room(self.sections.len() + names.len() + lone.filter(|run| run.slot == Slot::ALONE).count());
        let described = std::mem::replace(&mut self.sections, room);
        self.sections.extend(described);
        let (mut places, mut slots) = (vec![None::<u32>; names.len()], Vec::new());
        let mut add = |slot: Slot, header: Header, part: Part| {
            let slot = if spilled.is_empty() { slot } else { spilled.get(&part.content).copied().unwrap_or(slot) };
            if let Some(section) = by_rule.get_mut(slot.0 as usize) {
                return section.add(&header, part);
            }
            let place = *places.get_mut(slot.0 as usize).unwrap_or(&mut None).get_or_insert_with(|| {
                slots.push(slot);
                self.push(OutputSection::new(names.get(slot.0 as usize).unwrap_or(&UNNAMED)), arrival(material, &part));
                self.sections.len() as u32 - 1
            });
            self.sections[place as usize].add(&header, part)
        };
        for (object, file) in runs.objects.iter().zip(0..) {
            for (run, index) in object.runs.iter().zip(0..) {
                let part = Part {
                    content: Content::Run { file, index },
                    offset: 0,
                    size: run.size,
                    align_log2: run.align_log2,
                };
                add(run.slot, Header::of_run(run), part)
                    .map_err(|error| error.within(program.files.objects[file as usize].file))?;
            }
        }
        for (section, slot) in made.iter().zip(made_slots).filter_map(|(section, slot)| Some((section, slot?))) {
            let mut traits = section.traits;
            if section.made == Made::Dynamic && program.config.z.rodynamic {
                traits -= Traits::WRITE;
            }
            let header = Header { kind: section.kind, any: traits, all: traits, entry_size: section.entry_size };
            for (&size, piece) in section.pieces.iter().zip(0..).filter(|&(&size, piece)| size != 0 || piece == 0) {
                let align_log2 = if piece == 0 { section.align.trailing_zeros() as u8 } else { 0 };
                let size =
                    if section.made == Made::UnwindTerminator && !is_unwind_table_ended(program) { 0 } else { size };
                let content = Content::Made { made: section.made, piece };
                add(slot, header, Part { content, offset: 0, size, align_log2 })?;
            }
        }
        Ok((by_rule, slots))
    }

    /// Orphans join a described section of their name, and `--unique` gives others a section each.
    fn regroup_named(&mut self, material: &Material, slots: &[Slot]) -> Result<()> {
        let (program, first) = (material.program, self.sections.len() - slots.len());
        let (sections, arrivals) = (self.sections.split_off(first), self.arrivals.split_off(first));
        self.specs.truncate(first);
        let described = self.sections.iter().enumerate().rev().map(|(index, section)| (section.name, index));
        let described: HashMap<_, _> = described.collect();
        for ((mut section, first_arrival), &slot) in sections.into_iter().zip(arrivals).zip(slots) {
            let is_named = slot != Slot::ALONE;
            match described.get(section.name).filter(|_| is_named && rank(program, &section) != Rank::SymbolTable) {
                Some(&index) => self.sections[index].absorb(&mut section)?,
                None if is_named && program.sections.placement.is_unique(section.name) && section.made == 0 => {
                    for parts in section.parts.chunk_by(|_, next| !next.is_run()) {
                        let Content::Run { file, index } = parts[0].content else { continue };
                        let (mut own, run) =
                            (OutputSection::new(UNNAMED), &material.runs.objects[file as usize].runs[index as usize]);
                        own.merge_header(&Header::of_run(run), 1 << run.align_log2)?;
                        self.push(OutputSection { parts: parts.to_vec(), ..own }, arrival(material, &parts[0]));
                    }
                }
                None => _ = self.push(section, first_arrival),
            }
        }
        Ok(())
    }
}

fn arrival(material: &Material, first: &Part) -> Arrival {
    match first.content {
        Content::Made { made, .. } => (SectionId::NONE, made as u8),
        _ => (material.runs.first_section(first).map_or(SectionId::NONE, |(_, id)| id), 0),
    }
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

/// `None` leaves the section out.
fn place_made(program: &Program, section: &MadeSection, scratch: &mut Scratch) -> Result<Option<Slot>> {
    let placement = &program.sections.placement;
    // What GNU ld's scripts call it.
    let other_name: Option<&[u8]> = match section.made {
        _ if section.is_table_of_contents() => return Ok(Some(placement.named_slot(section.name))),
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
