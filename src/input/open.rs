//! From the command line to a flat list of files: searching, opening, listing archives and following scripts.
//!
//! The arguments are opened in parallel, and then taken in order, because a script may add folders and more inputs.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use super::archive::{self, Member};
use super::{FileKind, InputFile, Inputs, search};
use crate::arch::Arch;
use crate::args::{Config, Format, InputArg, InputSource, InputState, Machine, OutputKind};
use crate::diagnostic::{Error, Result};
use crate::elf::{self, Ehdr, LE};
use crate::script::ast::{self, Command, Script};
use crate::sys::mapping::{Contents, Identity};
use crate::trace;
use crate::{bail, ensure, error, parallel, script, session};

/// Scripts that name scripts.
const DEEPEST_NESTING: usize = 64;
/// Nesting can multiply a few scripts into any number.
const MOST_SCRIPTS: usize = 100_000;
/// A link with more arguments, or more bytes of objects and archives, is worth starting threads for.
const SMALL_ARGUMENT_COUNT: usize = 64;
const SMALL_SIZE: u64 = 4 << 20;

pub fn open(config: &Config) -> Result<Inputs> {
    let _phase = trace::phase!("Load input files");
    let has_many_arguments = config.inputs.len() > SMALL_ARGUMENT_COUNT;
    if has_many_arguments {
        parallel::start(config.threads, false);
    }
    let mut walk = Walk::new(config);
    let repeats = repeated_arguments(config);
    let detail = |index: usize| trace::text(|| describe(&config.inputs[index].source));
    let opened = parallel::map("Open file", config.inputs.len(), detail, |index| {
        (!repeats[index]).then(|| Opened::from_argument(config, &config.library_paths, &config.inputs[index]).ok())?
    });
    let mut errors = Vec::new();
    for (argument, opened) in config.inputs.iter().zip(opened) {
        errors.extend(walk.add_argument(argument, opened).err());
    }
    Error::all(errors)?;

    let Walk { mut files, commands, paths, .. } = walk;
    ensure!(!files.is_empty() || !paths.is_empty(), "no input files");
    for (id, file) in files.iter_mut().enumerate() {
        file.id = id as u32;
        if trace::enabled() {
            trace::name_input(file.id, file.member.map(|_| file.path), file.archive_and_name().1);
        }
    }
    let size = files.iter().filter(|file| file.kind != FileKind::Shared).map(|file| file.bytes.len() as u64).sum();
    if !has_many_arguments {
        parallel::start(config.threads, size < SMALL_SIZE);
    }
    Ok(Inputs { arch: choose_arch(config, &files)?, files, script: Script { commands }, paths, size })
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
fn repeated_arguments(config: &Config) -> Vec<bool> {
    let mut seen = HashSet::with_capacity(config.inputs.len());
    let is_repeat = |argument| match argument {
        &InputArg { source: InputSource::File(ref path), .. } => !seen.insert((path.as_os_str(), None)),
        &InputArg { source: InputSource::Library(ref name), state } => !seen.insert((name, Some(state.static_only))),
        _ => false,
    };
    config.inputs.iter().map(is_repeat).collect()
}

fn choose_arch(config: &Config, files: &[InputFile]) -> Result<&'static Arch> {
    let first = files.iter().filter(|file| file.kind != FileKind::Bitcode).min_by_key(|file| file.state.lazy);
    match (config.machine, first.and_then(|file| Some((file, object::from_bytes::<Ehdr>(file.bytes).ok()?.0)))) {
        (None, Some((file, header))) => {
            let machine = header.e_machine.get(LE);
            Arch::of_elf(machine).ok_or_else(|| error!("{file}: unsupported architecture {machine:?}"))
        }
        (machine, _) => Arch::of(machine.unwrap_or(Machine::X86_64)).ok_or_else(|| error!("unsupported emulation")),
    }
}

#[derive(Clone, Copy)]
struct Opened {
    contents: Contents,
    /// For an archive: its members, each with its kind if it can be linked.
    members: Option<&'static [(Member, Option<FileKind>)]>,
    was_searched: bool,
}

impl Opened {
    fn from_argument(config: &Config, folders: &[PathBuf], argument: &InputArg) -> Result<Self> {
        match &argument.source {
            InputSource::File(path) => Self::from_path(config, path, argument.state),
            InputSource::Library(name) => Self::from_library(config, folders, name, argument.state),
            _ => bail!("{} is not a file to link", describe(&argument.source)),
        }
    }

    fn from_library(config: &Config, folders: &[PathBuf], name: &OsStr, state: InputState) -> Result<Self> {
        let path = search::library(folders, name, state.static_only);
        let path = path.ok_or_else(|| error!("unable to find library -l{}", name.display()))?;
        Ok(Self { was_searched: true, ..Self::from_path(config, &path, state)? })
    }

    fn from_path(config: &Config, path: &Path, state: InputState) -> Result<Self> {
        let contents = search::open(config, path)?;
        let mut members = None;
        if state.format == Format::Elf && archive::is_archive(contents.bytes) {
            let with_kind = |member: Member| {
                let kind = kind_of(member.bytes).filter(|&kind| kind != FileKind::Shared);
                (member, kind)
            };
            members =
                Some(&*archive::members(config, &contents)?.into_iter().map(with_kind).collect::<Vec<_>>().leak());
        }
        Ok(Self { contents, members, was_searched: false })
    }
}

fn kind_of(bytes: &[u8]) -> Option<FileKind> {
    match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Some(FileKind::Bitcode),
        _ if !bytes.starts_with(&elf::ELFMAG) => None,
        _ if bytes.get(16..18) == Some(&elf::ET_DYN.0.to_le_bytes()) => Some(FileKind::Shared),
        _ => Some(FileKind::Object),
    }
}

struct Walk<'a> {
    config: &'a Config,
    folders: Vec<PathBuf>,
    files: Vec<InputFile>,
    commands: Vec<Command>,
    paths: Vec<&'static Path>,
    /// By name, and for a library by whether it must be static.
    opened: HashMap<(Box<OsStr>, Option<bool>), Opened>,
    /// Naming an archive again adds nothing, because its members stay available to the end.
    archives: HashSet<Identity>,
    open_scripts: Vec<Identity>,
    scripts_read: usize,
    /// The file that the link would replace. A partial link may replace an input, since it holds all of it.
    output: Option<Identity>,
}

impl<'a> Walk<'a> {
    fn new(config: &'a Config) -> Self {
        let (files, commands, paths, opened, archives, open_scripts) = Default::default();
        let folders = config.library_paths.clone();
        let output = std::fs::symlink_metadata(config.output_path()).ok().filter(|status| status.is_file());
        let output =
            output.filter(|_| config.output_kind != OutputKind::Relocatable).map(|status| (status.dev(), status.ino()));
        Self { config, output, folders, files, commands, paths, opened, archives, open_scripts, scripts_read: 0 }
    }

    fn add_argument(&mut self, argument: &InputArg, opened: Option<Opened>) -> Result<()> {
        let state = argument.state;
        match &argument.source {
            InputSource::File(path) => self.add_named(path.as_os_str(), false, state, opened),
            InputSource::Library(name) => self.add_named(name, true, state, opened),
            InputSource::Script(name) => {
                let contents = search::open(self.config, &search::script(&self.folders, name))?;
                self.note(&contents)?;
                self.add_script(&contents, state)
            }
            InputSource::Defsym(assignment) => {
                self.commands.push(Command::Assign((**assignment).clone()));
                Ok(())
            }
            InputSource::JustSymbols(path) => bail!("{}: --just-symbols is not supported", path.display()),
        }
    }

    fn add_named(&mut self, name: &OsStr, is_library: bool, state: InputState, opened: Option<Opened>) -> Result<()> {
        let key = (name.into(), is_library.then_some(state.static_only));
        let opened = match opened.or_else(|| self.opened.get(&key).copied()) {
            Some(opened) => opened,
            None if is_library => Opened::from_library(self.config, &self.folders, name, state)?,
            None => Opened::from_path(self.config, Path::new(name), state)?,
        };
        self.opened.insert(key, opened);
        self.note(&opened.contents)?;
        self.add_file(opened, state)
    }

    fn note(&mut self, contents: &Contents) -> Result<()> {
        self.paths.push(contents.path);
        ensure!(
            self.output != Some(contents.identity),
            "{}: the output would overwrite this input",
            contents.path.display()
        );
        session::check_not_input(contents.identity.0, contents.identity.1)
    }

    fn add_file(&mut self, Opened { contents, members, was_searched }: Opened, state: InputState) -> Result<()> {
        let Contents { path, bytes, identity } = contents;
        ensure!(state.format == Format::Elf, "{}: -b binary is not supported", path.display());
        let file = InputFile { id: 0, kind: FileKind::Object, path, member: None, bytes, state, was_searched };
        let Some(members) = members else {
            let Some(kind) = kind_of(bytes) else { return self.add_script(&contents, state) };
            ensure!(kind != FileKind::Shared || !state.static_only, "attempted static link of dynamic object {file}");
            self.files.push(InputFile { kind, ..file });
            return Ok(());
        };
        if !self.archives.insert(identity) && !state.whole_archive {
            return Ok(());
        }
        let state = InputState { lazy: !state.whole_archive, ..state };
        for (member, kind) in members {
            member.file.as_ref().map_or(Ok(()), |contents| self.note(contents))?;
            let file = InputFile { member: Some(member.name), bytes: member.bytes, state, ..file };
            match *kind {
                Some(kind) => self.files.push(InputFile { kind, ..file }),
                None => ensure!(state.lazy, "{file}: not an object file"),
            }
        }
        Ok(())
    }

    fn add_script(&mut self, contents: &Contents, state: InputState) -> Result<()> {
        let path = contents.path;
        let is_text = !contents.bytes[..contents.bytes.len().min(4096)].contains(&0);
        ensure!(is_text, "{}: unknown file type: not an object, archive, shared library or script", path.display());
        ensure!(
            !self.open_scripts.contains(&contents.identity),
            "{}: the script names itself as an input",
            path.display()
        );
        self.scripts_read += 1;
        ensure!(
            self.open_scripts.len() < DEEPEST_NESTING && self.scripts_read <= MOST_SCRIPTS,
            "{}: more than {MOST_SCRIPTS} scripts, or more than {DEEPEST_NESTING} inside each other",
            path.display()
        );
        let script = script::parse(path, contents.bytes, &mut |name, more_folders| {
            let folders = [&self.folders, more_folders].concat();
            let included = search::open(self.config, &search::named_by_script(self.config, &folders, path, name))?;
            self.note(&included)?;
            Ok((included.path.into(), included.bytes.into()))
        })?;
        self.open_scripts.push(contents.identity);
        let outcome = self.run_commands(path, script.commands, state);
        self.open_scripts.pop();
        outcome
    }

    fn run_commands(&mut self, script: &Path, commands: Vec<Command>, mut state: InputState) -> Result<()> {
        for command in commands {
            match command {
                Command::Input(inputs) | Command::Group(inputs) => {
                    inputs.iter().try_for_each(|input| self.add_script_input(script, input, state))?;
                }
                Command::Startup(input) => {
                    let earlier = self.files.len();
                    self.add_script_input(script, &input, state)?;
                    self.files.rotate_left(earlier);
                }
                Command::SearchDir(_) if self.config.nostdlib => {}
                Command::SearchDir(folder) => self.folders.push(search::under_sysroot(self.config, &folder)),
                Command::Target { binary } => state.format = if binary { Format::Binary } else { Format::Elf },
                command => self.commands.push(command),
            }
        }
        Ok(())
    }

    fn add_script_input(&mut self, script: &Path, input: &ast::InputFile, state: InputState) -> Result<()> {
        let state = InputState { as_needed: state.as_needed || input.as_needed, ..state };
        let name = match input.is_library {
            true => input.name.clone(),
            false => search::named_by_script(self.config, &self.folders, script, &input.name),
        };
        self.add_named(name.as_os_str(), input.is_library, state, None).map_err(|error| error.within(&input.location))
    }
}
