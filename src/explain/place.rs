//! Naming a place in an object as a programmer knows it.

use bstr::ByteSlice;

use crate::diagnostic::symbol_name;
use crate::elf::{self, SymFields};
use crate::input::Object;
use crate::source_lines::SourceLines;

/// `file.o:(function)`, or `file.o:(.section+0x10)` if no symbol covers the offset.
pub fn in_object(object: &Object, header: usize, offset: u64) -> String {
    let covering = object.elf.symbols.iter().enumerate().find(|&(index, sym)| {
        matches!(sym.st_type(), elf::STT_FUNC | elf::STT_OBJECT | elf::STT_GNU_IFUNC)
            && object.elf.section_index(index, sym) == Some(header)
            && offset.wrapping_sub(sym.value()) < sym.size()
    });
    match (covering, object.elf.headers.get(header)) {
        (Some((index, _)), _) => format!("{}:({})", object.file, symbol_name(object.elf.symbol_name(index))),
        (None, Some(section)) => {
            format!("{}:({}+{offset:#x})", object.file, object.elf.section_name(section).as_bstr())
        }
        (None, None) => object.file.to_string(),
    }
}

/// A line that starts with `>>> LABEL` and gives the source line if it is known, and then the place in the object.
pub fn site(label: &str, object: &Object, header: usize, offset: u64) -> String {
    let place = in_object(object, header, offset);
    match SourceLines::read(object.file.bytes).code(header as u32, offset) {
        Some(line) => format!("\n>>> {label} {line}\n>>> {:width$} {place}", "", width = label.len()),
        None => format!("\n>>> {label} {place}"),
    }
}
