//! Link-time optimisation, through the GNU plugin interface that GCC and LLVM both offer.
//!
//! A *module* is an input that holds a compiler's intermediate code. The inputs are read twice more:
//!
//! 1. With a *stand-in* for each module, an object that has only its symbols. That chooses archive members, and shows
//!    which definitions prevail and who needs them. The plugin is told, and generates objects.
//! 2. With those objects in place of the modules.
//!
//! So the rest of the linker sees only ordinary objects.

mod api;
mod bitcode;
mod callbacks;
mod locate;
mod module;
mod options;
mod plugin;
mod resolution;
mod scratch;

use std::path::{Path, PathBuf};

use hashbrown::{HashMap, HashSet};

use self::callbacks::Addition;
use self::module::{Compiler, Module};
use self::plugin::Plugin;
use crate::args::{Config, InputArg, InputSource, InputState, OutputKind};
use crate::diagnostic::{self, Context, Result};
use crate::input::{self, FileKind, Files, InputFile, Inputs, Plan, Role, SymbolId};
use crate::sys::mapping;
use crate::{provenance, trace};

/// Replaces the modules among `files` with machine code. A link that only writes indexes exits in here.
pub fn compile(config: &Config, inputs: &mut Inputs, files: Files) -> Result<Files> {
    let modules = if files.has_intermediate_code { module::find(config, inputs)? } else { Vec::new() };
    let compiled = if modules.is_empty() { None } else { compile_modules(config, inputs, modules)? };
    if compiled.is_none() {
        options::finish_if_index_only(config)?;
    }
    Ok(compiled.unwrap_or(files))
}

/// `None` if the link turns out to need none of them.
fn compile_modules(config: &Config, inputs: &mut Inputs, modules: Vec<Module>) -> Result<Option<Files>> {
    let _phase = trace::phase!("LTO");
    // LLVM's plugin must see every module to tell its symbols. GCC's compiles all that it sees, so it comes later.
    let mut plugin = None;
    let symbols = if modules[0].compiler == Compiler::Llvm {
        let loaded = match Plugin::load(config, inputs, &modules.iter().collect::<Vec<_>>()) {
            Err(error) if modules.iter().all(|module| module.file.state.lazy) => {
                diagnostic::warn(format_args!("{error}\n>>> passing over the archive members that hold bitcode"));
                return Ok(None);
            }
            outcome => plugin.insert(outcome?),
        };
        loaded.claim(inputs, modules.iter())?
    } else {
        module::read_gcc_symbols(&modules, inputs.arch)?
    };

    let mut plan = plan_with_stand_ins(inputs, &modules, &symbols);
    let trial = input::parse_as_planned(config, inputs, &mut plan)?;
    let by_id: HashMap<u32, &Module> = modules.iter().map(|module| (module.file.id, module)).collect();
    let loaded: Vec<_> = trial.objects.iter().filter_map(|object| by_id.get(&object.file.id).copied()).collect();
    if loaded.is_empty() && !(plugin.is_some() && options::is_index_only(config)) {
        return Ok(None);
    }
    let is_module = |file: &InputFile| by_id.contains_key(&file.id);
    let resolved = resolution::resolve(config, inputs, &trial, is_module)?;
    let plugin = match plugin {
        Some(plugin) => plugin,
        None => {
            let mut plugin = Plugin::load(config, inputs, &loaded)?;
            plugin.claim(inputs, loaded.iter().copied())?;
            // GCC's partial links keep intermediate code, unless it learns that machine code is mixed in.
            let native = trial.objects.iter().map(|object| &object.file).find(|file| !is_module(file));
            if let (Some(file), OutputKind::Relocatable) = (native, config.output_kind) {
                plugin.show(inputs, file)?;
            }
            plugin
        }
    };
    if options::is_index_only(config) {
        provenance::report_loading(config, inputs, &trial.history)?;
    }

    let first_added = inputs.files.len();
    add_outputs(config, inputs, plugin.generate(resolved.verdicts)?)?;
    plugin.clean_up()?;

    replan(&mut plan, inputs, &trial, &by_id, first_added);
    let mut files = input::parse_as_planned(config, inputs, &mut plan)?;
    files.localized = resolved.localized.iter().filter_map(|name| files.names.find(name)).collect();
    let late = std::mem::replace(&mut files.history, trial.history).extractions;
    files.history.loaded.extend(late.iter().map(|extraction| extraction.member));
    files.history.extractions.extend(late);
    Ok(Some(files))
}

fn plan_with_stand_ins(inputs: &Inputs, modules: &[Module], symbols: &[Vec<module::Symbol>]) -> Plan {
    let (mut files, mut wanted) = (inputs.files.clone(), Vec::new());
    for (module, symbols) in modules.iter().zip(symbols) {
        let bytes = module::stand_in(symbols, inputs.arch);
        files[module.file.id as usize] = InputFile { kind: FileKind::Object, bytes, ..module.file };
        // Generated code may call these, and it would then be too late to compile them.
        let routines = symbols.iter().filter(|symbol| symbol.is_defined() && module::is_support_routine(symbol.name));
        wanted.extend(routines.filter(|_| !(module.is_fat && module.file.state.lazy)).map(|symbol| symbol.name));
    }
    Plan { files: Some(files), wanted, ..Plan::default() }
}

fn add_outputs(config: &Config, inputs: &mut Inputs, additions: Vec<Addition>) -> Result<()> {
    let named = config.inputs.iter().filter_map(|input| match &input.source {
        InputSource::Library(name) => Some(name.clone()),
        _ => None,
    });
    let mut named: HashSet<_> = named.collect();
    let static_only = config.inputs.last().is_some_and(|input| input.state.static_only);
    let state = InputState { as_needed: true, static_only, ..InputState::default() };
    let mut count = 0;
    for addition in additions {
        let source = match addition {
            Addition::Folder(folder) => {
                inputs.add_folder(folder);
                continue;
            }
            // What the command line named is still available, and a partial link leaves libraries to the final one.
            Addition::Library(name) if config.output_kind == OutputKind::Relocatable || !named.insert(name.clone()) => {
                continue;
            }
            Addition::Library(name) => InputSource::Library(name),
            Addition::File(path) => {
                let contents = mapping::open(&path).context(|| format!("cannot open {}", path.display()))?;
                if input::kind_of(contents.bytes) != Some(FileKind::Object) {
                    InputSource::File(path)
                } else {
                    // A temporary file's name would differ from link to link, in maps, traces and messages.
                    count += 1;
                    let lasting = inputs.output_path(config).with_added_extension(format!("lto{count}.o"));
                    let name: PathBuf = if config.lto.save_temps { path } else { lasting };
                    inputs.add_object(config, Box::leak(Box::<Path>::from(name)), contents.bytes)?;
                    continue;
                }
            }
        };
        inputs.add(config, &[InputArg { source, state }]).map_err(|error| error.within("the LTO plugin's input"))?;
    }
    Ok(())
}

/// Changes `plan` from the trial's to the final one, which keeps the trial's choices: what was loaded comes first and
/// in the same order, with the generated objects where the first module stood, and only new references extract members.
fn replan(plan: &mut Plan, inputs: &Inputs, trial: &Files, modules: &HashMap<u32, &Module>, first_added: usize) {
    let is_generated = |file: &&InputFile| file.kind == FileKind::Object && !file.state.lazy;
    let mut generated = Some(inputs.files[first_added..].iter().filter(is_generated));
    let mut files: Vec<InputFile> = Vec::with_capacity(inputs.files.len());
    let mut is_placed: HashSet<u32> = trial.objects.iter().map(|object| object.file.id).collect();
    for &input::Object { file, .. } in &trial.objects {
        if !modules.contains_key(&file.id) {
            files.push(InputFile { state: InputState { lazy: false, ..file.state }, ..file });
        } else if let Some(generated) = generated.take() {
            files.extend(generated.inspect(|file| _ = is_placed.insert(file.id)));
        }
    }
    // A member with intermediate code alone has missed its chance, and defines nothing from here on.
    files.extend(inputs.files.iter().filter(|file| !is_placed.contains(&file.id)));

    plan.settled = satisfied_names(trial);
    plan.generated = first_added as u32..inputs.files.len() as u32;
    (plan.files, plan.wanted) = (Some(files), Vec::new());
}

/// The names that were both asked for and defined. Others may yet come from libraries that generated code names.
fn satisfied_names(trial: &Files) -> Vec<&'static [u8]> {
    let (mut is_wanted, mut is_defined) = (vec![false; trial.names.id_limit()], vec![false; trial.names.id_limit()]);
    trial.roots.iter().for_each(|id| is_wanted[id.index()] = true);
    let objects = trial.objects.iter().map(|object| (&object.ids, &object.roles));
    let files = objects.chain(trial.libraries.iter().map(|library| (&library.ids, &library.roles)));
    for (id, role) in files.flat_map(|(ids, roles)| ids.iter().zip(roles)) {
        is_wanted[id.index()] |= matches!(role, Role::Reference | Role::HiddenReference);
        is_defined[id.index()] |= matches!(role, Role::Definition | Role::SharedDefinition);
    }
    let satisfied = (0..is_wanted.len()).filter(|&index| is_wanted[index] && is_defined[index]);
    satisfied.map(|index| trial.names.get(SymbolId(index as u32))).collect()
}
