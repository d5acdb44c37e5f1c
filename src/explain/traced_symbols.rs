//! `--trace-symbol`: every file that defines a name or refers to it, in command-line order.

use hashbrown::HashSet;

use super::raw_symbols::{definitions, unversioned};
use super::report::{self, Text};
use crate::diagnostic::Result;
use crate::elf::{self, Sym, SymFields};
use crate::input::{FileKind, InputFile};
use crate::symbols::Program;
use crate::{parallel, trace};

pub fn trace_symbols(program: &Program) -> Result<()> {
    if program.config.trace_symbols.is_empty() {
        return Ok(());
    }
    let _phase = trace::phase!("Trace symbols");
    let files = program.files;
    let traced: HashSet<&[u8]> = program.config.trace_symbols.iter().map(Vec::as_slice).collect();
    let list = |file: &InputFile, kind: &str, symbols: &mut dyn Iterator<Item = (&[u8], &Sym)>| {
        let mut text = Text::default();
        for (name, sym) in symbols.filter(|(name, _)| traced.contains(name) || traced.contains(unversioned(name))) {
            let role = match sym {
                _ if sym.is_undefined() => "reference to ",
                _ if sym.is_common() && kind == "definition of " => "common definition of ",
                _ => kind,
            };
            text.file(file).add(": ").add(role).name(name).add("\n");
        }
        (file.id, text)
    };

    let mut pieces = program.map_objects("Search symbols", |index| {
        let object = &files.objects[index];
        list(&object.file, "definition of ", &mut object.globals().map(|(_, sym, id)| (files.names.get(id), sym)))
    });
    pieces.extend(files.libraries.iter().map(|library| {
        let mut symbols = library.symbols.iter().map(|symbol| (library.name(symbol), symbol.sym));
        list(&library.file, "shared definition of ", &mut symbols)
    }));
    let loaded: HashSet<u32> = pieces.iter().map(|piece| piece.0).collect();
    let is_unloaded =
        |file: &&InputFile| file.kind == FileKind::Object && file.state.lazy && !loaded.contains(&file.id);
    let unloaded: Vec<_> = program.inputs.files.iter().filter(is_unloaded).collect();
    let detail = |index: usize| unloaded[index].detail();
    pieces.extend(parallel::map("Search symbols", unloaded.len(), detail, |index| {
        let mut globals = definitions(unloaded[index], elf::SHT_SYMTAB).filter(|it| it.1.st_bind() != elf::STB_LOCAL);
        list(unloaded[index], "lazy definition of ", &mut globals)
    }));
    pieces.sort_by_key(|piece| piece.0);
    report::print(&pieces.into_iter().map(|piece| piece.1).collect::<Vec<_>>())
}
