//! What is wrong with a finished layout. These checks run once, however often the output was laid out.

use std::io::Write;

use bstr::ByteSlice;

use super::plan::Plan;
use super::{Container, Content, Layout, Locator, OutputSection, Part, regions};
use crate::args::{Orphans, Stack};
use crate::diagnostic::{self, Context, Error, Result, symbol_name};
use crate::elf::RelaFields;
use crate::script::ast::{Command, SectionsCommand};
use crate::sections::SectionId;
use crate::symbols::{Bindings, Program};
use crate::{error, trace};

pub fn check(locator: &Locator, bindings: &Bindings) -> Result<()> {
    let (program, layout) = (locator.program, locator.layout);
    let config = program.config;
    if config.print_memory_usage {
        let usage = regions::usage(program, layout);
        std::io::stdout().write_all(usage.as_bytes()).context(|| "cannot write to standard output")?;
    }
    if config.z.stack == Stack::Default && !config.is_relocatable() {
        for (object, _) in
            program.files.objects.iter().zip(&program.sections.objects).filter(|it| it.1.wants_executable_stack)
        {
            diagnostic::warn(format_args!(
                "{}: requires an executable stack, so the output has one; -z execstack or -z noexecstack settles it",
                object.file
            ));
        }
    }
    let mut faults = layout.faults.clone();
    faults.extend(program.inputs.script.commands.iter().filter_map(|command| unknown_format(program, command)));
    faults.extend(orphans(locator));
    faults.extend(cross_references(locator, bindings));
    faults.extend(overlaps(layout, program));
    diagnostic::forgivable(config.noinhibit_exec, Error::all(faults))
}

fn unknown_format(program: &Program, command: &Command) -> Option<Error> {
    let Command::OutputFormat(name, location) = command else { return None };
    let own = program.files.arch.machine.format_name().as_bytes();
    let is_known = [own, b"elf64-little", b"binary"].contains(&&name[..]) || program.config.output_format.is_some();
    (!is_known)
        .then(|| location.error(format_args!("output format {} is not {} or binary", name.as_bstr(), own.as_bstr())))
}

/// The sections that do not fit their regions.
pub(super) fn overflows(program: &Program, plan: &Plan, layout: &Layout) -> Vec<Error> {
    let outline = &program.sections.placement.outline;
    let (mut faults, mut is_reported) = (Vec::new(), vec![false; layout.regions.len()]);
    let sections = layout
        .sections
        .iter()
        .zip(&plan.specs)
        .take_while(|_| !layout.regions.is_empty() && !program.config.is_relocatable());
    for (section, spec) in sections.filter(|(section, _)| section.takes_memory()) {
        let name = section.name.as_bstr();
        let mut fault = |message: String| {
            faults.push(spec.script().map_or_else(|| Error::new(&message), |script| script.location.error(&message)))
        };
        if spec.region.is_none() && spec.needs_region {
            fault(format!("no memory region specified for section '{name}'"));
        }
        let stored = spec.load_region.filter(|_| section.has_bytes()).map(|region| (region, section.load_address));
        for (index, start) in spec.region.map(|region| (region, section.address)).into_iter().chain(stored) {
            let (memory, region) = (layout.regions[index], outline.regions[index].name.as_bstr());
            let end = start.saturating_add(section.size);
            if start < memory.origin {
                fault(format!("address {start:#x} of section '{name}' is not within region '{region}'"));
            } else if memory.excess(end) != 0 && !std::mem::replace(&mut is_reported[index], true) {
                let excess = memory.excess(end.max(memory.next));
                fault(format!("section '{name}' will not fit in region '{region}': overflowed by {excess} bytes"));
            }
        }
    }
    faults
}

fn overlaps(layout: &Layout, program: &Program) -> Vec<Error> {
    if program.config.no_check_sections || program.config.is_relocatable() {
        return Vec::new();
    }
    let loaded = || layout.sections.iter().filter(|section| section.takes_memory());
    let running = loaded().filter(|section| !section.is_overlaid);
    // Sections that start at one address and are loaded from two are an overlay that is written out by hand.
    let mut starts: Vec<_> = running.clone().map(|section| (section.address, section.load_address)).collect();
    starts.sort_unstable();
    let has_overlay = starts.windows(2).any(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1);
    let mut faults = overlapping("virtual address", running.take_while(|_| !has_overlay), |section| section.address);
    if faults.is_empty() {
        faults = overlapping("load address", loaded().filter(|it| it.has_bytes()), |section| section.load_address);
    }
    faults
}

/// Two sections cannot be written to one place, whatever the user permits.
pub(super) fn file_overlaps(layout: &Layout, program: &Program) -> Result<()> {
    let stored = layout.sections.iter().filter(|section| section.takes_memory() && section.has_bytes());
    let what = if layout.container == Container::Binary { "load address" } else { "file" };
    let start = |it: &OutputSection| if layout.container == Container::Binary { it.load_address } else { it.offset };
    let faults = overlapping(what, stored, start);
    // Such a fault mostly follows from another, which says more.
    let causes = (!faults.is_empty()).then(|| [layout.faults.clone(), overlaps(layout, program)].concat());
    Error::all(causes.filter(|causes| !causes.is_empty()).unwrap_or(faults))
}

fn overlapping<'a>(
    what: &str,
    sections: impl Iterator<Item = &'a OutputSection>,
    start: impl Fn(&OutputSection) -> u64,
) -> Vec<Error> {
    let mut sections: Vec<_> = sections.collect();
    sections.sort_by_key(|section| start(section));
    let range = |section: &OutputSection| {
        let (name, first) = (section.name.as_bstr(), start(section));
        format!(">>> {name} range is [{first:#x}, {:#x}]", first.wrapping_add(section.size - 1))
    };
    let pairs = sections.windows(2).filter(|pair| start(pair[1]) - start(pair[0]) < pair[0].size);
    let fault = |pair: &[&OutputSection]| {
        let (first, second) = (pair[0].name.as_bstr(), pair[1].name.as_bstr());
        error!("section {first} {what} range overlaps with {second}\n{}\n{}", range(pair[0]), range(pair[1]))
    };
    pairs.map(fault).collect()
}

/// `--orphan-handling`
fn orphans(locator: &Locator) -> Vec<Error> {
    let (program, runs) = (locator.program, locator.runs);
    let (placement, handling) = (&program.sections.placement, program.config.orphan_handling);
    if !placement.outline.replaces_default || !matches!(handling, Orphans::Warn | Orphans::Error) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for section in &locator.layout.sections {
        let mut report = |file: &dyn std::fmt::Display, name: &[u8]| {
            found.push(error!("{file}:({}) is being placed in '{}'", name.as_bstr(), section.name.as_bstr()))
        };
        for &Part { content, .. } in &section.parts {
            match content {
                Content::Run { file, index } => {
                    let object = &program.files.objects[file as usize];
                    let members = runs.members(file, index).iter().map(|&id| program.sections.get(id));
                    let orphans = members.filter(|member| placement.rule(member.slot).is_none());
                    orphans.for_each(|member| report(&object.file, member.name(object)));
                }
                Content::Made { piece: 0, .. } if section.is_orphan && section.is_alloc() => {
                    report(&"<internal>", section.name)
                }
                _ => {}
            }
        }
    }
    if handling == Orphans::Warn {
        found.drain(..).for_each(diagnostic::warn);
    }
    found
}

/// `NOCROSSREFS` and its kin.
fn cross_references(locator: &Locator, bindings: &Bindings) -> Vec<Error> {
    let (program, sections) = (locator.program, &locator.layout.sections);
    // The sections of each command, and whether only the first is protected.
    let mut lists: Vec<(Vec<&[u8]>, bool)> = Vec::new();
    for command in &program.inputs.script.commands {
        match command {
            Command::NoCrossRefs(list) => {
                lists.push((list.sections.iter().map(Vec::as_slice).collect(), list.to_first))
            }
            Command::Sections(block) => lists.extend(block.commands.iter().filter_map(|command| match command {
                SectionsCommand::Overlay(overlay) if overlay.no_cross_refs => {
                    Some((overlay.sections.iter().map(|section| &section.name[..]).collect(), false))
                }
                _ => None,
            })),
            _ => {}
        }
    }
    if lists.is_empty() {
        return Vec::new();
    }
    let _phase = trace::phase!("Check cross references");
    let output = |place: Option<super::Place>| Some(sections.get(place?.section.checked_sub(1)? as usize)?.name);
    let is_prohibited = |from: &[u8], to: &[u8]| {
        let protects = |(names, only_first): &(Vec<&[u8]>, bool)| {
            names.contains(&from) && if *only_first { names[0] == to } else { names.contains(&to) }
        };
        from != to && lists.iter().any(protects)
    };
    let faults_of = |file: usize, id: SectionId| {
        let (object, section) = (&program.files.objects[file], program.sections.get(id));
        let from = output(locator.section(id)).filter(|from| lists.iter().any(|list| list.0.contains(from)))?;
        let faults = section.relocs.iter().filter_map(move |reloc| {
            let to =
                output(locator.binding(bindings.0[file].get(reloc.symbol())?)).filter(|to| is_prohibited(from, to))?;
            let (name, target) = (section.name(object).as_bstr(), symbol_name(object.elf.symbol_name(reloc.symbol())));
            let (place, from, to) =
                (format!("{}:({name}+{:#x})", object.file, reloc.offset()), from.as_bstr(), to.as_bstr());
            Some(error!("{place}: prohibited cross reference from '{from}' to '{target}' in '{to}'"))
        });
        Some(faults)
    };
    let by_object = program.map_objects("Check references", |file| {
        let kept = program.sections.objects[file].iter().filter(|&(id, _)| locator.kept.has(id));
        kept.filter_map(|(id, _)| faults_of(file, id)).flatten().collect::<Vec<_>>()
    });
    by_object.into_iter().flatten().collect()
}
