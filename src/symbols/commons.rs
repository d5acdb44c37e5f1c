//! Common symbols: of those with one name, the largest gets space, with the strictest alignment of them all.

use super::global::{Claim, Rank};
use super::{Global, Owner};
use crate::elf::SymFields;
use crate::input::{Files, Object};
use crate::sections::{Kind, ObjectSections, Section, Sections};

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
}

/// The position of the section that holds the common symbol at `index`.
pub fn position(object: &Object, sections: &ObjectSections, index: usize) -> u32 {
    sections.commons.start + object.commons.partition_point(|&earlier| (earlier as usize) < index) as u32
}

fn space<'a>(files: &Files, sections: &'a mut Sections, file: usize, index: usize) -> &'a mut Section {
    let position = position(&files.objects[file], &sections.objects[file], index);
    &mut sections.objects[file].sections[position as usize]
}
