//! Under `-g3`, each header's macros are a COMDAT group that every unit's table imports by a local symbol.
//!
//! A tombstone there would import the wrong macros, so references to a losing copy go to the one that was kept.

use hashbrown::HashMap;

use super::{Fate, ObjectSections};
use crate::elf::LE;
use crate::input::{Files, Object, SymbolId};
use crate::parallel;

pub const NAME: &[u8] = b".debug_macro";

pub fn redirect_losers(files: &Files, objects: &mut [ObjectSections]) {
    let users: Vec<_> = files.objects.iter().zip(objects).filter(|(_, sections)| sections.has_macro_tables).collect();
    let details: Vec<_> = users.iter().map(|(object, _)| object.file.detail()).collect();
    let winners = parallel::map(
        "Find macro tables",
        users.len(),
        |at| details[at],
        |at| {
            let (object, sections) = &users[at];
            let with_fate = tables(object).map(|(signature, header)| (signature, sections.by_header[header]));
            with_fate.filter(|(_, fate)| fate.id().is_some()).collect::<Vec<_>>()
        },
    );
    let winners: HashMap<SymbolId, Fate> = winners.into_iter().flatten().collect();
    parallel::map_items(
        "Redirect macro tables",
        users,
        |at| details[at],
        |_, (object, sections)| {
            for (signature, header) in tables(object) {
                sections.by_header[header] = winners.get(&signature).copied().unwrap_or(sections.by_header[header]);
            }
        },
    );
}

/// The signature and header index of each group that is a macro table.
fn tables(object: &Object) -> impl Iterator<Item = (SymbolId, usize)> {
    object.groups.iter().filter_map(|group| {
        let header = group.members.first()?.get(LE) as usize;
        group.signature().zip((object.elf.section_name(&object.elf.headers[header]) == NAME).then_some(header))
    })
}
