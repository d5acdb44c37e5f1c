//! Finding the live relocations that refer to some global names.

use super::place::Place;
use crate::elf::RelaFields;
use crate::input::{Object, SymbolId};
use crate::live::Live;
use crate::sections::Kind;
use crate::symbols::Program;
use crate::trace;

/// For each of `wanted`, which must be distinct: the places that refer to it, in input order.
pub fn find<'a>(program: &Program<'a>, live: &Live, wanted: &[SymbolId]) -> Vec<Vec<Place<'a>>> {
    let _phase = trace::phase!("Find references");
    let mut ordinals = vec![0u32; program.files.names.id_limit()];
    wanted.iter().zip(1..).for_each(|(id, ordinal)| ordinals[id.index()] = ordinal);
    let position = |id: SymbolId| (ordinals[id.index()] as usize).checked_sub(1);
    let found = program.map_objects("Search relocations", |file| {
        let object: &Object = &program.files.objects[file];
        let mut found = Vec::new();
        if !object.ids.iter().any(|&id| position(id).is_some()) {
            return found;
        }
        let sections = program.sections.objects[file].iter();
        for (_, section) in sections.filter(|&(id, it)| live.has(id) && it.is_alloc() && it.kind != Kind::Unused) {
            found.extend(section.relocs.iter().filter_map(|reloc| {
                let place = Place { object, header: section.header as usize, offset: reloc.offset() };
                Some((position(object.id(reloc.symbol())?)?, place))
            }));
        }
        found
    });
    let mut references = vec![Vec::new(); wanted.len()];
    found.into_iter().flatten().for_each(|(position, place)| references[position].push(place));
    references
}

/// The first few of `places`, and a count of the rest.
pub fn list(places: &[Place]) -> String {
    const SHOWN: usize = 3;
    let mut text: String = places.iter().take(SHOWN).map(|place| place.site("referenced by")).collect();
    if places.len() > SHOWN {
        text += &format!("\n>>> referenced {} more times", places.len() - SHOWN);
    }
    text
}
