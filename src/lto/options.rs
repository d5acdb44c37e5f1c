//! The options that a plugin is given.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::locate;
use super::module::Compiler;
use super::scratch::Scratch;
use crate::args::Config;
use crate::diagnostic::{Context, Result};
use crate::sys::mapping;
use crate::{session, trace};

const INDEX_ONLY: &str = "thinlto-index-only";

/// The options, and the file that will hold the plugin's trace.
pub fn for_plugin(
    config: &Config,
    compiler: Compiler,
    plugin: &Path,
    scratch: Option<&Scratch>,
) -> (Vec<OsString>, Option<PathBuf>) {
    if compiler == Compiler::Gcc {
        return (config.lto.plugin_options.clone(), None);
    }
    // LLVM exits on an option that it does not know, and offers no way to ask. Its text shows which it has.
    let text = mapping::open(plugin).map_or(&[][..], |contents| contents.bytes);
    let mut options: Vec<OsString> = config.threads.map(|count| format!("jobs={count}").into()).into_iter().collect();
    options.extend(of_llvm(config).filter(|option| *option != "unifiedlto" || text.contains_str("unifiedl")).cloned());

    let mut trace_file = last_value(config, "time-trace").map(PathBuf::from);
    if let (None, Some(scratch), true) = (&trace_file, scratch, trace::enabled())
        && let Some(granularity) = session::plugin_granularity_us()
        && text.contains_str("time trace granularity")
    {
        let path = trace_file.insert(scratch.path.join("trace.json"));
        options.push(OsString::from_iter(["time-trace=".as_ref(), path.as_os_str()]));
        options.insert(0, format!("time-trace-granularity={granularity}").into());
    }
    (options, trace_file)
}

/// Whether the user wants to look at the plugin's temporary files afterwards.
pub fn keeps_temporaries(config: &Config) -> bool {
    config.lto.plugin_options.iter().any(|option| option == "-debug" || option == "-save-temps")
}

pub fn is_index_only(config: &Config) -> bool {
    last_value(config, INDEX_ONLY).is_some()
}

pub fn writes_bitcode(config: &Config) -> bool {
    is_index_only(config) || last_value(config, "emit-llvm").is_some()
}

/// With no module to index, a build system still expects the list of modules, and no output.
pub fn finish_if_index_only(config: &Config) -> Result<()> {
    let Some(list) = last_value(config, INDEX_ONLY) else { return Ok(()) };
    if !list.is_empty() {
        std::fs::write(list, "").context(|| format!("cannot write {}", list.display()))?;
    }
    std::process::exit(0)
}

/// gcc's options for its own plugin mean nothing to LLVM's.
fn of_llvm(config: &Config) -> impl Iterator<Item = &OsString> {
    let are_for_llvm = !config.lto.plugin_options.is_empty() && locate::named(config) != Some(Compiler::Gcc);
    config.lto.plugin_options.iter().take_while(move |_| are_for_llvm).chain(&config.lto.llvm_options)
}

/// Empty for an option without a value.
fn last_value<'a>(config: &'a Config, name: &str) -> Option<&'a OsStr> {
    let rests = of_llvm(config).filter_map(|option| option.as_bytes().strip_prefix(name.as_bytes()));
    rests.filter_map(|rest| rest.strip_prefix(b"=").or(rest.is_empty().then_some(rest))).last().map(OsStr::from_bytes)
}
