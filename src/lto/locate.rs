//! Which plugin to load. lld needs none, so a compiler that takes the linker for lld names none.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::module::{Compiler, Module};
use super::{bitcode, options};
use crate::args::Config;
use crate::diagnostic::Result;
use crate::sys::mapping;
use crate::{bail, error};

/// LLVM reads the bitcode of earlier releases. This many later ones are looked for.
const LATER_RELEASES: u32 = 16;
/// Where to start for bitcode that does not say what wrote it.
const OLDEST_RELEASE: u32 = 11;
const FIRST_TRACING_RELEASE: u32 = 19;

/// Whose plugin `-plugin` names, if its file name says.
pub fn named(config: &Config) -> Option<Compiler> {
    let name = config.lto.plugin.as_ref()?.file_name()?.as_bytes();
    let known = [("LLVMgold", Compiler::Llvm), ("lto_plugin", Compiler::Gcc)];
    known.into_iter().find(|(stem, _)| name.contains_str(stem)).map(|(_, compiler)| compiler)
}

/// The plugin that `-plugin` names, unless it is another compiler's.
pub fn named_for(config: &Config, compiler: Compiler) -> Option<&PathBuf> {
    config.lto.plugin.as_ref().filter(|_| named(config).is_none_or(|named| named == compiler))
}

pub fn plugin_for(config: &Config, modules: &[&Module]) -> Result<PathBuf> {
    let Module { file, compiler, .. } = *modules[0];
    if let Some(path) = named_for(config, compiler) {
        return Ok(path.clone());
    } else if compiler == Compiler::Gcc {
        bail!(
            "{file}: this object holds only GCC's intermediate code, and needs GCC's LTO plugin\n\
            >>> link through gcc, which names the plugin, or compile with -ffat-lto-objects"
        );
    }
    let releases = modules.iter().filter_map(|module| Some((bitcode::release(module.code)?, module.file)));
    let (release, file) = releases.rev().max_by_key(|(release, _)| *release).unwrap_or((OLDEST_RELEASE, file));
    // The choice must not depend on whether this link is traced, or tracing would change the output. Bitcode and
    // indexes that the link writes are for the producer's own tools to read.
    let preferred = if options::writes_bitcode(config) { release } else { release.max(FIRST_TRACING_RELEASE) };
    find_llvm(release, preferred).ok_or_else(|| {
        error!(
            "{file}: cannot find the LTO plugin LLVMgold.so of LLVM {release} or later, which this bitcode needs\n\
            >>> install it (Debian's package is llvm-{release}-linker-tools), or name it with -plugin FILE"
        )
    })
}

/// The plugin of the earliest release from `preferred` on, or else from `oldest` on, or else of an unknown release.
fn find_llvm(oldest: u32, preferred: u32) -> Option<PathBuf> {
    let programs: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let beside = |program: String| {
        let found = programs.iter().filter_map(move |folder| folder.join(&program).canonicalize().ok());
        found.flat_map(|path| ["../lib", "../lib64"].map(|folder| path.with_file_name(folder).join("LLVMgold.so")))
    };
    let unversioned = beside("clang".into()).chain(beside("llvm-config".into()));
    let unversioned = unversioned.chain(["/usr/lib64/LLVMgold.so", "/usr/lib/LLVMgold.so"].map(PathBuf::from));
    let unversioned: Vec<_> = unversioned.filter_map(|path| Some((release_of(&path)?, path))).collect();
    let of_release = |release: Option<u32>| unversioned.iter().filter(move |it| it.0 == release).map(|it| it.1.clone());

    let candidates = (preferred..=preferred + LATER_RELEASES).chain(oldest..preferred).flat_map(|release| {
        let packaged = [
            format!("/usr/lib/llvm-{release}/lib/LLVMgold.so"),
            format!("/usr/lib64/llvm{release}/lib64/LLVMgold.so"),
            format!("/usr/lib/llvm/{release}/lib64/LLVMgold.so"),
            format!("/usr/lib/llvm{release}/lib/LLVMgold.so"),
        ];
        of_release(Some(release)).chain(beside(format!("clang-{release}"))).chain(packaged.map(PathBuf::from))
    });
    candidates.chain(of_release(None)).find(|path| path.is_file())
}

/// `None` if there is no such file. A plugin shows its release in the version of the symbols that it takes from LLVM.
fn release_of(plugin: &Path) -> Option<Option<u32>> {
    let text = mapping::open(plugin).ok()?.bytes;
    Some(text.find_iter("\0LLVM_").find_map(|at| bitcode::leading_number(&text[at + b"\0LLVM_".len()..])))
}
