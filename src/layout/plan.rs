//! The plan: the output sections in order, with the assignments and assertions between them.
//!
//! A `SECTIONS` command spells the plan out, and [`orphans`] adds what it does not mention. Without one, the same plan
//! comes from sorting all sections by [`rank`].

use std::ops::{Deref, DerefMut};

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::collect::{self, Gathered};
use super::rank::{Rank, rank};
use super::{Material, OutputSection, SECTIONS_IN_A_TASK, orphans, regions, segments, sorting};
use crate::diagnostic::Result;
use crate::parallel;
use crate::script::ast::{self, OutputCommand};
use crate::script::outline::{Description, Step};
use crate::symbols::Program;

pub struct Plan {
    /// A section's index is that of [`Layout::sections`](super::Layout::sections), and of `specs`.
    pub steps: Vec<Step>,
    pub specs: Vec<Spec>,
    /// The first section of each name, if a script could ask.
    pub by_name: HashMap<&'static [u8], usize>,
}

/// Nothing is asked of most sections, so their [`Demands`] take no room until one is changed.
#[derive(Default)]
pub struct Spec(Option<Box<Demands>>);

/// How one output section gets its address, and what it holds besides its parts.
#[derive(Clone)]
pub struct Demands {
    pub description: Option<Description>,
    /// The description's commands, each with the number of parts before it.
    pub commands: Vec<(usize, &'static OutputCommand)>,
    /// No script says where it goes.
    pub is_orphan: bool,
    /// From `--section-start`.
    pub start: Option<u64>,
    pub page: Page,
    /// Indices of the outline's regions.
    pub region: Option<usize>,
    pub load_region: Option<usize>,
    /// There are regions, and nothing else gives it an address.
    pub needs_region: bool,
}

/// Where a section starts, after one with other permissions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Page {
    Same,
    /// On the next page in memory, but where the last section ended in the file, which then needs no padding.
    Next,
    /// At the start of the next page.
    Separate,
}

static NO_DEMANDS: Demands = Demands {
    description: None,
    commands: Vec::new(),
    is_orphan: true,
    start: None,
    page: Page::Same,
    region: None,
    load_region: None,
    needs_region: false,
};

impl Deref for Spec {
    type Target = Demands;

    fn deref(&self) -> &Demands {
        self.0.as_deref().unwrap_or(&NO_DEMANDS)
    }
}

impl DerefMut for Spec {
    fn deref_mut(&mut self) -> &mut Demands {
        self.0.get_or_insert_with(|| Box::new(NO_DEMANDS.clone()))
    }
}

impl Spec {
    fn is_discard(&self) -> bool {
        self.script().is_some_and(ast::OutputSection::is_discard)
    }

    pub fn script(&self) -> Option<&'static ast::OutputSection> {
        self.description.map(|description| description.section)
    }
}

pub fn make(material: &Material) -> Result<(Plan, Vec<OutputSection>)> {
    let program = material.program;
    let outline = &program.sections.placement.outline;
    let Gathered { mut sections, mut specs, arrivals } = collect::gather(material)?;
    let inserted =
        outline.insertions.iter().flat_map(|(at, steps)| steps.iter().map(|step| (step, Some(&at.section[..]))));
    for (step, neighbour) in outline.steps.iter().map(|step| (step, None)).chain(inserted) {
        // A section that is inserted beside itself stays where it would be.
        if let &Step::Section(index) = step
            && (outline.replaces_default || neighbour != Some(sections[index].name))
        {
            specs[index].is_orphan = false;
        }
    }
    let key = |at: usize| (default_order(program, &sections[at], &specs[at]), specs[at].start.is_none(), arrivals[at]);
    let keys = parallel::filled("Rank sections", sections.len(), SECTIONS_IN_A_TASK, key);
    let mut loose: Vec<_> = (0..specs.len()).filter(|&at| specs[at].is_orphan && !specs[at].is_discard()).collect();
    // Under `-r` they are in order already, which this sort makes use of.
    loose.sort_by_key(|&at| keys[at]);

    let mut steps = outline.steps.clone();
    if outline.replaces_default {
        // An insertion may name an orphan, and an orphan may belong after an inserted section.
        let mut late = outline.insertions.iter().peekable();
        while late.next_if(|(at, new)| insert(&mut steps, &sections, at, new).is_ok()).is_some() {}
        steps = orphans::place(program, &steps, &sections, &specs, loose);
        late.try_for_each(|(at, new)| insert(&mut steps, &sections, at, new))?;
    } else {
        steps.splice(outline.early_steps..outline.early_steps, loose.into_iter().map(Step::Section));
        outline.insertions.iter().try_for_each(|(at, new)| insert(&mut steps, &sections, at, new))?;
    }

    put_in_order(&mut steps, &mut sections, &mut specs);
    sorting::sort_by_link_order(material, &mut sections, &specs);
    regions::choose(program, &sections, &mut specs)?;
    if !outline.replaces_default && !program.config.is_relocatable() {
        segments::break_pages(program, &sections, &mut specs);
    }
    let named = sections.iter().enumerate().rev().take_while(|_| !outline.is_empty());
    let by_name = named.map(|(index, section)| (section.name, index)).collect();
    Ok((Plan { steps, specs, by_name }, sections))
}

/// Keeps the sections that `steps` place, in that order. One that is already where it belongs is not touched.
fn put_in_order(steps: &mut Vec<Step>, sections: &mut Vec<OutputSection>, specs: &mut Vec<Spec>) {
    let (mut targets, mut count) = (vec![None::<u32>; sections.len()], 0);
    steps.retain_mut(|step| {
        let Step::Section(index) = step else { return true };
        if specs[*index].is_discard() || targets[*index].is_some() {
            return false;
        }
        (targets[*index], *index) = (Some(count as u32), count);
        count += 1;
        true
    });
    for at in 0..targets.len() {
        while let Some(target) = targets[at].map(|target| target as usize).filter(|&target| target != at) {
            sections.swap(at, target);
            specs.swap(at, target);
            targets.swap(at, target);
        }
    }
    sections.truncate(count);
    specs.truncate(count);
}

/// `-Ttext` moves the whole program, so the code then comes first. `--section-start` moves one section aside, so
/// nothing follows that.
fn default_order(program: &Program, section: &OutputSection, spec: &Spec) -> (u8, Rank) {
    let rank = rank(program, section);
    let starts = &program.config.section_starts;
    match section.name {
        _ if rank == Rank::SymbolTable => (6, rank),
        _ if rank == Rank::NotLoaded || program.config.is_relocatable() => (5, Rank::NotLoaded),
        b".text" if spec.start.is_some() => (0, rank),
        b".rodata" | b".data" | b".bss" => (2, rank),
        _ if spec.start.is_some() => (4, rank),
        _ if rank == Rank::Code && starts.iter().any(|(name, _)| name == b".text") => (1, rank),
        _ => (2, rank),
    }
}

fn insert(steps: &mut Vec<Step>, sections: &[OutputSection], at: &ast::Insert, new: &[Step]) -> Result<()> {
    let is_named = |step: &Step| matches!(step, &Step::Section(index) if sections[index].name == at.section);
    let Some(position) = steps.iter().position(is_named) else {
        let side = if at.after { "after" } else { "before" };
        return Err(at
            .location
            .error(format_args!("unable to insert {side} {}: no such section", at.section.as_bstr())));
    };
    let position = position + usize::from(at.after);
    steps.splice(position..position, new.iter().copied());
    Ok(())
}
