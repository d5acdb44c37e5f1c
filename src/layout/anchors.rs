//! The values of linker-defined symbols.

use hashbrown::HashMap;

use super::values::Values;
use super::{Layout, Made, OutputSection, Place};
use crate::sections::Traits;
use crate::symbols::{Anchor, Class, Program};

/// Takes the assigned symbols from the pass that has just ended, and computes the others.
pub fn update(program: &Program, layout: &mut Layout, values: &Values) {
    if program.symbols.linker_defined.is_empty() {
        return;
    }
    let by_name = layout.sections_by_name();
    let places = program.symbols.linker_defined.iter().enumerate().map(|(index, symbol)| match symbol.anchor {
        Anchor::Assigned { .. } if symbol.class == Class::Absolute => Place { section: 0, ..values.place(index) },
        Anchor::Assigned { .. } => values.place(index),
        anchor => layout.anchor(program, anchor, &by_name),
    });
    layout.linker_places = places.collect();
}

impl Layout {
    /// The number of the first section with each name that has any contents.
    fn sections_by_name(&self) -> HashMap<&'static [u8], u32> {
        let filled = self.numbered().filter(|(_, section)| section.size != 0 || !section.parts.is_empty());
        filled.rev().map(|(index, section)| (section.name, index)).collect()
    }

    fn anchor(&self, program: &Program, anchor: Anchor, by_name: &HashMap<&[u8], u32>) -> Place {
        let edge = |(index, section): (u32, &OutputSection), is_end: bool| Place {
            address: if is_end { section.end() } else { section.address },
            section: index,
        };
        let named = |name: &[u8], is_end| {
            by_name.get(name).map(|&index| edge((index, &self.sections[index as usize - 1]), is_end))
        };
        let end_of_last = |is_wanted: &dyn Fn(&OutputSection) -> bool| {
            let mut loaded = self.numbered().filter(|(_, section)| match section.parts.is_empty() {
                true => section.takes_memory(),
                false => section.is_alloc() && !section.is_tls_zeros(),
            });
            loaded.rfind(|(_, section)| is_wanted(section)).map(|found| edge(found, true))
        };
        let is_small = |section: &OutputSection| !section.traits.contains(Traits::LARGE);
        let data_end = || end_of_last(&|section| section.has_bytes() && is_small(section));
        let place = match anchor {
            Anchor::FileHeader | Anchor::Assigned { .. } => None,
            Anchor::Start(name) => named(name, false),
            Anchor::End(name) => named(name, true),
            Anchor::Bound { section, is_end } => named(section, is_end),
            Anchor::GotBase => self.got_start(program),
            Anchor::CodeEnd => end_of_last(&|section| section.traits.contains(Traits::EXECUTE) && is_small(section)),
            Anchor::DataEnd => data_end(),
            Anchor::BssStart => named(b".bss", false).or_else(data_end),
            Anchor::ImageEnd => end_of_last(&is_small),
            // A program with a `.dynamic` section finds them there, and must not apply them twice.
            Anchor::IfuncRelocations { is_end } => self.made(Made::PltRelocations).map(|table| {
                let size = if is_end && !program.mode.is_dynamic { table.size } else { 0 };
                Place { address: table.start.address + size, ..table.start }
            }),
            Anchor::TlsModuleBase => {
                let first = self.numbered().find(|(_, section)| section.traits.contains(Traits::TLS));
                first.map(|(section, _)| Place { address: self.tls.module_base, section })
            }
        };
        place.unwrap_or(Place { address: self.base, section: 1 })
    }

    /// The address that `_GLOBAL_OFFSET_TABLE_` has, or would have.
    pub fn got_base(&self, program: &Program) -> u64 {
        self.got_start(program).map_or(self.base, |start| start.address)
    }

    fn got_start(&self, program: &Program) -> Option<Place> {
        self.made(if program.files.arch.got_base_is_got_plt { Made::GotPlt } else { Made::Got }).map(|got| got.start)
    }
}
