//! A temporary folder of the link's own. A plugin that fails or is interrupted leaves files behind that only it knew
//! of, so it is given this folder as its `TMPDIR`.

use std::env;
use std::ffi::{CString, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use crate::sys::signals::{self, Guard};

const VARIABLE: &str = "TMPDIR";

pub struct Scratch {
    pub path: PathBuf,
    /// What the variable was before.
    outer: Option<OsString>,
    _guard: Guard,
}

impl Scratch {
    /// `None` if the usual temporary folder cannot be used; compilers have other places to try.
    pub fn create(is_for_plugin: bool) -> Option<Self> {
        let outer = env::var_os(VARIABLE);
        let parent = outer.clone().filter(|folder| !folder.is_empty()).map_or("/tmp".into(), PathBuf::from);
        let template = std::path::absolute(parent.join("rld-XXXXXX")).ok()?;
        let mut name = CString::new(template.into_os_string().into_vec()).ok()?.into_bytes_with_nul();
        // SAFETY: `name` is a C string, which the call changes in place.
        if unsafe { libc::mkdtemp(name.as_mut_ptr().cast()) }.is_null() {
            return None;
        }
        name.pop();
        let path = PathBuf::from(OsString::from_vec(name));
        let guard = signals::remove_folder_on_exit(&path);
        if is_for_plugin {
            set_variable(Some(path.clone().into()));
        }
        Some(Self { path, outer, _guard: guard })
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        set_variable(self.outer.take());
        // Nothing can be done about a failure.
        let _ = std::fs::remove_dir_all(&self.path);
    }
}

fn set_variable(value: Option<OsString>) {
    // SAFETY: the plugin is not running, and the linker's other threads read the environment only through `std`.
    unsafe {
        match value {
            Some(value) => env::set_var(VARIABLE, value),
            None => env::remove_var(VARIABLE),
        }
    }
}
