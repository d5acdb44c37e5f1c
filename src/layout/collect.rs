//! Gathering the slots' contents into output sections.

use hashbrown::HashMap;

use super::header::UNNAMED;
use super::plan::Spec;
use super::rank::{Rank, rank};
use super::slots::{Slots, arrival};
use super::{Content, Material, OutputSection, SECTIONS_IN_A_TASK};
use crate::diagnostic::Result;
use crate::script::ast::OutputCommand;
use crate::sections::{SectionId, Traits};
use crate::trace::Detail;
use crate::{elf, parallel};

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
    let mut slots = Slots::fill(material)?;
    slots.append_to(material, &mut gathered);

    let mut rules: Vec<_> = placement.rules.iter().zip(&mut slots.by_rule).collect();
    rules.sort_by_key(|(rule, _)| (rule.description, rule.command));
    let mut rules = rules.into_iter().peekable();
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
        gathered.regroup_named(material, described, &slots)?;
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

    /// Orphans join a described section of their name, and `--unique` gives others a section each.
    fn regroup_named(&mut self, material: &Material, first: usize, slots: &Slots) -> Result<()> {
        let program = material.program;
        let (sections, arrivals) = (self.sections.split_off(first), self.arrivals.split_off(first));
        self.specs.truncate(first);
        let described = self.sections.iter().enumerate().rev().map(|(index, section)| (section.name, index));
        let described: HashMap<_, _> = described.collect();
        for (position, (mut section, first_arrival)) in sections.into_iter().zip(arrivals).enumerate() {
            let is_named = slots.is_named(position);
            match described.get(section.name).filter(|_| is_named && rank(program, &section) != Rank::SymbolTable) {
                Some(&index) => self.sections[index].absorb(&mut section)?,
                None if is_named && program.sections.placement.is_unique(section.name) && section.made == 0 => {
                    for parts in section.parts.chunk_by(|_, next| !next.is_run()) {
                        let Content::Run { file, index } = parts[0].content else { continue };
                        let run = &material.runs.objects[file as usize].runs[index as usize];
                        let own = OutputSection::new(UNNAMED).starting_with(run, parts.to_vec());
                        self.push(own, arrival(material, parts[0].content));
                    }
                }
                None => _ = self.push(section, first_arrival),
            }
        }
        Ok(())
    }
}

/// An empty stand-in, so that `INSERT` can name a section of the default layout that this link happens not to have.
fn usual_section(name: &'static [u8]) -> Option<OutputSection> {
    let (kind, traits) = match name {
        b".text" | b".init" | b".fini" | b".plt" => (elf::SHT_PROGBITS, Traits::EXECUTE),
        b".rodata" | b".rodata1" | b".interp" | b".eh_frame" | b".eh_frame_hdr" | b".gcc_except_table" => {
            (elf::SHT_PROGBITS, Traits::empty())
        }
        b".data" | b".data1" | b".data.rel.ro" | b".got" | b".got.plt" | b".dynamic" | b".preinit_array"
        | b".init_array" | b".fini_array" | b".tdata" | b".tbss" => (elf::SHT_PROGBITS, Traits::WRITE),
        b".bss" => (elf::SHT_NOBITS, Traits::WRITE),
        _ => return None,
    };
    Some(OutputSection { kind, traits: traits | Traits::ALLOC, ..OutputSection::new(name) })
}
