//! `--symbol-ordering-file`: the sections of the listed symbols come first, in the order of the list.

use hashbrown::HashMap;

use super::Kept;
use crate::diagnostic::{self, Result, symbol_name};
use crate::elf;
use crate::sections::SectionId;
use crate::symbols::{Binding, Owner, Program};
use crate::sys::mapping;
use crate::{args, trace};

/// For each such section, the position of its first symbol in the list.
pub fn priorities(program: &Program, kept: &Kept) -> Result<HashMap<SectionId, u32>> {
    let Some(path) = &program.config.symbol_ordering_file else { return Ok(HashMap::new()) };
    let _phase = trace::phase!("Order sections by symbol");
    let text = mapping::read(path)?;
    let warn = |message: &str, name: &[u8]| {
        if !program.config.no_warn_symbol_ordering {
            diagnostic::warn(format_args!("{}: {message}: {}", path.display(), symbol_name(name)));
        }
    };
    let (mut names, mut positions) = (Vec::new(), HashMap::new());
    for name in args::lines(text) {
        match positions.try_insert(name, names.len() as u32) {
            Ok(_) => names.push(name),
            Err(_) => warn("duplicate ordered symbol", name),
        }
    }

    let locals = program.map_objects("Find ordered symbols", |file| {
        let (object, sections) = (&program.files.objects[file], &program.sections.objects[file]);
        let locals = object.elf.symbols[..object.elf.first_global].iter().enumerate();
        let named = locals.filter(|(_, sym)| !matches!(sym.st_type(), elf::STT_SECTION | elf::STT_FILE));
        let listed = named.filter_map(|(index, sym)| {
            let position = *positions.get(object.elf.symbol_name(index))?;
            Some((position, Ok(Binding::of_definition(object, sections, index, sym).section)))
        });
        listed.collect::<Vec<_>>()
    });
    let globals = names.iter().zip(0..).filter_map(|(name, position)| {
        let global = program.symbols.get(program.files.names.find(name)?);
        let section = match global.owner() {
            Owner::Nobody => return None,
            Owner::Undefined(..) => Err("unable to order undefined symbol"),
            Owner::Library(..) => Err("unable to order shared symbol"),
            Owner::Linker(_) => Err("unable to order synthetic symbol"),
            Owner::Object(..) => Ok(global.binding().section),
        };
        Some((position, section))
    });

    let stand_ins: HashMap<SectionId, SectionId> = kept.folds.pairs.iter().copied().collect();
    let (mut priorities, mut is_found) = (HashMap::new(), vec![false; names.len()]);
    for (position, section) in globals.chain(locals.into_iter().flatten()) {
        is_found[position as usize] = true;
        let name = names[position as usize];
        match section {
            Err(message) => warn(message, name),
            Ok(id) if !id.is_some() => warn("unable to order absolute symbol", name),
            Ok(id) if !kept.live.has(id) => warn("unable to order discarded symbol", name),
            Ok(id) => {
                let priority = priorities.entry(*stand_ins.get(&id).unwrap_or(&id)).or_insert(position);
                *priority = position.min(*priority);
            }
        }
    }
    let missing = names.iter().zip(is_found).filter(|(_, is_found)| !is_found);
    missing.for_each(|(name, _)| warn("symbol ordering file: no such symbol", name));
    Ok(priorities)
}
