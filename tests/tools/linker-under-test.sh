# Sourced by the commands that test a linker outside `cargo test`.
repository=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")

# build_rld PROFILE RUSTC_FLAG...: prints the program's path.
build_rld() {
  cargo rustc --quiet --locked --manifest-path "$repository/Cargo.toml" --bin rld --profile "$1" \
    --message-format=json-render-diagnostics -- "${@:2}" | jq -ers 'map(.executable // empty)[0]'
}

# linker_under_test PROFILE: prints the path of $RLD_TEST_LINKER, or else of this checkout's rld.
linker_under_test() {
  if [[ -n ${RLD_TEST_LINKER:-} ]]; then realpath -s "$(type -P "$RLD_TEST_LINKER")"; else build_rld "$1"; fi
}

# Prints the name that the linker $1 leaves in `.comment`.
linker_mark() { "$1" --version | grep -oE -m1 'rld|LLD|mold'; }
