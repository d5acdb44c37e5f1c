//! References that mean another name than they spell: `--wrap`, and `name@version`.

use std::ops::Range;

use hashbrown::HashMap;

use super::parse::Candidate;
use super::{Object, Role, SymbolId};
use crate::args::Config;
use crate::elf::SymFields;
use crate::parallel;

/// Sends undefined references to `X` to `__wrap_X`, and those to `__real_X` to `X`.
///
/// Link-time optimisation brings callers into the object that defines `X`, so in `generated` files every use counts.
pub fn wrap(
    config: &Config,
    candidates: &mut [Candidate],
    generated: &Range<u32>,
    intern: &mut impl FnMut(&[u8]) -> SymbolId,
) {
    let (mut renames, mut originals) = (HashMap::new(), Vec::new());
    for name in &config.wrap {
        let [original, wrapper, real] =
            [&b""[..], b"__wrap_", b"__real_"].map(|prefix| intern(&[prefix, name].concat()));
        renames.extend([(original, wrapper), (real, original)]);
        originals.push(original);
    }
    for object in objects(candidates).take_while(|_| !originals.is_empty()) {
        let globals = object.globals().take_while(|_| generated.contains(&object.file.id));
        let wrapped = globals.filter(|(_, sym, id)| !sym.is_undefined() && !sym.is_common() && originals.contains(id));
        let wrapped: Vec<_> = wrapped.map(|(index, ..)| index).collect();
        if !wrapped.is_empty() {
            object.detach_definitions(&wrapped);
        }
    }
    rename_references(candidates, &renames);
}

/// `name@@version` is interned as `name`, and so is a library's default version. A reference to `name@version` has to
/// find them too, and also a library's old versions.
pub fn bind_versioned_references(candidates: &mut [Candidate], intern: &mut impl FnMut(&[u8]) -> SymbolId) {
    let mut references = HashMap::new();
    for object in objects(candidates) {
        let wanted = object.versioned.iter().filter(|symbol| !symbol.is_default && !is_defined(object, symbol.index));
        references.extend(
            wanted.filter_map(|symbol| Some(((symbol.name, symbol.version), object.id(symbol.index as usize)?))),
        );
    }
    if references.is_empty() {
        return;
    }
    let mut renames = HashMap::new();
    for candidate in candidates.iter_mut() {
        match candidate {
            Candidate::Object(object) => {
                let defaults =
                    object.versioned.iter().filter(|symbol| symbol.is_default && is_defined(object, symbol.index));
                renames.extend(defaults.filter_map(|symbol| {
                    Some((*references.get(&(symbol.name, symbol.version))?, intern(symbol.name)))
                }));
            }
            Candidate::Library(library) => {
                let definitions = library.symbols.iter().chain(&library.old_versions);
                let found: Vec<_> = definitions
                    .filter(|symbol| !symbol.sym.is_undefined())
                    .filter_map(|symbol| {
                        Some((*symbol, *references.get(&(library.name(symbol), library.version_name(symbol)?))?))
                    })
                    .collect();
                for (symbol, id) in found {
                    library.symbols.push(symbol);
                    library.ids.push(id);
                    library.roles.push(Role::SharedDefinition);
                }
            }
        }
    }
    rename_references(candidates, &renames);
}

fn is_defined(object: &Object, index: u32) -> bool {
    object.roles[index as usize - object.elf.first_global] == Role::Definition
}

fn objects(candidates: &mut [Candidate]) -> impl Iterator<Item = &mut Object> {
    candidates.iter_mut().filter_map(|candidate| match candidate {
        Candidate::Object(object) => Some(object),
        Candidate::Library(_) => None,
    })
}

fn rename_references(candidates: &mut [Candidate], renames: &HashMap<SymbolId, SymbolId>) {
    if renames.is_empty() {
        return;
    }
    let objects: Vec<_> = objects(candidates).collect();
    let details: Vec<_> = objects.iter().map(|object| object.file.detail()).collect();
    parallel::map_items(
        "Redirect symbols",
        objects,
        |index| details[index],
        |_, object| {
            for (id, _) in object.ids.iter_mut().zip(&object.roles).filter(|(_, role)| **role != Role::Definition) {
                *id = renames.get(id).copied().unwrap_or(*id);
            }
        },
    );
}
