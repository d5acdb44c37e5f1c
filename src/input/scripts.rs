//! What scripts mean for the link as a whole, once all of them have been read.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::ByteSlice;
use hashbrown::HashSet;

use super::{Inputs, search};
use crate::args::{Config, InputArg, InputSource, InputState};
use crate::diagnostic;
use crate::script::ast::{Command, FilePattern, InputSections, Insert, Location, Sections};

impl Inputs {
    /// `config`, with the options that scripts can also set.
    pub fn amend<'a>(&self, config: &'a Config) -> Cow<'a, Config> {
        let mut config = Cow::Borrowed(config);
        for command in &self.script.commands {
            match command {
                Command::ForceCommonAllocation => config.to_mut().define_common = true,
                Command::ForceGroupAllocation => config.to_mut().force_group_allocation = true,
                _ => {}
            }
        }
        config
    }

    /// Without `-T`, a `SECTIONS` command that has no place for code is meant to add to the default layout.
    pub(super) fn join_default_layout(&mut self, config: &Config) {
        let takes_code = |inputs: &InputSections| {
            inputs.patterns.iter().flat_map(|pattern| &pattern.names).any(|name| name.matches(b".text"))
        };
        let has_place_for_code = |sections: &Sections| {
            let mut outputs = sections.outputs();
            sections.insert.is_none()
                && outputs.any(|output| output.name == b".text" || output.inputs().any(takes_code))
        };
        let is_by_hand = config.inputs.iter().any(|input| matches!(input.source, InputSource::Script(_)))
            || config.is_relocatable()
            || self.script.sections().any(has_place_for_code);
        for command in self.script.commands.iter_mut().take_while(|_| !is_by_hand) {
            if let Command::Sections(Sections { insert: insert @ None, .. }) = command {
                *insert = Some(Insert { after: true, section: b".bss".into(), location: Location::built_in() });
            }
        }
    }

    /// The files that input descriptions name without a wildcard, and that nothing else has brought into the link.
    pub(super) fn files_named_by_descriptions(&self) -> Vec<InputArg> {
        let outputs = self.script.sections().flat_map(Sections::outputs).filter(|output| !output.is_discard());
        let named = outputs.flat_map(|output| output.inputs()).filter_map(|inputs| match &inputs.file {
            FilePattern::Name(name) => Some((Path::new(OsStr::from_bytes(name.as_exact()?)), &inputs.location)),
            _ => None,
        });
        let mut named = named.peekable();
        // Another spelling of a file's path must not bring it in twice.
        let members = self.files.iter().filter_map(|file| Some(Path::new(OsStr::from_bytes(file.member?))));
        let present = self.paths.iter().copied().chain(members).filter_map(Path::file_name);
        let mut present: HashSet<_> = present.take_while(|_| named.peek().is_some()).collect();
        let missing = named.filter(|(name, _)| present.insert(name.file_name().unwrap_or(name.as_os_str())));
        let argument = |(name, location): (&Path, &Location)| {
            let path = search::script(self.folders(), name);
            if !path.is_file() {
                let name = name.as_os_str().as_bytes().as_bstr();
                diagnostic::warn(location.error(format_args!("cannot find {name}, so this takes no sections")));
                return None;
            }
            Some(InputArg {
                source: InputSource::File(path),
                state: InputState { group: u32::MAX, ..InputState::default() },
            })
        };
        missing.filter_map(argument).collect()
    }
}
