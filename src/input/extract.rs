//! Choosing the archive members to load.
//!
//! The choice depends on order: `ref.o lib.a def.o` loads a member and `lib.a def.o ref.o` does not. So this is a
//! serial replay of reading the files one by one, but over numbers, with one word of state for each name. A member that
//! has been passed stays available, so references may point backwards.

use hashbrown::HashSet;

use super::parse::Candidate;
use super::{Names, Role, SymbolId};
use crate::args::Config;
use crate::elf::{self, SymFields};
use crate::script::pattern::Pattern;

const DEFINED: u32 = 1 << 31;
const IN_LIBRARY: u32 = 1 << 30;
/// A strong reference awaits a definition.
const WANTED: u32 = 1 << 29;
const WANTED_HIDDEN: u32 = 1 << 28;
const FOR_ROOT: u32 = 1 << 27;
/// As in lld, a shared library's reference awaits nothing if the name is `WEAK`: an object refers to it weakly, or its
/// first mention was weak.
const WANTED_BY_LIBRARY: u32 = 1 << 26;
const WEAK: u32 = 1 << 25;
/// One more than the index of the first unloaded member that defines the name.
const PROVIDER: u32 = (1 << 25) - 1;

/// The names that steer the choice from outside the files.
pub struct Demands<'a> {
    /// Wanted before any file is read, and after all.
    pub early: &'a [SymbolId],
    pub late: &'a [SymbolId],
    /// These extract nothing.
    pub settled: &'a [SymbolId],
    /// A `PROVIDE` of the first name uses the second, which is wanted if nothing else defines the first.
    pub provided: &'a [(SymbolId, SymbolId)],
}

/// Why a member was loaded. Files are indices of candidates.
pub struct Cause {
    pub member: u32,
    pub symbol: SymbolId,
    /// Known only if the reference came after the member.
    pub referrer: Option<u32>,
    pub is_for_root: bool,
}

/// The indices of the candidates to load, in the order of loading, and why the members are among them.
pub fn load_order(
    config: &Config,
    candidates: &[Candidate],
    id_limit: usize,
    demands: Demands,
) -> (Vec<u32>, Vec<Cause>) {
    let Demands { early, late, settled, provided } = demands;

    let (states, is_loaded) = (vec![0; id_limit], vec![false; candidates.len()]);
    let (order, causes, unfinished) = Default::default();
    let commons = config.fortran_common.then(HashSet::new);
    let mut replay = Replay { candidates, states, is_loaded, order, causes, unfinished, commons };
    settled.iter().for_each(|id| replay.states[id.index()] = DEFINED);
    for &id in early {
        replay.want(id);
        let state = &mut replay.states[id.index()];
        *state |= if *state & WANTED == 0 { 0 } else { FOR_ROOT };
    }
    for (index, candidate) in candidates.iter().enumerate() {
        let is_lazy = candidate.file().state.lazy && !matches!(candidate, Candidate::Library(_));
        if !is_lazy || replay.offer(index) {
            replay.load(index);
        }
    }
    late.iter().for_each(|&id| replay.want(id));
    let mut waiting = provided.to_vec();
    loop {
        let is_needed = |pair: &mut (SymbolId, SymbolId)| replay.states[pair.0.index()] & (WANTED | WANTED_HIDDEN) != 0;
        let needed: Vec<_> = waiting.extract_if(.., is_needed).collect();
        if needed.is_empty() {
            return (replay.order, replay.causes);
        }
        needed.into_iter().for_each(|(_, used)| replay.want(used));
    }
}

/// For `--undefined-glob`.
pub fn matching_definitions(patterns: &[Pattern], names: &Names, candidates: &[Candidate]) -> Vec<SymbolId> {
    let symbols = candidates.iter().take_while(|_| !patterns.is_empty()).map(Candidate::symbols);
    let definitions =
        symbols.flat_map(|(ids, roles)| ids.iter().zip(roles)).filter(|(_, role)| **role == Role::Definition);
    definitions.map(|(&id, _)| id).filter(|&id| patterns.iter().any(|pattern| pattern.matches(names.get(id)))).collect()
}

fn outranks_common(sym: &elf::Sym) -> bool {
    sym.st_bind() == elf::STB_GLOBAL && !sym.is_undefined() && !sym.is_common()
}

struct Replay<'a> {
    candidates: &'a [Candidate],
    states: Vec<u32>,
    is_loaded: Vec<bool>,
    order: Vec<u32>,
    causes: Vec<Cause>,
    /// With `--fortran-common`: the names whose best definition so far is a common symbol.
    commons: Option<HashSet<SymbolId>>,
    /// Loaded files with the position of their next reference. A stack, because chains of members can be long.
    unfinished: Vec<(usize, usize)>,
}

impl Replay<'_> {
    /// Makes a member available, and says whether it is needed already.
    fn offer(&mut self, index: usize) -> bool {
        let (ids, roles) = self.candidates[index].symbols();
        for (id, _) in ids.iter().zip(roles).filter(|(_, role)| **role == Role::Definition) {
            let state = &mut self.states[id.index()];
            if *state & (WANTED | WANTED_HIDDEN) != 0 || *state & (WANTED_BY_LIBRARY | WEAK) == WANTED_BY_LIBRARY {
                let is_for_root = *state & FOR_ROOT != 0;
                self.causes.push(Cause { member: index as u32, symbol: *id, referrer: None, is_for_root });
                return true;
            }
            *state |= if *state & PROVIDER == 0 { index as u32 + 1 } else { 0 };
        }
        let (Some(commons), Candidate::Object(object)) = (&self.commons, &self.candidates[index]) else { return false };
        let found = object.globals().find(|&(_, sym, id)| outranks_common(sym) && commons.contains(&id));
        let cause = |(_, _, symbol)| Cause { member: index as u32, symbol, referrer: None, is_for_root: false };
        self.causes.extend(found.map(cause));
        found.is_some()
    }

    fn want(&mut self, id: SymbolId) {
        if let Some(member) = self.refer(id, WANTED) {
            self.causes.push(Cause { member: member as u32, symbol: id, referrer: None, is_for_root: true });
            self.load(member);
        }
    }

    /// Notes a strong reference, and returns the member that satisfies it.
    #[inline]
    fn refer(&mut self, id: SymbolId, wanted: u32) -> Option<usize> {
        let state = &mut self.states[id.index()];
        if *state & if wanted == WANTED_HIDDEN { DEFINED } else { DEFINED | IN_LIBRARY } != 0 {
            return None;
        }
        *state |= wanted;
        ((*state & PROVIDER) as usize).checked_sub(1).filter(|&member| !self.is_loaded[member])
    }

    fn refer_weakly(&mut self, file: usize, position: usize, id: SymbolId) {
        let state = &mut self.states[id.index()];
        let counts = match &self.candidates[file] {
            Candidate::Object(_) => true,
            Candidate::Library(library) => {
                library.symbols[position].version.is_special() && *state & WANTED_BY_LIBRARY == 0
            }
        };
        *state |= if counts { WEAK } else { 0 };
    }

    fn load(&mut self, index: usize) {
        self.define(index);
        while let Some((file, next)) = self.unfinished.pop() {
            let (ids, roles) = self.candidates[file].symbols();
            let wanted = if matches!(self.candidates[file], Candidate::Object(_)) { WANTED } else { WANTED_BY_LIBRARY };
            for (position, (&id, role)) in ids.iter().zip(roles).enumerate().skip(next) {
                let member = match role {
                    Role::Reference => self.refer(id, wanted),
                    Role::HiddenReference => self.refer(id, WANTED_HIDDEN),
                    Role::WeakReference => {
                        self.refer_weakly(file, position, id);
                        None
                    }
                    // As in lld, a library's definitions count only from their place among its references.
                    Role::SharedDefinition => {
                        let state = &mut self.states[id.index()];
                        *state = *state & !(WANTED | WANTED_BY_LIBRARY) | IN_LIBRARY;
                        None
                    }
                    Role::Definition => None,
                };
                if let Some(member) = member {
                    let referrer = Some(file as u32);
                    self.causes.push(Cause { member: member as u32, symbol: id, referrer, is_for_root: false });
                    self.unfinished.push((file, position + 1));
                    self.define(member);
                    break;
                }
            }
        }
    }

    fn define(&mut self, index: usize) {
        self.is_loaded[index] = true;
        self.order.push(index as u32);
        self.unfinished.push((index, 0));
        if let (Some(commons), Candidate::Object(object)) = (&mut self.commons, &self.candidates[index]) {
            for (_, sym, id) in object.globals() {
                if outranks_common(sym) {
                    commons.remove(&id);
                } else if sym.is_common() && self.states[id.index()] & DEFINED == 0 {
                    commons.insert(id);
                }
            }
        }
        let (ids, roles) = self.candidates[index].symbols();
        for (id, _) in ids.iter().zip(roles).filter(|(_, role)| **role == Role::Definition) {
            self.states[id.index()] = DEFINED;
        }
    }
}
