# The tests of ten popular crates, and a cdylib that is written with three crates' procedural macros.
crates=(cfg-if version_check fnv heck itoa rustc-demangle scopeguard semver shlex strsim)
export CARGO_TARGET_DIR=$PWD RUSTFLAGS="-Clinker-features=-lld -Clink-arg=-B$linker_dir"
cargo_test=(cargo test --locked --manifest-path "$repository/testdata/projects/crates/Cargo.toml" --no-fail-fast)

linked_files() { find debug/deps -type f -perm -u+x; }

build() {
  # Cargo cannot link again without compiling again; the rlibs stay.
  [[ ! -d debug/deps ]] || linked_files | xargs -r rm
  "${cargo_test[@]}" --no-run --lib --tests "${crates[@]/#/-p}"
  cargo build --locked --manifest-path "$repository/testdata/projects/crates/Cargo.toml"
}

results() {
  { "${cargo_test[@]}" --lib --tests "${crates[@]/#/-p}" || true; } | grep -E '^test .* \.\.\. ' | sort
  python3 -c 'import ctypes
describe = ctypes.CDLL("debug/libdescribe.so").describe_order
describe.restype = ctypes.c_char_p
print(describe(3), describe(0))'
}
