//! Naming a place in an object as a programmer knows it: by source line, and by the function or variable around it.

use std::sync::{LazyLock, Mutex, OnceLock};

use hashbrown::HashMap;

use crate::diagnostic::{plain_name, symbol_name};
use crate::elf::{self, ShdrFields, SymFields};
use crate::input::Object;
use crate::sections::SectionId;
use crate::source_lines::SourceLines;
use crate::symbols::Program;
use crate::sys::lock;

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub object: &'a Object,
    /// The index of a section's header, which may be out of range.
    pub header: usize,
    pub offset: u64,
}

/// What is read once for an object, when a message first needs it.
#[derive(Default)]
struct Index {
    /// The section, offset, size and index of each symbol that has a size, sorted.
    extents: OnceLock<Vec<(usize, u64, u64, usize)>>,
    lines: OnceLock<SourceLines>,
    /// The indices of the symbols that name source files.
    sources: OnceLock<Vec<usize>>,
}

impl<'a> Place<'a> {
    pub fn in_section(program: &Program<'a>, id: SectionId, offset: u64) -> Self {
        let object = &program.files.objects[program.sections.owner(id)];
        Self { object, header: program.sections.get(id).header as usize, offset }
    }

    /// `None` unless the symbol lies in a section.
    pub fn of_symbol(object: &'a Object, index: usize) -> Option<Self> {
        let sym = object.elf.symbols.get(index)?;
        Some(Self { object, header: object.elf.section_index(index, sym)?, offset: sym.value() })
    }

    /// A line that starts with `>>> LABEL` and gives the source, if it is known, and then the place in the object.
    pub fn site(&self, label: &str) -> String {
        let inside = self.symbol().map_or_else(|| self.section_offset(), |at| self.name_of(at));
        let place = match self.object.file.archive_and_name() {
            (Some(archive), member) => format!("{}:({inside}) in archive {}", plain_name(member), plain_name(archive)),
            (None, path) => format!("{}:({inside})", plain_name(path)),
        };
        match self.source() {
            Some(source) => format!("\n>>> {label} {source}\n>>> {:width$} {place}", "", width = label.len()),
            None => format!("\n>>> {label} {place}"),
        }
    }

    /// `file.o:(function name: .section+0x10)`
    pub fn exact(&self) -> String {
        let function = self.symbol().filter(|&index| self.object.elf.symbols[index].is_function());
        let function = function.map(|index| format!("function {}: ", self.name_of(index))).unwrap_or_default();
        format!("{}:({function}{})", self.object.file, self.section_offset())
    }

    /// The index of the symbol that covers it.
    pub fn symbol(&self) -> Option<usize> {
        let elf = &self.object.elf;
        let extents = self.index().extents.get_or_init(|| {
            let sized = elf.symbols.iter().enumerate().filter(|(_, sym)| sym.size() != 0);
            let mut extents: Vec<_> = sized
                .filter_map(|(at, sym)| Some((elf.section_index(at, sym)?, sym.value(), sym.size(), at)))
                .collect();
            extents.sort_unstable();
            extents
        });
        let earlier = extents.partition_point(|extent| (extent.0, extent.1) <= (self.header, self.offset));
        let &(header, start, size, index) = extents[..earlier].last()?;
        (header == self.header && self.offset - start < size).then_some(index)
    }

    /// The file and line, or without debug information only the file.
    pub fn source(&self) -> Option<String> {
        let (elf, index) = (&self.object.elf, self.index());
        let is_loaded = elf.headers.get(self.header)?.flags().contains(elf::SHF_ALLOC);
        let lines = is_loaded.then(|| index.lines.get_or_init(|| SourceLines::read(elf.bytes)));
        let line = lines.and_then(|lines| {
            lines.code(self.header as u32, self.offset).or_else(|| lines.variable(elf.symbol_name(self.symbol()?)))
        });
        let source_name = || {
            let is_source = |&at: &usize| elf.symbols[at].st_type() == elf::STT_FILE;
            let at = match index.sources.get_or_init(|| (0..elf.first_global).filter(is_source).collect())[..] {
                [only] => only,
                // After `-r`, only a local symbol shows which of the files it came from.
                ref all => {
                    let symbol = self.symbol().filter(|&symbol| symbol < elf.first_global)?;
                    *all[..all.partition_point(|&at| at < symbol)].last()?
                }
            };
            Some(plain_name(elf.symbol_name(at))).filter(|name| !name.is_empty())
        };
        let line = line.map(|line| plain_name(line.to_string().as_bytes()));
        line.or_else(source_name)
    }

    fn name_of(&self, symbol: usize) -> String {
        symbol_name(self.object.elf.symbol_name(symbol))
    }

    fn section_offset(&self) -> String {
        let name = self.object.elf.headers.get(self.header).map(|header| self.object.elf.section_name(header));
        format!("{}+{:#x}", plain_name(name.unwrap_or_default()), self.offset)
    }

    /// Inputs stay in memory until the process ends, so their bounds identify them.
    fn index(&self) -> &'static Index {
        static INDICES: LazyLock<Mutex<HashMap<(usize, usize), &Index>>> = LazyLock::new(Mutex::default);
        let bytes = self.object.elf.bytes;
        lock(&INDICES).entry((bytes.as_ptr().addr(), bytes.len())).or_insert_with(|| Box::leak(Box::default()))
    }
}
