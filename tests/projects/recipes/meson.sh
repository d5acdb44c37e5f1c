# FriBidi: Meson's detection of the linker, and table generators that are linked and run during the build.
build() {
  debian_source fribidi
  start_afresh
  CC="gcc -B$linker_dir" meson setup -Ddocs=false -Doptimization=1 . "$source"
  ninja
}

results() {
  meson test -t 10 >&2 || true
  jq -r '"\(.name) \(.result)"' meson-logs/testlog.json | sort
}
