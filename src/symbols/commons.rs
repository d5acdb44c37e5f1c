//! Common symbols: of those with one name, the largest gets space, with the strictest alignment of them all.

use super::global::{Claim, Rank};
use super::{Flags, Global, Owner};
use crate::elf::SymFields;
use crate::input::{Files, Object};
use crate::sections::{Contents, Kind, LARGEST_SECTION, ObjectSections, Section, Sections};

pub fn merge(files: &Files, sections: &mut Sections, globals: &[Global]) {
    let commons = || {
        files.objects.iter().enumerate().flat_map(|(file, object)| {
            object
                .commons
                .iter()
                .filter_map(move |&index| Some((file, index as usize, &globals[object.id(index as usize)?.index()])))
        })
    };
    for (file, index, global) in commons().filter(|(.., global)| global.claim().has_rank(Rank::Common)) {
        if global.owner().sym(files).is_some_and(|best| files.objects[file].elf.symbols[index].size() > best.size()) {
            global.overrule(Claim::new(Rank::Common, file, index));
        }
    }
    for (file, index, global) in commons().filter(|&(file, index, global)| global.owner() != Owner::Object(file, index))
    {
        let loser = space(files, sections, file, index);
        loser.kind = Kind::Unused;
        let align_log2 = loser.align_log2;
        if let (Owner::Object(file, index), true) = (global.owner(), global.claim().has_rank(Rank::Common)) {
            let winner = space(files, sections, file, index);
            winner.align_log2 = winner.align_log2.max(align_log2);
        }
    }
    if commons().any(|(.., global)| global.flags().contains(Flags::IN_LIBRARY)) {
        make_room_for_libraries(files, sections, globals);
    }
}

/// A library whose variable is overridden by a common symbol goes on using all the bytes that it declared.
fn make_room_for_libraries(files: &Files, sections: &mut Sections, globals: &[Global]) {
    for (symbol, id) in files.libraries.iter().flat_map(|library| library.symbols.iter().zip(&library.ids)) {
        let (sym, global) = (symbol.sym, &globals[id.index()]);
        if let Owner::Object(file, index) = global.owner()
            && global.claim().has_rank(Rank::Common)
            && !sym.is_undefined()
            && !sym.is_function()
        {
            let winner = space(files, sections, file, index);
            winner.contents = Contents::Zeros(winner.size().max(sym.size().min(LARGEST_SECTION)));
        }
    }
}

/// The position of the section that holds the common symbol at `index`.
pub fn position(object: &Object, sections: &ObjectSections, index: usize) -> u32 {
    sections.commons.start + object.commons.partition_point(|&earlier| (earlier as usize) < index) as u32
}

fn space<'a>(files: &Files, sections: &'a mut Sections, file: usize, index: usize) -> &'a mut Section {
    let position = position(&files.objects[file], &sections.objects[file], index);
    &mut sections.objects[file].sections[position as usize]
}
