//! Giving each section its address and its load address, by walking the plan with a location counter.
//!
//! An expression may use a value that is only computed later, and the number of program headers both moves the sections
//! and depends on where they are. So the walk is repeated, on the last one's results, until nothing changes. A link
//! without a script needs one walk.

use bstr::ByteSlice;

use super::plan::{Page, Plan, Spec};
use super::regions::Memory;
use super::values::Values;
use super::{
    Content, Extent, Filler, Layout, Made, Material, OutputSection, Pages, Part, Place, Statement, anchors, segments,
};
use crate::diagnostic::{Error, Result};
use crate::elf::{self, SectionType};
use crate::error;
use crate::script::ast::{self, Assignment, Expr, ExprKind, Fill, Location, OutputCommand, SectionKind};
use crate::script::eval::{self, Base, MOST_PASSES, Value};
use crate::script::outline::Step;
use crate::sections::Traits;

/// From this pass on the room for program headers only grows, so that it cannot swing to and fro.
const STEADY_PASS: usize = 8;
const LARGEST_FILL: u64 = 1 << 32;

pub fn assign(material: &Material, plan: &Plan, layout: &mut Layout) -> Result<()> {
    let program = material.program;
    let has_script = !program.sections.placement.outline.is_empty();
    if !program.config.is_relocatable() {
        align_tls(&mut layout.sections);
    }
    let mut values = Values::new(program);
    let (mut header_count, mut previous) = (segments::expected_count(program, layout), None);
    for number in 0..MOST_PASSES {
        let mut pass = Pass::new(material, plan, layout, &mut values, header_count);
        pass.run();
        let (phdrs, Pass { extras, overrun, realigned, .. }) = (pass.evaluate_phdrs(), pass);
        segments::choose(program, plan, layout, &phdrs, header_count)?;
        anchors::update(program, layout, &values);

        let count = layout.segments.len();
        let has_room = count == header_count || count < header_count && number >= STEADY_PASS;
        header_count = if has_room { header_count } else { count };
        let outcome = has_script.then(|| Outcome::of(layout, &values));
        if has_room && outcome == previous && !values.start_reporting() {
            add_extras(layout, extras);
            return overrun.map_or(Ok(()), |index| Err(super::too_large(&layout.sections[index])));
        } else if number + 1 == MOST_PASSES {
            return Err(outcome
                .zip(previous)
                .map_or_else(unsettled, |(now, before)| now.blame(&before, material, plan)));
        }
        previous = outcome;
        realigned.into_iter().for_each(|(index, align)| layout.sections[index].align = align);
    }
    Err(unsettled())
}

fn unsettled() -> Error {
    error!("address assignment does not converge")
}

/// All that one pass leaves for the next.
#[derive(PartialEq)]
struct Outcome {
    sections: Vec<[u64; 3]>,
    symbols: Vec<Place>,
    regions: Vec<Memory>,
    known_symbols: usize,
}

impl Outcome {
    fn of(layout: &Layout, values: &Values) -> Self {
        let sections = layout.sections.iter().map(|it| [it.address, it.load_address, it.size]).collect();
        let (symbols, regions) = (layout.linker_places.clone(), layout.regions.clone());
        Self { sections, symbols, regions, known_symbols: values.known_count() }
    }

    fn blame(&self, before: &Self, material: &Material, plan: &Plan) -> Error {
        let program = material.program;
        let moved = self.sections.iter().zip(&before.sections).zip(&plan.specs).filter(|((a, b), _)| a != b);
        let section = moved.filter_map(|(_, spec)| spec.script()).map(|script| (&script.location, &script.name)).next();
        let is_changing = |assignment: &&&Assignment| {
            super::values::linker_index(program, &assignment.name)
                .is_some_and(|at| self.symbols[at] != before.symbols[at])
        };
        let symbol = || program.sections.placement.outline.assignments.iter().find(is_changing);
        section.or_else(|| symbol().map(|it| (&it.location, &it.name))).map_or_else(unsettled, |(location, name)| {
            location.error(format_args!("the address of {} depends on itself and does not converge", name.as_bstr()))
        })
    }
}

/// Offsets in the thread-local block hold only if the block starts at a multiple of its strictest alignment.
fn align_tls(sections: &mut [OutputSection]) {
    let is_tls = |section: &OutputSection| section.traits.contains(Traits::TLS | Traits::ALLOC);
    let strictest = sections.iter().filter(|section| is_tls(section)).map(|section| section.align).fold(1, u64::max);
    if let Some(first) = sections.iter_mut().find(|section| is_tls(section)) {
        first.align = strictest;
    }
}

fn add_extras(layout: &mut Layout, extras: Vec<(usize, Part)>) {
    for extras in extras.chunk_by(|a, b| a.0 == b.0) {
        let parts = &mut layout.sections[extras[0].0].parts;
        parts.extend(extras.iter().map(|extra| extra.1));
        parts.sort_by_key(|part| (part.offset, part.size != 0));
    }
}

/// One walk over the plan.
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
    pattern: Option<u32>,
    /// The script's data and gaps, each with its section's index.
    extras: Vec<(usize, Part)>,
    /// The sections whose alignment has changed, each with the one that it had.
    realigned: Vec<(usize, u64)>,
    /// Where the last bytes in the file ended, and the last thread-local zeros.
    bytes_end: u64,
    tls_end: u64,
    /// For each region, and last for no region: the latest section that has no region to be loaded from.
    latest: Vec<Option<usize>>,
    overlay_end: u64,
    /// A section that is not loaded, or has nothing but symbols, moves the location counter, but not a section that follows it directly.
    dot_before_marker: Option<u64>,
    /// Where the last section ended, if a script has moved the location counter since.
    dot_before_move: Option<u64>,
    /// The first section that runs off the end of the address space.
    overrun: Option<usize>,
}

impl<'a> Pass<'a> {
    fn new(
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

    fn run(&mut self) {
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
    fn evaluate_phdrs(&mut self) -> Vec<[Option<u64>; 2]> {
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

    /// Runs the section's commands and places its parts. False if it runs off the end of the address space.
    fn fill_section(&mut self, index: usize) -> bool {
        let spec = &self.plan.specs[index];
        (self.inside, self.pattern) = (Some(index), None);
        match spec.script().and_then(|script| script.fill.as_ref()).map(|fill| (fill, Filler::uniform(fill))) {
            Some((_, Some(filler))) => self.layout.sections[index].filler = filler,
            Some((fill, None)) => self.set_pattern(fill),
            None => {}
        }
        let (mut start, mut fits) = (0, true);
        for &(end, command) in &spec.commands {
            fits &= self.place_parts(index, start..end);
            self.run_command(index, command);
            start = end;
        }
        fits &= self.place_parts(index, start..self.layout.sections[index].parts.len());
        let section = &mut self.layout.sections[index];
        section.size = self.dot.address.wrapping_sub(section.address);
        self.inside = None;
        fits && section.address.checked_add(section.size.saturating_sub(1)).is_some()
    }

    fn place_parts(&mut self, index: usize, parts: std::ops::Range<usize>) -> bool {
        let Layout { sections, run_places, made, islands, .. } = &mut *self.layout;
        let (start, runs) = (sections[index].address, self.material.runs);
        let is_filled = sections[index].filler != Filler::ZEROS && self.plan.specs[index].description.is_some();
        let (mut size, mut fits) = (self.dot.address.wrapping_sub(start), true);
        for part in &mut sections[index].parts[parts] {
            let gap = start.wrapping_add(size).wrapping_neg() & ((1 << part.align_log2) - 1);
            // The writer fills the gap before a part, but never sees an empty one.
            if gap != 0 && (self.pattern.is_some() || part.size == 0 && is_filled) {
                self.extras
                    .push((index, Part::unaligned(self.pattern.map_or(Content::Padding, Content::Pattern), size, gap)));
            }
            part.offset = size.wrapping_add(gap);
            if let Content::Made { made: Made::RelroPadding, .. } = part.content {
                part.size = start.wrapping_add(part.offset).wrapping_neg() % Pages::of(self.material.program).common;
            }
            fits &= size.checked_add(gap.saturating_add(part.size)).is_some();
            size = part.offset.wrapping_add(part.size);
            let start = Place { address: start.wrapping_add(part.offset), ..self.dot };
            match part.content {
                Content::Run { file, index } => run_places[runs.id(file, index)] = start,
                Content::Made { made: which, .. } => {
                    made[which as usize].get_or_insert(Extent { start, offset: 0, size: 0 }).size += part.size
                }
                Content::Island(index) => islands[index as usize] = start,
                Content::Pattern(_) | Content::Padding => {}
            }
        }
        self.dot.address = start.wrapping_add(size);
        fits
    }

    fn run_command(&mut self, index: usize, command: &'static OutputCommand) {
        match command {
            OutputCommand::Assign(assignment) if assignment.is_dot() => self.move_dot(index, assignment),
            OutputCommand::Assign(assignment) => self.assign_symbol(assignment, index),
            OutputCommand::Assert(assert) => drop(eval::check(assert, self)),
            OutputCommand::Data { size, value, location } => {
                let bytes = self.number(value).to_le_bytes();
                self.note(location, self.dot.address, (*size).into(), index);
                self.add_data(index, &bytes[..usize::from(*size)]);
            }
            OutputCommand::Bytes(bytes) => self.add_data(index, bytes),
            OutputCommand::Fill(fill) => self.set_pattern(fill),
            OutputCommand::Inputs(_) => {}
        }
    }

    fn move_dot(&mut self, index: usize, assignment: &'static Assignment) {
        let (start, name) = (self.layout.sections[index].address, self.layout.sections[index].name.as_bstr());
        let target = match self.evaluate(&assignment.value) {
            // Some of what `. - (. & 0xff) + 0x100` takes away only looks like an address.
            Value { number, .. } if number >= self.dot.address && assignment.value.adds_to_dot() => number,
            Value { number, base: Base::Number } => start.wrapping_add(number),
            value => value.number,
        };
        let (from, location) = (self.dot.address, &assignment.location);
        let Some(gap) = target.checked_sub(from) else {
            let message =
                format_args!("unable to move location counter backward for {name}: from {from:#x} to {target:#x}");
            return self.layout.faults.push(location.error(message));
        };
        let section = &self.layout.sections[index];
        if gap > LARGEST_FILL && section.has_bytes() && (self.pattern.is_some() || section.filler != Filler::ZEROS) {
            return self.layout.faults.push(location.error(format_args!("this would fill more than 4 GiB of {name}")));
        }
        self.note(location, from, gap, index);
        self.add_extra(index, self.pattern.map_or(Content::Padding, Content::Pattern), gap);
    }

    fn add_data(&mut self, index: usize, bytes: &[u8]) {
        self.layout.patterns.push(bytes.to_vec());
        self.add_extra(index, Content::Pattern(self.layout.patterns.len() as u32 - 1), bytes.len() as u64);
    }

    fn add_extra(&mut self, index: usize, content: Content, size: u64) {
        let offset = self.dot.address.wrapping_sub(self.layout.sections[index].address);
        if size != 0 {
            self.extras.push((index, Part::unaligned(content, offset, size)));
            let (section, spec) = (&mut self.layout.sections[index], &self.plan.specs[index]);
            if !self.material.program.config.is_relocatable() && can_be_loaded(section, spec) {
                section.traits |= Traits::ALLOC;
            }
        }
        self.dot.address = self.dot.address.wrapping_add(size);
    }

    fn set_pattern(&mut self, fill: &Fill) {
        let bytes = match fill {
            Fill::Bytes(bytes) => bytes.clone(),
            Fill::Value(value) => (self.number(value) as u32).to_be_bytes().to_vec(),
        };
        self.pattern = Some(self.layout.patterns.len() as u32);
        self.layout.patterns.push(bytes);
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
        self.tls_end = if section.is_tls_zeros() { end } else { 0 };
        let is_ignored = section.size == 0 && end == section.address && !matters_when_empty(section, spec);
        if section.is_tls_zeros() && spec.page != Page::Same {
            self.dot.address = section.address;
            return;
        } else if section.is_tls_zeros()
            || !takes_address(section, spec) && spec.region.is_none()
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

/// Whether bytes that the script adds to the section make it part of the image, whatever its inputs say.
fn can_be_loaded(section: &OutputSection, spec: &Spec) -> bool {
    let is_at_zero = |address: &Expr| matches!(address.kind, ExprKind::Number(0));
    let is_kept_out = |script: &ast::OutputSection| {
        matches!(script.kind, SectionKind::NoAlloc) || script.address.as_ref().is_some_and(is_at_zero)
    };
    !section.traits.contains(Traits::DEBUG) && section.name != b".comment" && !spec.script().is_some_and(is_kept_out)
}

/// Sections that are not loaded are at zero, but for those that a script marks so only to keep them out of the image.
fn takes_address(section: &OutputSection, spec: &Spec) -> bool {
    let is_marked = spec.script().is_some_and(|script| matches!(script.kind, SectionKind::NoAlloc));
    section.is_alloc() || is_marked && !section.traits.contains(Traits::DEBUG)
}
