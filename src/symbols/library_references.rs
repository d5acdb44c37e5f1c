//! `--no-allow-shlib-undefined`: what a shared library refers to must be there when the program is loaded.
//!
//! A library that needs one which the link has not seen gets the benefit of the doubt, unless `-rpath-link` finds it.

use hashbrown::{HashMap, HashSet};

use super::{Flags, Global, Owner};
use crate::args::{Config, Report};
use crate::diagnostic::{self, Error, Result, symbol_name};
use crate::input::{Files, Library, Role, SymbolId};
use crate::{error, parallel};

pub fn check(config: &Config, files: &Files, globals: &[Global]) -> Result<()> {
    if config.unresolved_in_shared == Report::Ignore {
        return Ok(());
    }
    let is_missing = |id: &SymbolId| {
        let global = &globals[id.index()];
        match global.owner() {
            Owner::Library(..) => false,
            Owner::Nobody => true,
            // An object's weak reference says that the program can do without.
            Owner::Undefined(..) => global.flags().contains(Flags::STRONGLY_REFERENCED),
            Owner::Object(..) | Owner::Linker(_) => !global.flags().contains(Flags::EXPORTED),
        }
    };
    let mut known = Known { config, files, needs: HashMap::new(), more: Vec::new() };
    let mut suspects = Vec::new();
    let libraries = &files.libraries;
    let missing = parallel::map(
        "Check library references",
        libraries.len(),
        |at| libraries[at].file.detail(),
        |at| {
            let references =
                libraries[at].ids.iter().zip(&libraries[at].roles).filter(|(_, role)| **role == Role::Reference);
            references.map(|(&id, _)| id).filter(is_missing).collect::<Vec<_>>()
        },
    );
    for (library, missing) in libraries.iter().zip(missing) {
        if !missing.is_empty() && known.has_all_that_is_needed_by(library) {
            suspects.extend(missing.into_iter().map(|id| (library, id)));
        }
    }
    if suspects.is_empty() {
        return Ok(());
    }

    let defined: HashSet<_> = files.libraries.iter().chain(&known.more).flat_map(Library::defined_names).collect();
    let mut first_roles = HashMap::new();
    for (id, role) in files.libraries.iter().flat_map(|library| library.ids.iter().zip(&library.roles)) {
        first_roles.entry(id).or_insert(role);
    }
    // As in lld, a name whose first mention is weak is optional.
    suspects.retain(|(_, id)| globals[id.index()].owner() != Owner::Nobody || *first_roles[id] != Role::WeakReference);
    let errors = suspects.into_iter().filter_map(|(library, id)| {
        let name = files.names.get(id);
        if defined.contains(name) || config.ignore_unresolved.iter().any(|ignored| ignored == name) {
            return None;
        }
        let (name, library) = (symbol_name(name), library.file);
        Some(match globals[id.index()].owner() {
            Owner::Object(file, _) => {
                let file = files.objects[file].file;
                error!("non-exported symbol '{name}' in '{file}' is referenced by DSO '{library}'")
            }
            _ => error!(
                "undefined reference: {name}\n>>> referenced by {library} (disallowed by --no-allow-shlib-undefined)"
            ),
        })
    });
    diagnostic::forgivable(config.unresolved_in_shared == Report::Warn, Error::all(errors))
}

struct Known<'a> {
    config: &'a Config,
    files: &'a Files,
    /// What each library needs, by its name; `None` if it cannot be found.
    needs: HashMap<&'static [u8], Option<Vec<&'static [u8]>>>,
    /// Those that `-rpath-link` found.
    more: Vec<Library>,
}

impl Known<'_> {
    fn has_all_that_is_needed_by(&mut self, library: &Library) -> bool {
        let (mut unvisited, mut visited) = (library.needed.clone(), HashSet::new());
        while let Some(name) = unvisited.pop() {
            if !visited.insert(name) {
                continue;
            }
            let needs = self.needs.entry(name).or_insert_with(|| {
                // As in lld, what the link's own libraries need in turn does not count.
                if self.files.libraries.iter().any(|library| library.soname == name) {
                    return Some(Vec::new());
                }
                let found = Library::find(&self.config.rpath_link, name, self.files.arch)?;
                Some(self.more.push_mut(found).needed.clone())
            });
            let Some(needs) = needs else { return false };
            unvisited.extend(&*needs);
        }
        true
    }
}
