//! Program headers: which there are, which sections each covers, and where they lie in memory.

use super::plan::{Page, Plan, Spec};
use super::{Layout, Made, OutputSection, Pages, Segment, Tls, phdrs};
use crate::args::{Magic, Separate, Stack};
use crate::diagnostic::Result;
use crate::elf::{self, ProgramFlags, ProgramType};
use crate::sections::Traits;
use crate::symbols::{Anchor, Program};

/// Where the program headers start in the file.
pub const PROGRAM_HEADERS: u64 = size_of::<elf::Ehdr>() as u64;

impl Segment {
    pub(super) fn new(kind: ProgramType, flags: ProgramFlags, sections: Vec<usize>) -> Self {
        let (headers_from, is_stacked, offset, address, load_address, file_size, memory_size, align) =
            Default::default();
        Self {
            kind,
            flags,
            sections,
            headers_from,
            is_stacked,
            offset,
            address,
            load_address,
            file_size,
            memory_size,
            align,
        }
    }

    /// Where one of its sections starts, and where it does itself.
    pub(super) fn starts(&self, section: &OutputSection) -> (u64, u64) {
        if self.is_stacked { (section.load_address, self.load_address) } else { (section.address, self.address) }
    }

    fn distance_to(&self, section: &OutputSection) -> u64 {
        let (start, own) = self.starts(section);
        start.wrapping_sub(own)
    }
}

/// The address of the file header, unless the sections' addresses decide it.
pub fn default_base(program: &Program) -> Option<u64> {
    let config = program.config;
    let is_moved = config.section_starts.iter().any(|(name, _)| name == b".text");
    // A static program that relocates itself takes the header's address for the distance that it was moved.
    let is_moved = is_moved && !(program.mode.is_pic && looks_for_header(program));
    let usual = if program.mode.is_pic { 0 } else { program.files.arch.image_base };
    (!program.sections.placement.outline.replaces_default && !is_moved).then(|| config.image_base.unwrap_or(usual))
}

fn looks_for_header(program: &Program) -> bool {
    program.symbols.linker_defined.iter().any(|symbol| symbol.anchor == Anchor::FileHeader)
}

/// Starts each segment of the default layout on a new page.
pub fn break_pages(program: &Program, sections: &[OutputSection], specs: &mut [Spec]) {
    let loads = Grouping::unplaced(program).loads(sections);
    for pair in loads.windows(2) {
        let changes_code = pair[0].flags.contains(elf::PF_X) != pair[1].flags.contains(elf::PF_X);
        specs[pair[1].sections[0]].page = match program.config.z.separate {
            Separate::Loadable => Page::Separate,
            Separate::Code if changes_code => Page::Separate,
            Separate::Code | Separate::None => Page::Next,
        };
    }
}

/// How many there will be, unless addresses part or join some.
pub fn expected_count(program: &Program, layout: &Layout) -> usize {
    match program.sections.placement.outline.phdrs.len() {
        _ if program.config.is_relocatable() => 0,
        0 => Grouping::unplaced(program).segments(layout).len(),
        count => count,
    }
}

/// Chooses the segments for sections that have their addresses. `given` is what `PHDRS` computes for each.
pub fn choose(
    program: &Program,
    plan: &Plan,
    layout: &mut Layout,
    given: &[[Option<u64>; 2]],
    header_count: usize,
) -> Result<()> {
    if program.config.is_relocatable() {
        return Ok(());
    }
    let headers_size = super::headers_size(header_count);
    let base = match given {
        [] => {
            let base = find_base(program, &layout.sections, headers_size);
            let headers = base.map(|base| (base, base.wrapping_add(headers_size)));
            layout.segments = Grouping { program, headers, is_placed: true }.segments(layout);
            base
        }
        _ => phdrs::choose(program, plan, layout, given, headers_size)?,
    };
    let lowest = || weighty(&layout.sections).map(|section| section.address).min();
    layout.base = base.or_else(lowest).unwrap_or(0);
    measure(program, layout, given);
    Ok(())
}

fn weighty(sections: &[OutputSection]) -> impl Iterator<Item = &OutputSection> {
    sections.iter().filter(|section| section.takes_memory())
}

/// Where the headers are loaded, if they are: in room that the script leaves, or on a page of their own if the program
/// is going to look for them.
fn find_base(program: &Program, sections: &[OutputSection], headers_size: u64) -> Option<u64> {
    let (first, page) = (weighty(sections).next(), Pages::of(program).max);
    if let Some(base) = default_base(program) {
        let is_covered =
            |section: &OutputSection| section.address < base.wrapping_add(headers_size) && section.end() > base;
        return Some(base)
            .filter(|base| base.checked_add(headers_size).is_some() && !weighty(sections).any(is_covered));
    }
    let first = first.filter(|first| weighty(sections).all(|other| other.address >= first.address))?;
    let is_needed =
        sections.iter().any(|section| section.name == b".interp" && section.size != 0) || looks_for_header(program);
    let is_bare = !program.sections.placement.outline.regions.is_empty()
        || program.config.magic != Magic::Paged
        || first.load_address != first.address;
    let has_room = first.address % page >= headers_size && !is_bare;
    let below = first.address.checked_sub(headers_size).filter(|_| is_needed || has_room)?;
    Some(below - below % page)
}

struct Grouping<'a> {
    program: &'a Program<'a>,
    /// The addresses that the headers take, if they are loaded.
    headers: Option<(u64, u64)>,
    /// The sections have their addresses.
    is_placed: bool,
}

impl<'a> Grouping<'a> {
    fn unplaced(program: &'a Program) -> Self {
        Self { program, headers: default_base(program).map(|_| (0, 0)), is_placed: false }
    }

    fn segments(&self, layout: &Layout) -> Vec<Segment> {
        let (program, sections) = (self.program, &layout.sections[..]);
        let loaded = || (0..sections.len()).filter(|&index| sections[index].is_alloc() && sections[index].size != 0);
        let covering = |kind, flags, is_member: &dyn Fn(usize) -> bool| {
            let members: Vec<_> = loaded().filter(|&index| is_member(index)).collect();
            (!members.is_empty()).then(|| Segment::new(kind, flags, members))
        };
        let holder = |kind, made| {
            let index = sections.iter().position(|section| section.holds(made))?;
            let flags = if sections[index].traits.contains(Traits::WRITE) { elf::PF_R | elf::PF_W } else { elf::PF_R };
            covering(kind, flags, &|other| other == index)
        };
        let mut loads = self.loads(sections);
        let relro = self.relro(sections, &loads);
        loads.sort_by_key(|load| match load.headers_from {
            Some(_) => self.headers.map_or(0, |headers| headers.0),
            None => sections[load.sections[0]].address,
        });
        let phdr = Segment { headers_from: Some(PROGRAM_HEADERS), ..Segment::new(elf::PT_PHDR, elf::PF_R, Vec::new()) };
        let mut segments = Vec::from_iter(self.headers.map(|_| phdr));
        segments.extend(covering(elf::PT_INTERP, elf::PF_R, &|index| sections[index].name == b".interp"));
        segments.extend(loads);
        let is_tls = |section: &OutputSection| section.traits.contains(Traits::TLS | Traits::ALLOC);
        let tls: Vec<_> = (0..sections.len()).filter(|&index| is_tls(&sections[index])).collect();
        segments.extend((!tls.is_empty()).then(|| Segment::new(elf::PT_TLS, elf::PF_R, tls)));
        segments.extend(holder(elf::PT_DYNAMIC, Made::Dynamic));
        segments.extend(relro);
        segments.extend(holder(elf::PT_GNU_EH_FRAME, Made::UnwindIndex));
        let stack = |flags| Segment::new(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W | flags, Vec::new());
        segments.extend(match program.config.z.stack {
            Stack::Default if program.sections.objects.iter().any(|object| object.wants_executable_stack) => {
                Some(stack(elf::PF_X))
            }
            Stack::Default | Stack::NoExec => Some(stack(elf::PF_R)),
            Stack::Exec => Some(stack(elf::PF_X)),
            Stack::Omit => None,
        });
        segments.extend(holder(elf::PT_GNU_PROPERTY, Made::Properties));
        for index in loaded().filter(|&index| sections[index].kind == elf::SHT_NOTE) {
            let (note, before) = (&sections[index], &sections[index.saturating_sub(1)]);
            let follows = before.align == note.align
                && (!self.is_placed || elf::align_up(before.end(), note.align) == note.address);
            match segments.last_mut() {
                Some(last) if last.kind == elf::PT_NOTE && last.sections.last() == Some(&(index - 1)) && follows => {
                    last.sections.push(index)
                }
                _ => segments.push(Segment::new(elf::PT_NOTE, elf::PF_R, vec![index])),
            }
        }
        segments
    }

    /// In the order of their sections.
    fn loads(&self, sections: &[OutputSection]) -> Vec<Segment> {
        let (program, mut loads) = (self.program, Vec::new());
        // The headers behave as a read-only section.
        let headers = self.headers.map(|(address, end)| OutputSection {
            traits: Traits::ALLOC,
            address,
            load_address: address,
            size: end.wrapping_sub(address),
            ..OutputSection::new(b"")
        });
        let mut previous = headers.as_ref();
        loads.extend(previous.map(|headers| Segment {
            headers_from: Some(0),
            ..Segment::new(elf::PT_LOAD, permissions(program, headers), Vec::new())
        }));
        // Without other load addresses, nothing can lie in a gap between two sections.
        let has_displaced = self.is_placed && weighty(sections).any(|section| section.load_distance() != 0);
        let stored = weighty(sections).filter(|section| has_displaced && section.has_bytes());
        let mut stored: Vec<_> = stored.map(|section| section.load_address).collect();
        stored.sort_unstable();
        let is_parted = |previous: &OutputSection, section: &OutputSection| {
            let next = stored.get(stored.partition_point(|&start| start < previous.load_end()));
            section.has_bytes() && next.is_some_and(|&start| start < section.load_address)
        };
        let mut weightless = Vec::new();
        for (index, section) in sections.iter().enumerate().filter(|(_, section)| section.is_alloc()) {
            if !section.takes_memory() {
                weightless.push(index);
                continue;
            }
            let flags = permissions(program, section);
            match loads.last_mut().zip(previous) {
                Some((load, previous)) if self.continues(load, previous, section) && !is_parted(previous, section) => {
                    load.flags |= flags;
                    load.sections.append(&mut weightless);
                }
                last => {
                    // Empty sections go with the neighbour that has their permissions.
                    let alike = weightless.iter().rev().take_while(|&&empty| self.leads(&sections[empty], section));
                    let leading = weightless.split_off(weightless.len() - alike.count());
                    last.into_iter().for_each(|(load, _)| load.sections.append(&mut weightless));
                    weightless.clear();
                    loads.push(Segment::new(elf::PT_LOAD, flags, leading));
                }
            }
            loads.last_mut().into_iter().for_each(|load| load.sections.push(index));
            previous = Some(section);
        }
        loads.last_mut().into_iter().for_each(|load| load.sections.append(&mut weightless));
        loads
    }

    /// Whether `section` belongs in `load`, which ends with `previous`.
    fn continues(&self, load: &Segment, previous: &OutputSection, section: &OutputSection) -> bool {
        let (program, page) = (self.program, Pages::in_memory(self.program).max);
        if self.is_placed {
            let reach = elf::align_up(elf::align_up(previous.end(), section.align), page).saturating_add(page);
            let is_loaded_apart = section.load_distance() != previous.load_distance();
            if is_loaded_apart || !(previous.end()..reach).contains(&section.address) {
                return false;
            } else if previous.end().wrapping_sub(1) / page == section.address / page {
                // A page has one set of permissions.
                return true;
            }
        }
        let by_hand = program.sections.placement.outline.replaces_default;
        // Bytes after zeros would force the zeros into the file.
        program.config.magic != Magic::Paged
            || load.flags == permissions(program, section)
                && (previous.has_bytes() || !section.has_bytes())
                && (by_hand || previous.is_relro == section.is_relro)
    }

    /// Whether the segment that starts with `section` should start with `empty`, which comes just before it.
    fn leads(&self, empty: &OutputSection, section: &OutputSection) -> bool {
        let is_near = section.address.wrapping_sub(empty.address) < section.align;
        permissions(self.program, empty) == permissions(self.program, section)
            && empty.is_relro == section.is_relro
            && (!self.is_placed || is_near && empty.load_distance() == section.load_distance())
    }

    /// The first stretch of sections that the loader can protect without touching anything that must stay as it is.
    fn relro(&self, sections: &[OutputSection], loads: &[Segment]) -> Option<Segment> {
        let page = Pages::of(self.program).common;
        if !self.program.sections.placement.outline.regions.is_empty() {
            return None;
        }
        let is_safe = |stretch: &[usize]| {
            let start = sections[stretch[0]].address;
            let shares_first_page = |other: &OutputSection| other.address < start && other.end() > start - start % page;
            let needs_more = |other: &OutputSection| other.traits.intersects(Traits::WRITE | Traits::EXECUTE);
            !self.is_placed || !weighty(sections).any(|other| needs_more(other) && shares_first_page(other))
        };
        loads.iter().filter(|load| !load.flags.contains(elf::PF_X)).find_map(|load| {
            let members: Vec<_> = load.sections.iter().copied().filter(|&at| sections[at].takes_memory()).collect();
            let mut stretches = members.chunk_by(|&a, &b| sections[a].is_relro == sections[b].is_relro);
            let stretch = stretches.find(|stretch| sections[stretch[0]].is_relro && is_safe(stretch))?;
            Some(Segment::new(elf::PT_GNU_RELRO, elf::PF_R, stretch.to_vec()))
        })
    }
}

pub fn permissions(program: &Program, section: &OutputSection) -> ProgramFlags {
    let config = program.config;
    let (is_code, is_data) = (section.traits.contains(Traits::EXECUTE), section.traits.contains(Traits::WRITE));
    match () {
        _ if config.magic == Magic::Omagic || is_code && is_data => elf::PF_R | elf::PF_W | elf::PF_X,
        _ if is_data => elf::PF_R | elf::PF_W,
        _ if is_code && section.is_execute_only => elf::PF_X,
        _ if is_code || config.no_rosegment => elf::PF_R | elf::PF_X,
        _ => elf::PF_R,
    }
}

/// Gives each segment the extent in memory of its sections.
fn measure(program: &Program, layout: &mut Layout, given: &[[Option<u64>; 2]]) {
    let (pages, headers_size) = (Pages::of(program), layout.headers_size());
    let Layout { segments, sections, base, tls, .. } = layout;
    let mut headers_distance = 0;
    for (index, segment) in segments.iter_mut().enumerate() {
        let first = segment.sections.first().map(|&first| &sections[first]);
        segment.address = match segment.headers_from {
            Some(offset) => base.wrapping_add(offset),
            None => first.map_or(0, |first| first.address),
        };
        segment.load_address = segment.address.wrapping_add(first.map_or(0, OutputSection::load_distance));
        if let Some(&[Some(load_address), _]) = given.get(index) {
            for &member in segment.sections.iter().filter(|_| segment.kind == elf::PT_LOAD) {
                sections[member].load_address = load_address.wrapping_add(segment.distance_to(&sections[member]));
            }
            segment.load_address = load_address;
        }
        if segment.kind == elf::PT_LOAD && segment.headers_from.is_some() {
            headers_distance = segment.load_address.wrapping_sub(segment.address);
        }

        let all = || segment.sections.iter().map(|&member| &sections[member]);
        let members = || all().filter(|it| it.size != 0 && (segment.kind == elf::PT_TLS || !it.is_tls_zeros()));
        let least = segment.headers_from.map_or(0, |offset| headers_size - offset);
        let extent = |section: &OutputSection| segment.distance_to(section).wrapping_add(section.size);
        let file_size = members().filter(|section| section.has_bytes()).map(extent).fold(least, u64::max);
        let memory_size = members().map(extent).fold(least, u64::max);
        let align = if segment.kind == elf::PT_TLS {
            all().map(|it| it.align).max()
        } else {
            members().map(|it| it.align).max()
        };
        (segment.file_size, segment.memory_size, segment.align) = (file_size, memory_size, align.unwrap_or(1));
        match segment.kind {
            elf::PT_LOAD => segment.align = segment.align.max(pages.max),
            elf::PT_PHDR => segment.align = elf::WORD,
            elf::PT_GNU_STACK => (segment.memory_size, segment.align) = (program.config.z.stack_size, 0),
            elf::PT_GNU_RELRO => segment.align = 1,
            _ => {}
        }
    }
    for segment in segments.iter_mut().filter(|segment| segment.kind == elf::PT_PHDR) {
        segment.load_address = segment.address.wrapping_add(headers_distance);
    }
    // From the sections, because a script may define thread-local data without a segment for it.
    let block = || sections.iter().filter(|section| section.traits.contains(Traits::TLS | Traits::ALLOC));
    if let Some(first) = block().next() {
        let size = block().map(|section| section.end().wrapping_sub(first.address)).fold(0, u64::max);
        let align = block().map(|section| section.align).fold(1, u64::max);
        let thread_pointer = (program.files.arch.thread_pointer)(first.address, size, align);
        let module_base = if program.mode.is_shared { first.address } else { thread_pointer };
        *tls = Tls { start: first.address, thread_pointer, module_base };
    }
    extend_relro(layout, pages.common);
}

/// The loader protects whole pages and rounds down, so the last one would stay writable.
fn extend_relro(layout: &mut Layout, page: u64) {
    let Some(relro) = layout.segments.iter().find(|segment| segment.kind == elf::PT_GNU_RELRO) else { return };
    let end = relro.address.wrapping_add(relro.memory_size);
    let padding = elf::align_up(end, page).wrapping_sub(end);
    if weighty(&layout.sections).any(|section| section.address.wrapping_sub(end) < padding) {
        return;
    }
    let is_affected = |segment: &&mut Segment| {
        matches!(segment.kind, elf::PT_LOAD | elf::PT_GNU_RELRO)
            && segment.address.wrapping_add(segment.memory_size) == end
    };
    layout.segments.iter_mut().filter(is_affected).for_each(|segment| segment.memory_size += padding);
}
