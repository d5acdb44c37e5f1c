//! Sorting runs and made sections into their slots.
//!
//! Under `-r` there can be a million slots, nearly all with one run. The walk over the runs is serial, so it only notes
//! those, and their sections are made in parallel afterwards.

use bstr::ByteSlice;

use super::collect::{Arrival, Gathered};
use super::header::{Header, UNNAMED};
use super::plan::Spec;
use super::{Content, Made, MadeSection, Material, OutputSection, Part, SECTIONS_IN_A_TASK, sorting};
use crate::diagnostic::Result;
use crate::sections::placement::{Home, Scratch, Slot};
use crate::sections::{SectionId, Traits};
use crate::symbols::Program;
use crate::{bail, parallel};

pub struct Slots {
    /// The contents of each rule's slot.
    pub by_rule: Vec<OutputSection>,
    /// Each named slot that has contents, and each run that stands alone, with its first part.
    order: Vec<Found>,
    /// The sections that exist already, each with its position in `order`.
    shared: Vec<(OutputSection, u32)>,
    /// By slot, the position in `order`.
    places: Vec<Option<u32>>,
    names: Vec<&'static [u8]>,
    /// Whether a section with one run can do without being arranged.
    defers: bool,
}

#[derive(Clone, Copy)]
struct Found {
    slot: Slot,
    first: Content,
    /// An index of `shared`.
    section: Option<u32>,
}

impl Slots {
    pub fn fill(material: &Material) -> Result<Self> {
        let Material { program, runs, made, .. } = *material;
        let (placement, mut scratch) = (&program.sections.placement, Scratch::default());
        let made_slots =
            made.iter().map(|made| place_made(material, made, &mut scratch)).collect::<Result<Vec<_>>>()?;
        let names = placement.slot_names();
        let by_rule = names[..placement.rules.len()].iter().copied().map(OutputSection::new).collect();
        let config = program.config;
        let defers = config.is_relocatable() && config.randomize_section_padding.is_none();
        let order = parallel::room(if defers { runs.count() + made.len() } else { 0 });
        let (shared, places) = (Vec::new(), vec![None; names.len()]);
        let mut slots = Self { by_rule, order, shared, places, names, defers };
        for (object, file) in runs.objects.iter().zip(0..) {
            for (run, index) in object.runs.iter().zip(0..) {
                slots
                    .add(material, run.slot, Header::of_run(run), Part::of_run(run, file, index))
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
                slots.add(material, slot, header, Part { content, offset: 0, size, align_log2 })?;
            }
        }

        let named = slots.shared.iter_mut().map(|(section, place)| (section, slots.order[*place as usize].slot));
        let ruled = slots.by_rule.iter_mut().zip((0..).map(Slot)).filter(|(section, _)| !section.parts.is_empty());
        sorting::arrange(material, ruled.chain(named.filter(|(_, slot)| *slot != Slot::ALONE)).collect());
        Ok(slots)
    }

    #[inline]
    fn add(&mut self, material: &Material, slot: Slot, header: Header, part: Part) -> Result<()> {
        let spilled = material.spilled;
        let slot = if spilled.is_empty() { slot } else { spilled.get(&part.content).copied().unwrap_or(slot) };
        if let Some(section) = self.by_rule.get_mut(slot.0 as usize) {
            return section.add(&header, part);
        }
        let next = self.order.len() as u32;
        let place = *self.places.get_mut(slot.0 as usize).unwrap_or(&mut None).get_or_insert(next);
        if place == next {
            self.order.push(Found { slot, first: part.content, section: None });
            // Sections that agree in their traits cannot be at odds.
            if self.defers && part.is_run() && header.any == header.all {
                return Ok(());
            }
        }
        let found = self.order[place as usize];
        let index = found.section.unwrap_or_else(|| {
            let section =
                if place == next { OutputSection::new(self.name(slot)) } else { self.deferred(material, found) };
            self.shared.push((section, place));
            *self.order[place as usize].section.insert(self.shared.len() as u32 - 1)
        });
        self.shared[index as usize].0.add(&header, part)
    }

    fn name(&self, slot: Slot) -> &'static [u8] {
        self.names.get(slot.0 as usize).unwrap_or(&UNNAMED)
    }

    /// The section with nothing but its first run.
    fn deferred(&self, material: &Material, found: Found) -> OutputSection {
        let section = OutputSection::new(self.name(found.slot));
        let Content::Run { file, index } = found.first else { return section };
        let run = &material.runs.objects[file as usize].runs[index as usize];
        section.starting_with(run, vec![Part::of_run(run, file, index)])
    }

    /// Whether the section at this position among those that [`Self::append_to`] added has a named slot.
    pub fn is_named(&self, position: usize) -> bool {
        self.order[position].slot != Slot::ALONE
    }

    /// Adds a section for each named slot that has contents, and for each run that stands alone.
    pub fn append_to(&mut self, material: &Material, gathered: &mut Gathered) {
        const TASK: &str = "Make sections";
        let (first, count) = (gathered.sections.len(), gathered.sections.len() + self.order.len());
        let found = |index: usize| index.checked_sub(first).map(|position| self.order[position]);
        let mut sections = parallel::filled(TASK, count, SECTIONS_IN_A_TASK, |index| match found(index) {
            Some(found) if found.section.is_none() => self.deferred(material, found),
            _ => OutputSection::new(b""),
        });
        gathered.arrivals = parallel::filled(TASK, count, SECTIONS_IN_A_TASK, |index| {
            found(index).map_or_else(|| gathered.arrivals[index], |found| arrival(material, found.first))
        });
        sections[..first].swap_with_slice(&mut gathered.sections);
        self.shared.drain(..).for_each(|(section, place)| sections[first + place as usize] = section);
        gathered.sections = sections;
        gathered.specs.resize_with(count, Spec::default);
    }
}

pub fn arrival(material: &Material, first: Content) -> Arrival {
    match first {
        Content::Run { file, index } => (material.runs.members(file, index)[0], 0),
        Content::Made { made, .. } => (SectionId::NONE, made as u8),
        _ => (SectionId::NONE, 0),
    }
}

/// `None` leaves the section out.
fn place_made(material: &Material, section: &MadeSection, scratch: &mut Scratch) -> Result<Option<Slot>> {
    let (program, placement) = (material.program, &material.program.sections.placement);
    // What GNU ld's scripts call it.
    let other_names: &[&[u8]] = match section.made {
        _ if section.is_table_of_contents() => return Ok(Some(placement.slot(Home::Named(section.name)))),
        // Whoever lays out every byte does not expect one.
        Made::BuildId if !program.config.build_id_is_explicit && super::is_laid_out_by_hand(program) => {
            return Ok(None);
        }
        Made::PltRelocations if !program.mode.is_dynamic => &[b".rela.iplt"],
        Made::DynamicRelocations if !section.is_empty() => {
            &[section.name, b".rela.data", b".rela.data.rel.ro", b".rela.data.rel.local"]
        }
        Made::Copies => &[b".dynbss"],
        _ => &[],
    };
    let flags = section.traits.to_elf();
    let name = other_names.iter().find(|name| placement.keeps_by_rule(name, flags, scratch)).unwrap_or(&section.name);
    let placed = placement.place(None, name, flags, scratch).or_else(|| {
        // Some scripts assert that this one is empty, so it only saves the relocations from being discarded.
        let is_saved = section.made == Made::DynamicRelocations
            && !section.is_empty()
            && placement.keeps_by_rule(b".rela.got", flags, scratch);
        is_saved.then(|| placement.place(None, b".rela.got", flags, scratch))?
    });
    let slot = placed.map(|placed| placement.slot(placed.home));
    let is_used_by_code = match section.made {
        Made::GotPlt => material.made.iter().any(|other| other.made == Made::Plt && !other.is_empty()),
        made => matches!(made, Made::Got | Made::Plt | Made::SecondPlt | Made::Copies),
    };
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
