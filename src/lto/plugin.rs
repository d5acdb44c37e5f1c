//! A plugin's life: it is loaded, claims modules, generates code from them, and cleans up.

use std::ffi::{CString, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::api::{self, Entry, Status, Tag};
use super::callbacks::{self, Addition, Offer, host};
use super::module::{Compiler, Module, Symbol};
use super::resolution::Verdicts;
use super::scratch::Scratch;
use super::{locate, options};
use crate::args::{Config, OutputKind};
use crate::diagnostic::{self, Context, Error, Result};
use crate::input::{InputFile, Inputs};
use crate::sys::loader::load_function;
use crate::{ensure, error, parallel, trace};

/// There is at most one in a link. Dropping it removes the temporary files.
pub struct Plugin {
    path: PathBuf,
    compiler: Compiler,
    /// Where it will leave its own trace.
    trace_file: Option<PathBuf>,
    _scratch: Option<Scratch>,
}

impl Plugin {
    /// Loads the plugin for `modules`, which are all of one compiler.
    pub fn load(config: &Config, inputs: &Inputs, modules: &[&Module]) -> Result<Self> {
        let (path, compiler) = (locate::plugin_for(config, modules)?, modules[0].compiler);
        let _phase = trace::phase!("Load plugin", trace::text(|| path.display().to_string()));
        // SAFETY: the user asked for the plugin, and the interface gives `onload` this type.
        let on_load = unsafe { load_function::<api::OnLoad>(&path, c"onload") }.map_err(|error| {
            error.within(format_args!("{}: cannot load the LTO plugin {}", modules[0].file, path.display()))
        })?;
        let scratch = Scratch::create(!options::keeps_temporaries(config));
        let (options, trace_file) = options::for_plugin(config, compiler, &path, scratch.as_ref());

        let wrapped = config.wrap.iter().map(|name| lasting(name));
        host().wrapped = wrapped.collect::<Result<_>>()?;
        let output_kind = match config.output_kind {
            OutputKind::Relocatable => api::OUTPUT_RELOCATABLE,
            OutputKind::Executable => api::OUTPUT_EXECUTABLE,
            OutputKind::Shared => api::OUTPUT_SHARED,
            OutputKind::Pie => api::OUTPUT_PIE,
        };
        let mut entries: Vec<_> = callbacks::entries().collect();
        let mut offer = |tag, value| entries.push(Entry { tag, value });
        offer(Tag::ApiVersion, api::VERSION);
        offer(Tag::OutputKind, output_kind);
        offer(Tag::OutputName, lasting(inputs.output_path(config).as_os_str().as_bytes())?);
        for option in options {
            offer(Tag::Option, lasting(option.as_bytes())?);
        }
        offer(Tag::End, 0);

        let plugin = Self { path, compiler, trace_file, _scratch: scratch };
        // SAFETY: the vector has its end mark, and it and its strings stay for good.
        plugin.check(unsafe { on_load(entries.leak().as_ptr()) }, "start")?;
        Ok(plugin)
    }

    /// Hands `modules` over, and returns the symbols of each.
    pub fn claim<'a>(
        &mut self,
        inputs: &Inputs,
        modules: impl Iterator<Item = &'a Module>,
    ) -> Result<Vec<Vec<Symbol>>> {
        let _phase = trace::phase!("Claim modules");
        let claim = |module: &Module| {
            let symbols = self.offer(inputs, &module.file, module.code)?;
            symbols
                .ok_or_else(|| error!("{}: the LTO plugin {} cannot read this file", module.file, self.path.display()))
        };
        diagnostic::gather(modules.map(claim))
    }

    /// Lets the plugin see a file that is not a module.
    pub fn show(&mut self, inputs: &Inputs, file: &InputFile) -> Result<()> {
        self.offer(inputs, file, file.bytes).map(drop)
    }

    /// The file's symbols, if the plugin claims it.
    fn offer(&self, inputs: &Inputs, file: &InputFile, bytes: &'static [u8]) -> Result<Option<Vec<Symbol>>> {
        let _task = trace::task("Claim module", file.detail());
        let (path, mut offset) = inputs.place_on_disk(file);
        let mut name = path.clone().into_os_string();
        // LLVM reads through `get_view`, and uses the name to tell modules apart, in indexes and in its trace.
        if let (Compiler::Llvm, Some(member), 1..) = (self.compiler, file.member, offset) {
            name.extend(["(".as_ref(), OsStr::from_bytes(member), format!(" at {offset})").as_ref()]);
            offset = 0;
        }
        let name = CString::new(name.as_bytes()).context(|| file)?;
        let (position, hook, description) = {
            let mut host = host();
            host.offered.push(Offer { id: file.id, name, offset, path, bytes, open: None, symbols: Vec::new() });
            host.subject = Some(*file);
            let position = host.offered.len() - 1;
            (position, host.claim_hook, host.describe(position).context(|| format!("cannot open {file}"))?)
        };
        let mut is_claimed = 0;
        // SAFETY: the plugin registered this hook, and both arguments outlive the call.
        let status = hook.map_or(api::OK, |hook| unsafe { hook(&description, &mut is_claimed) });
        let symbols = {
            let mut host = host();
            (host.subject, host.offered[position].open) = (None, None);
            std::mem::take(&mut host.offered[position].symbols)
        };
        self.check(status, &format!("read {file}"))?;
        Ok((is_claimed != 0).then_some(symbols))
    }

    /// Has the modules compiled. Returns what the link must add, which lasts until the plugin cleans up.
    pub fn generate(&self, verdicts: Verdicts) -> Result<Vec<Addition>> {
        let hook = {
            let mut host = host();
            host.verdicts = verdicts;
            host.all_symbols_read_hook
        };
        // The back ends are the build's jobs now, and GCC's ask the jobserver themselves.
        parallel::release_tokens();
        let status = {
            let _wait = trace::offload("Run plugin");
            call(hook)
        };
        // The link is worth more than the plugin's part of the trace.
        if let Some(json) = self.trace_file.as_ref().and_then(|path| std::fs::read(path).ok()) {
            trace::merge_foreign(&json).unwrap_or_else(diagnostic::warn);
        }
        self.check(status, "generate code")?;
        Ok(std::mem::take(&mut host().additions))
    }

    pub fn clean_up(self) -> Result<()> {
        let _phase = trace::phase!("Clean up after plugin");
        let hook = host().cleanup_hook.take();
        self.check(call(hook), "clean up")
    }

    fn check(&self, status: Status, action: &str) -> Result<()> {
        Error::all(std::mem::take(&mut host().errors))?;
        ensure!(status == api::OK, "the LTO plugin {} failed to {action}", self.path.display());
        Ok(())
    }
}

impl Drop for Plugin {
    fn drop(&mut self) {
        let hook = host().cleanup_hook.take();
        call(hook);
    }
}

fn call(hook: Option<api::Hook>) -> Status {
    // SAFETY: the plugin registered this hook. What it printed is flushed because the linker may leave by `_exit`.
    hook.map_or(api::OK, |hook| unsafe {
        let status = hook();
        libc::fflush(std::ptr::null_mut());
        status
    })
}

/// The address of a C string that is never freed.
fn lasting(text: &[u8]) -> Result<usize> {
    Ok(CString::new(text).context(|| "cannot pass an argument to the LTO plugin")?.into_raw() as usize)
}
