//! Which files take part in the link.
//!
//! [`open`] turns the command line into a flat list of files, with every archive member in it. [`parse`] reads their
//! global names, and keeps the members that the link needs.

mod archive;
mod comdat;
mod extract;
mod folders;
mod globals;
mod history;
mod made;
mod object;
mod open;
mod opened;
mod parse;
mod rename;
mod scripts;
mod search;
mod shared;
mod survey;
mod unusual;

use std::ffi::OsStr;
use std::fmt::{self, Display};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
pub use comdat::Group;
use hashbrown::HashSet;
pub use history::{Extraction, History};
pub use made::MadeObject;
pub use object::{Object, ObjectFile, Versioned, malformed};
pub use open::{kind_of, open};
pub use parse::{Files, Names, Plan, Role, SymbolId, parse, parse_as_planned};
pub use search::remapped;
pub use shared::Library;
pub use unusual::{GCC_CODE_PREFIX, LLVM_CODE};

use crate::arch::Arch;
use crate::args::{Config, InputState};
use crate::script::ast::{Command, Script};
use crate::sys::mapping::Contents;
use crate::trace::Detail;

pub struct Inputs {
    pub arch: &'static Arch,
    /// In command-line order; a file's `id` is its index.
    pub files: Vec<InputFile>,
    /// The commands of all scripts and of `--defsym`, in order, less those that name inputs.
    pub script: Script,
    /// Every file that was read, in order and perhaps repeated.
    pub paths: Vec<&'static Path>,
    /// The bytes in all files.
    pub size: u64,
    /// Each once, in order.
    pub archives: Vec<Archive>,
    /// For adding more inputs.
    memory: open::Memory,
}

pub struct Archive {
    pub contents: Contents,
    pub member_count: usize,
    /// The [`InputState::group`] of its last mention.
    pub last_group: u32,
}

impl Inputs {
    /// The name of the symbol where the program starts, if the user gave one.
    pub fn entry<'a>(&'a self, config: &'a Config) -> Option<&'a [u8]> {
        let from_script = self.script.commands.iter().rev().find_map(|command| match command {
            Command::Entry(name) => Some(name),
            _ => None,
        });
        config.entry.as_ref().or(from_script).map(Vec::as_slice)
    }

    /// The libraries that those of the link need, however indirectly, and that are not part of it.
    pub fn indirect_libraries(&self, config: &Config, files: &Files) -> Vec<InputFile> {
        let needs = |library: &Library| Vec::from_iter(library.needed.iter().map(|&name| (library.file.path, name)));
        let mut seen: HashSet<_> = files.libraries.iter().map(|library| library.soname).collect();
        let (mut unvisited, mut found) = (Vec::from_iter(files.libraries.iter().flat_map(needs)), Vec::new());
        while let Some((needer, name)) = unvisited.pop() {
            let path = seen
                .insert(name)
                .then(|| search::needed_library(config, self.folders(), needer, OsStr::from_bytes(name)));
            if let Some(library) = path.flatten().and_then(|path| Library::open(&path, self.arch)) {
                unvisited.extend(needs(&library));
                found.push(library.file);
            }
        }
        found
    }

    /// The file that holds an input, and the input's offset in it.
    pub fn place_on_disk(&self, file: &InputFile) -> (PathBuf, u64) {
        let Some(member) = file.member else { return (file.path.into(), 0) };
        match self.archives.iter().find_map(|archive| archive.contents.bytes.element_offset(file.bytes.first()?)) {
            Some(offset) => (file.path.into(), offset as u64),
            None => (file.path.with_file_name(OsStr::from_bytes(member)), 0),
        }
    }

    pub fn output_path<'a>(&'a self, config: &'a Config) -> &'a Path {
        let from_script = self.script.commands.iter().find_map(|command| match command {
            Command::Output(path) => Some(path),
            _ => None,
        });
        config.output.as_ref().or(from_script).map_or(config.output_path(), PathBuf::as_path)
    }
}

/// An object, a shared library, or a member of an archive.
#[derive(Clone, Copy)]
pub struct InputFile {
    pub id: u32,
    pub kind: FileKind,
    /// The file's own path, or its archive's.
    pub path: &'static Path,
    pub member: Option<&'static [u8]>,
    /// What its archive's index says that it defines; empty if the index does not say.
    pub listed: &'static [&'static [u8]],
    pub bytes: &'static [u8],
    /// `lazy` is also set for the members of an archive, unless it is taken whole.
    pub state: InputState,
    /// Whether `-l` found it.
    pub was_searched: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileKind {
    Object,
    Shared,
    /// LLVM bitcode.
    Bitcode,
}

impl InputFile {
    /// An object that is in no archive.
    fn new(id: u32, path: &'static Path, bytes: &'static [u8], state: InputState) -> Self {
        Self { id, kind: FileKind::Object, path, member: None, listed: &[], bytes, state, was_searched: false }
    }

    pub fn detail(&self) -> Detail {
        Detail::Input(self.id)
    }

    /// The archive's path if it is a member, and its own path or member name.
    pub fn archive_and_name(&self) -> (Option<&'static [u8]>, &'static [u8]) {
        let path = self.path.as_os_str().as_bytes();
        self.member.map_or((None, path), |member| (Some(path), member))
    }
}

impl Display for InputFile {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.member {
            Some(member) => write!(f, "{}({})", self.path.display(), member.as_bstr()),
            None => self.path.display().fmt(f),
        }
    }
}
