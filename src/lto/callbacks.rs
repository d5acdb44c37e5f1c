//! The functions that a plugin calls. They take no context, so what they share with the link is a global.
//!
//! All of them trust the plugin to pass pointers that are valid as `plugin-api.h` describes them.

use std::ffi::{CStr, CString, OsStr, OsString, c_char, c_int, c_void};
use std::fs::File;
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex, MutexGuard};

use super::api::{self, Entry, Handle, Resolution, Status, Tag};
use super::module::Symbol;
use super::resolution::Verdicts;
use crate::diagnostic::{self, Error};
use crate::input::InputFile;
use crate::session;
use crate::sys::{lock, status_line};

/// Never hold it while calling the plugin.
pub fn host() -> MutexGuard<'static, Host> {
    static HOST: LazyLock<Mutex<Host>> = LazyLock::new(Mutex::default);
    lock(&HOST)
}

#[derive(Default)]
pub struct Host {
    pub claim_hook: Option<api::ClaimHook>,
    pub all_symbols_read_hook: Option<api::Hook>,
    pub cleanup_hook: Option<api::Hook>,
    /// A handle is one more than a position here.
    pub offered: Vec<Offer>,
    /// The file that the plugin is looking at, for its messages.
    pub subject: Option<InputFile>,
    pub verdicts: Verdicts,
    /// The addresses of the names given to `--wrap`.
    pub wrapped: Vec<usize>,
    pub additions: Vec<Addition>,
    pub errors: Vec<Error>,
}

/// A file that the plugin has been shown.
pub struct Offer {
    pub id: u32,
    /// What the plugin knows it by, and where the plugin should take it to start.
    pub name: CString,
    pub offset: u64,
    pub path: PathBuf,
    pub bytes: &'static [u8],
    pub open: Option<File>,
    pub symbols: Vec<Symbol>,
}

pub enum Addition {
    File(PathBuf),
    Library(OsString),
    Folder(PathBuf),
}

impl Host {
    /// Opens the file at `position`, until [`Offer::open`] is cleared.
    pub fn describe(&mut self, position: usize) -> std::io::Result<api::File> {
        let offer = &mut self.offered[position];
        // An input that was a pipe has no writer any more.
        let file = offer.open.insert(File::options().read(true).custom_flags(libc::O_NONBLOCK).open(&offer.path)?);
        Ok(api::File {
            name: offer.name.as_ptr(),
            descriptor: file.as_raw_fd(),
            offset: offer.offset as i64,
            size: offer.bytes.len() as i64,
            handle: std::ptr::without_provenance(position + 1),
        })
    }
}

pub fn entries() -> impl Iterator<Item = Entry> {
    let functions = [
        // First, since a plugin may complain about the other entries as it reads them.
        (Tag::Message, message as *const ()),
        (Tag::RegisterClaimHook, register_claim_hook as *const ()),
        (Tag::RegisterAllSymbolsReadHook, register_all_symbols_read_hook as *const ()),
        (Tag::RegisterCleanupHook, register_cleanup_hook as *const ()),
        (Tag::AddSymbols, add_symbols as *const ()),
        (Tag::AddSymbolsV2, add_symbols as *const ()),
        (Tag::GetSymbols, get_symbols::<1> as *const ()),
        (Tag::GetSymbolsV2, get_symbols::<2> as *const ()),
        (Tag::GetSymbolsV3, get_symbols::<3> as *const ()),
        (Tag::GetInputFile, get_input_file as *const ()),
        (Tag::ReleaseInputFile, release_input_file as *const ()),
        (Tag::GetView, get_view as *const ()),
        (Tag::GetWrapSymbols, get_wrap_symbols as *const ()),
        (Tag::AddInputFile, add_input_file as *const ()),
        (Tag::AddInputLibrary, add_input_library as *const ()),
        (Tag::SetExtraLibraryPath, set_extra_library_path as *const ()),
    ];
    functions.into_iter().map(|(tag, function)| Entry { tag, value: function as usize })
}

fn with_offer(handle: Handle, act: impl FnOnce(&mut Host, usize) -> Status) -> Status {
    let (mut host, position) = (host(), handle.addr().wrapping_sub(1));
    if position < host.offered.len() { act(&mut host, position) } else { api::BAD_HANDLE }
}

/// # Safety
/// `text` is null, or a C string that outlives the result.
unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    // SAFETY: the caller's promise.
    if text.is_null() { &[] } else { unsafe { CStr::from_ptr(text) }.to_bytes() }
}

extern "C" fn register_claim_hook(hook: Option<api::ClaimHook>) -> Status {
    host().claim_hook = hook;
    api::OK
}

extern "C" fn register_all_symbols_read_hook(hook: Option<api::Hook>) -> Status {
    host().all_symbols_read_hook = hook;
    api::OK
}

extern "C" fn register_cleanup_hook(hook: Option<api::Hook>) -> Status {
    host().cleanup_hook = hook;
    api::OK
}

unsafe extern "C" fn add_symbols(handle: Handle, count: c_int, symbols: *const api::Symbol) -> Status {
    let copy = |index| {
        // SAFETY: there are `count` symbols, whose strings are valid during the call.
        let (symbol, name, key) = unsafe {
            let symbol = &*symbols.add(index);
            (symbol, bytes(symbol.name), bytes(symbol.comdat_key))
        };
        let (name, visibility) = (name.to_vec().leak(), symbol.visibility as u8);
        Symbol { name, kind: symbol.kind, visibility, size: symbol.size, is_in_comdat: !key.is_empty() }
    };
    with_offer(handle, |host, position| {
        host.offered[position].symbols.extend((0..count.max(0) as usize).map(copy));
        api::OK
    })
}

unsafe extern "C" fn get_symbols<const VERSION: u8>(handle: Handle, count: c_int, symbols: *mut api::Symbol) -> Status {
    with_offer(handle, |host, position| {
        let verdicts = host.verdicts.get(&host.offered[position].id);
        if verdicts.is_none() && VERSION >= 3 {
            return api::NO_SYMBOLS;
        }
        for index in 0..count.max(0) as usize {
            // SAFETY: there are `count` symbols, whose strings are valid during the call.
            let (name, symbol) = unsafe { (bytes((*symbols.add(index)).name), &mut *symbols.add(index)) };
            let is_defined = !matches!(symbol.kind, api::UNDEFINED | api::WEAKLY_UNDEFINED);
            symbol.resolution = match verdicts.and_then(|verdicts| verdicts.get(&(name, is_defined)).copied()) {
                Some(Resolution::PrevailingForExport) if VERSION == 1 => Resolution::Prevailing,
                Some(resolution) => resolution,
                None if is_defined => Resolution::PreemptedByObject,
                None => Resolution::Undefined,
            } as c_int;
        }
        api::OK
    })
}

unsafe extern "C" fn get_input_file(handle: Handle, file: *mut api::File) -> Status {
    with_offer(handle, |host, position| {
        let Ok(description) = host.describe(position) else { return api::FAILED };
        // SAFETY: `file` is the place for the result.
        unsafe { file.write(description) };
        api::OK
    })
}

extern "C" fn release_input_file(handle: Handle) -> Status {
    with_offer(handle, |host, position| {
        host.offered[position].open = None;
        api::OK
    })
}

unsafe extern "C" fn get_view(handle: Handle, view: *mut *const c_void) -> Status {
    with_offer(handle, |host, position| {
        // SAFETY: `view` is the place for the result.
        unsafe { view.write(host.offered[position].bytes.as_ptr().cast()) };
        api::OK
    })
}

unsafe extern "C" fn get_wrap_symbols(count: *mut u64, names: *mut *const usize) -> Status {
    let host = host();
    // SAFETY: both are places for results. The list never changes once the plugin is loaded.
    unsafe {
        count.write(host.wrapped.len() as u64);
        names.write(host.wrapped.as_ptr());
    }
    api::OK
}

/// # Safety
/// `name` is a C string.
unsafe fn add(name: *const c_char, addition: fn(OsString) -> Addition) -> Status {
    // SAFETY: the caller's promise.
    host().additions.push(addition(OsStr::from_bytes(unsafe { bytes(name) }).into()));
    api::OK
}

unsafe extern "C" fn add_input_file(path: *const c_char) -> Status {
    // SAFETY: the argument is a C string.
    unsafe { add(path, |path| Addition::File(path.into())) }
}

unsafe extern "C" fn add_input_library(name: *const c_char) -> Status {
    // SAFETY: the argument is a C string.
    unsafe { add(name, Addition::Library) }
}

unsafe extern "C" fn set_extra_library_path(path: *const c_char) -> Status {
    // SAFETY: the argument is a C string.
    unsafe { add(path, |path| Addition::Folder(path.into())) }
}

/// The real function takes `printf`'s arguments, and stable Rust cannot define such a one. On x86-64 and AArch64 Linux,
/// variable arguments travel just as fixed ones do, so this takes four words and hands them on. Those that the plugin
/// did not pass are whatever their registers held, and the format does not ask for them.
unsafe extern "C" fn message(level: c_int, format: *const c_char, a: usize, b: usize, c: usize, d: usize) -> Status {
    // SAFETY: `format` is a C string.
    let mut text = unsafe { bytes(format) }.to_vec();
    if text.iter().filter(|&&byte| matches!(byte, b'%' | b'*')).count() <= 4 && !text.is_empty() {
        // SAFETY: the format takes at most the four words, and each call is given its buffer's size.
        unsafe {
            let length = libc::snprintf(std::ptr::null_mut(), 0, format, a, b, c, d).max(0) as usize;
            text = vec![0; length + 1];
            libc::snprintf(text.as_mut_ptr().cast(), text.len(), format, a, b, c, d);
            text.pop();
        }
    }
    let mut host = host();
    let subject = host.subject.map_or_else(String::new, |file| format!("{file}: "));
    let text = subject + String::from_utf8_lossy(&text).trim_end();
    match level {
        api::LEVEL_INFO => {
            status_line::clear();
            // Nobody is left to tell when standard error is closed.
            let _ = writeln!(std::io::stderr(), "rld: {}", diagnostic::printable(&text));
        }
        api::LEVEL_WARNING => diagnostic::warn(text),
        api::LEVEL_ERROR => host.errors.push(Error::new(text)),
        // The plugin does not expect a fatal message to return.
        _ => {
            host.errors.iter().for_each(diagnostic::report);
            session::abort(&Error::new(text))
        }
    }
    api::OK
}
