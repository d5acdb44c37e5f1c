//! A recursive-descent parser for scripts. This file has the entry points and the top-level commands.

mod classes;
mod expr;
mod inputs;
mod memory;
mod sections;
#[cfg(test)]
mod tests;
mod versions;

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::ast::{Assignment, Command, InputFile, Location, Name, NoCrossRefs, Script, SymbolPattern, VersionNode};
use super::cursor::{Alphabet, Cursor};
use crate::diagnostic::Result;

/// Serves `INCLUDE`: given the name and the `SEARCH_DIR`s so far, returns the file's path and contents.
pub type Loader<'a> = dyn FnMut(&Path, &[PathBuf]) -> Result<(PathBuf, Vec<u8>)> + 'a;

/// Parses a linker script. `path` is only shown in messages.
pub fn parse(path: &Path, text: &[u8], loader: &mut Loader) -> Result<Script> {
    let mut parser = Parser::new(path, text);
    parser.loader = Some(loader);
    while !parser.cursor.at_end() {
        if !parser.filler()? {
            parser.command()?;
        }
    }
    parser.classes.check_referenced()?;
    Ok(Script { commands: parser.commands })
}

pub fn parse_version_script(path: &Path, text: &[u8]) -> Result<Vec<VersionNode>> {
    let mut parser = Parser::new(path, text);
    let nodes = parser.version_nodes()?;
    parser.finish(nodes)
}

/// Parses the file of `--dynamic-list` or `--export-dynamic-symbol-list`.
pub fn parse_dynamic_list(path: &Path, text: &[u8]) -> Result<Vec<SymbolPattern>> {
    let mut parser = Parser::new(path, text);
    let patterns = parser.dynamic_list()?;
    parser.finish(patterns)
}

/// Parses the `symbol=expression` of `--defsym`.
pub fn parse_defsym(text: &[u8]) -> Result<Assignment> {
    let mut parser = Parser::new(Path::new("--defsym"), text);
    let assignment = parser.bare_assignment()?.filter(|assignment| !assignment.is_dot());
    let assignment = assignment.ok_or_else(|| parser.cursor.expected("SYMBOL=EXPRESSION"))?;
    parser.finish(assignment)
}

struct Parser<'a, 'b> {
    cursor: Cursor,
    loader: Option<&'a mut Loader<'b>>,
    commands: Vec<Command>,
    search_dirs: Vec<PathBuf>,
    classes: classes::Classes,
    /// How deep the expression being read is nested.
    depth: usize,
}

impl Parser<'_, '_> {
    fn new(path: &Path, text: &[u8]) -> Self {
        let cursor = Cursor::new(path.display().to_string(), text);
        Self {
            cursor,
            loader: None,
            commands: Vec::new(),
            search_dirs: Vec::new(),
            classes: Default::default(),
            depth: 0,
        }
    }

    fn finish<T>(self, result: T) -> Result<T> {
        if self.cursor.at_end() { Ok(result) } else { Err(self.cursor.expected("the end")) }
    }

    fn command(&mut self) -> Result<()> {
        if let Some(assignment) = self.assignment()? {
            self.commands.push(Command::Assign(assignment));
            return Ok(());
        }
        let location = self.cursor.location();
        let keyword = self.cursor.word(Alphabet::Name, "a command")?;
        let command = match &keyword[..] {
            b"ASSERT" => {
                self.cursor.expect("(")?;
                Command::Assert(self.assert_arguments(location)?)
            }
            b"ENTRY" => Command::Entry(self.argument("a symbol")?),
            b"EXTERN" => Command::Extern(self.arguments("a symbol")?),
            b"FORCE_COMMON_ALLOCATION" => Command::ForceCommonAllocation,
            b"FORCE_GROUP_ALLOCATION" => Command::ForceGroupAllocation,
            b"GROUP" => Command::Group(self.input_files()?),
            b"INPUT" => Command::Input(self.input_files()?),
            b"MEMORY" => Command::Memory(self.block(Self::region)?),
            b"NOCROSSREFS" | b"NOCROSSREFS_TO" => {
                let sections = self.arguments("a section")?;
                Command::NoCrossRefs(NoCrossRefs { sections, to_first: keyword.ends_with(b"_TO"), location })
            }
            b"OUTPUT" => Command::Output(path(self.argument("a file")?)),
            // The inputs decide the architecture, and expressions have one set of rules.
            b"OUTPUT_ARCH" | b"LD_FEATURE" => return self.arguments("a name").map(drop),
            b"OUTPUT_FORMAT" => match &self.arguments("a format")?[..] {
                [format] | [format, _, _] => Command::OutputFormat(format.clone(), location),
                _ => return Err(location.error("OUTPUT_FORMAT takes one format or three")),
            },
            b"OVERWRITE_SECTIONS" => Command::OverwriteSections(self.block(Self::output_section)?),
            b"PHDRS" => Command::Phdrs(self.block(Self::phdr)?),
            b"REGION_ALIAS" => match <[Name; 2]>::try_from(self.arguments("a region")?) {
                Ok([alias, region]) => Command::RegionAlias { alias, region, location },
                Err(_) => return Err(location.error("REGION_ALIAS takes an alias and a region")),
            },
            b"SEARCH_DIR" => {
                let folder = path(self.argument("a folder")?);
                self.search_dirs.push(folder.clone());
                Command::SearchDir(folder)
            }
            b"SECTIONS" => Command::Sections(self.sections()?),
            b"STARTUP" => Command::Startup(input_file(self.argument("a file")?, false, location)),
            b"TARGET" => match &self.argument("a format")?[..] {
                b"binary" => Command::Target { binary: true },
                format if format.starts_with(b"elf") => Command::Target { binary: false },
                format => return Err(location.error(format_args!("unknown target: {}", format.as_bstr()))),
            },
            b"VERSION" => {
                self.cursor.expect("{")?;
                let nodes = self.version_nodes()?;
                self.cursor.expect("}")?;
                Command::Version(nodes)
            }
            b"INSERT" => return Err(location.error("INSERT must follow a SECTIONS command")),
            b"INHIBIT_COMMON_ALLOCATION" => return Err(location.error("INHIBIT_COMMON_ALLOCATION is not supported")),
            _ => {
                let shown = keyword[..keyword.len().min(80)].as_bstr();
                return Err(location.error(format_args!("unknown directive: {shown}")));
            }
        };
        self.commands.push(command);
        Ok(())
    }

    /// Takes what may stand between any two commands: a separator, or `INCLUDE file`.
    fn filler(&mut self) -> Result<bool> {
        if !self.cursor.eat_keyword("INCLUDE") {
            return Ok(self.cursor.eat(";") || self.cursor.eat(","));
        }
        let (Some((name, length)), Some(loader)) = (self.cursor.peek_word(Alphabet::Path), &mut self.loader) else {
            return Err(self.cursor.expected("a file"));
        };
        let (found, text) = loader(Path::new(OsStr::from_bytes(name)), &self.search_dirs)
            .map_err(|cause| self.cursor.location().error(cause))?;
        self.cursor.include(length, found.display().to_string(), &text)?;
        Ok(true)
    }

    /// `{ item... }`
    fn block<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.cursor.expect("{")?;
        let mut items = Vec::new();
        while !self.cursor.eat("}") {
            if self.cursor.at_end() {
                return Err(self.cursor.expected("'}'"));
            } else if !self.filler()? {
                items.push(item(self)?);
            }
        }
        Ok(items)
    }

    /// Items, with or without commas, and the `)` that ends them.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.cursor.eat(")") {
            if !self.cursor.eat(",") {
                item(self)?;
            }
        }
        Ok(())
    }

    /// What `inner` reads, then `)`.
    fn closed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let value = inner(self)?;
        self.cursor.expect(")")?;
        Ok(value)
    }

    /// `(word)`
    fn argument(&mut self, what: &str) -> Result<Name> {
        self.cursor.expect("(")?;
        self.closed(|parser| parser.cursor.word(Alphabet::Path, what))
    }

    /// `(word...)`
    fn arguments(&mut self, what: &str) -> Result<Vec<Name>> {
        self.cursor.expect("(")?;
        let mut words = Vec::new();
        self.list(|parser| parser.cursor.word(Alphabet::Path, what).map(|word| words.push(word)))?;
        Ok(words)
    }

    /// `(file... AS_NEEDED(file...))`
    fn input_files(&mut self) -> Result<Vec<InputFile>> {
        self.cursor.expect("(")?;
        let mut files = Vec::new();
        let mut open_lists = 1usize;
        while open_lists > 0 {
            if self.cursor.eat(")") {
                open_lists -= 1;
            } else if self.cursor.eat_call("AS_NEEDED") {
                open_lists += 1;
            } else if !self.cursor.eat(",") {
                let location = self.cursor.location();
                files.push(input_file(self.cursor.word(Alphabet::Path, "a file or ')'")?, open_lists > 1, location));
            }
        }
        Ok(files)
    }

    /// Takes a keyword of `choices` and returns its meaning.
    fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(keyword, _)| self.cursor.eat_keyword(keyword)).map(|choice| choice.1)
    }

    /// As [`Self::choice`], for `keyword(`.
    fn call_choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Option<T> {
        choices.iter().find(|(keyword, _)| self.cursor.eat_call(keyword)).map(|choice| choice.1)
    }
}

fn path(word: Vec<u8>) -> PathBuf {
    OsString::from_vec(word).into()
}

fn input_file(word: Vec<u8>, as_needed: bool, location: Location) -> InputFile {
    let library = word.strip_prefix(b"-l").map(<[u8]>::to_vec);
    InputFile { is_library: library.is_some(), name: path(library.unwrap_or(word)), as_needed, location }
}
