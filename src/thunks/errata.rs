//! Finding the instructions that must be moved out of a harmful sequence.
//!
//! The search reads only the addresses at which an erratum can strike, and looks at relocations and symbols only where
//! it has found something.

use super::{PlacedRun, Stretch, Survey};
use crate::arch::{Action, Erratum};
use crate::elf::{self, Rela, RelaFields, SymFields};
use crate::input::Object;
use crate::layout::Place;
use crate::sections::{Kind, SectionId, Traits};
use crate::trace::Detail;
use crate::{parallel, with_relocator};

#[derive(Clone, Copy)]
pub struct Moved {
    pub section: SectionId,
    pub offset: u64,
    /// Its relocation, if it has one.
    pub relocs: &'static [Rela],
    /// Where it would have been.
    pub place: Place,
}

/// For each stretch of the last layout, its runs and what they held. One that has not moved is not searched again.
#[derive(Default)]
pub struct Known(Vec<(Vec<PlacedRun>, Vec<Moved>)>);

impl Known {
    pub(super) fn find(&mut self, errata: &[&Erratum], survey: &Survey, stretches: &[Stretch]) -> Vec<Moved> {
        let search_one = |index: usize| {
            let runs: Vec<_> = stretches[index].runs().collect();
            let known = self.0.get(index).filter(|known| known.0 == runs);
            (runs, known.map_or_else(|| search(errata, survey, &stretches[index]), |known| known.1.clone()))
        };
        let count = if errata.is_empty() { 0 } else { stretches.len() };
        self.0 = parallel::map("Find errata", count, |_| Detail::None, search_one);
        self.0.iter().flat_map(|known| &known.1).copied().collect()
    }
}

fn search(errata: &[&Erratum], survey: &Survey, stretch: &Stretch) -> Vec<Moved> {
    let (locator, mut found) = (survey.locator, Vec::new());
    let start_of = |id| locator.section(id).unwrap_or_default().address;
    for erratum in errata {
        for (file, index, run) in stretch.runs() {
            let mut suspect = (erratum.next_suspect)(run.start);
            while run.contains(&suspect) {
                let members = locator.runs.members(file, index);
                let id = members[members.partition_point(|&id| start_of(id) <= suspect) - 1];
                let (section, start) = (locator.program.sections.objects[file as usize].get(id), start_of(id));
                let is_code = section.kind == Kind::Plain && section.traits.contains(Traits::EXECUTE);
                let code = if is_code { section.bytes() } else { &[] };
                loop {
                    let rest = code.get((suspect - start) as usize..).unwrap_or_default();
                    found.extend((erratum.movable)(rest).map(|distance| Moved {
                        section: id,
                        offset: suspect + distance - start,
                        relocs: &[],
                        place: Place { address: suspect + distance, section: stretch.section },
                    }));
                    suspect = (erratum.next_suspect)(suspect + 1);
                    if suspect.wrapping_sub(start) >= code.len() as u64 {
                        break;
                    }
                }
            }
        }
    }
    found.sort_unstable_by_key(|moved| (moved.section, moved.offset));
    let owner = |moved: &Moved| locator.program.sections.owner(moved.section);
    let objects = found.chunk_by_mut(|one, other| owner(one) == owner(other));
    objects.flat_map(|of_object| confirm(survey, owner(&of_object[0]), of_object)).collect()
}

/// Attaches relocations, and leaves out what is really data or will be rewritten into something harmless.
fn confirm(survey: &Survey, file: usize, found: &mut [Moved]) -> Vec<Moved> {
    let (program, mut confirmed) = (survey.locator.program, Vec::new());
    let marks = mapping_symbols(&program.files.objects[file]);
    for of_section in found.chunk_by_mut(|one, other| one.section == other.section) {
        let section = program.sections.get(of_section[0].section);
        for reloc in section.relocs {
            if let Ok(at) = of_section.binary_search_by_key(&reloc.offset(), |moved| moved.offset) {
                of_section[at].relocs = std::slice::from_ref(reloc);
            }
        }
        let is_data = |moved: &Moved| {
            let before = &marks[..marks.partition_point(|mark| (mark.0, mark.1) <= (section.header, moved.offset))];
            before.last().is_some_and(|mark| mark.0 == section.header && mark.2 == Mark::Data)
        };
        let is_rewritten = |moved: &Moved| {
            moved.relocs.first().and_then(|reloc| survey.bindings.0[file].get(reloc.symbol())).is_some_and(|binding| {
                let decision = with_relocator!(program.files.arch, R => {
                    survey.decisions.get::<R>(false, binding.class, section.bytes(), moved.relocs)
                });
                matches!(decision.action, Action::GotToDirect | Action::ToInitialExec | Action::ToLocalExec)
            })
        };
        confirmed.extend(of_section.iter().filter(|moved| !is_data(moved) && !is_rewritten(moved)));
    }
    confirmed
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Data,
    Code,
}

/// `$d` and `$x` say where data and code start in a section. Sorted by header index and offset.
fn mapping_symbols(object: &Object) -> Vec<(u32, u64, Mark)> {
    let locals = object.elf.symbols[..object.elf.first_global].iter().enumerate();
    let mut marks: Vec<_> = (locals.filter(|(_, sym)| sym.st_type() == elf::STT_NOTYPE))
        .filter_map(|(index, sym)| {
            let mark = match object.elf.symbol_names.get(sym.name_offset() as usize..)? {
                [b'$', b'd', 0 | b'.', ..] => Mark::Data,
                [b'$', b'x', 0 | b'.', ..] => Mark::Code,
                _ => return None,
            };
            Some((object.elf.section_index(index, sym)? as u32, sym.value(), mark))
        })
        .collect();
    marks.sort_unstable();
    marks
}
