//! Finding a library or script from its name.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::args::{Config, InputSource};
use crate::diagnostic::{Context, Result};
use crate::sys::mapping::{self, Contents};

/// Opens `path`, or what `--remap-inputs` puts in its place.
pub fn open(config: &Config, path: &Path) -> Result<Contents> {
    let path = remapped(config, path);
    mapping::open(path).context(|| format!("cannot open {}", path.display()))
}

pub fn remapped<'a>(config: &'a Config, path: &'a Path) -> &'a Path {
    let rule = config.remap_inputs.iter().find(|(pattern, _)| pattern.matches(path.as_os_str().as_bytes()));
    rule.map_or(path, |(_, replacement)| replacement)
}

fn is_file(path: &Path) -> bool {
    std::fs::metadata(path).is_ok_and(|status| !status.is_dir())
}

/// The first of `candidates` that is a file.
pub fn first_file(candidates: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    candidates.into_iter().find(|path| is_file(path))
}

/// What `-lNAME` may mean. Each folder is tried for a shared library and then for an archive.
pub fn libraries(folders: &[PathBuf], name: &OsStr, static_only: bool) -> impl Iterator<Item = PathBuf> {
    let with_suffix = |suffix| OsString::from_iter(["lib".as_ref(), name, OsStr::new(suffix)]);
    let names = match name.as_bytes().strip_prefix(b":") {
        Some(whole) => vec![OsStr::from_bytes(whole).into()],
        None if static_only => vec![with_suffix(".a")],
        None => vec![with_suffix(".so"), with_suffix(".a")],
    };
    let paths =
        (0..folders.len() * names.len()).map(move |at| folders[at / names.len()].join(&names[at % names.len()]));
    paths.filter(|path| is_file(path))
}

/// What an object means by a library that it depends on: a file in the library folders, `-lNAME`, or a path.
pub fn dependent_library(folders: &[PathBuf], name: &OsStr, static_only: bool) -> Option<InputSource> {
    let whole_name = OsString::from_iter([":".as_ref(), name]);
    let found = [&whole_name, name].into_iter().find(|name| libraries(folders, name, static_only).next().is_some());
    found.map(|name| InputSource::Library(name.into())).or_else(|| first_file([name.into()]).map(InputSource::File))
}

/// A library that the one at `needer` names in `DT_NEEDED`.
pub fn needed_library(config: &Config, folders: &[PathBuf], needer: &Path, name: &OsStr) -> Option<PathBuf> {
    let rpaths = config.rpaths.iter().flat_map(|list| std::env::split_paths(OsStr::from_bytes(list)));
    let folders = config
        .rpath_link
        .iter()
        .cloned()
        .chain(rpaths)
        .chain(needer.parent().map(Path::to_owned))
        .chain(folders.iter().cloned());
    first_file(folders.map(|folder| folder.join(name)))
}

/// A script is looked for in the current folder and then in the library folders.
pub fn script(folders: &[PathBuf], name: &Path) -> PathBuf {
    first_file(std::iter::once(name.into()).chain(folders.iter().map(|folder| folder.join(name))))
        .unwrap_or(name.into())
}

/// A file that the script at `script` names.
pub fn named_by_script(config: &Config, folders: &[PathBuf], script: &Path, name: &Path) -> PathBuf {
    let is_in_sysroot = |root: &Path| {
        script.canonicalize().is_ok_and(|path| root.canonicalize().is_ok_and(|root| path.starts_with(root)))
    };
    match (&config.sysroot, name.strip_prefix("/")) {
        (Some(root), Ok(relative)) if is_in_sysroot(root) => root.join(relative),
        (_, Ok(_)) => name.into(),
        _ => {
            let name = under_sysroot(config, name);
            first_file(script.parent().map(|folder| folder.join(&name))).unwrap_or_else(|| self::script(folders, &name))
        }
    }
}

/// Replaces a leading `=` or `$SYSROOT`.
pub fn under_sysroot(config: &Config, path: &Path) -> PathBuf {
    let bytes = path.as_os_str().as_bytes();
    let Some(rest) = bytes.strip_prefix(b"=").or(bytes.strip_prefix(b"$SYSROOT")) else { return path.into() };
    OsString::from_iter([config.sysroot.as_deref().unwrap_or("".as_ref()).as_os_str(), OsStr::from_bytes(rest)]).into()
}
