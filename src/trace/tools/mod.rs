//! Live tools: shared libraries that watch a link as it runs. `docs/live-tools.md` is their manual.

mod abi;
mod batches;

use std::ffi::{OsStr, OsString, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use self::abi::{Callbacks, Event};
use self::batches::Batches;
use super::Record;
use crate::diagnostic::{Context, Result, warn};
use crate::sys::lock;

struct Tool {
    name: String,
    callbacks: Callbacks,
    batches: Option<Batches>,
    delivery: Mutex<Option<JoinHandle<()>>>,
    /// The first status other than zero that a callback returned.
    trouble: AtomicI32,
}

static TOOLS: OnceLock<Vec<&'static Tool>> = OnceLock::new();
static FINISHED: AtomicBool = AtomicBool::new(false);
/// How many threads are inside a synchronous callback.
static CALLERS: AtomicUsize = AtomicUsize::new(0);

/// Loads each `LIBRARY[=ARG]`. If one fails, those before it stay attached and still need [`finish`].
pub fn load(requests: &[OsString], output: &Path) -> Result<()> {
    let mut tools = Vec::new();
    let result = (0..).zip(requests).try_for_each(|(load_order, request)| {
        let (library, argument) = split_request(request.as_bytes());
        let name = format!("trace tool {}", library.display());
        if let Some(callbacks) =
            abi::load(library, argument, load_order, output).map_err(|error| error.within(&name))?
        {
            tools.push(Tool::attach(name, callbacks)?);
        }
        Ok(())
    });
    if !tools.is_empty() {
        TOOLS.get_or_init(|| tools);
    }
    result
}

/// Splits at the first `=` that follows the name of a file, or else at the first: a folder's name may hold one too.
fn split_request(request: &[u8]) -> (&OsStr, &[u8]) {
    let ends = || memchr::memchr_iter(b'=', request).chain([request.len()]);
    let names_file = |&end: &usize| Path::new(OsStr::from_bytes(&request[..end])).is_file();
    let end = ends().find(names_file).or_else(|| ends().next()).unwrap_or_default();
    (OsStr::from_bytes(&request[..end]), request.get(end + 1..).unwrap_or_default())
}

#[inline]
pub(super) fn are_attached() -> bool {
    TOOLS.get().is_some()
}

#[inline]
pub(super) fn entered(thread_id: u32, record: &'static Record) {
    if let Some(tools) = TOOLS.get() {
        call_synchronously(tools, (thread_id, record));
    }
}

#[inline]
pub(super) fn left(thread_id: u32, record: &'static Record) {
    if let Some(tools) = TOOLS.get() {
        call_synchronously(tools, (thread_id, record));
        for tool in tools.iter().filter(|tool| tool.callbacks.wants_in_batches(record)) {
            tool.batches.iter().for_each(|batches| batches.offer((thread_id, record)));
        }
    }
}

fn call_synchronously(tools: &[&Tool], event: Event) {
    CALLERS.fetch_add(1, SeqCst);
    if !FINISHED.load(SeqCst) {
        tools.iter().for_each(|tool| tool.call(|callbacks| callbacks.scope(event)));
    }
    CALLERS.fetch_sub(1, SeqCst);
}

/// Delivers the last batches, then tells each tool the outcome, as the header numbers it.
pub fn finish(outcome: u32) {
    let Some(tools) = TOOLS.get().filter(|_| !FINISHED.swap(true, SeqCst)) else { return };
    // An interrupted link's threads may be inside a callback. One that called `exit` there never comes out.
    let waiting_since = Instant::now();
    while CALLERS.load(SeqCst) != 0 && waiting_since.elapsed() < Duration::from_secs(1) {
        std::thread::yield_now();
    }
    for tool in tools {
        let recorded = tool.batches.as_ref().map_or(0, Batches::close);
        let delivery = lock(&tool.delivery).take();
        if let Some(thread) = delivery.filter(|thread| thread.thread().id() != std::thread::current().id()) {
            // The thread runs only the tool's own code, which cannot unwind into it.
            let _ = thread.join();
        }
        let statuses = [tool.trouble.load(SeqCst), tool.callbacks.finish(outcome, recorded)];
        if let Some(status) = statuses.into_iter().find(|&status| status != 0) {
            warn(format_args!("{}: a callback failed with status {status}", tool.name));
        }
    }
}

impl Tool {
    fn attach(name: String, callbacks: Callbacks) -> Result<&'static Self> {
        let batches = callbacks.batch_plan().map(Batches::new);
        let tool = Self { name, callbacks, batches, delivery: Mutex::new(None), trouble: AtomicI32::new(0) };
        let tool = &*Box::leak(Box::new(tool));
        if let Some(batches) = &tool.batches {
            let serve = || batches.serve(|events, dropped| tool.call(|callbacks| callbacks.batch(events, dropped)));
            *lock(&tool.delivery) = Some(std::thread::Builder::new().spawn(serve).context(|| &tool.name)?);
        }
        Ok(tool)
    }

    fn call(&self, callback: impl FnOnce(&Callbacks) -> c_int) {
        if self.trouble.load(SeqCst) == 0 {
            match callback(&self.callbacks) {
                0 => {}
                status => self.trouble.store(status, SeqCst),
            }
        }
    }
}
