//! The global offset table: addresses and thread-local offsets that code loads, and that the loader may fill in.

use std::ops::Range;

use super::Image;
use super::slots::{Row, Slots};
use crate::elf::{RelocationType, WORD};
use crate::layout::Locator;
use crate::reloc::{self, Needs};
use crate::symbols::{Class, Program};

const ROWS_IN_A_PIECE: usize = 4096;

/// What a word of the GOT holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Fixed(Value),
    /// The symbol's address, plus the load address.
    Rebased,
    /// The loader computes it from the symbol.
    Lookup(RelocationType),
    /// The loader computes it from this module and the value.
    Local(RelocationType, Value),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Value {
    Number(u8),
    Address,
    TlsOffset,
    TpOffset,
}

impl Value {
    #[inline]
    pub fn of(self, slots: &Slots, locator: &Locator, row: u32) -> u64 {
        let base = match self {
            Self::Number(number) => return number.into(),
            Self::Address => 0,
            Self::TlsOffset => locator.layout.tls.start,
            Self::TpOffset => locator.layout.tls.thread_pointer,
        };
        slots.address(locator, row).wrapping_sub(base)
    }
}

/// A symbol's words come in the order of the bits of `Needs`.
#[inline]
pub fn word_count(needs: Needs) -> u32 {
    let bit = |need| u32::from(needs.contains(need));
    bit(Needs::GOT) + bit(Needs::TP_OFFSET) + 2 * (bit(Needs::TLS_PAIR) + bit(Needs::TLS_DESCRIPTOR))
}

/// How far the words for `wanted` are from the first of a symbol that has `needs`.
#[inline]
pub fn words_before(needs: Needs, wanted: Needs) -> u32 {
    word_count(needs & Needs::from_bits_retain(wanted.bits() - 1))
}

#[inline]
fn for_each_word_of(program: &Program, row: &Row, mut visit: impl FnMut(Word)) {
    let (types, mode, is_dynamic) = (&program.files.arch.dynamic, program.mode, row.binding.class.is_dynamic());
    let thread_local = |kind, value, in_executable| match () {
        _ if is_dynamic => Word::Lookup(kind),
        _ if mode.is_shared => Word::Local(kind, value),
        _ => Word::Fixed(in_executable),
    };
    if row.needs.contains(Needs::GOT) {
        visit(match row.binding.class {
            _ if is_dynamic => Word::Lookup(types.glob_dat),
            class if mode.is_pic && !matches!(class, Class::Absolute | Class::Null) => Word::Rebased,
            _ => Word::Fixed(Value::Address),
        });
    }
    if row.needs.contains(Needs::TP_OFFSET) {
        visit(thread_local(types.tp_offset, Value::TlsOffset, Value::TpOffset));
    }
    if row.needs.contains(Needs::TLS_PAIR) {
        // An executable is always module 1.
        visit(thread_local(types.tls_module, Value::Number(0), Value::Number(1)));
        visit(if is_dynamic { Word::Lookup(types.tls_offset) } else { Word::Fixed(Value::TlsOffset) });
    }
    if row.needs.contains(Needs::TLS_DESCRIPTOR) {
        visit(thread_local(types.tls_descriptor, Value::TlsOffset, Value::Number(0)));
        visit(Word::Fixed(Value::Number(0)));
    }
}

pub fn piece_count(slots: &Slots) -> usize {
    slots.rows.len().div_ceil(ROWS_IN_A_PIECE)
}

fn rows_of_piece(slots: &Slots, piece: usize) -> Range<usize> {
    piece * ROWS_IN_A_PIECE..slots.rows.len().min((piece + 1) * ROWS_IN_A_PIECE)
}

/// Calls `visit` with the row, the offset in the GOT and the contents of each word in a piece.
#[inline]
pub fn for_each_word(program: &Program, slots: &Slots, piece: usize, mut visit: impl FnMut(u32, u64, Word)) {
    for row in rows_of_piece(slots, piece) {
        let mut offset = u64::from(slots.numbers[row].got) * WORD;
        for_each_word_of(program, &slots.rows[row], |word| {
            visit(row as u32, offset, word);
            offset += WORD;
        });
    }
}

pub fn piece_sizes(slots: &Slots) -> Vec<u64> {
    let first_word = |row: usize| u64::from(slots.numbers.get(row).map_or(slots.got_words, |numbers| numbers.got));
    let pieces = (0..piece_count(slots)).map(|piece| rows_of_piece(slots, piece));
    pieces.map(|rows| (first_word(rows.end) - first_word(rows.start)) * WORD).collect()
}

pub fn write(image: &Image, piece: usize, out: &mut [u8]) {
    let slots = &image.synthetic.slots;
    let mut places = out.as_chunks_mut().0.iter_mut();
    let (config, descriptor) = (image.program.config, image.program.files.arch.dynamic.tls_descriptor);
    let writes_addends = reloc::writes_addends(config);
    // A descriptor has its addend in its second word.
    let mut carried = 0;
    for_each_word(image.program, slots, piece, |row, _, word| {
        let value = match word {
            Word::Fixed(value) => value.of(slots, image.locator, row) | std::mem::take(&mut carried),
            Word::Rebased if writes_addends || config.pack_relr => slots.address(image.locator, row),
            Word::Local(kind, value) if writes_addends && kind == descriptor => {
                carried = value.of(slots, image.locator, row);
                0
            }
            Word::Local(_, value) if writes_addends => value.of(slots, image.locator, row),
            Word::Rebased | Word::Lookup(_) | Word::Local(..) => 0,
        };
        if let Some(place) = places.next() {
            *place = value.to_le_bytes();
        }
    });
}
