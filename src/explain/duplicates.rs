//! Names with two strong definitions.

use super::place::Place;
use super::{report, warnings};
use crate::diagnostic::{self, Error, Result, symbol_name};
use crate::symbols::{Owner, Program};

pub fn check_duplicates(program: &Program) -> Result<()> {
    warnings::about_commons(program);
    let (config, duplicates) = (program.config, &program.symbols.duplicates);
    if duplicates.is_empty() || config.allow_multiple_definition {
        return Ok(());
    }
    let shown = if config.noinhibit_exec { diagnostic::warnings_shown() } else { diagnostic::errors_shown() };
    let messages = report::describe_each(&duplicates[..shown.min(duplicates.len())], |&(file, index)| {
        let id = program.files.objects[file as usize].id(index as usize)?;
        let Owner::Object(first, first_index) = program.symbols.get(id).owner() else { return None };
        let sites = [(first, first_index), (file as usize, index as usize)].map(|(file, index)| {
            let object = &program.files.objects[file];
            let place = Place::of_symbol(object, index);
            place.map_or_else(|| format!("\n>>> defined in {}", object.file), |place| place.site("defined at"))
        });
        Some(format!("duplicate symbol: {}{}", symbol_name(program.files.names.get(id)), sites.concat()))
    });
    diagnostic::forgivable(config.noinhibit_exec, Error::all(messages.into_iter().flatten().map(Error::new)))
}
