# Jansson: libtool's probes of the linker, an export list, --default-symver and -Bsymbolic-functions.
build() {
  debian_source jansson
  [[ -f $source/configure ]] || autoreconf -i "$source"
  start_afresh
  "$source/configure" CC="gcc -B$linker_dir" CFLAGS='-O1 -g'
  make -j"$(nproc)"
}

results() {
  make -j"$(nproc)" check >&2 || true
  grep -E '^(build_libtool_libs|with_gnu_ld|whole_archive_flag_spec)=' libtool
  nm -D --defined-only src/.libs/libjansson.so | awk '$2 == "T" { print $3 }'
  grep -h '^:test-result:' test/*.trs
  grep -vE '^(PASS|FAIL) ' test/run-suites.log
}
