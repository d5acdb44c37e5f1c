//! `MEMORY`: which region each section runs in and is loaded from, and how full the regions are.

use std::fmt::Write;

use bstr::ByteSlice;

use super::plan::{Plan, Spec};
use super::{Content, Layout, Material, OutputSection};
use crate::diagnostic::Result;
use crate::script::ast::{Attributes, Command, Region};
use crate::sections::Traits;
use crate::sections::placement::{Scratch, Slot};
use crate::symbols::Program;

/// For one of the outline's regions.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Memory {
    pub origin: u64,
    pub length: u64,
    /// The next free address.
    pub next: u64,
}

impl Memory {
    /// How far beyond the region something ends that ends at `end`.
    pub fn excess(&self, end: u64) -> u64 {
        end.saturating_sub(self.origin).saturating_sub(self.length)
    }
}

/// The index of the region with this name or alias.
pub fn find(program: &Program, name: &[u8]) -> Option<usize> {
    let regions = &program.sections.placement.outline.regions;
    let aliases = || {
        program.inputs.script.commands.iter().filter_map(|command| match command {
            Command::RegionAlias { alias, region, .. } => Some((alias, region)),
            _ => None,
        })
    };
    // An alias may name an earlier one.
    let name = aliases().rev().fold(name, |name, (alias, region)| if alias == name { region } else { name });
    regions.iter().position(|region| region.name == name)
}

pub fn choose(program: &Program, sections: &[OutputSection], specs: &mut [Spec]) -> Result<()> {
    let outline = &program.sections.placement.outline;
    check_names(program)?;
    let mut previous = (None, None);
    for (section, spec) in
        sections.iter().zip(specs).filter(|(_, spec)| outline.replaces_default || spec.script().is_some())
    {
        let script = spec.script();
        let named = |name: Option<&Vec<u8>>| {
            let Some((name, script)) = name.zip(script) else { return Ok(None) };
            let undeclared = || script.location.error(format_args!("memory region '{}' not declared", name.as_bstr()));
            find(program, name).map(Some).ok_or_else(undeclared)
        };
        spec.region = named(script.and_then(|script| script.region.as_ref()))?;
        spec.load_region = named(script.and_then(|script| script.load_region.as_ref()))?;
        let overlay = spec.description.and_then(|description| description.overlay);
        let has_address = spec.start.is_some()
            || script.is_some_and(|script| script.address.is_some())
            || overlay.is_some_and(|(overlay, _)| overlay.address.is_some());
        if section.is_alloc() && !has_address && outline.replaces_default {
            let inherited = previous.0.filter(|_| spec.is_orphan);
            let by_attributes = || outline.regions.iter().position(|region| accepts(region, section));
            spec.region = spec.region.or(spec.load_region).or(inherited).or_else(by_attributes);
            spec.needs_region = !outline.regions.is_empty();
            let has_load_address = script.is_some_and(|script| script.load_address.is_some())
                || overlay.is_some_and(|(overlay, _)| overlay.load_address.is_some());
            let follows_on = spec.is_orphan || script.is_some_and(|script| script.region.is_some());
            if spec.region == previous.0 && follows_on && !has_load_address {
                spec.load_region = spec.load_region.or(previous.1);
            }
        }
        if section.is_alloc() && (spec.region.is_some() || section.size != 0) {
            previous = (spec.region, spec.load_region);
        }
    }
    Ok(())
}

fn check_names(program: &Program) -> Result<()> {
    let regions = &program.sections.placement.outline.regions;
    let mut names = hashbrown::HashSet::new();
    let repeated = |name: &[u8]| format!("memory region '{}' is already defined", name.as_bstr());
    if let Some(region) = regions.iter().find(|region| !names.insert(&region.name)) {
        return Err(region.location.error(repeated(&region.name)));
    }
    for command in &program.inputs.script.commands {
        let Command::RegionAlias { alias, region, location } = command else { continue };
        if !names.contains(region) {
            return Err(location.error(format_args!("memory region '{}' is not defined", region.as_bstr())));
        } else if !names.insert(alias) {
            return Err(location.error(repeated(alias)));
        }
    }
    Ok(())
}

fn accepts(region: &Region, section: &OutputSection) -> bool {
    let is_writable = section.traits.contains(Traits::WRITE);
    let has_any = |attributes: Attributes| {
        attributes.allocated
            || attributes.read_only && !is_writable
            || attributes.writable && is_writable
            || attributes.executable && section.traits.contains(Traits::EXECUTE)
            || attributes.initialized && section.has_bytes()
    };
    let only_rejects = region.accepts == Attributes::default() && region.rejects != Attributes::default();
    (only_rejects || has_any(region.accepts)) && !has_any(region.rejects)
}

/// `CLASS` and `--enable-non-contiguous-regions`: the input sections to move off the end of the first region that
/// overflows, each with the next slot that would take it.
pub fn spill(material: &Material, plan: &Plan, layout: &Layout) -> Vec<(Content, Slot)> {
    let placement = &material.program.sections.placement;
    if !material.program.config.enable_non_contiguous_regions && placement.outline.classes.is_empty() {
        return Vec::new();
    }
    let mut scratch = Scratch::default();
    let mut next_slot = |part: &super::Part| {
        let (object, section) = material.input_of(part)?;
        let slot = material.spilled.get(&part.content).copied().unwrap_or(section.slot);
        placement.next_slot(&object.file, section.name(object), section.traits.to_elf(), slot, &mut scratch)
    };
    for (full, memory) in layout.regions.iter().enumerate() {
        let (mut moves, mut left) = (Vec::new(), memory.excess(memory.next));
        let is_inside = |(section, spec): &(&OutputSection, &Spec)| {
            spec.region == Some(full) || spec.load_region == Some(full) && section.has_bytes()
        };
        let inside = layout.sections.iter().zip(&plan.specs).filter(is_inside);
        for part in inside.flat_map(|(section, _)| &section.parts).rev().filter(|part| part.size != 0) {
            if left == 0 {
                break;
            } else if let Some(slot) = next_slot(part) {
                moves.push((part.content, slot));
                left = left.saturating_sub(part.size);
            }
        }
        if !moves.is_empty() {
            return moves;
        }
    }
    Vec::new()
}

/// `--print-memory-usage`, in the columns that firmware tools parse.
pub fn usage(program: &Program, layout: &Layout) -> String {
    let size = |bytes: u64| {
        let unit = [(30, "GB"), (20, "MB"), (10, "KB")].into_iter().find(|unit| bytes.trailing_zeros() >= unit.0);
        let (shift, unit) = unit.filter(|_| bytes != 0).unwrap_or((0, "B"));
        format!("{} {unit}", bytes >> shift)
    };
    let mut text = String::from("Memory region         Used Size  Region Size  %age Used\n");
    for (region, memory) in program.sections.placement.outline.regions.iter().zip(&layout.regions) {
        let used = memory.next.saturating_sub(memory.origin);
        let share = if memory.length == 0 { 0.0 } else { used as f64 * 100.0 / memory.length as f64 };
        let name = region.name.to_str_lossy();
        let _ = writeln!(text, "{name:>16}: {:>13}{:>13}{share:>10.2}%", size(used), size(memory.length));
    }
    text
}
