//! Identical code folding.
//!
//! Two sections fold if their bytes and relocations are equal and their targets fold in turn. A digest of all but the
//! targets that might fold proposes classes, a comparison confirms them, and `refine` splits them by those targets.

mod candidates;
mod refine;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::args::Icf;
use crate::eh_frame::Frames;
use crate::elf::{Rela, RelaFields};
use crate::interner::{BATCH, Interner};
use crate::live::Live;
use crate::merge::Merged;
use crate::sections::{Kind, SectionId};
use crate::symbols::{Binding, Bindings, Class, Form, Program};
use crate::sys::cpu::{prefetch_start, prefetch_table};
use crate::{parallel, trace};

#[derive(Default)]
pub struct Folds {
    /// Each removed section with the one that stands in for it, in input order of the removed.
    pub pairs: Vec<(SectionId, SectionId)>,
    /// By section; empty without ICF.
    is_folded: Vec<bool>,
}

impl Folds {
    #[inline]
    pub fn has(&self, id: SectionId) -> bool {
        self.is_folded.get(id.index()).is_some_and(|&is_folded| is_folded)
    }
}

struct Comparer<'a> {
    program: &'a Program<'a>,
    bindings: &'a Bindings,
    frames: &'a Frames,
    merged: &'a Merged,
    is_candidate: Vec<AtomicBool>,
}

/// All about a section but its bytes.
#[derive(Default, PartialEq, Eq)]
struct Description {
    words: Vec<u64>,
    unwind_bytes: Vec<u8>,
}

/// A section that has a twin so far.
struct Suspect {
    id: SectionId,
    /// The first section with the same description.
    twin: SectionId,
    /// Its targets that might fold.
    edges: Vec<SectionId>,
}

pub fn fold_identical(program: &Program, bindings: &Bindings, frames: &Frames, live: &Live, merged: &Merged) -> Folds {
    if program.config.icf == Icf::None {
        return Folds::default();
    }
    let _phase = trace::phase!("ICF");
    let (candidates, is_candidate) = candidates::find(program, bindings, frames, live);
    let comparer = Comparer { program, bindings, frames, merged, is_candidate };

    let interner = Interner::new(candidates.iter().map(Vec::len).sum());
    let detail = |file| program.detail(file);
    let digests =
        parallel::map_with("Hash sections", candidates.len(), detail, Description::default, |scratch, file| {
            prefetch_table(&bindings.0[file], 8 * candidates[file].len());
            comparer.intern_digests(&candidates[file], &interner, scratch)
        });
    let digest_limit = interner.finish().id_limit();
    let counts: Vec<AtomicU32> = parallel::table(digest_limit);
    let first_with: Vec<AtomicU32> = parallel::table(digest_limit);
    program.map_objects("Count twins", |file| {
        for (&id, &digest) in candidates[file].iter().zip(&digests[file]) {
            counts[digest as usize].fetch_add(1, Relaxed);
            first_with[digest as usize].fetch_max(!id.0, Relaxed);
        }
    });
    let suspects =
        parallel::map_with("Compare sections", candidates.len(), detail, Default::default, |scratch, file| {
            let repeated = candidates[file]
                .iter()
                .zip(&digests[file])
                .filter(|&(_, &digest)| counts[digest as usize].load(Relaxed) > 1);
            let confirm = |(&id, &digest): (_, &u32)| {
                comparer.confirm(id, SectionId(!first_with[digest as usize].load(Relaxed)), scratch)
            };
            repeated.filter_map(confirm).collect::<Vec<_>>()
        });

    let suspects: Vec<Suspect> = suspects.into_iter().flatten().collect();
    let pairs = refine::equal_pairs(&suspects, program.sections.id_limit());
    let mut is_folded = vec![false; program.sections.id_limit()];
    pairs.iter().for_each(|pair| is_folded[pair.0.index()] = true);
    Folds { pairs, is_folded }
}

impl Comparer<'_> {
    /// A number for each section, which is the same for sections whose descriptions and bytes hash alike.
    fn intern_digests(&self, sections: &[SectionId], interner: &Interner, scratch: &mut Description) -> Vec<u32> {
        let digest = |(at, &id): (usize, &SectionId)| {
            if let Some(ahead) = sections.get(at + 2).map(|&id| self.program.sections.get(id)) {
                prefetch_start(ahead.bytes());
                prefetch_start(ahead.relocs);
            }
            self.describe(id, scratch, &mut |_| {});
            let seed = xxh3_64(bytemuck::cast_slice(&scratch.words)) ^ xxh3_64(&scratch.unwind_bytes);
            xxh3_64_with_seed(&xxh3_64(self.program.sections.get(id).bytes()).to_le_bytes(), seed).to_le_bytes()
        };
        let digests: &'static [[u8; 8]] = sections.iter().enumerate().map(digest).collect::<Vec<_>>().leak();
        let (mut writer, mut numbers) = (interner.writer(), Vec::with_capacity(digests.len()));
        for batch in digests.chunks(BATCH) {
            let batch: Vec<&[u8]> = batch.iter().map(|digest| &digest[..]).collect();
            numbers.extend(writer.intern(&batch, 0).iter().map(|found| found.id));
        }
        numbers
    }

    fn confirm(&self, id: SectionId, twin: SectionId, [ours, theirs]: &mut [Description; 2]) -> Option<Suspect> {
        let mut edges = Vec::new();
        self.describe(id, ours, &mut |target| edges.push(target));
        if id != twin {
            self.describe(twin, theirs, &mut |_| {});
            let sections = self.program.sections;
            (ours == theirs && sections.get(id).bytes() == sections.get(twin).bytes()).then_some(())?;
        }
        Some(Suspect { id, twin, edges })
    }

    fn describe(&self, id: SectionId, out: &mut Description, edge: &mut impl FnMut(SectionId)) {
        let file = self.program.sections.owner(id);
        let (sections, frames) = (&self.program.sections.objects[file], &self.frames.0[file]);
        let section = sections.get(id);
        out.words.clear();
        out.unwind_bytes.clear();
        let shape = u64::from(section.slot.0) << 8 | u64::from(section.align_log2);
        out.words.extend([shape, section.traits.to_elf().0, section.relocs.len() as u64]);
        self.describe_relocs(file, section.relocs, 0, out, edge);
        for fde in frames.of_section(id.0 - sections.first_id) {
            // An FDE's second word is only the distance to its CIE.
            for record in [fde, frames.cie_of(fde)] {
                out.words.push(u64::from(record.size) << 32 | record.relocs.len() as u64);
                out.unwind_bytes.extend_from_slice(&frames.bytes(record)[8..]);
                self.describe_relocs(file, frames.relocs(record), record.offset.into(), out, edge);
            }
        }
    }

    #[inline]
    fn describe_relocs(
        &self,
        file: usize,
        relocs: &[Rela],
        base: u64,
        out: &mut Description,
        edge: &mut impl FnMut(SectionId),
    ) {
        for reloc in relocs {
            let place = reloc.offset().wrapping_sub(base) << 16 | u64::from(reloc.kind().0);
            let (target, offset, addend) = self.target(file, reloc, edge);
            out.words.extend([place, target, offset, addend]);
        }
    }

    /// What a relocation refers to, the offset in that, and what is left of its addend.
    #[inline]
    fn target(&self, file: usize, reloc: &Rela, edge: &mut impl FnMut(SectionId)) -> (u64, u64, u64) {
        const SYMBOL: u64 = 1 << 62;
        const PIECE: u64 = 2 << 62;
        const CANDIDATE: u64 = 3 << 62;
        let (symbol, addend) = (reloc.symbol(), reloc.addend());
        let is_fixed = |binding: &&Binding| {
            binding.section.is_some() && !binding.class.is_dynamic() && binding.class != Class::Ifunc
        };
        let in_section = self.bindings.0[file].get(symbol).filter(is_fixed).and_then(|binding| match binding.form {
            Form::Plain if self.is_candidate[binding.section.index()].load(Relaxed) => {
                edge(binding.section);
                Some((CANDIDATE, binding.offset, addend))
            }
            Form::Plain => Some((binding.section.0.into(), binding.offset, addend)),
            form => {
                let used = if form == Form::ReshapedSection { addend } else { 0 };
                let (index, offset) = self.piece(binding.section, binding.offset.wrapping_add(used))?;
                Some((PIECE | index, offset, addend - used))
            }
        });
        in_section.unwrap_or_else(|| {
            let name = self.program.files.objects[file]
                .id(symbol)
                .map_or((file as u64 + 1) << 32 | symbol as u64, |id| id.0.into());
            (SYMBOL | name, 0, addend)
        })
    }

    fn piece(&self, id: SectionId, offset: u64) -> Option<(u64, u64)> {
        let section = Some(self.program.sections.get(id)).filter(|section| section.kind == Kind::Mergeable)?;
        let home = self.merged.locate(self.merged.index(self.program.sections.owner(id), section), offset)?;
        Some((home.section.into(), home.offset))
    }
}
