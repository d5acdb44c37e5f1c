//! `.gdb_index`, which tells gdb the unit that defines a name or covers an address, so that it need not read them all.
//!
//! ```text
//! header | compilation units | type units | address ranges | hash table of names | lists of units | names
//! ```
//!
//! All but the header and the hash table are written object by object. Its size does not depend on addresses.

mod names;
mod units;

use names::Names;
use units::Units;

use crate::diagnostic::{self, Result};
use crate::layout::{Kept, Locator, Made, MadeSection};
use crate::symbols::{Bindings, Program};
use crate::{ensure, trace};

/// Version 8 would promise that a type's name leads to its type unit. Compilers list it with the unit that uses it.
const VERSION: u32 = 7;
/// A name's entry has 24 bits for its unit.
const MOST_UNITS: usize = 1 << 24;

/// The index takes their place.
pub const NAME_SECTIONS: [&[u8]; 2] = [b".debug_gnu_pubnames", b".debug_gnu_pubtypes"];

#[derive(Default)]
pub struct GdbIndex {
    objects: Vec<Units>,
    /// For each object, the number of its first compilation unit.
    first_units: Vec<u32>,
    names: Names,
    /// Each with its size. Empty if the output has no index.
    pieces: Vec<(Area, usize, u64)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Area {
    Header,
    CompilationUnits,
    TypeUnits,
    Addresses,
    HashTable,
    Lists,
    Names,
}

pub fn build(program: &Program, bindings: &Bindings, kept: &Kept) -> Result<GdbIndex> {
    if !program.config.gdb_index {
        return Ok(GdbIndex::default());
    }
    let _phase = trace::phase!("Create gdb index");
    let read = program.map_objects("Read units", |file| Units::read(program, &bindings.0[file], kept, file));
    let (mut objects, mut first_units, mut count) = (Vec::new(), Vec::new(), 0);
    for (units, object) in read.into_iter().zip(&program.files.objects) {
        let units = match units {
            Ok(units) => units,
            // gdb trusts an index to be complete, and does well enough without one.
            Err(fault) => {
                diagnostic::warn(format_args!(
                    "{}: invalid debug information ({fault}); no .gdb_index is made",
                    object.file
                ));
                return Ok(GdbIndex::default());
            }
        };
        first_units.push(count as u32);
        count += units.compilations.len();
        objects.push(units);
    }
    if count == 0 {
        return Ok(GdbIndex::default());
    }
    ensure!(count <= MOST_UNITS, "--gdb-index: more than {MOST_UNITS} compilation units");
    // gdb looks for all type units in one section.
    if objects.iter().flat_map(|units| &units.types).any(|unit| unit.is_in_types_section) {
        objects.iter_mut().for_each(|units| units.types.retain(|unit| unit.is_in_types_section));
    }
    let names = Names::gather(program, &objects, &first_units)?;
    let mut index = GdbIndex { objects, first_units, names, pieces: Vec::new() };
    index.cut_pieces();
    let size: u64 = index.pieces.iter().map(|piece| piece.2).sum();
    ensure!(size <= u32::MAX.into(), "--gdb-index: the index would be larger than 4 GiB");
    Ok(index)
}

impl GdbIndex {
    fn cut_pieces(&mut self) {
        self.pieces = vec![(Area::Header, 0, 24)];
        self.pieces.extend(self.names.table_pieces().enumerate().map(|(at, size)| (Area::HashTable, at, size)));
        for (file, units) in self.objects.iter().enumerate() {
            let (lists, names) = self.names.sizes(file);
            let sizes = [
                (Area::CompilationUnits, 16 * units.compilations.len() as u64),
                (Area::TypeUnits, 24 * units.types.len() as u64),
                (Area::Addresses, 20 * units.ranges.len() as u64),
                (Area::Lists, lists),
                (Area::Names, names),
            ];
            self.pieces.extend(sizes.into_iter().filter(|size| size.1 != 0).map(|(area, size)| (area, file, size)));
        }
        self.pieces.sort_by_key(|piece| piece.0);
    }

    pub fn section(&self) -> Option<MadeSection> {
        (!self.pieces.is_empty())
            .then(|| MadeSection::new(Made::GdbIndex, self.pieces.iter().map(|piece| piece.2).collect()))
    }

    pub fn write(&self, locator: &Locator, piece: usize, mut out: &mut [u8]) {
        let (area, index, _) = self.pieces[piece];
        let offset_in_section = |unit: &units::Unit| {
            let place = locator.offset(unit.section, unit.offset).unwrap_or_default();
            let section = locator.layout.sections.get((place.section as usize).wrapping_sub(1));
            place.address.wrapping_sub(section.map_or(0, |section| section.address))
        };
        match area {
            Area::Header => {
                let start_of =
                    |area| self.pieces.iter().filter(|piece| piece.0 < area).map(|piece| piece.2 as u32).sum();
                put(&mut out, &VERSION.to_le_bytes());
                for area in [Area::CompilationUnits, Area::TypeUnits, Area::Addresses, Area::HashTable, Area::Lists] {
                    put(&mut out, &u32::to_le_bytes(start_of(area)));
                }
            }
            Area::CompilationUnits => {
                for unit in &self.objects[index].compilations {
                    put(&mut out, [offset_in_section(unit), unit.size].map(u64::to_le_bytes).as_flattened());
                }
            }
            Area::TypeUnits => {
                for unit in &self.objects[index].types {
                    let words = [offset_in_section(&unit.unit), unit.type_offset, unit.signature];
                    put(&mut out, words.map(u64::to_le_bytes).as_flattened());
                }
            }
            Area::Addresses => {
                for range in &self.objects[index].ranges {
                    let start = locator.offset(range.section, range.offset).unwrap_or_default().address;
                    put(&mut out, [start, start.wrapping_add(range.size)].map(u64::to_le_bytes).as_flattened());
                    put(&mut out, &(self.first_units[index] + range.unit).to_le_bytes());
                }
            }
            Area::HashTable => self.names.write_table(index, out),
            Area::Lists => self.names.write_lists(index, out),
            Area::Names => self.names.write_names(index, out),
        }
    }
}

/// Fills the start of `out`, and leaves the rest in it.
#[inline]
fn put(out: &mut &mut [u8], bytes: &[u8]) {
    let (start, rest) = std::mem::take(out).split_at_mut(bytes.len());
    start.copy_from_slice(bytes);
    *out = rest;
}
