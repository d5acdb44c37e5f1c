//! Loading the code of an LTO plugin or a live tool.

use std::ffi::CStr;
use std::path::Path;

use crate::diagnostic::{Error, Result};

/// Loads a library and finds a function in it. It is never unloaded, since it may have threads and exit hooks.
///
/// # Safety
/// The user asked for the library's code to run, and `F` is the function's type.
pub unsafe fn load_function<F: Copy + 'static>(library: &Path, name: &CStr) -> Result<F> {
    // The loader does not search the working folder, but a user who names a file there means that file.
    let local = Path::new(".").join(library);
    let path = if local.exists() { local.as_os_str() } else { library.as_os_str() };
    // SAFETY: the caller's promises.
    let found = unsafe { libloading::Library::new(path).and_then(|it| Ok(*Box::leak(Box::new(it)).get::<F>(name)?)) };
    found.map_err(|cause| Error::new(std::error::Error::source(&cause).unwrap_or(&cause)))
}
