//! What the plugin is told about each symbol: which definition prevails, and whether anything but modules needs it.

use hashbrown::HashMap;

use super::api::Resolution;
use crate::args::{Config, OutputKind};
use crate::diagnostic::{self, Error, Result, symbol_name};
use crate::elf::{self, Sym, SymFields};
use crate::input::{Files, InputFile, Inputs, Object, Role, SymbolId};
use crate::symbols::{Exports, Flags, Mode, Rank};
use crate::{error, parallel, trace};

/// By a loaded module's ID, and then by a symbol's name and whether the module defines it.
pub type Verdicts = HashMap<u32, HashMap<(&'static [u8], bool), Resolution>>;

pub struct Resolved {
    pub verdicts: Verdicts,
    /// Names to keep inside the output, which the generated objects would not show.
    pub localized: Vec<&'static [u8]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Definer {
    Nobody,
    Library,
    Script,
    /// Positions among the loaded objects.
    Object(usize),
    Module(usize),
}

/// What is known of one name.
#[derive(Clone, Copy)]
struct Standing {
    definer: Definer,
    /// The definition's rank, and for a common symbol its size.
    strength: (Rank, u64),
    flags: Flags,
    is_used_outside: bool,
    is_wrapped: bool,
}

pub fn resolve(
    config: &Config,
    inputs: &Inputs,
    files: &Files,
    is_module: impl Fn(&InputFile) -> bool,
) -> Result<Resolved> {
    let _phase = trace::phase!("Resolve module symbols");
    let exports = Exports::read(config, Mode::of(config, files), inputs)?;
    let unknown = Standing {
        definer: Definer::Nobody,
        strength: (Rank::Undefined, 0),
        flags: Flags::empty(),
        is_used_outside: config.output_kind == OutputKind::Relocatable,
        is_wrapped: false,
    };
    let mut resolver = Resolver { config, files, exports, standings: vec![unknown; files.names.id_limit()] };
    resolver.hear_libraries();
    files.roots.iter().for_each(|id| resolver.standings[id.index()].is_used_outside = true);
    resolver.hear_options(inputs);
    let mut duplicates = Vec::new();
    for (at, object) in files.objects.iter().enumerate() {
        let definer = if is_module(&object.file) { Definer::Module(at) } else { Definer::Object(at) };
        resolver.hear_object(object, definer, &mut duplicates);
    }
    diagnostic::forgivable(config.noinhibit_exec, Error::all(duplicates))?;

    let modules: Vec<_> = files.objects.iter().enumerate().filter(|(_, object)| is_module(&object.file)).collect();
    let judge = |at: usize| (modules[at].1.file.id, resolver.judge_module(modules[at].0));
    let verdicts = parallel::map("Judge module", modules.len(), |at| modules[at].1.file.detail(), judge);
    let is_localized = |id: &&SymbolId| {
        let standing = &resolver.standings[id.index()];
        matches!(standing.definer, Definer::Object(_) | Definer::Module(_)) && standing.flags.is_local()
    };
    let mentioned = modules.iter().flat_map(|(_, module)| &module.ids);
    let localized = mentioned.filter(is_localized).take_while(|_| config.output_kind != OutputKind::Relocatable);
    Ok(Resolved {
        verdicts: verdicts.into_iter().collect(),
        localized: localized.map(|&id| files.names.get(id)).collect(),
    })
}

struct Resolver<'a> {
    config: &'a Config,
    files: &'a Files,
    exports: Exports<'a>,
    standings: Vec<Standing>,
}

impl Resolver<'_> {
    fn hear_libraries(&mut self) {
        for (id, &role) in self.files.libraries.iter().flat_map(|library| library.ids.iter().zip(&library.roles)) {
            let standing = &mut self.standings[id.index()];
            standing.flags |= Flags::IN_LIBRARY;
            if role == Role::SharedDefinition {
                (standing.definer, standing.strength) = (Definer::Library, (Rank::Shared, 0));
            }
        }
    }

    fn hear_options(&mut self, inputs: &Inputs) {
        let config = self.config;
        let mut update = |name: &[u8], change: &dyn Fn(&mut Standing)| {
            self.files.names.find(name).inspect(|id| change(&mut self.standings[id.index()]));
        };
        let keep = |standing: &mut Standing| standing.is_used_outside = true;
        update(config.init.as_deref().unwrap_or(b"_init"), &keep);
        update(config.fini.as_deref().unwrap_or(b"_fini"), &keep);
        for name in &config.wrap {
            for name in [name.clone(), [b"__wrap_", &name[..]].concat()] {
                update(&name, &|standing| (standing.is_used_outside, standing.is_wrapped) = (true, true));
            }
        }
        inputs.script.for_each_expr(|expr, _| expr.symbols().into_iter().for_each(|name| update(name, &keep)));
        // A definition that a script replaces must not be inlined. One that the script also reads has to stay.
        inputs.script.for_each_expr(|_, assignment| {
            let Some(assignment) = assignment.filter(|assignment| !assignment.provide) else { return };
            update(&assignment.name, &|standing| {
                if !standing.is_used_outside {
                    (standing.definer, standing.strength) = (Definer::Script, (Rank::Linker, 0));
                }
            });
        });
    }

    fn hear_object(&mut self, object: &Object, definer: Definer, duplicates: &mut Vec<Error>) {
        let is_module = matches!(definer, Definer::Module(_));
        let is_excluded = self.exports.excludes(&object.file);
        for (_, sym, id) in object.globals() {
            let standing = &mut self.standings[id.index()];
            standing.flags |= Flags::of_visibility(sym.st_visibility());
            standing.is_used_outside |= !is_module;
            let strength = strength(sym, is_module);
            if strength > standing.strength {
                (standing.definer, standing.strength) = (definer, strength);
                standing.flags.set(Flags::LOCALIZED, is_excluded);
            } else if let (Rank::Strong, Definer::Object(first) | Definer::Module(first)) = (strength.0, standing.definer)
                && standing.definer != definer
                // The plugin drops the loser, so a later pass would see only clashes between ordinary objects.
                && (is_module || standing.definer == Definer::Module(first))
                && !self.config.allow_multiple_definition
            {
                let (name, first) = (symbol_name(self.files.names.get(id)), self.files.objects[first].file);
                duplicates
                    .push(error!("duplicate symbol: {name}\n>>> defined in {first}\n>>> defined in {}", object.file));
            }
        }
        // The linker makes other names from these.
        for id in object.versioned.iter().flat_map(|symbol| object.id(symbol.index as usize)) {
            self.standings[id.index()].is_used_outside = true;
        }
    }

    fn judge_module(&self, at: usize) -> HashMap<(&'static [u8], bool), Resolution> {
        let module = &self.files.objects[at];
        let judge = |(index, sym, id): (usize, &Sym, SymbolId)| {
            let standing = &self.standings[id.index()];
            let resolution = match (sym.is_undefined(), standing.definer) {
                // The compiler would apply the answer to the name as it is spelled.
                (true, _) if standing.is_wrapped => Resolution::Undefined,
                (true, Definer::Nobody | Definer::Script) => Resolution::Undefined,
                (true, Definer::Library) => Resolution::FoundInLibrary,
                (true, Definer::Object(_)) => Resolution::FoundInObject,
                (true, Definer::Module(_)) => Resolution::FoundInModule,
                (false, Definer::Module(owner)) if owner == at => self.judge_prevailing(id, standing),
                (false, Definer::Module(_)) => Resolution::PreemptedByModule,
                (false, _) => Resolution::PreemptedByObject,
            };
            ((module.elf.symbol_name(index), !sym.is_undefined()), resolution)
        };
        module.globals().map(judge).collect()
    }

    fn judge_prevailing(&self, id: SymbolId, standing: &Standing) -> Resolution {
        let flags = self.exports.judge(|| self.files.names.get(id), None, standing.flags, None).flags;
        // A stand-in does not say which symbols are data.
        let may_be_kept = self.config.gc_keep_exported || self.config.dynamic_list_data;
        match () {
            _ if standing.is_used_outside || flags.contains(Flags::EXPORTED | Flags::IN_LIBRARY) => {
                Resolution::Prevailing
            }
            _ if flags.contains(Flags::EXPORTED) || may_be_kept && !flags.is_local() => Resolution::PrevailingForExport,
            _ => Resolution::PrevailingForModules,
        }
    }
}

fn strength(sym: &Sym, is_in_module: bool) -> (Rank, u64) {
    match () {
        _ if sym.is_undefined() => (Rank::Undefined, 0),
        // LLVM does not tell the size. If its common symbol prevails, it is generated, and the sizes are compared then.
        _ if sym.is_common() && is_in_module && sym.size() == 0 => (Rank::Common, u64::MAX),
        _ if sym.is_common() => (Rank::Common, sym.size()),
        _ if sym.st_bind() == elf::STB_GLOBAL => (Rank::Strong, 0),
        _ => (Rank::Weak, 0),
    }
}
