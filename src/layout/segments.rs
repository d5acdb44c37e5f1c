//! Program headers. They are chosen before addresses are, because their number decides where the first section goes.

use std::ops::Range;

use super::{Layout, Made, OutputSection, Segment, Tls};
use crate::args::Stack;
use crate::elf::{self, ProgramFlags, ProgramType};
use crate::sections::Traits;
use crate::symbols::Program;

impl Segment {
    fn new(kind: ProgramType, flags: ProgramFlags, sections: Range<usize>) -> Self {
        let (has_headers, offset, address, load_address, file_size, memory_size, align) = Default::default();
        Self { kind, flags, sections, has_headers, offset, address, load_address, file_size, memory_size, align }
    }
}

pub fn plan(program: &Program, sections: &[OutputSection]) -> Vec<Segment> {
    let loaded = &sections[..sections.iter().rposition(OutputSection::is_alloc).map_or(0, |last| last + 1)];
    let covering = |kind, flags, is_member: &dyn Fn(&OutputSection) -> bool| {
        let (first, last) = (loaded.iter().position(is_member)?, loaded.iter().rposition(is_member)?);
        Some(Segment::new(kind, flags, first..last + 1))
    };
    let mut segments = vec![Segment::new(elf::PT_PHDR, elf::PF_R, 0..0)];
    segments.extend(covering(elf::PT_INTERP, elf::PF_R, &|section| section.name == b".interp"));
    segments.extend(loads(program, loaded));
    segments.extend(covering(elf::PT_TLS, elf::PF_R, &|section| section.traits.contains(Traits::TLS)));
    segments.extend(covering(elf::PT_DYNAMIC, elf::PF_R | elf::PF_W, &|section| section.holds(Made::Dynamic)));
    segments.extend(covering(elf::PT_GNU_RELRO, elf::PF_R, &|section| section.is_relro && !is_weightless(section)));
    segments.extend(covering(elf::PT_GNU_EH_FRAME, elf::PF_R, &|section| section.holds(Made::UnwindIndex)));
    segments.extend(match program.config.z.stack {
        Stack::NoExec => Some(Segment::new(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W, 0..0)),
        Stack::Exec => Some(Segment::new(elf::PT_GNU_STACK, elf::PF_R | elf::PF_W | elf::PF_X, 0..0)),
        Stack::Omit => None,
    });
    segments.extend(covering(elf::PT_GNU_PROPERTY, elf::PF_R, &|section| section.holds(Made::Properties)));
    for (index, note) in loaded.iter().enumerate().filter(|(_, section)| section.kind == elf::SHT_NOTE) {
        match segments.last_mut() {
            Some(last)
                if last.kind == elf::PT_NOTE && last.sections.end == index && loaded[index - 1].align == note.align =>
            {
                last.sections.end += 1;
            }
            _ => segments.push(Segment::new(elf::PT_NOTE, elf::PF_R, index..index + 1)),
        }
    }
    segments
}

/// Whether the section takes no addresses, and so can join any segment.
fn is_weightless(section: &OutputSection) -> bool {
    section.is_tls_zeros() || section.parts.iter().all(|part| part.size == 0)
}

fn permissions(program: &Program, traits: Traits) -> ProgramFlags {
    let mut flags = elf::PF_R;
    if traits.contains(Traits::WRITE) {
        flags |= elf::PF_W;
    }
    if traits.contains(Traits::EXECUTE) || program.config.no_rosegment && !traits.contains(Traits::WRITE) {
        flags |= elf::PF_X;
    }
    flags
}

fn loads(program: &Program, sections: &[OutputSection]) -> Vec<Segment> {
    let mut loads = Vec::new();
    let mut current =
        Segment { has_headers: true, ..Segment::new(elf::PT_LOAD, permissions(program, Traits::ALLOC), 0..0) };
    let mut previous: Option<&OutputSection> = None;
    for (index, section) in sections.iter().enumerate().filter(|(_, section)| !is_weightless(section)) {
        let flags = permissions(program, section.traits);
        // Bytes after zeros would force the zeros into the file.
        let breaks = |previous: &OutputSection| {
            previous.is_relro != section.is_relro || !previous.has_bytes() && section.has_bytes()
        };
        if flags != current.flags || previous.is_some_and(breaks) {
            // Empty sections go with the neighbour that has their permissions.
            let is_alike = |before: &usize| {
                permissions(program, sections[*before].traits) == flags
                    && sections[*before].is_relro == section.is_relro
            };
            let start = (current.sections.end..index).rev().take_while(is_alike).last().unwrap_or(index);
            current.sections.end = start;
            loads.push(std::mem::replace(&mut current, Segment::new(elf::PT_LOAD, flags, start..start)));
        }
        (current.sections.end, previous) = (index + 1, Some(section));
    }
    current.sections.end = sections.len();
    loads.push(current);
    loads
}

/// Gives each segment the extent of its sections, once those are placed.
pub fn measure(program: &Program, layout: &mut Layout) {
    let (pages, headers_size) = (super::addresses::Pages::of(program), layout.headers_size());
    let header_size = size_of::<elf::Ehdr>() as u64;
    for segment in &mut layout.segments {
        let sections = &layout.sections[segment.sections.clone()];
        (segment.offset, segment.address) = match sections.first() {
            _ if segment.has_headers => (0, layout.base),
            Some(first) => (first.offset, first.address),
            None if segment.kind == elf::PT_PHDR => (header_size, layout.base + header_size),
            None => (0, 0),
        };
        let least = match segment.kind {
            elf::PT_PHDR => headers_size - header_size,
            _ => u64::from(segment.has_headers) * headers_size,
        };
        let members = || {
            sections
                .iter()
                .filter(|section| section.size != 0 && (segment.kind == elf::PT_TLS || !section.is_tls_zeros()))
        };
        let file_ends = members()
            .filter(|section| section.has_bytes())
            .map(|section| section.offset + section.size - segment.offset);
        segment.file_size = file_ends.fold(least, u64::max);
        segment.memory_size =
            members().map(|section| section.end().wrapping_sub(segment.address)).fold(least, u64::max);
        segment.load_address = segment.address;
        segment.align = sections.iter().map(|section| section.align).fold(1, u64::max);
        match segment.kind {
            elf::PT_LOAD => segment.align = segment.align.max(pages.max),
            elf::PT_PHDR => segment.align = elf::WORD,
            elf::PT_GNU_STACK => (segment.memory_size, segment.align) = (program.config.z.stack_size, 0),
            elf::PT_GNU_RELRO => segment.align = 1,
            elf::PT_TLS => {
                let thread_pointer =
                    (program.files.arch.thread_pointer)(segment.address, segment.memory_size, segment.align);
                let module_base = if program.mode.is_shared { segment.address } else { thread_pointer };
                layout.tls = Tls { start: segment.address, thread_pointer, module_base };
            }
            _ => {}
        }
    }
    extend_relro(layout, pages.common);
}

/// The loader protects whole pages and rounds down, so the last one would stay writable.
fn extend_relro(layout: &mut Layout, page: u64) {
    let Some(relro) = layout.segments.iter().find(|segment| segment.kind == elf::PT_GNU_RELRO) else { return };
    let end = relro.address.wrapping_add(relro.memory_size);
    let padding = elf::align_up(end, page).wrapping_sub(end);
    if layout.sections.iter().any(|section| {
        section.is_alloc()
            && section.size != 0
            && !section.is_tls_zeros()
            && section.address.wrapping_sub(end) < padding
    }) {
        return;
    }
    let is_affected = |segment: &&mut Segment| {
        matches!(segment.kind, elf::PT_LOAD | elf::PT_GNU_RELRO)
            && segment.address.wrapping_add(segment.memory_size) == end
    };
    layout.segments.iter_mut().filter(is_affected).for_each(|segment| segment.memory_size += padding);
}
