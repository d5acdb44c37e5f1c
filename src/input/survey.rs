//! Reading only the archive members that the link might load.
//!
//! A member is loaded only as the first to define a name that something refers to, and the archives' indexes say which
//! that is. So following references from the other files, in parallel and in any order, finds every member that
//! `extract` could choose. The rest are never read.

use std::sync::Mutex;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::globals::{self, Listed};
use super::parse::Candidate;
use super::{FileKind, InputFile, Role, SymbolId};
use crate::arch::Arch;
use crate::diagnostic::{Result, gather};
use crate::interner::{Interner, Writer};
use crate::parallel;
use crate::sys::lock;

/// A listed name's owner is this plus the position of its first member. The claims of COMDAT groups are all lower.
const LISTED: u32 = 1 << 31;

enum Progress {
    /// The IDs of the names that the index lists for it.
    Listed(Vec<SymbolId>),
    Read(Result<Box<Candidate>>),
}

/// Reads those of `files` that may be needed, by `roots` or by each other. Without `trusts_indexes` that is all.
pub fn read(
    files: &[InputFile],
    arch: &Arch,
    interner: &Interner,
    roots: &[SymbolId],
    trusts_indexes: bool,
) -> Result<Vec<Candidate>> {
    let read = |file: InputFile, listed: Listed, writer: &mut Writer| {
        globals::read(file, arch, listed, writer).map(Box::new).map_err(|error| error.within(file))
    };
    let is_listed = |file: &InputFile| {
        trusts_indexes && file.state.lazy && file.kind == FileKind::Object && !file.listed.is_empty()
    };
    let detail = |at: usize| files[at].detail();
    let progress = parallel::map_with(
        "Read symbols",
        files.len(),
        detail,
        || interner.writer(),
        |writer, at| match files[at] {
            file if is_listed(&file) => {
                Progress::Listed(globals::intern_listed(file.listed, LISTED + at as u32, writer))
            }
            file => Progress::Read(read(file, Listed::default(), writer)),
        },
    );

    let is_wanted: Vec<AtomicBool> = files.iter().map(|file| AtomicBool::new(!is_listed(file))).collect();
    let newly_wanted = |owner: u32| {
        let at = owner.wrapping_sub(LISTED) as usize;
        is_wanted.get(at).is_some_and(|flag| !flag.load(Relaxed) && !flag.swap(true, Relaxed)).then_some(at)
    };
    let has_listed = files.iter().any(is_listed);
    let mut first: Vec<usize> = (0..files.len()).filter(|&at| has_listed && !is_listed(&files[at])).collect();
    first.extend(roots.iter().filter_map(|id| newly_wanted(interner.writer().owner(id.0))));

    let progress: Vec<Mutex<Progress>> = progress.into_iter().map(Mutex::new).collect();
    parallel::drain(
        "Follow references",
        first,
        |&at| detail(at),
        |at, queue| {
            let (mut progress, mut writer) = (lock(&progress[at]), interner.writer());
            if let Progress::Listed(ids) = &*progress {
                *progress = Progress::Read(read(files[at], Listed { names: files[at].listed, ids }, &mut writer));
            }
            let Progress::Read(Ok(candidate)) = &*progress else { return };
            let (ids, roles) = candidate.symbols();
            let references =
                ids.iter().zip(roles).filter(|(_, role)| matches!(role, Role::Reference | Role::HiddenReference));
            references.filter_map(|(id, _)| newly_wanted(writer.owner(id.0))).for_each(|member| queue.push(member));
        },
    );
    gather(progress.into_iter().filter_map(|progress| match progress.into_inner() {
        Ok(Progress::Read(candidate)) => Some(candidate.map(|candidate| *candidate)),
        _ => None,
    }))
}
