//! `-Map`: every output section, the input sections in it and the symbols in those, in lld's columns.
//!
//! ```text
//!              VMA              LMA     Size Align Out     In      Symbol
//!           201120           201120       2d    16 .text
//!           201120           201120       2d    16         main.o:(.text)
//!           201120           201120       2d     1                 main
//! ```

use std::ffi::OsStr;
use std::io;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::report::{Emit, Text};
use crate::elf::{self, SymFields};
use crate::layout::{Content, Locator, Part, Statement};
use crate::parallel;
use crate::sections::SectionId;
use crate::symbols::{Binding, Form, Owner, Program};
use crate::trace::{self, Detail};

const HEADING: &str = "             VMA              LMA     Size Align Out     In      Symbol\n";
const INPUT_INDENT: &str = "        ";
const SYMBOL_INDENT: &str = "                ";
const PARTS_IN_A_TASK: usize = 32;
/// A map can be larger than the output, so it is written in waves that reuse their memory.
const TASKS_OF_A_THREAD_IN_A_WAVE: usize = 64;

/// As in GNU ld, a folder gets `OUTPUT.map`, and `%` stands for the output's path.
pub fn path(program: &Program, given: &Path) -> PathBuf {
    let output = program.inputs.output_path(program.config);
    let with_suffix = |path: PathBuf| path.with_added_extension("map");
    match given.as_os_str().as_bytes().split_once_str("%") {
        Some((before, after)) => {
            let path = PathBuf::from(OsStr::from_bytes(&[before, output.as_os_str().as_bytes(), after].concat()));
            if after.is_empty() { with_suffix(path) } else { path }
        }
        None if given.is_dir() => with_suffix(given.join(output.file_name().unwrap_or_default())),
        None => given.into(),
    }
}

pub fn draw(locator: &Locator, emit: Emit) -> io::Result<()> {
    let _phase = trace::phase!("Draw map");
    let mut twins: Vec<_> = locator.kept.folds.pairs.iter().map(|&(removed, kept)| (kept, removed)).collect();
    twins.sort_unstable();
    let symbols = locator.program.map_objects("Sort symbols", |file| defined_symbols(locator.program, file));
    let map = Map { locator, symbols, twins };
    let tasks = locator.layout.sections.iter().enumerate().flat_map(|(index, section)| {
        let (count, starts) = (section.parts.len(), (0..section.parts.len().max(1)).step_by(PARTS_IN_A_TASK));
        starts.map(move |start| (index, start..count.min(start + PARTS_IN_A_TASK)))
    });
    emit(&[Text(HEADING.into())])?;
    for wave in tasks.collect::<Vec<_>>().chunks(TASKS_OF_A_THREAD_IN_A_WAVE * parallel::threads()) {
        let draw_parts = |task: usize| map.draw_parts(wave[task].0, wave[task].1.clone());
        emit(&parallel::map("Draw sections", wave.len(), |_| Detail::None, draw_parts))?;
    }
    let mut rows = Rows { text: Text::default(), load_distance: 0 };
    rows.statements(map.statements(locator.layout.sections.len(), false), "");
    emit(&[rows.text])
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Defined {
    section: SectionId,
    offset: u64,
    index: u32,
}

/// In order of section and offset.
fn defined_symbols(program: &Program, file: usize) -> Vec<Defined> {
    let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
    let is_owned = |&index: &u32| {
        object.id(index as usize).is_some_and(|id| matches!(program.symbols.get(id).owner(), Owner::Object(..)))
    };
    let globals = program.symbols.owned[file].iter().copied().filter(is_owned);
    let defined = (1..object.elf.first_global as u32).chain(globals).filter_map(|index| {
        let sym = Some(&object.elf.symbols[index as usize]).filter(|sym| sym.st_type() != elf::STT_SECTION)?;
        let Binding { section, offset, form, .. } = Binding::of_definition(object, sections, index as usize, sym);
        (section.is_some() && form == Form::Plain).then_some(Defined { section, offset, index })
    });
    let mut defined: Vec<_> = defined.collect();
    defined.sort_unstable();
    defined
}

struct Map<'a> {
    locator: &'a Locator<'a>,
    /// For each object.
    symbols: Vec<Vec<Defined>>,
    /// Sorted pairs of a section and one that was folded into it.
    twins: Vec<(SectionId, SectionId)>,
}

impl Map<'_> {
    /// A script's commands inside the section with this index, or just before it.
    fn statements(&self, index: usize, is_inside: bool) -> &[Statement] {
        let all = &self.locator.layout.statements;
        let from = &all[all.partition_point(|it| (it.section, it.is_inside) < (index, is_inside))..];
        &from[..from.partition_point(|it| (it.section, it.is_inside) == (index, is_inside))]
    }

    fn draw_parts(&self, index: usize, parts: Range<usize>) -> Text {
        let (section, inside) = (&self.locator.layout.sections[index], self.statements(index, true));
        let up_to = |part: &Part| inside.partition_point(|it| it.dot.wrapping_sub(section.address) <= part.offset);
        let (mut drawn, is_last) =
            (section.parts[..parts.start].last().map_or(0, up_to), parts.end == section.parts.len());
        let mut rows = Rows { text: Text::default(), load_distance: 0 };
        rows.statements(if parts.start == 0 { self.statements(index, false) } else { &[] }, "");
        rows.load_distance = section.load_distance();
        if parts.start == 0 {
            rows.start(section.address, section.size, section.align).name(section.name).add("\n");
        }
        for (at, part) in parts.clone().zip(&section.parts[parts]) {
            rows.statements(&inside[std::mem::replace(&mut drawn, up_to(part))..up_to(part)], INPUT_INDENT);
            match part.content {
                Content::Pattern(_) | Content::Padding => {}
                Content::Island(_) if part.size == 0 => {}
                Content::Island(_) => {
                    let text = rows.start(section.address.wrapping_add(part.offset), part.size, 1 << part.align_log2);
                    text.add(INPUT_INDENT).add("<internal>:(thunks)\n");
                }
                Content::Run { file, index } => {
                    self.locator.runs.members(file, index).iter().for_each(|&id| self.draw_input(&mut rows, id))
                }
                // A section that the linker makes is one row, however many pieces it is written in.
                Content::Made { made, .. } => {
                    let is_piece = |part: &Part| matches!(part.content, Content::Made { made: it, .. } if it == made);
                    if !section.parts[..at].last().is_some_and(is_piece) {
                        let last = section.parts[at..].iter().take_while(|part| is_piece(part)).last().unwrap_or(part);
                        let (address, size) =
                            (section.address.wrapping_add(part.offset), last.offset + last.size - part.offset);
                        let text = rows.start(address, size, 1 << part.align_log2).add(INPUT_INDENT);
                        text.add("<internal>:(").name(section.name).add(")\n");
                    }
                }
            }
        }
        rows.statements(if is_last { &inside[drawn..] } else { &[] }, INPUT_INDENT);
        rows.text
    }

    fn draw_input(&self, rows: &mut Rows, id: SectionId) {
        let program = self.locator.program;
        let (section, address) = (program.sections.get(id), self.locator.section(id).unwrap_or_default().address);
        let size = self.locator.kept.size(program.sections.owner(id), section);
        rows.start(address, size, 1 << section.align_log2).add(INPUT_INDENT).section(program, id).add("\n");

        let twins = self.twins[self.twins.partition_point(|pair| pair.0 < id)..].iter().take_while(|pair| pair.0 == id);
        for id in std::iter::once(id).chain(twins.map(|pair| pair.1)) {
            let file = program.sections.owner(id);
            let (elf, symbols) = (&program.files.objects[file].elf, &self.symbols[file]);
            let symbols = symbols[symbols.partition_point(|symbol| symbol.section < id)..].iter();
            for symbol in symbols.take_while(|symbol| symbol.section == id) {
                let (index, address) = (symbol.index as usize, address.wrapping_add(symbol.offset));
                let text = rows.start(address, elf.symbols[index].size(), 1);
                text.add(SYMBOL_INDENT).symbol(elf.symbol_name(index)).add("\n");
            }
        }
    }
}

/// Rows about one output section.
struct Rows {
    text: Text,
    /// From an address to its load address.
    load_distance: u64,
}

impl Rows {
    fn statements(&mut self, statements: &[Statement], indent: &str) {
        for statement in statements {
            self.start(statement.value, statement.size, 1).add(indent).name(statement.location.statement()).add("\n");
        }
    }

    /// Writes a row's numbers.
    fn start(&mut self, address: u64, size: u64, align: u64) -> &mut Text {
        self.add_hex(address, 16);
        self.add_hex(address.wrapping_add(self.load_distance), 16);
        self.add_hex(size, 8);
        let mut digits = itoa::Buffer::new();
        let align = digits.format(align);
        self.text.add(&"     "[align.len().min(5)..]).add(align).add(" ")
    }

    /// `format!` would take longer than all the rest of a row.
    fn add_hex(&mut self, mut value: u64, width: usize) {
        let (mut field, mut start) = ([b' '; 17], 16);
        while start == 16 || value != 0 {
            start -= 1;
            field[start] = b"0123456789abcdef"[value as usize % 16];
            value /= 16;
        }
        self.text.0.extend_from_slice(&field[start.min(16 - width)..]);
    }
}
