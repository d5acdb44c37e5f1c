//! `.rela.dyn` and `.relr.dyn`: what the loader fixes up. Those that only add the load address come first, so that it
//! can apply them in a tight loop, or else are packed into bitmaps.

use super::got::{self, Word};
use super::relocation_format::Format;
use super::slots::Slots;
use super::{Image, write_all};
use crate::elf::{self, RelaFields, RelocationType, WORD};
use crate::layout::{Kept, Layout, Locator, Made, MadeSection, Runs};
use crate::live::DynamicReloc;
use crate::parallel;
use crate::sections::Kind;
use crate::symbols::Program;
use crate::sys::cpu::prefetch_table;
use crate::trace::Detail;

#[derive(Default)]
pub struct Relocations {
    /// Each with its number of relocations.
    pieces: Vec<(Piece, usize)>,
    pub rebase_count: usize,
    /// `None` unless they are packed.
    packed: Option<Vec<u64>>,
}

#[derive(Clone, Copy)]
enum Piece {
    /// By object.
    Rebases(usize),
    Lookups(usize),
    /// By piece of the GOT.
    GotRebases(usize),
    GotLookups(usize),
    Copies,
}

impl Relocations {
    pub fn plan(program: &Program, kept: &Kept, slots: &Slots) -> Self {
        if !program.mode.is_dynamic {
            return Self::default();
        }
        let packs = program.config.pack_relr;
        let count_object = |file| (unpacked_rebases(program, kept, file).count(), lookups(kept, file).count());
        let objects: Vec<_> = match packs || !kept.folds.pairs.is_empty() {
            true => program.map_objects("Count dynamic relocations", count_object),
            false => {
                kept.live.findings.iter().map(|findings| (findings.rebases.len(), findings.lookups.len())).collect()
            }
        };
        let got = parallel::map(
            "Count GOT relocations",
            got::piece_count(slots),
            |_| Detail::None,
            |piece| {
                let (mut rebases, mut lookups) = (0, 0);
                got::for_each_word(program, slots, piece, |_, _, word| {
                    rebases += usize::from(word == Word::Rebased && !packs);
                    lookups += usize::from(matches!(word, Word::Lookup(_) | Word::Local(..)));
                });
                (rebases, lookups)
            },
        );
        let mut pieces: Vec<_> =
            objects.iter().enumerate().map(|(file, counts)| (Piece::Rebases(file), counts.0)).collect();
        pieces.extend(got.iter().enumerate().map(|(piece, counts)| (Piece::GotRebases(piece), counts.0)));
        let rebase_count = pieces.iter().map(|piece| piece.1).sum();
        pieces.extend(got.iter().enumerate().map(|(piece, counts)| (Piece::GotLookups(piece), counts.1)));
        pieces.extend(objects.iter().enumerate().map(|(file, counts)| (Piece::Lookups(file), counts.1)));
        pieces.push((Piece::Copies, slots.copies.variables.len()));
        pieces.retain(|piece| piece.1 != 0);
        Self { pieces, rebase_count, packed: packs.then(Vec::new) }
    }

    pub fn sections(&self, program: &Program) -> impl Iterator<Item = MadeSection> {
        let table = Format::of(program).section(Made::DynamicRelocations, self.pieces.iter().map(|piece| piece.1));
        let packed = self
            .packed
            .as_ref()
            .and_then(|words| MadeSection::whole(Made::PackedRelocations, words.len() * WORD as usize));
        Some(table).filter(|table| !table.is_empty()).into_iter().chain(packed)
    }

    pub fn object_of(&self, piece: usize) -> Option<usize> {
        match self.pieces[piece].0 {
            Piece::Rebases(file) | Piece::Lookups(file) => Some(file),
            _ => None,
        }
    }

    pub fn write(&self, image: &Image, piece: usize, out: &mut [u8]) {
        let Image { program, locator, synthetic, .. } = *image;
        let (types, slots, symbols) = (&program.files.arch.dynamic, &synthetic.slots, &synthetic.dynamic_symbols);
        let mut emit = Format::of(program).writer(out);
        let got = image.layout.address_of(Made::Got);
        if let Piece::Rebases(file) = self.pieces[piece].0 {
            prefetch_table(&image.targets.0[file], 4 * self.pieces[piece].1);
        }
        match self.pieces[piece].0 {
            Piece::Rebases(file) => unpacked_rebases(program, locator.kept, file).for_each(|reloc| {
                let value = image.targets.0[file][reloc.symbol as usize].plus(reloc.addend, locator);
                emit(elf::rela(place_of(locator, file, reloc), types.relative, 0, value.unwrap_or(0)));
            }),
            Piece::Lookups(file) => lookups(locator.kept, file).for_each(|reloc| {
                let index = program.files.objects[file].id(reloc.symbol as usize).map_or(0, |id| symbols.index_of(id));
                let kind = program.config.z.ifunc_noplt.then(|| input_type(program, reloc)).flatten();
                emit(elf::rela(place_of(locator, file, reloc), kind.unwrap_or(types.word), index, reloc.addend));
            }),
            Piece::GotRebases(piece) => got::for_each_word(program, slots, piece, |row, offset, word| {
                if word == Word::Rebased {
                    emit(elf::rela(got + offset, types.relative, 0, slots.address(locator, row)));
                }
            }),
            Piece::GotLookups(piece) => got::for_each_word(program, slots, piece, |row, offset, word| match word {
                Word::Lookup(kind) => emit(elf::rela(
                    got + offset,
                    kind,
                    slots.rows[row as usize].id.map_or(0, |id| symbols.index_of(id)),
                    0,
                )),
                Word::Local(kind, value) => emit(elf::rela(got + offset, kind, 0, value.of(slots, locator, row))),
                Word::Fixed(_) | Word::Rebased => {}
            }),
            Piece::Copies => slots.copies.variables.iter().for_each(|&id| {
                emit(elf::rela(
                    slots.copies.place(image.layout, id).unwrap_or_default().address,
                    types.copy,
                    symbols.index_of(id),
                    0,
                ));
            }),
        }
    }

    /// Packs the relocations for this layout, and says whether they now need more room than it gave them.
    pub fn pack(&mut self, program: &Program, kept: &Kept, runs: &Runs, layout: &Layout, slots: &Slots) -> bool {
        let Some(words) = &mut self.packed else { return false };
        let locator = Locator::new(program, kept, runs, layout);
        let by_object = program.map_objects("Locate packed relocations", |file| {
            let packable = kept.live.findings[file]
                .rebases
                .iter()
                .filter(|reloc| kept.has(reloc.section) && is_packable(program, reloc));
            packable.map(|reloc| place_of(&locator, file, reloc)).collect::<Vec<_>>()
        });
        let mut addresses = by_object.concat();
        for piece in 0..got::piece_count(slots) {
            got::for_each_word(program, slots, piece, |_, offset, word| {
                addresses.extend((word == Word::Rebased).then(|| layout.address_of(Made::Got) + offset));
            });
        }
        addresses.sort_unstable();
        addresses.dedup();
        let room = words.len();
        *words = encode(&addresses);
        // Never shrinking keeps the size from swinging. An empty bitmap does nothing.
        words.resize(words.len().max(room), 1);
        words.len() > room
    }

    pub fn is_packed(&self) -> bool {
        self.packed.is_some()
    }

    pub fn write_packed(&self, out: &mut [u8]) {
        write_all(out, self.packed.iter().flatten().map(|word| word.to_le_bytes()));
    }
}

fn is_packable(program: &Program, reloc: &DynamicReloc) -> bool {
    program.config.pack_relr && reloc.offset.is_multiple_of(2) && {
        let section = program.sections.get(reloc.section);
        section.align_log2 > 0 && section.kind == Kind::Plain
    }
}

fn unpacked_rebases<'a>(program: &'a Program, kept: &'a Kept, file: usize) -> impl Iterator<Item = &'a DynamicReloc> {
    kept.live.findings[file]
        .rebases
        .iter()
        .filter(|reloc| !kept.folds.has(reloc.section) && !is_packable(program, reloc))
}

fn lookups<'a>(kept: &'a Kept, file: usize) -> impl Iterator<Item = &'a DynamicReloc> {
    kept.live.findings[file].lookups.iter().filter(|reloc| !kept.folds.has(reloc.section))
}

/// The type of the relocation that the loader's stands for.
fn input_type(program: &Program, reloc: &DynamicReloc) -> Option<RelocationType> {
    let all = program.sections.get(reloc.section).relocs;
    let (before, rest) = all.split_at(all.partition_point(|input| input.offset() < reloc.offset));
    let is_same = |input: &&elf::Rela| (input.offset(), input.symbol()) == (reloc.offset, reloc.symbol as usize);
    rest.iter().chain(before).find(is_same).map(RelaFields::kind)
}

#[inline]
fn place_of(locator: &Locator, file: usize, reloc: &DynamicReloc) -> u64 {
    // No other section with relocations is reshaped, so its record need not be read.
    if !locator.kept.live.findings[file].loader_writes_unwind_tables {
        return locator.section(reloc.section).unwrap_or_default().address.wrapping_add(reloc.offset);
    }
    locator.offset(reloc.section, reloc.offset).unwrap_or_default().address
}

/// An even word is an address. Each odd word after it is a bitmap for the next 63 words.
fn encode(addresses: &[u64]) -> Vec<u64> {
    let (mut words, mut addresses) = (Vec::new(), addresses.iter().copied().peekable());
    while let Some(first) = addresses.next() {
        words.push(first);
        for base in (0..).map(|window| first.wrapping_add(WORD + window * 63 * WORD)) {
            let is_covered = |address: &u64| {
                address.wrapping_sub(base) < 63 * WORD && address.wrapping_sub(base).is_multiple_of(WORD)
            };
            let bitmap = std::iter::from_fn(|| addresses.next_if(is_covered))
                .fold(1, |bits, address| bits | 2 << ((address - base) / WORD));
            if bitmap == 1 {
                break;
            }
            words.push(bitmap);
        }
    }
    words
}
