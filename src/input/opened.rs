//! A file that an argument or a script names: found, mapped, and listed if it is an archive.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::archive::{self, Listing, Member, Request};
use super::{FileKind, folders, kind_of, search};
use crate::arch::Arch;
use crate::args::{Config, Format, InputArg, InputSource, InputState};
use crate::diagnostic::Result;
use crate::elf::{self, Ehdr, LE};
use crate::sys::mapping::Contents;
use crate::{bail, parallel, trace};

/// A link with more arguments, or more bytes of objects and archives, is worth starting threads for.
const SMALL_ARGUMENT_COUNT: usize = 64;
pub const SMALL_SIZE: u64 = 4 << 20;
/// Looking for a library in this many folders takes as long as opening a file.
const TRIES_FOR_AN_ARGUMENT: usize = 8;

#[derive(Clone, Copy)]
pub struct Opened {
    pub contents: Contents,
    /// For an archive.
    pub members: Option<&'static [Member]>,
    pub was_searched: bool,
    /// Zero unless the link is traced.
    pub time_ns: u64,
}

/// Opens what each argument most likely means, in parallel. `None` leaves an argument, and any error in it, for its turn.
pub fn open_arguments(config: &Config) -> Vec<Option<Opened>> {
    let libraries = config.inputs.iter().filter(|input| matches!(input.source, InputSource::Library(_))).count();
    let tries = libraries * config.library_paths.len();
    if config.inputs.len() + tries / TRIES_FOR_AN_ARGUMENT > SMALL_ARGUMENT_COUNT {
        parallel::start(config.threads, false);
    }
    let (repeats, listing) = (repeated_arguments(config), folders::Listing::new(config, tries));
    let detail = |index: usize| trace::text(|| describe(&config.inputs[index].source));
    let opened = parallel::map("Open file", config.inputs.len(), detail, |index| {
        let InputArg { source, state } = &config.inputs[index];
        let (contents, time_ns) = trace::timed(|| match source {
            _ if repeats[index] => None,
            InputSource::File(path) => search::open(config, path).ok(),
            InputSource::Library(name) => {
                search::open(config, &search::libraries(&listing.folders_for(name), name, state.static_only).next()?)
                    .ok()
            }
            _ => None,
        });
        let was_searched = matches!(source, InputSource::Library(_));
        let opened = Opened { contents: contents?, members: None, was_searched, time_ns };
        // The first look at its bytes takes a page fault, which belongs in this loop.
        let is_linked = kind_of(opened.contents.bytes) != Some(FileKind::Shared);
        Some((opened, if is_linked { archive::size_of_contents(opened.contents.bytes) } else { 0 }))
    });
    let (mut opened, sizes): (Vec<_>, Vec<_>) = opened.into_iter().map(Option::unzip).unzip();
    if sizes.into_iter().flatten().sum::<u64>() >= SMALL_SIZE {
        parallel::start(config.threads, false);
    }
    let request =
        |(at, opened): (usize, &Option<Opened>)| Some((at, opened.as_ref()?.request(config.inputs[at].state)?));
    let (places, requests): (Vec<_>, Vec<_>) = opened.iter().enumerate().filter_map(request).unzip();
    for (at, listing) in places.into_iter().zip(archive::list(config, &requests)) {
        opened[at] = opened[at].zip(listing.ok()).map(|(opened, listing)| opened.with_members(listing));
    }
    opened
}

fn describe(source: &InputSource) -> String {
    match source {
        InputSource::File(path) | InputSource::Script(path) | InputSource::JustSymbols(path) => {
            path.display().to_string()
        }
        InputSource::Library(name) => format!("-l{}", name.display()),
        InputSource::Defsym(_) => "--defsym".into(),
    }
}

/// Drivers name some libraries many times, and each is opened once.
fn repeated_arguments<'a>(config: &'a Config) -> Vec<bool> {
    let mut seen = HashSet::with_capacity(config.inputs.len());
    let is_repeat = |argument: &'a InputArg| match &argument.source {
        InputSource::File(path) => !seen.insert((path.as_os_str(), None)),
        InputSource::Library(name) => !seen.insert((name, Some(argument.state.static_only))),
        _ => false,
    };
    config.inputs.iter().map(is_repeat).collect()
}

pub fn header_of(bytes: &[u8]) -> Option<&Ehdr> {
    Some(object::from_bytes::<Ehdr>(bytes).ok()?.0).filter(|header| header.e_ident.magic == elf::ELFMAG)
}

impl Opened {
    pub fn from_path(config: &Config, path: &Path, state: InputState) -> Result<Self> {
        let (contents, time_ns) = trace::timed(|| search::open(config, path));
        let opened = Self { contents: contents?, members: None, was_searched: false, time_ns };
        let listing = archive::list(config, opened.request(state).as_slice()).pop().transpose()?;
        Ok(listing.map_or(opened, |listing| opened.with_members(listing)))
    }

    pub fn from_library(
        config: &Config,
        folders: &[PathBuf],
        name: &OsStr,
        state: InputState,
        machine: Option<elf::Machine>,
    ) -> Result<Self> {
        let mut passed = String::new();
        for path in search::libraries(folders, name, state.static_only) {
            let opened = Self::from_path(config, &path, state)?;
            if !opened.is_foreign(machine) {
                return Ok(Self { was_searched: true, ..opened });
            }
            passed += &format!("\n>>> skipping incompatible {}", path.display());
        }
        bail!("unable to find library -l{}{passed}", name.display())
    }

    /// Whether it is for another machine than `machine`, or than any that the linker knows.
    pub fn is_foreign(&self, machine: Option<elf::Machine>) -> bool {
        let bytes = self.contents.bytes;
        let header = match self.members {
            Some(members) => members.iter().find_map(|member| header_of(member.bytes)),
            None => header_of(bytes),
        };
        match header {
            Some(header) if header.e_ident.class != elf::ELFCLASS64 => true,
            Some(header) => {
                let own = header.e_machine.get(LE);
                machine.map_or_else(|| Arch::of_elf(own).is_none(), |machine| machine != own)
            }
            // The C library of a 32-bit folder is a script that says so.
            None => self.members.is_none() && bytes[..bytes.len().min(4096)].contains_str("OUTPUT_FORMAT(elf32-"),
        }
    }

    /// `None` unless it is an archive.
    fn request(&self, state: InputState) -> Option<Request> {
        let request = Request { archive: self.contents, reads_index: !state.whole_archive };
        (state.format == Format::Elf && archive::is_archive(self.contents.bytes)).then_some(request)
    }

    fn with_members(self, listing: Listing) -> Self {
        Self { members: Some(listing.members.leak()), time_ns: self.time_ns + listing.time_ns, ..self }
    }
}
