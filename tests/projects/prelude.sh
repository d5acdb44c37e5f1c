# What recipes share. $linker_dir holds the `ld` to use, and $cache outlives the run.

# debian_source PACKAGE: sets $source to the unpacked source package.
debian_source() {
  source=$cache/sources/$1
  "$repository/tests/tools/fetch-debian" source "$source" "$1"
}

# Empties the build folder, so that the build system probes the linker anew. ccache keeps the objects.
start_afresh() { find . -mindepth 1 -delete; }

# cmake_build PACKAGE OPTION...: the environment gives the compilers and their flags.
cmake_build() {
  debian_source "$1"
  shift
  start_afresh
  LDFLAGS="-B$linker_dir ${LDFLAGS:-}" cmake -GNinja -S "$source" -B . -DBUILD_SHARED_LIBS=ON "$@"
  ninja
}

ctest_results() {
  { ctest --timeout 300 || true; } | tee /dev/stderr | sed -nE 's/.*Test +#[0-9]+: ([^ ]+) [. *]+([A-Za-z]+).*/\1 \2/p'
}

# The programs and libraries that the build linked. CMake identifies its compilers without the linker's flags.
linked_files() {
  find . -name CMakeFiles -prune -o -type f -perm -u+x -print | while read -r file; do
    if cmp -s -n 4 "$file" <(printf '\177ELF'); then echo "$file"; fi
  done
}
