//! `PHDRS`: exactly the segments that a script lists. A section that names none goes where the one before it went.

use bstr::ByteSlice;

use super::plan::Plan;
use super::segments::{PROGRAM_HEADERS, permissions};
use super::{Layout, Pages, Segment};
use crate::diagnostic::Result;
use crate::elf::{self, ProgramFlags, ProgramType};
use crate::script::ast::OutputSection;
use crate::symbols::Program;

/// Fills in the layout's segments, and returns the address of the headers if one of them loads those.
pub fn choose(
    program: &Program,
    plan: &Plan,
    layout: &mut Layout,
    given: &[[Option<u64>; 2]],
    headers_size: u64,
) -> Result<Option<u64>> {
    let (phdrs, sections) = (&program.sections.placement.outline.phdrs, &layout.sections);
    let mut segments: Vec<_> =
        phdrs.iter().map(|phdr| Segment::new(ProgramType(phdr.kind), ProgramFlags(0), Vec::new())).collect();
    let mut current = Vec::from_iter(segments.iter().position(|segment| segment.kind == elf::PT_LOAD));
    for (index, (section, spec)) in sections.iter().zip(&plan.specs).enumerate() {
        if let Some(script) = spec.script().filter(|script| !script.phdrs.is_empty()) {
            current = named_by(program, script)?;
        }
        for segment in current.iter().filter(|_| section.is_alloc()) {
            let segment = &mut segments[*segment];
            // An orphan is not another note or interpreter just because it follows one.
            let is_alike = segment.sections.last().is_some_and(|&last| {
                (sections[last].kind, sections[last].traits.to_elf()) == (section.kind, section.traits.to_elf())
            });
            let is_wanted = match segment.kind {
                elf::PT_TLS => section.traits.contains(crate::sections::Traits::TLS),
                elf::PT_NOTE => !spec.is_orphan || is_alike,
                kind => !spec.is_orphan || kind == elf::PT_LOAD,
            };
            segment.sections.extend(is_wanted.then_some(index));
        }
    }

    let mut base = None;
    for ((segment, phdr), [_, flags]) in segments.iter_mut().zip(phdrs).zip(given) {
        // An empty section may be anywhere, so it does not decide where the segment starts.
        let first = segment.sections.iter().position(|&member| sections[member].takes_memory());
        segment.sections.drain(..first.filter(|_| segment.kind != elf::PT_TLS).unwrap_or(0));
        let members = segment.sections.iter().map(|&member| &sections[member]).filter(|section| section.size != 0);
        let stored: Vec<_> = members.clone().filter(|section| section.takes_memory() && section.has_bytes()).collect();
        segment.is_stacked = stored.windows(2).any(|pair| pair[1].address < pair[0].end())
            && stored.windows(2).all(|pair| pair[1].load_address >= pair[0].load_end());
        let needed = members.map(|section| permissions(program, section)).reduce(|a, b| a | b);
        let least = if segment.kind == elf::PT_GNU_STACK { elf::PF_R | elf::PF_W } else { elf::PF_R };
        segment.flags = flags.map(|flags| ProgramFlags(flags as u32)).or(needed).unwrap_or(least);
        segment.headers_from = match (phdr.has_file_header, phdr.has_program_headers || segment.kind == elf::PT_PHDR) {
            (true, _) => Some(0),
            (false, has_program_headers) => has_program_headers.then_some(PROGRAM_HEADERS),
        };
        if segment.kind == elf::PT_LOAD && segment.headers_from.is_some() && base.is_none() {
            let first = segment.sections.first().copied().or_else(|| sections.iter().position(|it| it.takes_memory()));
            let below = first.map_or(Some(0), |first| sections[first].address.checked_sub(headers_size));
            if below.is_none() {
                layout
                    .faults
                    .push(phdr.location.error("could not allocate headers: there is no room below the sections"));
            }
            base = Some(below.map_or(0, |below| below - below % Pages::of(program).max));
        }
    }
    layout.segments = segments;
    Ok(base)
}

fn named_by(program: &Program, script: &OutputSection) -> Result<Vec<usize>> {
    let phdrs = &program.sections.placement.outline.phdrs;
    let find = |name: &Vec<u8>| {
        let missing =
            || script.location.error(format_args!("program header '{}' is not listed in PHDRS", name.as_bstr()));
        phdrs.iter().position(|phdr| phdr.name == *name).ok_or_else(missing)
    };
    script.phdrs.iter().filter(|name| *name != b"NONE").map(find).collect()
}
