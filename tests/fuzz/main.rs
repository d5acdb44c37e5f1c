//! Replays the fuzz targets' seeds, and the inputs in `testdata/fuzz/found` that once made one fail.

mod harness;

use std::path::{Path, PathBuf};
use std::process::Command;

type Target = fn(&[u8]) -> rld::diagnostic::Result<()>;

const TARGETS: [(&str, Target); 6] = [
    ("object", harness::object),
    ("archive", harness::archive),
    ("library", harness::library),
    ("script", harness::script),
    ("arguments", harness::arguments),
    ("trace", harness::trace),
];

/// The only test of this program, because it changes the current folder.
#[test]
fn seeds_are_accepted_and_past_findings_do_not_crash() {
    let (repository, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")), tempfile::tempdir().unwrap());
    assert!(Command::new(repository.join("tests/fuzz/prepare")).arg(folder.path()).status().unwrap().success());
    std::env::set_current_dir(folder.path().join("work")).unwrap();
    for (name, target) in TARGETS {
        let replay = |path: &PathBuf| {
            println!("{}", path.display());
            target(&std::fs::read(path).unwrap()).inspect_err(|error| println!("{error}")).is_ok()
        };
        // Seeds that all stop at the first check would leave the fuzzer nothing to build on.
        assert!(files_in(&folder.path().join("seeds").join(name)).iter().any(replay), "no {name} seed is accepted");
        let is_its_own = |path: &&PathBuf| path.file_name().unwrap().to_string_lossy().starts_with(name);
        files_in(&repository.join("testdata/fuzz/found")).iter().filter(is_its_own).for_each(|path| _ = replay(path));
    }
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}
