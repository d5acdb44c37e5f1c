//! The C boundary of a live tool. The types mirror `docs/tools/rld_tool.h`.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::diagnostic::{Context, Result};
use crate::sys::loader::load_function;
use crate::trace::{Kind, Record};
use crate::{bail, ensure};

const ABI_VERSION: u32 = 1;
const ATTACH: c_int = 0;
const DECLINE: c_int = 1;
const LOSSLESS: u32 = 0;
const DISCARD: u32 = 1;
const MAX_CAPACITY: u32 = 1 << 24;

#[repr(C)]
struct RawSlice {
    name: *const c_char,
    detail: *const c_char,
    start_ns: u64,
    end_ns: u64,
    thread_id: u32,
    kind: u32,
}

#[repr(C)]
struct Host {
    abi_version: u32,
    size: u32,
    load_order: u32,
    argument: *const c_char,
    output: *const c_char,
}

type ScopeCallback = Option<unsafe extern "C" fn(*mut c_void, *const RawSlice) -> c_int>;

/// What an attached tool asked for.
#[repr(C)]
#[derive(Default)]
pub struct Callbacks {
    abi_version: u32,
    size: u32,
    context: *mut c_void,
    error: *const c_char,
    enter: ScopeCallback,
    leave: ScopeCallback,
    batch: Option<unsafe extern "C" fn(*mut c_void, *const RawSlice, usize, u64) -> c_int>,
    finish: Option<unsafe extern "C" fn(*mut c_void, u32, u64) -> c_int>,
    scope_kinds: u32,
    batch_kinds: u32,
    capacity: u32,
    watermark: u32,
    policy: u32,
}

// SAFETY: the header tells a tool that its callbacks get `context` on any thread.
unsafe impl Send for Callbacks {}
// SAFETY: as above; rld never changes the structure after configuration.
unsafe impl Sync for Callbacks {}

/// How a tool wants its batches.
#[derive(Clone, Copy)]
pub struct BatchPlan {
    pub capacity: usize,
    pub watermark: usize,
    pub lossless: bool,
}

/// A record and the thread that made it.
pub type Event = (u32, &'static Record);

/// Loads and configures a tool. `None` means that it declined.
pub fn load(library: &OsStr, argument: &[u8], load_order: u32, output: &Path) -> Result<Option<Callbacks>> {
    type Configure = unsafe extern "C" fn(*const Host, *mut Callbacks) -> c_int;
    // SAFETY: the user asked for the tool, and the header gives this function this type.
    let configure = unsafe { load_function::<Configure>(library.as_ref(), c"rld_tool_configure") }?;

    let kept = |bytes: &[u8]| CString::new(bytes).map(|text| text.into_raw().cast_const()).context(|| "bad argument");
    let host = Host {
        abi_version: ABI_VERSION,
        size: size_of::<Host>() as u32,
        load_order,
        argument: kept(argument)?,
        output: kept(output.as_os_str().as_bytes())?,
    };
    let mut tool = Callbacks { abi_version: ABI_VERSION, size: size_of::<Callbacks>() as u32, ..Callbacks::default() };
    // SAFETY: both structures are valid for the call, and say how large they are.
    match unsafe { configure(&host, &mut tool) } {
        ATTACH => tool.check().map(|()| Some(tool)),
        DECLINE => Ok(None),
        _ if tool.error.is_null() => bail!("failed to configure itself"),
        // SAFETY: the header makes a non-null `error` a C string.
        _ => bail!("{}", unsafe { CStr::from_ptr(tool.error) }.to_string_lossy()),
    }
}

impl Callbacks {
    fn check(&self) -> Result<()> {
        let (version, size, wanted_size) = (self.abi_version, self.size as usize, size_of::<Self>());
        ensure!(version == ABI_VERSION, "built for ABI version {version}, but rld has version {ABI_VERSION}");
        ensure!(size == wanted_size, "its rld_tool has size {size}, but rld's has size {wanted_size}");
        if self.batch.is_some() {
            ensure!((1..=MAX_CAPACITY).contains(&self.capacity), "capacity must be from 1 to {MAX_CAPACITY}");
            ensure!((1..=self.capacity).contains(&self.watermark), "watermark must be from 1 to the capacity");
            ensure!(matches!(self.policy, LOSSLESS | DISCARD), "unknown batch policy {}", self.policy);
        }
        Ok(())
    }

    pub fn batch_plan(&self) -> Option<BatchPlan> {
        self.batch.map(|_| BatchPlan {
            capacity: self.capacity as usize,
            watermark: self.watermark as usize,
            lossless: self.policy == LOSSLESS,
        })
    }

    pub fn wants_in_batches(&self, record: &Record) -> bool {
        self.batch_kinds & kind_bit(record) != 0
    }

    /// Calls `enter` for an open record and `leave` for a closed one. Like the other calls, returns the tool's status.
    pub fn scope(&self, event: Event) -> c_int {
        let callback = if event.1.end_ns().is_some() { self.leave } else { self.enter };
        let Some(callback) = callback.filter(|_| self.scope_kinds & kind_bit(event.1) != 0) else { return 0 };
        // SAFETY: the tool gave this callback and context, and the slice outlives the call.
        with_slices(&[event], |slices| unsafe { callback(self.context, slices.as_ptr()) })
    }

    pub fn batch(&self, events: &[Event], dropped: u64) -> c_int {
        let Some(callback) = self.batch else { return 0 };
        // SAFETY: as in `scope`.
        with_slices(events, |slices| unsafe { callback(self.context, slices.as_ptr(), slices.len(), dropped) })
    }

    pub fn finish(&self, outcome: u32, recorded: u64) -> c_int {
        // SAFETY: the tool gave this callback and context.
        self.finish.map_or(0, |callback| unsafe { callback(self.context, outcome, recorded) })
    }
}

fn kind_bit(record: &Record) -> u32 {
    match record.kind {
        Kind::Phase(_) | Kind::Prelude => 1,
        Kind::Task | Kind::TaskInRun => 2,
        Kind::Offload(_) => 4,
        Kind::Region | Kind::Run(_) => 0,
    }
}

fn with_slices(events: &[Event], call: impl FnOnce(&[RawSlice]) -> c_int) -> c_int {
    let texts: Vec<String> =
        events.iter().map(|(_, record)| [record.name, "\0", &record.detail.resolve(), "\0"].concat()).collect();
    let slice = |(&(thread_id, record), text): (&Event, &String)| RawSlice {
        name: text.as_ptr().cast(),
        detail: text[record.name.len() + 1..].as_ptr().cast(),
        start_ns: record.start_ns,
        end_ns: record.end_ns().unwrap_or(0),
        thread_id,
        kind: kind_bit(record),
    };
    call(&events.iter().zip(&texts).map(slice).collect::<Vec<_>>())
}
