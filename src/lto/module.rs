//! Finding the modules among the inputs, and making their stand-ins.

use bstr::ByteSlice;

use super::{api, locate};
use crate::arch::Arch;
use crate::args::{Config, OutputKind};
use crate::diagnostic::{self, Result, gather};
use crate::elf::{self, Shdr};
use crate::input::{FileKind, GCC_CODE_PREFIX, InputFile, Inputs, LLVM_CODE, MadeObject, ObjectFile, malformed};
use crate::{bail, parallel};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Gcc,
    Llvm,
}

#[derive(Clone, Copy)]
pub struct Module {
    pub file: InputFile,
    pub compiler: Compiler,
    /// What the plugin reads.
    pub code: &'static [u8],
    /// Whether the file also holds machine code, and so can do without the plugin.
    pub is_fat: bool,
}

/// A global symbol of a module, in the terms of [`api::Symbol`].
pub struct Symbol {
    pub name: &'static [u8],
    pub kind: u8,
    pub visibility: u8,
    pub size: u64,
    pub is_in_comdat: bool,
}

impl Symbol {
    pub fn is_defined(&self) -> bool {
        !matches!(self.kind, api::UNDEFINED | api::WEAKLY_UNDEFINED)
    }
}

/// The modules to optimise, which are all of one compiler.
pub fn find(config: &Config, inputs: &Inputs) -> Result<Vec<Module>> {
    let files = &inputs.files;
    let found =
        parallel::map("Find modules", files.len(), |at| files[at].detail(), |at| recognise(files[at], inputs.arch));
    let is_usable = |module: &Module| {
        let has_plugin = locate::named_for(config, module.compiler).is_some();
        match module.compiler {
            Compiler::Llvm => !module.is_fat || has_plugin || config.lto.fat_objects,
            // Without the plugin, a partial link passes GCC's code on as it is.
            Compiler::Gcc => has_plugin || !module.is_fat && config.output_kind != OutputKind::Relocatable,
        }
    };
    let mut modules: Vec<Module> = found.into_iter().flatten().filter(is_usable).collect();
    let urgency =
        |module: &&Module| (module.is_fat, module.file.state.lazy, locate::named(config) != Some(module.compiler));
    let Some(&leader) = modules.iter().min_by_key(urgency) else { return Ok(modules) };

    let mut last_path = None;
    for Module { file, .. } in modules.iter().filter(|module| module.compiler != leader.compiler && !module.is_fat) {
        if !file.state.lazy {
            bail!("{file}: cannot be optimised together with {}: GCC's and LLVM's code cannot be mixed", leader.file);
        } else if last_path.replace(file.path) != Some(file.path) {
            let path = file.path.display();
            diagnostic::warn(format_args!(
                "{path}: passing over intermediate code of another compiler than {}'s",
                leader.file
            ));
        }
    }
    modules.retain(|module| module.compiler == leader.compiler);
    Ok(modules)
}

fn recognise(file: InputFile, arch: &Arch) -> Option<Module> {
    match file.kind {
        FileKind::Bitcode => return Some(Module { file, compiler: Compiler::Llvm, code: file.bytes, is_fat: false }),
        FileKind::Shared => return None,
        FileKind::Object => {}
    }
    let object = ObjectFile::parse(file.bytes, arch).ok()?;
    if let Some(header) = object.headers.iter().find(|header| object.section_name(header) == LLVM_CODE) {
        return Some(Module { file, compiler: Compiler::Llvm, code: object.contents(header).ok()?, is_fat: true });
    }
    let is_fat = !(object.first_global..object.symbols.len()).any(|index| object.is_slim_mark(index));
    let is_module = !is_fat || gcc_symbol_tables(&object).next().is_some();
    is_module.then_some(Module { file, compiler: Compiler::Gcc, code: file.bytes, is_fat })
}

/// An object from a partial link has several.
fn gcc_symbol_tables(object: &ObjectFile) -> impl Iterator<Item = &'static Shdr> {
    let is_table = |name: &[u8]| name.strip_prefix(GCC_CODE_PREFIX).is_some_and(|rest| rest.starts_with(b".symtab"));
    object.headers.iter().filter(move |header| is_table(object.section_name(header)))
}

pub fn read_gcc_symbols(modules: &[Module], arch: &Arch) -> Result<Vec<Vec<Symbol>>> {
    let read = |module: &Module| {
        let (object, mut symbols) = (ObjectFile::parse(module.code, arch)?, Vec::new());
        for header in gcc_symbol_tables(&object) {
            let mut rest = object.contents(header)?;
            while !rest.is_empty() {
                symbols.push(next_gcc_symbol(&mut rest).ok_or_else(|| malformed("GCC's symbol table is corrupt"))?);
            }
        }
        Ok(symbols)
    };
    let read = |at: usize| read(&modules[at]).map_err(|error: diagnostic::Error| error.within(modules[at].file));
    gather(parallel::map("Read module symbols", modules.len(), |at| modules[at].file.detail(), read))
}

/// ```text
/// name\0 | COMDAT key\0 | kind:8 | visibility:8 | size:64 | slot:32
/// ```
fn next_gcc_symbol(bytes: &mut &'static [u8]) -> Option<Symbol> {
    let (name, rest) = bytes.split_once_str("\0")?;
    let (key, rest) = rest.split_once_str("\0")?;
    let (&[kind @ ..=api::COMMON, visibility, size @ .., _, _, _, _], rest) = rest.split_first_chunk::<14>()? else {
        return None;
    };
    *bytes = rest;
    Some(Symbol { name, kind, visibility, size: u64::from_le_bytes(size), is_in_comdat: !key.is_empty() })
}

/// An object with these symbols and no contents.
pub fn stand_in(symbols: &[Symbol], arch: &Arch) -> &'static [u8] {
    const VISIBILITIES: [elf::SymbolVisibility; 4] =
        [elf::STV_DEFAULT, elf::STV_PROTECTED, elf::STV_INTERNAL, elf::STV_HIDDEN];
    let mut object = MadeObject::default();
    for symbol in symbols {
        let (binding, section) = match symbol.kind {
            // Of the copies of a COMDAT the first counts, just as among weak definitions.
            api::DEFINED if !symbol.is_in_comdat => (elf::STB_GLOBAL, elf::SHN_ABS),
            api::DEFINED | api::WEAKLY_DEFINED => (elf::STB_WEAK, elf::SHN_ABS),
            api::COMMON => (elf::STB_GLOBAL, elf::SHN_COMMON),
            api::WEAKLY_UNDEFINED => (elf::STB_WEAK, elf::SHN_UNDEF),
            _ => (elf::STB_GLOBAL, elf::SHN_UNDEF),
        };
        let other = elf::SymbolOther::default().with_visibility(VISIBILITIES[usize::from(symbol.visibility & 3)]);
        let info = elf::SymbolInfo::new(binding, elf::STT_NOTYPE);
        object.add(symbol.name, elf::sym(0, info, other, section, 0, symbol.size));
    }
    object.finish(arch, None)
}

/// Whether a compiler may call the function where the source does not.
pub fn is_support_routine(name: &[u8]) -> bool {
    const PLAIN: &str = "memcpy memmove memset memcmp bcmp __stack_chk_fail __stack_chk_guard _Unwind_Resume";
    const MATHS: &str = "sqrt cbrt sin cos tan sincos pow exp exp2 exp10 log log2 log10 ldexp frexp fma fmod fmin fmax \
        floor ceil trunc round rint nearbyint lround lrint llround llrint";
    let is_in = |list: &str, name: &[u8]| list.split(' ').any(|known| known.as_bytes() == name);
    match name {
        // libgcc's names end in a machine mode and perhaps a count of operands: `__udivti3`, `__fixdfti`.
        [b'_', b'_', .., b's' | b'd' | b't' | b'x' | b'h', b'i' | b'f' | b'c', b'2'..=b'4'] => true,
        [b'_', b'_', stem @ .., b's' | b'd' | b't' | b'x' | b'h', b'i' | b'f']
            if stem.starts_with(b"fix") || stem.starts_with(b"float") =>
        {
            true
        }
        _ if name.starts_with(b"__atomic_") => true,
        [stem @ .., b'f' | b'l'] if is_in(MATHS, stem) => true,
        _ => is_in(PLAIN, name) || is_in(MATHS, name),
    }
}
