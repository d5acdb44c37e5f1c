//! Reading the files' global names, and keeping the files that the link needs. From here on a name is a number.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;

use bstr::ByteSlice;
use hashbrown::{HashMap, HashSet};

use super::extract::Demands;
use super::unusual::Remarks;
use super::{FileKind, Group, History, InputFile, Inputs, Library, Object, comdat, extract, rename, search, survey};
use crate::arch::Arch;
use crate::args::{Config, InputArg, InputSource, InputState, OutputKind};
use crate::diagnostic::{Result, gather};
use crate::interner::{Interner, NOBODY, Table};
use crate::script::ast::Command;
use crate::{ensure, error, parallel, trace};

/// Resolution keeps a file's number in 24 bits.
const MOST_FILES: usize = (1 << 24) - 2;

/// The files that the link uses, each kind in the order in which it was loaded.
pub struct Files {
    pub arch: &'static Arch,
    pub names: Names,
    pub objects: Vec<Object>,
    /// For a loop over the objects.
    pub tasks: parallel::Uneven,
    pub libraries: Vec<Library>,
    /// What the command line and scripts refer to: the entry point, `-u` and the like.
    pub roots: Vec<SymbolId>,
    /// Names that must not be exported, for a reason that only the code before link-time optimisation showed.
    pub localized: Vec<SymbolId>,
    /// Whether any input holds code for link-time optimisation. Bitcode has been passed over.
    pub has_intermediate_code: bool,
    pub history: History,
}

/// How link-time optimisation has the inputs read again.
#[derive(Default)]
pub struct Plan {
    /// In place of [`Inputs::files`].
    pub files: Option<Vec<InputFile>>,
    /// Names to extract members for.
    pub wanted: Vec<&'static [u8]>,
    /// Names to extract no member for.
    pub settled: Vec<&'static [u8]>,
    /// The IDs of the files that a plugin generated.
    pub generated: Range<u32>,
    /// The dependent libraries that have been added.
    pub followed: HashSet<&'static [u8]>,
}

/// A global name. The numbers depend on timing, so they must never decide an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SymbolId(pub u32);

impl SymbolId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub struct Names(Table);

impl Names {
    #[inline]
    pub fn get(&self, id: SymbolId) -> &'static [u8] {
        self.0.get(id.0)
    }

    pub fn find(&self, name: &[u8]) -> Option<SymbolId> {
        self.0.find(name).map(SymbolId)
    }

    /// Whether the object at `index` in load order is the one that keeps this group.
    #[inline]
    pub fn keeps_group(&self, index: usize, group: &Group) -> bool {
        group.signature().is_none_or(|id| group.was_first && self.group_keeper(id) == index)
    }

    /// The index of the object that keeps the group with this signature.
    #[inline]
    pub fn group_keeper(&self, signature: SymbolId) -> usize {
        self.0.owner(signature.0) as usize
    }

    /// The length of a table with a row for each ID.
    pub fn id_limit(&self) -> usize {
        self.0.id_limit()
    }
}

/// What a file does with a name, as far as archives care.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Definition,
    SharedDefinition,
    Reference,
    /// A reference that no shared library can satisfy.
    HiddenReference,
    WeakReference,
}

/// A file that may or may not be loaded.
#[expect(clippy::large_enum_variant, reason = "nearly all are objects")]
pub(super) enum Candidate {
    Object(Object),
    Library(Box<Library>),
}

impl Candidate {
    pub fn file(&self) -> &InputFile {
        match self {
            Self::Object(object) => &object.file,
            Self::Library(library) => &library.file,
        }
    }

    pub fn symbols(&self) -> (&[SymbolId], &[Role]) {
        match self {
            Self::Object(object) => (&object.ids, &object.roles),
            Self::Library(library) => (&library.ids, &library.roles),
        }
    }
}

pub fn parse(config: &Config, inputs: &mut Inputs) -> Result<Files> {
    parse_as_planned(config, inputs, &mut Plan::default())
}

pub fn parse_as_planned(config: &Config, inputs: &mut Inputs, plan: &mut Plan) -> Result<Files> {
    let _phase = trace::phase!("Parse input files");
    // Objects seldom name libraries, so it is simplest to start again when they do.
    loop {
        let (files, remarks) = parse_once(config, inputs, plan)?;
        let mut libraries = dependent_libraries(config, inputs, &files, &remarks, &mut plan.followed)?;
        libraries.extend(indirect_libraries(config, inputs, &files, &mut plan.followed));
        let added = if libraries.is_empty() { &[] } else { inputs.add(config, &libraries)? };
        if added.is_empty() {
            return Ok(files);
        }
        plan.files.iter_mut().for_each(|files| files.extend(added));
    }
}

/// The libraries that loaded objects name and that have not been `followed` yet.
fn dependent_libraries(
    config: &Config,
    inputs: &Inputs,
    files: &Files,
    remarks: &[Remarks],
    followed: &mut HashSet<&'static [u8]>,
) -> Result<Vec<InputArg>> {
    if config.no_dependent_libraries || config.output_kind == OutputKind::Relocatable {
        return Ok(Vec::new());
    }
    let named = files
        .objects
        .iter()
        .zip(remarks)
        .flat_map(|(object, remarks)| remarks.dependent_libraries.iter().map(move |&name| (&object.file, name)));
    gather(named.filter(|(_, name)| followed.insert(name)).map(|(file, name)| {
        let state = InputState { static_only: file.state.static_only, group: u32::MAX, ..InputState::default() };
        let source = search::dependent_library(inputs.folders(), OsStr::from_bytes(name), state.static_only);
        let missing = || error!("{file}: unable to find library from dependent library specifier: {}", name.as_bstr());
        Ok(InputArg { source: source.ok_or_else(missing)?, state })
    }))
}

/// Under `--copy-dt-needed-entries`: the libraries that the link's own need, as far as they can be found.
fn indirect_libraries(
    config: &Config,
    inputs: &Inputs,
    files: &Files,
    followed: &mut HashSet<&'static [u8]>,
) -> Vec<InputArg> {
    let libraries = if config.copy_dt_needed_entries { &files.libraries[..] } else { &[] };
    let is_present = |name: &[u8]| libraries.iter().any(|library| library.soname == name);
    let needed = libraries.iter().flat_map(|library| library.needed.iter().map(move |&name| (library, name)));
    let find = |(library, name): (&Library, &[u8])| {
        let path = search::needed_library(config, inputs.folders(), library.file.path, OsStr::from_bytes(name))?;
        let state = InputState { as_needed: true, group: u32::MAX, ..InputState::default() };
        Some(InputArg { source: InputSource::File(path), state })
    };
    needed.filter(|(_, name)| !is_present(name) && followed.insert(name)).filter_map(find).collect()
}

fn parse_once(config: &Config, inputs: &Inputs, plan: &Plan) -> Result<(Files, Vec<Remarks>)> {
    let files = plan.files.as_ref().unwrap_or(&inputs.files);
    ensure!(files.len() <= MOST_FILES, "more than {MOST_FILES} input files");
    // Real programs have a distinct name for each one to four kilobytes of input, unless their indexes list more.
    let listed: usize = files.iter().map(|file| file.listed.len()).sum();
    let interner = Interner::new(4096 + (inputs.size as usize / 1024).max(listed));
    let mut intern = |name: &[u8]| SymbolId(interner.writer().intern_one(name.to_vec().leak(), NOBODY));
    let (mut early_roots, mut late_roots) = root_names(config, inputs, &mut intern);
    late_roots.extend(plan.wanted.iter().map(|name| intern(name)));
    let provided = provided_names(config, inputs, &mut intern);

    let with_state = |(file, as_needed): (&InputFile, Option<bool>)| {
        Some(InputFile { state: InputState { as_needed: as_needed?, ..file.state }, ..*file })
    };
    let readable = files.iter().zip(repeated_libraries(files)).filter_map(with_state);
    let readable: Vec<_> = readable.filter(|file| file.kind != FileKind::Bitcode).collect();
    let wrapping = config.wrap.iter().flat_map(|name| [name.clone(), [b"__wrap_", &name[..]].concat()]);
    let roots = early_roots.iter().chain(&late_roots).chain(provided.iter().map(|(_, used)| used));
    let wanted: Vec<_> = roots.copied().chain(wrapping.map(|name| intern(&name))).collect();
    // These look at members for other reasons than a reference.
    let needs_all = plan.files.is_some()
        || config.fortran_common
        || !config.undefined_globs.is_empty()
        || History::is_wanted(config);
    let mut candidates =
        without_repeated_sonames(survey::read(&readable, inputs.arch, &interner, &wanted, !needs_all)?.into_iter());

    rename::wrap(config, &mut candidates, &plan.generated, &mut intern);
    rename::bind_versioned_references(&mut candidates, &mut intern);
    let names = Names(interner.finish());
    early_roots.extend(extract::matching_definitions(&config.undefined_globs, &names, &candidates));

    let settled: Vec<_> = plan.settled.iter().filter_map(|name| names.find(name)).collect();
    let demands = Demands { early: &early_roots, late: &late_roots, settled: &settled, provided: &provided };
    // Nearly all that were read will be loaded, so the other threads start on them meanwhile.
    let ((order, causes), mut overviews) = parallel::map_beside(
        ("Extract archive members", || extract::load_order(config, &candidates, names.id_limit(), demands)),
        "List groups",
        candidates.len(),
        |at| candidates[at].file().detail(),
        |at| match &candidates[at] {
            Candidate::Object(object) => {
                Some(comdat::overview(config, object).map_err(|error| error.within(object.file)))
            }
            Candidate::Library(_) => None,
        },
    );
    let history = History::is_wanted(config).then(|| History::new(inputs, &names, &candidates, &order, &causes));
    let has_only_intermediate_code = files.iter().any(|file| file.kind == FileKind::Bitcode)
        || candidates.iter().any(|candidate| matches!(candidate, Candidate::Object(object) if object.is_slim()));

    let overviews = gather(order.iter().filter_map(|&index| overviews[index as usize].take()))?;
    let mut candidates: Vec<_> = candidates.into_iter().map(Some).collect();
    let (mut objects, mut libraries) = (Vec::with_capacity(order.len()), Vec::new());
    for candidate in order.into_iter().filter_map(|index| candidates[index as usize].take()) {
        match candidate {
            Candidate::Object(object) => objects.push(object),
            Candidate::Library(library) => libraries.push(*library),
        }
    }
    let (names, remarks) = comdat::claim_groups(&mut objects, overviews, names.0);
    let files = Files {
        arch: inputs.arch,
        names: Names(names),
        tasks: parallel::Uneven::by_size(objects.iter().map(|object| object.file.bytes.len())),
        objects,
        libraries,
        roots: [early_roots, late_roots].concat(),
        localized: Vec::new(),
        has_intermediate_code: has_only_intermediate_code
            || remarks.iter().any(|remarks| remarks.has_intermediate_code),
        history: history.unwrap_or_default(),
    };
    Ok((files, remarks))
}

/// For each file: `None` if it is a library that came before, or else whether all of its mentions are `--as-needed`.
fn repeated_libraries(files: &[InputFile]) -> Vec<Option<bool>> {
    let mut first_mention = HashMap::new();
    let mut as_needed: Vec<_> = files.iter().map(|file| Some(file.state.as_needed)).collect();
    for (index, file) in files.iter().enumerate().filter(|(_, file)| file.kind == FileKind::Shared) {
        let first = *first_mention.entry(file.bytes.as_ptr()).or_insert(index);
        if first != index && as_needed[index].take() == Some(false) {
            as_needed[first] = Some(false);
        }
    }
    as_needed
}

/// The loader takes two libraries of one name for the same library.
fn without_repeated_sonames(candidates: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
    let mut first_mention = HashMap::new();
    let mut kept = Vec::with_capacity(candidates.size_hint().0);
    for candidate in candidates {
        if let Candidate::Library(library) = &candidate
            && let Some(Candidate::Library(first)) = {
                let first = *first_mention.entry(library.soname).or_insert(kept.len());
                kept.get_mut(first)
            }
        {
            first.file.state.as_needed &= library.file.state.as_needed;
        } else {
            kept.push(candidate);
        }
    }
    kept
}

/// Each name that a script provides, with each name that its value uses.
fn provided_names(
    config: &Config,
    inputs: &Inputs,
    intern: &mut impl FnMut(&[u8]) -> SymbolId,
) -> Vec<(SymbolId, SymbolId)> {
    let mut pairs = Vec::new();
    inputs.script.for_each_expr(|expr, assignment| {
        if let Some(assignment) = assignment.filter(|assignment| assignment.provide) {
            pairs.extend(
                expr.symbols().into_iter().map(|used| (intern(&assignment.name), intern(&config.referent(used)))),
            );
        }
    });
    pairs
}

/// The names that are wanted before any file is read, and those that are wanted after all.
fn root_names(
    config: &Config,
    inputs: &Inputs,
    intern: &mut impl FnMut(&[u8]) -> SymbolId,
) -> (Vec<SymbolId>, Vec<SymbolId>) {
    let externs = inputs.script.commands.iter().flat_map(|command| match command {
        Command::Extern(names) => names.as_slice(),
        _ => &[],
    });
    let early =
        config.undefined.iter().chain(&config.require_defined).chain(externs).map(|name| intern(name)).collect();
    let default_entry = (config.output_kind != OutputKind::Relocatable).then_some(&b"_start"[..]);
    let mut late: Vec<_> = inputs.entry(config).or(default_entry).map(&mut *intern).into_iter().collect();
    inputs.script.for_each_expr(|expr, assignment| {
        assignment.map(|assignment| intern(&assignment.name));
        if assignment.is_none_or(|assignment| !assignment.provide) {
            late.extend(expr.symbols().into_iter().map(|used| intern(&config.referent(used))));
        }
    });
    (early, late)
}
