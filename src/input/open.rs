//! From the command line to a flat list of files: searching, opening, listing archives and following scripts.
//!
//! The arguments, once [`opened`](super::opened), are taken in order, because a script may add folders and more inputs.

use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use hashbrown::HashMap;

use super::opened::{Opened, SMALL_SIZE, header_of, open_arguments};
use super::{Archive, FileKind, InputFile, Inputs, made, search};
use crate::arch::Arch;
use crate::args::{Config, Format, InputArg, InputSource, InputState, Machine, OutputKind};
use crate::diagnostic::{Error, Result};
use crate::elf::{self, LE};
use crate::script::ast::{self, Command, Script};
use crate::sys::mapping::{Contents, Identity};
use crate::trace;
use crate::{ensure, error, parallel, script, session};

/// Scripts that name scripts.
const DEEPEST_NESTING: usize = 64;
/// Nesting can multiply a few scripts into any number.
const MOST_SCRIPTS: usize = 100_000;

pub fn open(config: &Config) -> Result<Inputs> {
    let _phase = trace::phase!("Load input files");
    let opened = open_arguments(config);
    let mut inputs = Inputs {
        arch: Arch::of(config.machine.unwrap_or(Machine::X86_64)).ok_or_else(|| error!("unsupported emulation"))?,
        files: Vec::new(),
        script: Script { commands: Vec::new() },
        paths: Vec::new(),
        size: 0,
        archives: Vec::new(),
        memory: Memory::new(config),
    };
    inputs.add_opened(config, config.inputs.iter().zip(opened))?;
    ensure!(!inputs.paths.is_empty(), "no input files");
    inputs.join_default_layout(config);
    let named = inputs.files_named_by_descriptions();
    if !named.is_empty() {
        inputs.add(config, &named)?;
    }
    parallel::start(config.threads, inputs.size < SMALL_SIZE);
    Ok(inputs)
}

impl Inputs {
    /// Opens more inputs, as if they ended the command line. Returns the new files.
    pub fn add(&mut self, config: &Config, arguments: &[InputArg]) -> Result<&[InputFile]> {
        self.add_opened(config, arguments.iter().map(|argument| (argument, None)))
    }

    /// Adds an object that is already in memory.
    pub fn add_object(&mut self, config: &Config, path: &'static Path, bytes: &'static [u8]) -> Result<()> {
        self.files.push(InputFile::new(UNDISGUISED, path, bytes, InputState::default()));
        self.number(config, self.files.len() - 1, &[]).map(drop)
    }

    pub fn add_folder(&mut self, folder: PathBuf) {
        self.memory.folders.push(folder);
    }

    /// Where `-l` looks.
    pub fn folders(&self) -> &[PathBuf] {
        &self.memory.folders
    }

    fn add_opened<'a>(
        &mut self,
        config: &Config,
        arguments: impl Iterator<Item = (&'a InputArg, Option<Opened>)>,
    ) -> Result<&[InputFile]> {
        let first = self.files.len();
        let mut walk = Walk { config, inputs: self, open_scripts: Vec::new(), scripts_read: 0, disguises: Vec::new() };
        Error::all(arguments.filter_map(|(argument, opened)| walk.add_argument(argument, opened).err()))?;
        let disguises = walk.disguises;
        self.number(config, first, &disguises)
    }

    /// Finishes the files from `first` on.
    fn number(&mut self, config: &Config, first: usize, disguises: &[Disguise]) -> Result<&[InputFile]> {
        if let Some(arch) = first_arch(config, &self.files)? {
            self.arch = arch;
        }
        for (id, file) in self.files.iter_mut().enumerate().skip(first) {
            file.bytes = match disguises.get(file.id as usize) {
                Some(Disguise::Data(name)) => made::from_binary(self.arch, name, file.bytes),
                Some(Disguise::Symbols) => {
                    made::from_symbols_of(self.arch, file.bytes).map_err(|error| error.within(*file))?
                }
                None => file.bytes,
            };
            file.id = id as u32;
            if trace::enabled() {
                let opening_ns = self.memory.opening_ns.get(&address_of(file.path));
                trace::name_input(file.id, file.archive_and_name(), opening_ns.copied().unwrap_or(0));
            }
            self.size += if file.kind == FileKind::Shared { 0 } else { file.bytes.len() as u64 };
        }
        Ok(&self.files[first..])
    }
}

/// An opened file and its members share one copy of its path, so this tells files apart without reading it.
fn address_of(path: &Path) -> usize {
    std::ptr::from_ref(path).addr()
}

/// Without `-m`, the first ELF file decides.
fn first_arch(config: &Config, files: &[InputFile]) -> Result<Option<&'static Arch>> {
    let is_elf = |file: &&InputFile| file.kind != FileKind::Bitcode && file.state.format == Format::Elf;
    let first = files.iter().take_while(|_| config.machine.is_none()).filter(is_elf).min_by_key(|file| file.state.lazy);
    let Some((file, header)) = first.and_then(|file| Some((file, header_of(file.bytes)?))) else { return Ok(None) };
    let machine = header.e_machine.get(LE);
    Arch::of_elf(machine).map(Some).ok_or_else(|| error!("{file}: unsupported architecture {machine:?}"))
}

pub fn kind_of(bytes: &[u8]) -> Option<FileKind> {
    match bytes {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => Some(FileKind::Bitcode),
        _ if !bytes.starts_with(&elf::ELFMAG) => None,
        _ if bytes.get(16..18) == Some(&elf::ET_DYN.0.to_le_bytes()) => Some(FileKind::Shared),
        _ => Some(FileKind::Object),
    }
}

/// What opening inputs has learnt so far.
pub(super) struct Memory {
    folders: Vec<PathBuf>,
    /// By name, for a library by whether it must be static, and by whether it is raw data.
    opened: HashMap<(Box<OsStr>, Option<bool>, bool), Opened>,
    /// Positions in [`Inputs::archives`]. Naming one again adds nothing, because its members stay available to the end.
    archives: HashMap<Identity, usize>,
    /// The file that the link would replace. A partial link may replace an input, since it holds all of it.
    output: Option<Identity>,
    /// For the trace, by the address of a path: each file's share of the time that opening it took.
    opening_ns: HashMap<usize, u64>,
    /// That of `-m`, or of the first object.
    machine: Option<elf::Machine>,
}

impl Memory {
    fn new(config: &Config) -> Self {
        let output = std::fs::symlink_metadata(config.output_path()).ok().filter(|status| status.is_file());
        let output =
            output.filter(|_| config.output_kind != OutputKind::Relocatable).map(|status| (status.dev(), status.ino()));
        let machine = config.machine.and_then(Arch::of).map(|arch| arch.elf_machine);
        Self {
            folders: config.library_paths.clone(),
            opened: HashMap::new(),
            archives: HashMap::new(),
            opening_ns: HashMap::new(),
            output,
            machine,
        }
    }
}

/// A file to be made into an object, once the architecture is known.
enum Disguise {
    /// With the name that it was given.
    Data(PathBuf),
    Symbols,
}

/// Until the walk is over, a file's `id` is this or its position in [`Walk::disguises`].
const UNDISGUISED: u32 = u32::MAX;

struct Walk<'a> {
    config: &'a Config,
    inputs: &'a mut Inputs,
    open_scripts: Vec<Identity>,
    scripts_read: usize,
    disguises: Vec<Disguise>,
}

impl Walk<'_> {
    fn add_argument(&mut self, argument: &InputArg, opened: Option<Opened>) -> Result<()> {
        let state = argument.state;
        match &argument.source {
            InputSource::File(path) => self.add_named(path.as_os_str(), false, state, opened),
            InputSource::Library(name) => self.add_named(name, true, state, opened),
            InputSource::Script(name) => {
                let contents = search::open(self.config, &search::script(&self.inputs.memory.folders, name))?;
                self.note(&contents)?;
                self.add_script(&contents, state)
            }
            InputSource::Defsym(assignment) => {
                self.inputs.script.commands.push(Command::Assign((**assignment).clone()));
                Ok(())
            }
            InputSource::JustSymbols(path) => {
                let contents = search::open(self.config, path)?;
                self.note(&contents)?;
                self.add_disguised(&contents, InputState { format: Format::Elf, ..state }, Disguise::Symbols);
                Ok(())
            }
        }
    }

    fn add_named(&mut self, name: &OsStr, is_library: bool, state: InputState, opened: Option<Opened>) -> Result<()> {
        let key = (name.into(), is_library.then_some(state.static_only), state.format == Format::Binary);
        let Memory { folders, machine, .. } = &self.inputs.memory;
        let opened = opened.filter(|opened| !is_library || !opened.is_foreign(*machine));
        let opened = match opened.or_else(|| self.inputs.memory.opened.get(&key).copied()) {
            Some(opened) => opened,
            None if is_library => {
                Opened::from_library(self.config, folders, name, state, *machine).map_err(|error| {
                    error.tell(self.config.error_handling_script.as_deref(), "missing-lib", name.as_encoded_bytes())
                })?
            }
            None => Opened::from_path(self.config, Path::new(name), state)?,
        };
        self.inputs.memory.opened.insert(key, opened);
        if opened.time_ns != 0 {
            let share = opened.time_ns / opened.members.map_or(1, |members| members.len().max(1)) as u64;
            self.inputs.memory.opening_ns.insert(address_of(opened.contents.path), share);
        }
        self.note(&opened.contents)?;
        if state.format == Format::Elf {
            return self.add_file(opened, state);
        }
        let name = if is_library { opened.contents.path } else { Path::new(name) };
        self.add_disguised(&opened.contents, state, Disguise::Data(name.into()));
        Ok(())
    }

    fn add_disguised(&mut self, &Contents { path, bytes, .. }: &Contents, state: InputState, disguise: Disguise) {
        let (id, state) = (self.disguises.len() as u32, InputState { lazy: false, ..state });
        self.inputs.files.push(InputFile::new(id, path, bytes, state));
        self.disguises.push(disguise);
    }

    fn note(&mut self, contents: &Contents) -> Result<()> {
        self.inputs.paths.push(contents.path);
        ensure!(
            self.inputs.memory.output != Some(contents.identity),
            "{}: the output would overwrite this input",
            contents.path.display()
        );
        session::check_not_input(contents.identity.0, contents.identity.1)
    }

    fn add_file(&mut self, Opened { contents, members, was_searched, .. }: Opened, state: InputState) -> Result<()> {
        let Contents { path, bytes, identity } = contents;
        let file = InputFile { was_searched, ..InputFile::new(UNDISGUISED, path, bytes, state) };
        let Some(members) = members else {
            let Some(kind) = kind_of(bytes) else { return self.add_script(&contents, state) };
            ensure!(kind != FileKind::Shared || !state.static_only, "attempted static link of dynamic object {file}");
            let machine = &mut self.inputs.memory.machine;
            *machine = machine.or_else(|| Some(header_of(bytes)?.e_machine.get(LE)));
            self.inputs.files.push(InputFile { kind, ..file });
            return Ok(());
        };
        let Inputs { archives, memory, .. } = self.inputs;
        let position = *memory.archives.entry(identity).or_insert(archives.len());
        if let Some(archive) = archives.get_mut(position) {
            archive.last_group = state.group;
            if !state.whole_archive {
                return Ok(());
            }
        } else {
            archives.push(Archive { contents, member_count: members.len(), last_group: state.group });
        }
        let state = InputState { lazy: !state.whole_archive, ..state };
        for member in members {
            member.file.map_or(Ok(()), |contents| self.note(contents))?;
            let file =
                InputFile { member: Some(member.name), listed: member.listed, bytes: member.bytes, state, ..file };
            match member.kind {
                Some(kind) => self.inputs.files.push(InputFile { kind, ..file }),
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
            let folders = [&self.inputs.memory.folders, more_folders].concat();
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
                    let earlier = self.inputs.files.len();
                    self.add_script_input(script, &input, state)?;
                    self.inputs.files.rotate_left(earlier);
                }
                Command::SearchDir(_) if self.config.nostdlib => {}
                Command::SearchDir(folder) => {
                    self.inputs.memory.folders.push(search::under_sysroot(self.config, &folder))
                }
                Command::Target { binary } => state.format = if binary { Format::Binary } else { Format::Elf },
                command => self.inputs.script.commands.push(command),
            }
        }
        Ok(())
    }

    fn add_script_input(&mut self, script: &Path, input: &ast::InputFile, state: InputState) -> Result<()> {
        let state = InputState { as_needed: state.as_needed || input.as_needed, ..state };
        let name = match input.is_library {
            true => input.name.clone(),
            false => search::named_by_script(self.config, &self.inputs.memory.folders, script, &input.name),
        };
        self.add_named(name.as_os_str(), input.is_library, state, None).map_err(|error| error.within(&input.location))
    }
}
