//! What one object's debug information says about its units: where they are, the code that they cover, and their names.
//!
//! Only each unit's header and first entry are read. Addresses are not known yet, so a relocation gives a stand-in
//! that holds a section's ID above an offset.

use gimli::{AttributeValue, EndianSlice, LittleEndian, Reader as _, UnitType};

use super::NAME_SECTIONS;
use crate::elf::{Rela, RelaFields};
use crate::layout::Kept;
use crate::sections::{Section, SectionId, Traits};
use crate::symbols::{Binding, Program};

const OFFSET_BITS: u32 = 34;
/// Stands for every section that is not in the output. Zero would end a list.
const NOWHERE: u64 = 1 << 63;

type Reader<'a> = gimli::RelocateReader<EndianSlice<'static, LittleEndian>, Relocations<'a>>;
type Header<'a> = gimli::UnitHeader<Reader<'a>>;

#[derive(Default)]
pub struct Units {
    pub compilations: Vec<Unit>,
    pub types: Vec<TypeUnit>,
    pub ranges: Vec<CodeRange>,
    /// Each with its index in `compilations`.
    pub name_sets: Vec<(u32, NameSet)>,
}

pub struct Unit {
    pub section: SectionId,
    pub offset: u64,
    pub size: u64,
}

pub struct TypeUnit {
    pub unit: Unit,
    pub type_offset: u64,
    pub signature: u64,
    /// DWARF 4 has `.debug_types`, and DWARF 5 uses `.debug_info`.
    pub is_in_types_section: bool,
}

pub struct CodeRange {
    pub section: SectionId,
    /// An index of the object's compilation units.
    pub unit: u32,
    pub offset: u64,
    pub size: u64,
}

/// Entries of an offset, a byte that tells the kind and scope, and a name. An offset of zero ends them.
#[derive(Clone, Copy)]
pub struct NameSet {
    pub entries: &'static [u8],
    pub offset_size: usize,
}

#[derive(Debug, Clone, Copy)]
struct Relocations<'a> {
    /// Sorted by offset.
    relocs: &'static [Rela],
    bindings: &'a [Binding],
}

impl Relocations<'_> {
    /// The section and offset that the word at `offset` refers to.
    fn target(&self, offset: usize) -> Option<(SectionId, u64)> {
        let reloc = &self.relocs[self.relocs.binary_search_by_key(&(offset as u64), Rela::offset).ok()?];
        let binding = self.bindings.get(reloc.symbol())?;
        Some((binding.section, binding.offset.wrapping_add(reloc.addend())))
    }
}

impl gimli::Relocate for Relocations<'_> {
    fn relocate_address(&self, offset: usize, value: u64) -> gimli::Result<u64> {
        Ok(self.target(offset).map_or(value, |(section, offset)| match section.is_some() {
            true => (u64::from(section.0 + 1) << OFFSET_BITS).wrapping_add(offset),
            false => NOWHERE,
        }))
    }

    fn relocate_offset(&self, offset: usize, value: usize) -> gimli::Result<usize> {
        Ok(self.target(offset).map_or(value, |target| target.1 as usize))
    }
}

/// The sections that a unit's first entry leads to.
struct Tables<'a> {
    abbreviations: gimli::DebugAbbrev<Reader<'a>>,
    addresses: gimli::DebugAddr<Reader<'a>>,
    range_lists: gimli::RangeLists<Reader<'a>>,
}

impl Units {
    pub fn read(program: &Program, bindings: &[Binding], kept: &Kept, file: usize) -> gimli::Result<Self> {
        let object = &program.files.objects[file];
        let debug = program.sections.objects[file].iter().filter(|(_, section)| section.traits.contains(Traits::DEBUG));
        let debug: Vec<_> = debug.map(|(id, section)| (section.name(object), id, section)).collect();
        let named = |name: &'static [u8]| debug.iter().filter(move |found| found.0 == name);
        let first = |name| reader(named(name).next().map(|found| found.2), bindings);
        let tables = Tables {
            abbreviations: first(b".debug_abbrev").into(),
            addresses: first(b".debug_addr").into(),
            range_lists: gimli::RangeLists::new(first(b".debug_ranges").into(), first(b".debug_rnglists").into()),
        };

        let mut units = Self::default();
        for &(_, id, section) in named(b".debug_info").filter(|found| kept.has(found.1)) {
            let mut headers = gimli::DebugInfo::from(reader(Some(section), bindings)).units();
            while let Some(header) = headers.next()? {
                if units.add(id, &header, false) {
                    units.add_ranges(&header, &tables)?;
                }
            }
        }
        for &(_, id, section) in named(b".debug_types").filter(|found| kept.has(found.1)) {
            let mut headers = gimli::DebugTypes::from(reader(Some(section), bindings)).units();
            while let Some(header) = headers.next()? {
                units.add(id, &header, true);
            }
        }
        let own = &program.sections.objects[file];
        units.ranges.retain(|range| own.position(range.section).is_some() && kept.has(range.section));
        for (_, _, section) in NAME_SECTIONS.into_iter().flat_map(named) {
            units.add_name_sets(section.bytes(), relocations(section, bindings))?;
        }
        Ok(units)
    }

    /// Says whether it is a compilation unit.
    fn add(&mut self, section: SectionId, header: &Header, is_in_types_section: bool) -> bool {
        let unit = Unit { section, offset: header.offset().0 as u64, size: header.length_including_self() as u64 };
        if let UnitType::Type { type_signature, type_offset } = header.type_() {
            let (type_offset, signature) = (type_offset.0 as u64, type_signature.0);
            self.types.push(TypeUnit { unit, type_offset, signature, is_in_types_section });
            return false;
        }
        self.compilations.push(unit);
        true
    }

    /// For the last compilation unit.
    fn add_ranges(&mut self, header: &Header, tables: &Tables) -> gimli::Result<()> {
        let abbreviations = header.abbreviations(&tables.abbreviations)?;
        let root = header.entry(&abbreviations, header.root_offset())?;
        let address_base = match root.attr_value(gimli::DW_AT_addr_base).or(root.attr_value(gimli::DW_AT_GNU_addr_base))
        {
            Some(AttributeValue::DebugAddrBase(base)) => base,
            _ => gimli::DebugAddrBase(0),
        };
        let address = |value: Option<AttributeValue<Reader>>| match value {
            Some(AttributeValue::Addr(address)) => Ok(Some(address)),
            Some(AttributeValue::DebugAddrIndex(index)) => {
                tables.addresses.get_address(header.address_size(), address_base, index).map(Some)
            }
            _ => Ok(None),
        };
        let low = address(root.attr_value(gimli::DW_AT_low_pc))?.unwrap_or(0);
        let list = match (root.attr_value(gimli::DW_AT_ranges), root.attr_value(gimli::DW_AT_rnglists_base)) {
            (Some(AttributeValue::RangeListsRef(offset)), _) => gimli::RangeListsOffset(offset.0),
            (Some(AttributeValue::DebugRngListsIndex(index)), Some(AttributeValue::DebugRngListsBase(base))) => {
                tables.range_lists.get_offset(header.encoding(), base, index)?
            }
            _ => {
                let high = root.attr_value(gimli::DW_AT_high_pc);
                let size = high.as_ref().and_then(AttributeValue::udata_value);
                self.add_range(low, address(high)?.unwrap_or(low.wrapping_add(size.unwrap_or(0))));
                return Ok(());
            }
        };
        let mut ranges = tables.range_lists.ranges(list, header.encoding(), low, &tables.addresses, address_base)?;
        while let Some(range) = ranges.next()? {
            self.add_range(range.begin, range.end);
        }
        Ok(())
    }

    fn add_range(&mut self, start: u64, end: u64) {
        let section = SectionId(((start >> OFFSET_BITS) as u32).wrapping_sub(1));
        let (unit, offset) = (self.compilations.len() as u32 - 1, start & ((1 << OFFSET_BITS) - 1));
        self.ranges.extend((start < end).then(|| CodeRange { section, unit, offset, size: end - start }));
    }

    fn add_name_sets(&mut self, bytes: &'static [u8], relocations: Relocations) -> gimli::Result<()> {
        let mut rest = EndianSlice::new(bytes, LittleEndian);
        while !rest.is_empty() {
            let (length, format) = rest.read_initial_length()?;
            let mut set = rest.split(length)?;
            let _version = set.read_u16()?;
            let target = relocations.target(set.offset_from(EndianSlice::new(bytes, LittleEndian)));
            let offset_size = usize::from(format.word_size());
            set.skip(2 * offset_size)?;
            let find =
                |target| self.compilations.binary_search_by_key(&target, |unit| (unit.section, unit.offset)).ok();
            let names = NameSet { entries: set.slice(), offset_size };
            self.name_sets.extend(target.and_then(find).map(|unit| (unit as u32, names)));
        }
        Ok(())
    }
}

impl Iterator for NameSet {
    type Item = (u8, &'static [u8]);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let (offset, rest) = self.entries.split_at_checked(self.offset_size)?;
        let (&kind, rest) = rest.split_first().filter(|_| offset.iter().any(|&byte| byte != 0))?;
        let length = memchr::memchr(0, rest)?;
        self.entries = &rest[length + 1..];
        Some((kind, &rest[..length]))
    }
}

fn relocations<'a>(section: &Section, bindings: &'a [Binding]) -> Relocations<'a> {
    Relocations { relocs: section.sorted_relocs(), bindings }
}

fn reader<'a>(section: Option<&Section>, bindings: &'a [Binding]) -> Reader<'a> {
    let relocations = section.map_or(Relocations { relocs: &[], bindings }, |section| relocations(section, bindings));
    Reader::new(EndianSlice::new(section.map_or(&[], Section::bytes), LittleEndian), relocations)
}
