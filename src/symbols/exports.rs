//! Which definitions the output offers to other modules, in which version, and which of them those may override.

use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use hashbrown::HashMap;

use super::{Flags, Global, Mode};
use crate::args::{Config, Symbolic};
use crate::diagnostic::{Error, Result};
use crate::elf::{self, Sym, SymFields};
use crate::input::{Files, InputFile, Inputs};
use crate::script::ast::{Command, Location, SymbolPattern, VersionNode};
use crate::script::version::{self, VersionMatcher};
use crate::sys::mapping;
use crate::{error, script};

pub struct Exports<'a> {
    config: &'a Config,
    mode: Mode,
    /// The named versions.
    pub versions: Vec<VersionNode>,
    version_indices: HashMap<Vec<u8>, u16>,
    version_script: VersionMatcher,
    /// For a symbol that nothing else gives a version.
    default_version: u16,
    /// The dynamic lists and `--export-dynamic-symbol`.
    listed: VersionMatcher,
    /// With a dynamic list, a library binds all other symbols to itself.
    has_dynamic_list: bool,
}

pub struct Verdict {
    pub flags: Flags,
    pub version: u16,
    pub is_preemptible: bool,
}

impl<'a> Exports<'a> {
    pub fn read(config: &'a Config, mode: Mode, inputs: &Inputs) -> Result<Self> {
        let mut versions = Vec::new();
        for path in &config.version_scripts {
            versions.extend(script::parse_version_script(path, mapping::read(path)?)?);
        }
        for command in &inputs.script.commands {
            if let Command::Version(nodes) = command {
                versions.extend_from_slice(nodes);
            }
        }
        let version_script = VersionMatcher::new(&versions)?;
        versions.retain(|node| !node.name.is_empty());
        let mut default_version = version::GLOBAL;
        if config.default_symver {
            default_version = version::FIRST_NAMED + versions.len() as u16;
            let (name, location) = (own_name(config, inputs).to_vec(), Location::built_in());
            versions.push(VersionNode { name, parents: Vec::new(), globals: Vec::new(), locals: Vec::new(), location });
        }

        let patterns = config.export_dynamic_symbols.iter().chain(&config.dynamic_list_patterns);
        let mut listed: Vec<_> =
            patterns.map(|pattern| SymbolPattern { pattern: pattern.clone(), is_cxx: false }).collect();
        for path in config.dynamic_lists.iter().chain(&config.export_dynamic_symbol_lists) {
            listed.extend(script::parse_dynamic_list(path, mapping::read(path)?)?);
        }
        let has_dynamic_list =
            !config.dynamic_lists.is_empty() || config.dynamic_list_data || !config.dynamic_list_patterns.is_empty();
        let listed = VersionMatcher::from_list(listed)?;
        let numbered = versions.iter().enumerate().rev();
        let version_indices =
            numbered.map(|(at, node)| (node.name.clone(), version::FIRST_NAMED + at as u16)).collect();
        Ok(Self { config, mode, versions, version_indices, version_script, default_version, listed, has_dynamic_list })
    }

    /// Whether `--exclude-libs` covers the file.
    pub fn excludes(&self, file: &InputFile) -> bool {
        let archive = file.member.and(file.path.file_name()).map(OsStrExt::as_bytes);
        let is_named = |archive: &[u8], name: &[u8]| {
            name == b"ALL" || archive == name || archive.strip_suffix(b".a") == Some(name)
        };
        archive.is_some_and(|archive| self.config.exclude_libs.iter().any(|name| is_named(archive, name)))
    }

    pub fn version_index(&self, name: &[u8]) -> Option<u16> {
        self.version_indices.get(name).copied()
    }

    /// Decides about a definition. `version` is the one that its name spells out.
    #[inline]
    pub fn judge(
        &self,
        name: impl Fn() -> &'static [u8],
        sym: Option<&Sym>,
        mut flags: Flags,
        version: Option<u16>,
    ) -> Verdict {
        if flags.is_local() {
            return Verdict { flags, version: version::LOCAL, is_preemptible: false };
        }
        let scripted = || (!self.version_script.is_empty()).then(|| self.version_script.find(name()))?;
        let version = version.or_else(scripted).map_or(self.default_version, |version| match version {
            version::GLOBAL => self.default_version,
            other => other,
        });
        flags.set(Flags::LOCALIZED, version == version::LOCAL);
        if version == version::LOCAL || !self.mode.is_dynamic {
            return Verdict { flags, version, is_preemptible: false };
        }

        let (is_function, is_weak) = (sym.is_some_and(Sym::is_function), sym.is_some_and(Sym::is_weak));
        let is_listed = self.config.dynamic_list_data && sym.is_some_and(|sym| sym.st_type() == elf::STT_OBJECT)
            || !self.listed.is_empty() && self.listed.find(name()).is_some();
        let exports_all = self.mode.is_shared || self.config.export_dynamic;
        flags.set(Flags::EXPORTED, exports_all || is_listed || flags.contains(Flags::IN_LIBRARY));
        let binds_locally = match self.config.symbolic {
            _ if self.has_dynamic_list => true,
            Symbolic::None => false,
            Symbolic::NonWeakFunctions => is_function && !is_weak,
            Symbolic::Functions => is_function,
            Symbolic::NonWeak => !is_weak,
            Symbolic::All => true,
        };
        let is_preemptible = self.mode.is_shared && !flags.contains(Flags::PROTECTED) && (is_listed || !binds_locally);
        Verdict { flags, version, is_preemptible }
    }

    /// An error for each name that a version script lists and nothing defines.
    pub fn unmatched(&self, files: &Files, globals: &[Global]) -> Vec<Error> {
        let is_defined = |name: &[u8]| files.names.find(name).is_some_and(|id| globals[id.index()].is_defined());
        let unused = self.version_script.unused_names().take_while(|_| self.config.no_undefined_version);
        unused
            .filter_map(|(name, index)| {
                let node =
                    index.checked_sub(version::FIRST_NAMED).and_then(|index| self.versions.get(usize::from(index)));
                let version = node.map_or(&b"global"[..], |node| &node.name);
                (!is_defined(name) && !is_defined(&[name, b"@", version].concat())).then(|| {
                    let (version, name) = (version.as_bstr(), name.as_bstr());
                    error!("version script assignment of '{version}' to symbol '{name}' failed: symbol not defined")
                })
            })
            .collect()
    }
}

/// What the output calls itself in its version definitions.
pub fn own_name<'a>(config: &'a Config, inputs: &'a Inputs) -> &'a [u8] {
    config.soname.as_deref().unwrap_or_else(|| inputs.output_path(config).file_name().unwrap_or_default().as_bytes())
}
