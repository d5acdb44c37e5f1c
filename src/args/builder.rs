//! The state that options change as they are read, and the rules between options that apply at the end.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::PathBuf;

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::values::Value;
use super::{
    BuildId, Command, Config, Format, Icf, InputArg, InputSource, InputState, Machine, Name, OutputKind, Report, Strip,
};
use crate::diagnostic::{Error, Result};
use crate::sys::mapping;
use crate::{ensure, error};

#[derive(Default)]
pub(super) struct Builder {
    pub config: Config,
    /// Applies to the inputs that follow.
    pub state: InputState,
    pub saved_states: Vec<InputState>,
    open_groups: usize,
    /// `-Y`: searched after those of `-L`.
    pub late_library_paths: Vec<PathBuf>,
    /// What an option such as `--help` prints in place of linking.
    pub answer: Option<Vec<u8>>,
    pub print_sysroot: bool,
    pub print_output_format: bool,
    pub default_script: Option<PathBuf>,
    pub shared: bool,
    pub pie: bool,
    pub relocatable: bool,
    pub report_in_objects: Option<bool>,
    pub report_in_shared: Option<bool>,
    pub unresolved_is_warning: bool,
}

impl Builder {
    pub fn add_input(&mut self, source: InputSource) {
        self.config.inputs.push(InputArg { source, state: self.state });
        self.state.group += u32::from(self.open_groups == 0 && !self.state.lazy);
    }

    pub fn set_group(&mut self, opens: bool) -> Result<()> {
        let open = self
            .open_groups
            .checked_add_signed(if opens { 1 } else { -1 })
            .ok_or_else(|| error!("no group is open"))?;
        self.state.group += u32::from(!self.state.lazy && open.min(self.open_groups) == 0);
        self.open_groups = open;
        Ok(())
    }

    pub fn set_lib(&mut self, opens: bool) -> Result<()> {
        ensure!(self.state.lazy != opens, "{}", if opens { "libraries cannot nest" } else { "no library is open" });
        self.state.lazy = opens;
        self.state.group += u32::from(self.open_groups == 0);
        Ok(())
    }

    pub fn pop_state(&mut self) -> Result<()> {
        let saved = self.saved_states.pop().ok_or_else(|| error!("unbalanced --push-state/--pop-state"))?;
        self.state = InputState { lazy: self.state.lazy, group: self.state.group, ..saved };
        Ok(())
    }

    pub fn start_section(&mut self, name: &[u8], address: Value) -> Result<()> {
        self.config.section_starts.push((name.to_vec(), address.address()?));
        Ok(())
    }

    /// `GLOB=FILE`
    pub fn remap_input(&mut self, rule: Value) -> Result<()> {
        let (from, to) = rule.pair()?;
        self.config.remap_inputs.push((from.pattern(), to.path()));
        Ok(())
    }

    pub fn remap_inputs_from(&mut self, file: Value) -> Result<()> {
        let path = file.path();
        super::lines(mapping::read(&path)?).try_for_each(|line| {
            self.remap_input(file.part(line))
                .map_err(|_| error!("{}: '{}' is not GLOB=FILE", path.display(), line.as_bstr()))
        })
    }

    pub fn finish(mut self) -> Result<Command> {
        if self.print_sysroot {
            let sysroot = self.config.sysroot.unwrap_or_default();
            return Ok(Command::Print([sysroot.as_os_str().as_bytes(), b"\n"].concat()));
        }
        if self.print_output_format {
            let format = match self.config.output_format {
                Some(Format::Binary) => "binary",
                _ => self.config.machine.unwrap_or(Machine::X86_64).format_name(),
            };
            return Ok(Command::Print(format!("{format}\n").into()));
        }
        let is_script = |input: &InputArg| matches!(input.source, InputSource::Script(_));
        if let Some(script) = self.default_script.take().filter(|_| !self.config.inputs.iter().any(is_script)) {
            self.add_input(InputSource::Script(script));
        }
        if self.config.inputs.iter().all(|input| matches!(input.source, InputSource::Defsym(_))) {
            ensure!(self.config.print_banner, "no input files");
            return Ok(Command::Greet(Box::new(self.config)));
        }
        self.choose_output_kind();
        self.choose_unresolved_policy();
        self.tidy();
        self.check_conflicts()?;
        Ok(Command::Link(Box::new(self.config)))
    }

    fn choose_output_kind(&mut self) {
        let config = &mut self.config;
        config.output_kind = match (self.relocatable, self.shared, self.pie) {
            (true, ..) => OutputKind::Relocatable,
            (_, true, _) => OutputKind::Shared,
            (.., true) => OutputKind::Pie,
            _ => OutputKind::Executable,
        };
        if self.relocatable {
            config.inputs.iter_mut().for_each(|input| input.state.static_only = true);
            // The next link needs the symbols, and makes the build ID.
            config.strip = config.strip.min(Strip::Debug);
            if !config.build_id_is_explicit {
                config.build_id = BuildId::None;
            }
        } else if config.z.nosectionheader {
            config.strip = Strip::All;
        }
    }

    fn choose_unresolved_policy(&mut self) {
        let severity =
            if self.unresolved_is_warning || self.config.noinhibit_exec { Report::Warn } else { Report::Error };
        let policy = |asked: Option<bool>| {
            if asked.unwrap_or(!self.shared) && !self.relocatable { severity } else { Report::Ignore }
        };
        self.config.unresolved_in_objects = policy(self.report_in_objects);
        self.config.unresolved_in_shared = policy(self.report_in_shared);
    }

    fn tidy(&mut self) {
        let config = &mut self.config;
        config.library_paths.append(&mut self.late_library_paths);
        let files = config.inputs.iter_mut().take_while(|_| config.sysroot.is_some()).filter_map(|input| {
            match &mut input.source {
                InputSource::File(path) => Some(path),
                _ => None,
            }
        });
        for path in config.library_paths.iter_mut().chain(&mut config.rpath_link).chain(files) {
            let bytes = path.as_os_str().as_bytes();
            if let Some(rest) = bytes.strip_prefix(b"=").or(bytes.strip_prefix(b"$SYSROOT")) {
                let mut rooted = config.sysroot.clone().unwrap_or_default().into_os_string();
                rooted.push(if rest.starts_with(b"/") || rooted.is_empty() { "" } else { "/" });
                rooted.push(OsStr::from_bytes(rest));
                *path = rooted.into();
            }
        }
        if config.rpaths.is_empty() {
            config
                .rpaths
                .extend(std::env::var_os("LD_RUN_PATH").filter(|list| !list.is_empty()).map(OsString::into_vec));
        }
        keep_first_of_each(&mut config.rpaths, |path| path);
        keep_first_of_each(&mut config.wrap, |name| name);
        config.section_starts.reverse();
        keep_first_of_each(&mut config.section_starts, |start| &start.0);
        config.section_starts.reverse();
        config.pack_relr |= config.z.pack_relative_relocs;
        config.diagnostics.fatal_warnings &= !config.diagnostics.suppress_warnings;
    }

    fn check_conflicts(&self) -> Result<()> {
        let config = &self.config;
        let conflicts = [
            (self.shared && self.pie, "-shared and -pie may not be used together"),
            (self.relocatable && self.shared, "-r and -shared may not be used together"),
            (self.relocatable && self.pie, "-r and -pie may not be used together"),
            (self.relocatable && config.icf != Icf::None, "-r and --icf may not be used together"),
            (self.relocatable && config.gdb_index, "-r and --gdb-index may not be used together"),
            (self.relocatable && config.z.nosectionheader, "-r and -z nosectionheader may not be used together"),
            (
                config.emit_relocs && config.strip == Strip::All,
                "--strip-all and --emit-relocs may not be used together",
            ),
            (!self.shared && !config.filter.is_empty(), "-F may not be used without -shared"),
            (!self.shared && !config.auxiliary.is_empty(), "-f may not be used without -shared"),
            (config.z.ifunc_noplt && !config.z.notext, "-z text and -z ifunc-noplt may not be used together"),
            (config.z.retpolineplt && config.z.force_ibt, "-z force-ibt may not be used with -z retpolineplt"),
            (config.execute_only && config.no_rosegment, "--execute-only and --no-rosegment cannot be used together"),
        ];
        Error::all(conflicts.into_iter().filter(|conflict| conflict.0).map(|conflict| Error::new(conflict.1)))
    }
}

fn keep_first_of_each<T>(items: &mut Vec<T>, key: impl Fn(&T) -> &Name) {
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(key(item).clone()));
}
