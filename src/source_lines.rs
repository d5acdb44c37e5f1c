//! Finds source lines in one object's debug information, for error messages.
//!
//! An object's DWARF is unfinished: relocations stand for its addresses and for its offsets into other debug sections.
//! They are applied to copies, with each section of code placed at an address made from its index.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::path::PathBuf;

use bstr::ByteSlice;
use gimli::{AttributeValue, EndianSlice, LittleEndian};
use hashbrown::HashMap;
use object::read::elf::ElfFile64;
use object::{
    CompressionFormat, Object, ObjectSection, ObjectSymbol, RelocationKind, RelocationTarget, SectionIndex, elf,
};

use crate::args::Codec;
use crate::sections::decode;

type File<'a> = ElfFile64<'a, object::LittleEndian>;
type Bytes<'a> = EndianSlice<'a, LittleEndian>;
type Unit<'a> = gimli::UnitRef<'a, Bytes<'a>>;

/// A section's index stands above this many bits of offset.
const OFFSET_BITS: u32 = 40;
/// A message is not worth inflating more than this.
const MAX_INFLATED_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SourceLine {
    pub file: PathBuf,
    pub line: u64,
}

impl Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// Read once for an object; each lookup is then cheap.
#[derive(Debug, Default)]
pub struct SourceLines {
    files: Vec<PathBuf>,
    /// In order of address. A row lasts until the next.
    rows: Vec<(u64, Option<Place>)>,
    variables: HashMap<Vec<u8>, Place>,
}

#[derive(Debug, Clone, Copy)]
struct Place {
    /// An index into `files`.
    file: usize,
    line: u64,
}

impl SourceLines {
    /// Keeps what could be read before any damage; an object without debug information has no lines.
    pub fn read(object: &[u8]) -> Self {
        let mut lines = Self::default();
        lines.add_object(object);
        // One sequence may start where another ends.
        lines.rows.sort_by_key(|(address, place)| (*address, place.is_some()));
        lines
    }

    /// The line that the code at `offset` in the section with this index came from.
    pub fn code(&self, section: u32, offset: u64) -> Option<SourceLine> {
        let address = address(SectionIndex(section as usize), offset);
        let (start, place) = self.rows[..self.rows.partition_point(|row| row.0 <= address)].last()?;
        place.filter(|_| start >> OFFSET_BITS == u64::from(section)).map(|place| self.line(place))
    }

    /// The line that defines the variable with this symbol name.
    pub fn variable(&self, name: &[u8]) -> Option<SourceLine> {
        self.variables.get(name).map(|&place| self.line(place))
    }

    fn line(&self, place: Place) -> SourceLine {
        SourceLine { file: self.files[place.file].clone(), line: place.line }
    }

    fn add_object(&mut self, object: &[u8]) -> Option<()> {
        let file = File::parse(object).ok()?;
        let load = |id: gimli::SectionId| Ok::<_, ()>(relocated_section(&file, id.name()).unwrap_or_default());
        let sections = gimli::DwarfSections::load(load).ok()?;
        let dwarf = sections.borrow(|bytes| Bytes::new(bytes, LittleEndian));
        let mut headers = dwarf.units();
        while let Some(header) = headers.next().ok()? {
            self.add_unit(dwarf.unit(header).ok()?.unit_ref(&dwarf));
        }
        Some(())
    }

    fn add_unit(&mut self, unit: Unit) -> Option<()> {
        let program = unit.line_program.clone()?;
        let header = program.header();
        // Files are numbered from 0 since DWARF 5, and from 1 before.
        let (first_number, first_file) = (u64::from(header.version() < 5), self.files.len());
        self.files.extend(header.file_names().iter().map(|file| file_path(unit, header, file)));
        let file_count = header.file_names().len() as u64;
        let place = |file: u64, line: u64| {
            let file = file.checked_sub(first_number).filter(|&file| file < file_count && line != 0)?;
            Some(Place { file: first_file + file as usize, line })
        };
        let mut rows = program.rows();
        let mut sequence_start = self.rows.len();
        while let Some((_, row)) = rows.next_row().ok()? {
            // Of several rows at one address, the last describes the instruction.
            if self.rows[sequence_start..].last().is_some_and(|last| last.0 == row.address()) {
                self.rows.pop();
            }
            let line = row.line().filter(|_| !row.end_sequence());
            self.rows.push((row.address(), line.and_then(|line| place(row.file_index(), line.get()))));
            if row.end_sequence() {
                sequence_start = self.rows.len();
            }
        }
        self.add_variables(unit, place)
    }

    fn add_variables(&mut self, unit: Unit, place: impl Fn(u64, u64) -> Option<Place>) -> Option<()> {
        let mut entries = unit.entries();
        let mut function_depth = None;
        while let Some(entry) = entries.next_dfs().ok()? {
            function_depth = function_depth.filter(|&depth| entry.depth() > depth);
            if entry.tag() == gimli::DW_TAG_subprogram {
                function_depth.get_or_insert(entry.depth());
            }
            if entry.tag() != gimli::DW_TAG_variable || !entry.has_attr(gimli::DW_AT_location) {
                continue;
            }
            // A definition repeats only what differs from its declaration.
            let declaration = match entry.attr_value(gimli::DW_AT_specification) {
                Some(AttributeValue::UnitRef(offset)) => unit.entry(offset).ok(),
                _ => None,
            };
            let value = |name| entry.attr_value(name).or_else(|| declaration.as_ref()?.attr_value(name));
            let name = value(gimli::DW_AT_linkage_name)
                .or_else(|| value(gimli::DW_AT_MIPS_linkage_name))
                .or_else(|| value(gimli::DW_AT_name).filter(|_| function_depth.is_none()));
            if let Some(name) = name.and_then(|name| unit.attr_string(name).ok())
                && let Some(AttributeValue::FileIndex(file)) = value(gimli::DW_AT_decl_file)
                && let Some(place) = value(gimli::DW_AT_decl_line).and_then(|line| place(file, line.udata_value()?))
            {
                self.variables.entry(name.to_vec()).or_insert(place);
            }
        }
        Some(())
    }
}

fn address(section: SectionIndex, offset: u64) -> u64 {
    ((section.0 as u64) << OFFSET_BITS).wrapping_add(offset)
}

/// The path as the compiler was given it: without the folder that the compiler ran in.
fn file_path<'a>(
    unit: Unit<'a>,
    header: &gimli::LineProgramHeader<Bytes<'a>>,
    file: &gimli::FileEntry<Bytes<'a>>,
) -> PathBuf {
    let folder = file.directory(header).filter(|_| file.directory_index() != 0);
    let parts = folder.into_iter().chain([file.path_name()]).filter_map(|part| unit.attr_string(part).ok());
    parts.map(|part| part.slice().to_path_lossy()).collect()
}

fn relocated_section<'a>(file: &File<'a>, name: &str) -> Option<Cow<'a, [u8]>> {
    // Those in groups hold only types and macros.
    let is_grouped = |section: &object::read::elf::ElfSection64<object::LittleEndian>| {
        section.elf_section_header().sh_flags.get(object::LittleEndian).contains(elf::SHF_GROUP)
    };
    let section =
        file.sections().find(|section| section.name_bytes() == Ok(name.as_bytes()) && !is_grouped(section))?;
    let mut bytes = contents(section.compressed_data().ok()?)?;
    for (offset, relocation) in section.relocations() {
        let (RelocationKind::Absolute, RelocationTarget::Symbol(index)) = (relocation.kind(), relocation.target())
        else {
            continue;
        };
        let symbol = file.symbol_by_index(index).ok()?;
        let home = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        let code = home.filter(|home| home.kind() == object::SectionKind::Text).map_or(SectionIndex(0), |s| s.index());
        let value = address(code, symbol.address()).wrapping_add_signed(relocation.addend()).to_le_bytes();
        let value = value.get(..usize::from(relocation.size() / 8))?;
        bytes.to_mut().get_mut(offset as usize..)?.get_mut(..value.len())?.copy_from_slice(value);
    }
    Some(bytes)
}

fn contents(section: object::CompressedData<'_>) -> Option<Cow<'_, [u8]>> {
    let codec = match section.format {
        CompressionFormat::Zlib => Codec::Zlib,
        CompressionFormat::Zstandard => Codec::Zstd,
        _ => return Some(section.data.into()),
    };
    let size = Some(section.uncompressed_size).filter(|&size| size <= MAX_INFLATED_BYTES)?;
    decode::inflate(codec, section.data, size).ok().map(Cow::from)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SOURCE: &str = "extern int shared;
        int missing(void);
        int first(void) { int shared = 1; return shared; }
        int second(void) {
            return missing();
        }
        int shared = 7;
        _Thread_local int mine;
    ";

    fn compile(command: &str) -> Vec<u8> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("src")).unwrap();
        std::fs::write(folder.path().join("src/a.c"), SOURCE).unwrap();
        let mut words = command.split(' ').chain(["-c", "src/a.c"]);
        let status = Command::new(words.next().unwrap()).args(words).current_dir(&folder).status();
        assert!(status.unwrap().success(), "{command}");
        std::fs::read(folder.path().join("a.o")).unwrap()
    }

    /// Where the object calls `missing`.
    fn call_site(object: &[u8]) -> (u32, u64) {
        let file = File::parse(object).unwrap();
        let target = RelocationTarget::Symbol(file.symbol_by_name("missing").unwrap().index());
        let call = file.sections().find_map(|section| {
            let (offset, _) = section.relocations().find(|(_, relocation)| relocation.target() == target)?;
            Some((section.index().0 as u32, offset))
        });
        call.unwrap()
    }

    #[test]
    fn lines_come_from_every_form_of_debug_information() {
        for command in [
            "gcc -g",
            "gcc -gdwarf-4 -O2 -ffunction-sections -gz",
            "gcc -g3 -gdwarf64 -Wa,--compress-debug-sections=zstd",
            "clang-19 -g -ffunction-sections",
            "clang-19 -gdwarf-4 --target=aarch64-linux-gnu",
        ] {
            let object = compile(command);
            let lines = SourceLines::read(&object);
            let (section, offset) = call_site(&object);
            let found = [lines.code(section, offset), lines.variable(b"shared"), lines.code(section, 1 << 20)];
            let expected = [Some("src/a.c:5".to_owned()), Some("src/a.c:7".to_owned()), None];
            assert_eq!(found.map(|line| line.map(|line| line.to_string())), expected, "{command}");
        }
        assert_eq!(SourceLines::read(&compile("gcc")).variable(b"shared"), None);
    }

    #[test]
    fn damage_never_gives_an_impossible_line() {
        let object = compile("gcc -g");
        let (section, offset) = call_site(&object);
        let config = ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 1000, ..ProptestConfig::default() };
        proptest!(config, |(edits in prop::collection::vec((0..object.len(), any::<u8>()), 1..8))| {
            let mut damaged = object.clone();
            edits.into_iter().for_each(|(at, byte)| damaged[at] = byte);
            let lines = SourceLines::read(&damaged);
            prop_assert!(lines.code(section, offset).into_iter().chain(lines.variable(b"mine")).all(|at| at.line > 0));
        });
    }
}
