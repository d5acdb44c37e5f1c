//! `--ld-dir`: a folder in which `ld` and `ld.rld` lead to this program, for `gcc -B`.
//!
//! The compiler runs whatever it finds there, so nobody else may be able to write to it. Each path of the program has
//! its own folder, so two installations never redirect each other's builds.

use std::fs::{self, DirBuilder};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, symlink};
use std::path::{Path, PathBuf};

use crate::diagnostic::{Context, Result};
use crate::ensure;

/// Makes the folder, or repairs it, and returns its path.
pub fn ensure() -> Result<PathBuf> {
    let program = std::env::current_exe().context(|| "cannot find rld's own path")?;
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let cache = absolute("XDG_CACHE_HOME").or_else(|| absolute("HOME").map(|home| home.join(".cache")));
    // A container's user often has no home to write to.
    let base = cache.map(|cache| cache.join("rld")).filter(|base| make_private(base).is_ok());
    populate(&base.unwrap_or_else(|| std::env::temp_dir().join(format!("rld-{}", user()))), &program)
}

fn populate(base: &Path, program: &Path) -> Result<PathBuf> {
    let folder = base.join(format!("ld-{:016x}", xxhash_rust::xxh3::xxh3_64(program.as_os_str().as_bytes())));
    make_private(base)?;
    make_private(&folder)?;
    for link in ["ld", "ld.rld"].map(|name| folder.join(name)) {
        let is_right = || fs::read_link(&link).is_ok_and(|target| target == program);
        if !is_right() && link.symlink_metadata().is_ok() && !is_right() {
            _ = fs::remove_file(&link);
        }
        // A link appears whole, and another rld may just have made it.
        let made = symlink(program, &link).or_else(|cause| if is_right() { Ok(()) } else { Err(cause) });
        made.context(|| format!("cannot create {}", link.display()))?;
    }
    Ok(folder)
}

fn make_private(folder: &Path) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(folder).and_then(|()| folder.symlink_metadata());
    let metadata = made.context(|| format!("cannot create {}", folder.display()))?;
    let is_private = metadata.is_dir() && metadata.uid() == user() && metadata.mode() & 0o022 == 0;
    ensure!(is_private, "{} is not a folder that only you can write to", folder.display());
    Ok(())
}

fn user() -> u32 {
    rustix::process::geteuid().as_raw()
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    #[test]
    fn links_follow_the_program_and_are_repaired() {
        let home = tempfile::tempdir().unwrap();
        let base = home.path().join("cache/rld");
        let old = populate(&base, "/old/rld".as_ref()).unwrap();
        let new = populate(&base, "/new/rld".as_ref()).unwrap();
        assert_eq!(fs::read_link(old.join("ld")).unwrap(), Path::new("/old/rld"));
        fs::remove_file(new.join("ld")).unwrap();
        fs::write(new.join("ld"), "").unwrap();
        assert_eq!(populate(&base, "/new/rld".as_ref()).unwrap(), new);
        for name in ["ld", "ld.rld"] {
            assert_eq!(fs::read_link(new.join(name)).unwrap(), Path::new("/new/rld"));
        }
    }

    #[test]
    fn a_folder_that_others_could_change_is_refused() {
        let home = tempfile::tempdir().unwrap();
        let link = home.path().join("link");
        symlink(home.path(), &link).unwrap();
        assert!(populate(&link, "/rld".as_ref()).is_err());
        fs::set_permissions(home.path(), fs::Permissions::from_mode(0o777)).unwrap();
        assert!(populate(home.path(), "/rld".as_ref()).is_err());
    }
}
