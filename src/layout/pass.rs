//! One walk over the plan: where each section starts, and where it leaves the location counter.

use super::plan::{Page, Plan, Spec};
use super::regions::Memory;
use super::values::Values;
use super::{Layout, Material, OutputSection, Pages, Part, Place, Statement, segments};
use crate::elf::{self, SectionType};
use crate::script::ast::{Expr, Location, OutputCommand, SectionKind};
use crate::script::eval;
use crate::script::outline::Step;
use crate::sections::Traits;

pub struct Pass<'a> {
    pub material: &'a Material<'a>,
    pub plan: &'a Plan,
    pub layout: &'a mut Layout,
    pub values: &'a mut Values,
    pub headers_size: u64,
    pub dot: Place,
    /// The section that is being filled.
    pub inside: Option<usize>,
    /// The pattern for its gaps, if its filler will not do: an index of [`Layout::patterns`].
    pub pattern: Option<u32>,
    /// The script's data and gaps, each with its section's index.
    pub extras: Vec<(usize, Part)>,
    /// The sections whose alignment has changed, each with the one that it had.
    pub realigned: Vec<(usize, u64)>,
    /// Where the last bytes in the file ended, and the last thread-local zeros.
    bytes_end: u64,
    tls_end: u64,
    /// For each region, and last for no region: the latest section that has no region to be loaded from.
    latest: Vec<Option<usize>>,
    overlay_end: u64,
    /// A section that is not loaded, or has nothing but symbols, moves the location counter, but not a section that
    /// follows it directly.
    dot_before_marker: Option<u64>,
    /// Where the last section ended, if a script has moved the location counter since.
    dot_before_move: Option<u64>,
    /// The first section that runs off the end of the address space.
    pub overrun: Option<usize>,
}

impl<'a> Pass<'a> {
    pub fn new(
        material: &'a Material,
        plan: &'a Plan,
        layout: &'a mut Layout,
        values: &'a mut Values,
        header_count: usize,
    ) -> Self {
        let headers_size = super::headers_size(header_count);
        let address = match segments::default_base(material.program) {
            Some(base) => base.wrapping_add(headers_size),
            None => material.program.config.image_base.unwrap_or(0),
        };
        values.start_pass();
        layout.made.fill(None);
        (layout.faults, layout.patterns, layout.statements) = Default::default();
        let (inside, pattern, extras, realigned, tls_end, overlay_end, overrun, dot_before_marker) = Default::default();
        let (dot, latest) =
            (Place { address, section: layout.sections.len().min(1) as u32 }, vec![None; layout.regions.len() + 1]);
        let bytes_end = address;
        Self {
            material,
            plan,
            layout,
            values,
            headers_size,
            dot,
            inside,
            pattern,
            extras,
            realigned,
            bytes_end,
            tls_end,
            latest,
            overlay_end,
            overrun,
            dot_before_marker,
            dot_before_move: None,
        }
    }

    pub fn run(&mut self) {
        // Regions see every assignment, wherever it stands, as the last pass left it.
        for (index, region) in self.material.program.sections.placement.outline.regions.iter().enumerate() {
            let (origin, length) = (self.number(&region.origin), self.number(&region.length));
            self.layout.regions[index] = Memory { origin, length, next: origin };
        }
        self.values.forget_assignments();
        let program = self.material.program;
        let (mut next, stands_alone) =
            (0, program.config.is_relocatable() && program.sections.placement.outline.is_empty());
        for step in &self.plan.steps {
            match *step {
                Step::Assign(assignment) if assignment.is_dot() => {
                    self.dot_before_move.get_or_insert(self.dot.address);
                    (self.dot.address, self.dot_before_marker) = (self.number(&assignment.value), None);
                    self.note(&assignment.location, self.dot.address, 0, next);
                    // The symbols that follow mark the start of the next section, not the end of the last.
                    if self.layout.sections.get(next).is_some_and(OutputSection::is_alloc) {
                        self.dot.section = next as u32 + 1;
                    }
                }
                Step::Assign(assignment) => {
                    self.dot_before_marker = None;
                    self.assign_symbol(assignment, next)
                }
                Step::Assert(assert) => drop(eval::check(assert, self)),
                Step::Section(index) if stands_alone => self.place_at_zero(index),
                Step::Section(index) => {
                    self.place_section(index);
                    next = index + 1;
                }
            }
        }
    }

    /// The load address and the flags that `PHDRS` gives each segment.
    pub fn evaluate_phdrs(&mut self) -> Vec<[Option<u64>; 2]> {
        let phdrs = &self.material.program.sections.placement.outline.phdrs;
        phdrs.iter().map(|phdr| [&phdr.load_address, &phdr.flags].map(|expr| self.optional(expr.as_ref()))).collect()
    }

    pub fn note(&mut self, location: &'static Location, value: u64, size: u64, section: usize) {
        let (dot, is_inside) = (self.dot.address, self.inside.is_some());
        self.layout.statements.push(Statement { location, dot, value, size, section, is_inside });
    }

    /// Under `-r` without a script, nothing ties a section to any other.
    fn place_at_zero(&mut self, index: usize) {
        self.dot = Place { address: 0, section: index as u32 + 1 };
        if !self.place_parts(index, 0..self.layout.sections[index].parts.len()) {
            self.overrun.get_or_insert(index);
        }
        self.layout.sections[index].size = self.dot.address;
    }

    fn place_section(&mut self, index: usize) {
        let (spec, outside) = (&self.plan.specs[index], self.dot);
        let script = spec.script();
        let mut asked_align = script.and_then(|script| self.alignment(script.align.as_ref())).unwrap_or(1);
        let subalign = script.and_then(|script| self.alignment(script.subalign.as_ref()));
        if let Some(SectionKind::Type(kind)) = script.map(|script| &script.kind) {
            self.layout.sections[index].kind = SectionType(self.number(kind) as u32);
        }
        let section = &mut self.layout.sections[index];
        let own_align = section.align;
        if let Some(subalign) = subalign {
            section.parts.iter_mut().for_each(|part| part.align_log2 = subalign.trailing_zeros() as u8);
        }
        section.align = section.align.max(subalign.filter(|_| !section.parts.is_empty()).unwrap_or(1)).max(asked_align);

        let is_relocatable = self.material.program.config.is_relocatable();
        let given = if is_relocatable { Some(0) } else { self.given_address(index) };
        let (unaligned, align) = (given.unwrap_or_else(|| self.next_address(index)), self.layout.sections[index].align);
        if spec.start.is_some() {
            asked_align = 1;
        }
        let used_align = if given.is_some() { asked_align } else { align };
        let address = elf::align_up(unaligned, used_align);
        let section = &mut self.layout.sections[index];
        section.address = address;
        if address != 0 {
            section.align = align.min(1 << address.trailing_zeros());
        }
        self.realigned.extend((section.align != own_align).then_some((index, own_align)));
        self.layout.sections[index].load_address =
            self.load_address(index, address.wrapping_sub(unaligned), [asked_align, used_align]);

        self.dot = Place { address, section: index as u32 + 1 };
        if !self.fill_section(index) || address < unaligned {
            self.overrun.get_or_insert(index);
        }
        self.leave_section(index, outside);
    }

    fn given_address(&mut self, index: usize) -> Option<u64> {
        let spec = &self.plan.specs[index];
        spec.start.or_else(|| match spec.description?.overlay {
            Some((overlay, 0)) => self.optional(overlay.address.as_ref()),
            Some(_) => Some(self.layout.sections[index - 1].address),
            None => self.optional(spec.script()?.address.as_ref()),
        })
    }

    fn next_address(&mut self, index: usize) -> u64 {
        let (spec, section) = (&self.plan.specs[index], &self.layout.sections[index]);
        let page = Pages::of(self.material.program).max;
        let address = match (spec.region, spec.page) {
            (Some(region), _) => self.layout.regions[region].next,
            _ if !takes_address(section, spec) => 0,
            (_, Page::Same) => self.dot_before_marker.unwrap_or(self.dot.address),
            (_, Page::Next) if self.dot_before_move.is_some_and(|end| elf::align_up(end, page) <= self.dot.address) => {
                self.dot.address
            }
            (_, Page::Next) => elf::align_up(self.dot.address, page).wrapping_add(self.bytes_end % page),
            (_, Page::Separate) => elf::align_up(self.dot.address, page),
        };
        if spec.page != Page::Same {
            // An empty first section must not take the new page away with it.
            self.dot.address = elf::align_up(address, section.align);
        }
        if section.is_tls_zeros() { address.max(self.tls_end) } else { address }
    }

    /// `padding` is how far alignment moved the section's address. The alignments are the script's, and the one used.
    fn load_address(&mut self, index: usize, padding: u64, [asked_align, used_align]: [u64; 2]) -> u64 {
        let spec = &self.plan.specs[index];
        let given = spec.description.and_then(|description| match description.overlay {
            Some((overlay, 0)) => self.optional(overlay.load_address.as_ref()),
            Some(_) => Some(self.layout.sections[index - 1].load_end()),
            None => self.optional(description.section.load_address.as_ref()),
        });
        let sections = &self.layout.sections;
        let section = &sections[index];
        given.unwrap_or_else(|| match spec.load_region.map(|region| self.layout.regions[region].next) {
            Some(_) if spec.load_region == spec.region => section.address,
            Some(next) if spec.script().is_some_and(|script| script.align_with_input) => next.wrapping_add(padding),
            Some(next) => elf::align_up(next, asked_align),
            // It keeps the distance between the two addresses of the section before it.
            None => {
                let latest = self.latest[spec.region.unwrap_or(self.layout.regions.len())].map(|last| &sections[last]);
                let latest = latest.filter(|last| section.is_alloc() && section.address >= last.address);
                let distance = latest.map_or(0, OutputSection::load_distance);
                elf::align_up(section.address.wrapping_add(distance), used_align)
            }
        })
    }

    /// Moves the location counter and the regions past the section. `outside` is where the counter was before it.
    fn leave_section(&mut self, index: usize, outside: Place) {
        let (spec, section) = (&self.plan.specs[index], &self.layout.sections[index]);
        let by_hand = self.material.program.sections.placement.outline.replaces_default;
        let mut end = section.end();
        if let Some((_, position)) = spec.description.and_then(|description| description.overlay) {
            end = if position == 0 { end } else { end.max(self.overlay_end) };
            self.overlay_end = end;
        }
        self.dot.address = end;
        let follows_tls_zeros = std::mem::replace(&mut self.tls_end, if section.is_tls_zeros() { end } else { 0 }) != 0;
        let is_reservation = section.parts.is_empty() && takes_address(section, spec) && section.address != 0;
        let is_ignored = section.size == 0 && end == section.address && !matters_when_empty(section, spec);
        if section.is_tls_zeros() && (spec.page != Page::Same || by_hand && !follows_tls_zeros && !is_ignored) {
            self.dot.address = section.address;
            spec.region.into_iter().for_each(|region| self.layout.regions[region].next = section.address);
            return;
        } else if section.is_tls_zeros()
            || !section.is_alloc() && !is_reservation && spec.region.is_none()
            || is_ignored && (by_hand || spec.start.is_some() || spec.description.is_some()) && spec.page == Page::Same
        {
            self.dot = outside;
            return;
        } else if !section.is_alloc()
            || section.size == 0 && section.parts.is_empty() && !section.is_overlaid && by_hand
        {
            self.dot_before_marker.get_or_insert(outside.address);
            return;
        }
        self.dot_before_marker = None;
        self.dot_before_move.take_if(|_| section.size != 0);
        if section.has_bytes() && section.size != 0 {
            self.bytes_end = end;
        }
        if let Some(region) = spec.region {
            self.layout.regions[region].next = end;
        }
        match spec.load_region {
            None => self.latest[spec.region.unwrap_or(self.layout.regions.len())] = Some(index),
            Some(region) if spec.load_region != spec.region && section.has_bytes() => {
                self.layout.regions[region].next = section.load_end()
            }
            Some(_) => {}
        }
    }

    fn alignment(&mut self, expr: Option<&Expr>) -> Option<u64> {
        let align = self.optional(expr)?.max(1);
        if !align.is_power_of_two() {
            self.layout.faults.push(expr?.location.error(format_args!("alignment must be a power of 2, not {align}")));
        }
        Some(align).filter(|align| align.is_power_of_two())
    }
}

/// Whether an empty section moves the location counter to its own address.
fn matters_when_empty(section: &OutputSection, spec: &Spec) -> bool {
    spec.script().into_iter().flat_map(|script| &script.commands).any(|command| match command {
        OutputCommand::Assign(assignment) => !assignment.adds_nothing_to_dot(),
        OutputCommand::Inputs(inputs) => inputs.keep && !section.parts.is_empty(),
        _ => false,
    })
}

/// Sections that are not loaded are at zero, but for those that a script marks so only to keep them out of the image.
fn takes_address(section: &OutputSection, spec: &Spec) -> bool {
    let is_marked = spec.script().is_some_and(|script| matches!(script.kind, SectionKind::NoAlloc));
    section.is_alloc() || is_marked && !section.traits.contains(Traits::DEBUG)
}
