//! Finding the traces that a command names, and reading them in parallel.

use std::fs;
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::path::{Component, Path, PathBuf};

use hashbrown::HashSet;
use serde::de::IgnoredAny;

use super::json;
use super::model::Trace;
use super::summary::Summary;
use crate::diagnostic::{Context, Result, gather};
use crate::text::without_byte_order_mark;
use crate::trace::Detail;
use crate::{ensure, parallel};

const SUFFIX: &str = "time-trace";
/// Files with these extensions may or may not be traces. Clang's are `.json`.
const OTHER_SUFFIXES: [&str; 2] = ["json", "trace"];

const LARGEST_INPUT: u64 = 4 << 30;

/// Where a trace comes from.
pub struct Source {
    pub path: PathBuf,
    /// Whether a search found it, rather than the user naming it.
    was_found: bool,
}

/// Reads the traces that `paths` name or hold, and keeps only what `digest` makes of each.
pub fn read<T: Send>(paths: &[PathBuf], digest: impl Fn(&Source, Trace) -> T + Sync) -> Result<Vec<T>> {
    let digests = read_each(&find(paths)?, digest)?;
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    ensure!(!digests.is_empty(), "{}: no traces found", names.join(", "));
    Ok(digests)
}

pub fn summaries(paths: &[PathBuf]) -> Result<Vec<Summary>> {
    read(paths, |source, trace| source.summarize(&trace))
}

/// As [`read`], but finding no trace is not an error.
pub fn read_each<T: Send>(sources: &[Source], digest: impl Fn(&Source, Trace) -> T + Sync) -> Result<Vec<T>> {
    parallel::start(None, false);
    let read = |index: usize| {
        let source = &sources[index];
        Ok(source.read()?.map(|trace| digest(source, trace)))
    };
    Ok(gather(parallel::map("Read trace", sources.len(), |_| Detail::None, read))?.into_iter().flatten().collect())
}

/// Each file once, in a fixed order.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Source>> {
    let mut sources = Vec::new();
    for path in paths {
        if path != "-" && path.is_dir() {
            sources.extend(search(path)?.into_iter().map(|path| Source { path, was_found: true }));
        } else {
            sources.push(Source { path: path.clone(), was_found: false });
        }
    }
    let mut seen = HashSet::new();
    sources.retain(|source| seen.insert(source.path.canonicalize().unwrap_or_else(|_| source.path.clone())));
    Ok(sources)
}

/// Links to folders are not followed, so the search ends.
fn search(root: &Path) -> Result<Vec<PathBuf>> {
    let (mut folders, mut files) = (vec![root.to_owned()], Vec::new());
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(&folder).context(|| folder.display())? {
            let entry = entry.context(|| folder.display())?;
            let path = entry.path();
            let extension = path.extension().unwrap_or_default();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if (extension == SUFFIX || OTHER_SUFFIXES.iter().any(|&other| extension == other)) && path.is_file()
            {
                files.push(path);
            }
        }
    }
    files.sort();
    Ok(files)
}

impl Source {
    /// `None` for a file in a folder that turns out to be something else.
    fn read(&self) -> Result<Option<Trace>> {
        let may_be_other = self.was_found && self.path.extension().is_none_or(|extension| extension != SUFFIX);
        let bytes = match contents(&self.path) {
            Err(error) if may_be_other && error.kind() == io::ErrorKind::FileTooLarge => return Ok(None),
            loaded => loaded.context(|| self.name())?,
        };
        if may_be_other && !has_events(&bytes) {
            return Ok(None);
        }
        match json::read(bytes) {
            // It repeats the traces around it.
            Ok(trace) if trace.is_merged && self.was_found => Ok(None),
            Ok(trace) => Ok(Some(trace)),
            Err(_) if may_be_other && self.is_whole_json() => Ok(None),
            Err(error) => Err(error.within(self.name())),
        }
    }

    fn is_whole_json(&self) -> bool {
        let parses = |bytes: Vec<u8>| serde_json::from_slice::<IgnoredAny>(without_byte_order_mark(&bytes)).is_ok();
        fs::read(&self.path).is_ok_and(parses)
    }

    pub fn name(&self) -> String {
        if self.path == Path::new("-") { "standard input".into() } else { self.path.display().to_string() }
    }

    pub fn summarize(&self, trace: &Trace) -> Summary {
        Summary { trace: Some(self.name()), ..Summary::of(trace, &self.subject()) }
    }

    /// What was traced, for a trace that does not say: its path without the suffix.
    pub fn subject(&self) -> String {
        let name = self.name();
        [".time-trace", ".json"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name).into()
    }
}

/// `-` is standard input.
pub fn contents(path: &Path) -> io::Result<Vec<u8>> {
    let file = if path == "-" { io::stdin().as_fd().try_clone_to_owned()?.into() } else { fs::File::open(path)? };
    let size = file.metadata()?.len();
    if size <= LARGEST_INPUT {
        let mut bytes = Vec::with_capacity(size as usize);
        if file.take(LARGEST_INPUT + 1).read_to_end(&mut bytes)? as u64 <= LARGEST_INPUT {
            return Ok(bytes);
        }
    }
    Err(io::Error::new(io::ErrorKind::FileTooLarge, "it is larger than 4 GiB"))
}

fn has_events(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"\"traceEvents\"").is_some()
}

/// `path` as seen from `directory`, with `.` and `..` worked out. The files need not exist here.
pub fn resolve(directory: &str, path: &str) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in Path::new(directory).join(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if resolved.file_name().is_some() => drop(resolved.pop()),
            _ => resolved.push(component),
        }
    }
    resolved
}
