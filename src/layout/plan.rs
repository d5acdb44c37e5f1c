//! The plan: the output sections in order, with the assignments and assertions between them.
//!
//! A `SECTIONS` command spells the plan out, and [`orphans`] adds what it does not mention. Without one, the same plan
//! comes from sorting all sections by [`rank`].

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::collect::{self, Node};
use super::rank::{Rank, rank};
use super::{Material, OutputSection, orphans, regions, segments, sorting};
use crate::diagnostic::Result;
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

/// How one output section gets its address, and what it holds besides its parts.
#[derive(Default)]
pub struct Spec {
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
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Page {
    #[default]
    Same,
    /// On the next page in memory, but where the last section ended in the file, which then needs no padding.
    Next,
    /// At the start of the next page.
    Separate,
}

impl Spec {
    pub fn script(&self) -> Option<&'static ast::OutputSection> {
        self.description.map(|description| description.section)
    }
}

pub fn make(material: &Material) -> Result<(Plan, Vec<OutputSection>)> {
    let program = material.program;
    let outline = &program.sections.placement.outline;
    let mut nodes = collect::nodes(material)?;
    for step in outline.steps.iter().chain(outline.insertions.iter().flat_map(|(_, steps)| steps)) {
        if let &Step::Section(index) = step {
            nodes[index].spec.is_orphan = false;
        }
    }
    let is_discard = |node: &Node| node.spec.script().is_some_and(ast::OutputSection::is_discard);
    let mut loose: Vec<_> =
        (0..nodes.len()).filter(|&at| nodes[at].spec.is_orphan && !is_discard(&nodes[at])).collect();
    loose.sort_by_cached_key(|&index| {
        (default_order(program, &nodes[index]), nodes[index].spec.start.is_none(), nodes[index].arrival)
    });

    let mut steps = outline.steps.clone();
    if outline.replaces_default {
        // An insertion may name an orphan, and an orphan may belong after an inserted section.
        let mut late = outline.insertions.iter().peekable();
        while late.next_if(|(at, new)| insert(&mut steps, &nodes, at, new).is_ok()).is_some() {}
        steps = orphans::place(program, &steps, &nodes, loose);
        late.try_for_each(|(at, new)| insert(&mut steps, &nodes, at, new))?;
    } else {
        steps.splice(outline.early_steps..outline.early_steps, loose.into_iter().map(Step::Section));
        outline.insertions.iter().try_for_each(|(at, new)| insert(&mut steps, &nodes, at, new))?;
    }

    let (mut sections, mut specs) = (Vec::with_capacity(nodes.len()), Vec::with_capacity(nodes.len()));
    let mut nodes: Vec<_> = nodes.into_iter().map(|node| (!is_discard(&node)).then_some(node)).collect();
    steps.retain_mut(|step| {
        let Step::Section(index) = step else { return true };
        let Some(node) = nodes[*index].take() else { return false };
        *index = sections.len();
        sections.push(OutputSection { is_orphan: node.spec.description.is_none(), ..node.section });
        specs.push(node.spec);
        true
    });
    sorting::sort_by_link_order(material, &mut sections, &specs);
    regions::choose(program, &sections, &mut specs)?;
    if !outline.replaces_default && !program.config.is_relocatable() {
        segments::break_pages(program, &sections, &mut specs);
    }
    let named = sections.iter().enumerate().rev().take_while(|_| !outline.is_empty());
    let by_name = named.map(|(index, section)| (section.name, index)).collect();
    Ok((Plan { steps, specs, by_name }, sections))
}

/// `-Ttext` moves the whole program, so the code then comes first. `--section-start` moves one section aside, so
/// nothing follows that.
fn default_order(program: &Program, node: &Node) -> (u8, Rank) {
    let rank = rank(program, &node.section);
    let starts = &program.config.section_starts;
    match node.section.name {
        _ if rank == Rank::SymbolTable => (6, rank),
        _ if rank == Rank::NotLoaded || program.config.is_relocatable() => (5, Rank::NotLoaded),
        b".text" if node.spec.start.is_some() => (0, rank),
        b".rodata" | b".data" | b".bss" => (2, rank),
        _ if node.spec.start.is_some() => (4, rank),
        _ if rank == Rank::Code && starts.iter().any(|(name, _)| name == b".text") => (1, rank),
        _ => (2, rank),
    }
}

fn insert(steps: &mut Vec<Step>, nodes: &[Node], at: &ast::Insert, new: &[Step]) -> Result<()> {
    let is_named = |step: &Step| matches!(step, &Step::Section(index) if nodes[index].section.name == at.section);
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
