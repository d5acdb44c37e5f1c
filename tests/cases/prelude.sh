# What every case starts with. The runner sets $ARCH and $LD, and the current folder is the case's own.
set -euo pipefail
shopt -s inherit_errexit
ulimit -c 0
exec 19>&2
BASH_XTRACEFD=19 PS4='+${BASH_SOURCE##*/}:$LINENO: '

# --- Tools: all of them work on $ARCH, and the compilers link with $LD ---

REPOSITORY=${BASH_SOURCE[0]%/tests/cases/*}
TRIPLE=$ARCH-linux-gnu
LD=$(type -P "$LD")
LD_DIR=${PWD%/*}
ln -s "$LD" "$LD_DIR/ld"
CC="$TRIPLE-gcc -B$LD_DIR -include $REPOSITORY/tests/cases/common.h"
CXX=${CC/-gcc /-g++ }
CLANG="clang-19 --target=$TRIPLE --ld-path=$LD -Qunused-arguments -include $REPOSITORY/tests/cases/common.h"
EMULATOR=
[[ $ARCH == "$HOSTTYPE" ]] || EMULATOR="qemu-$ARCH -L /usr/$TRIPLE"
EXECUTABLE_KINDS=('-fno-pie -no-pie' '-fPIE -pie' '-fno-pie -static' '-fPIE -static-pie')
export LC_ALL=C
unset BASH_ENV LD_LIBRARY_PATH LD_RUN_PATH MAKEFLAGS CARGO_MAKEFLAGS RLD_TIME_TRACE

for tool in ar nm objcopy objdump strip; do eval "$tool() { $TRIPLE-$tool \"\$@\"; }"; done
readelf() { command readelf -W "$@"; }
rust() { rustc --edition=2021 -Clinker-features=-lld "-Clink-arg=-B$LD_DIR" "$@"; }

# debugger FILE COMMAND...
debugger() {
  local file=$1
  shift
  gdb-multiarch -nx -batch "${@/#/--eval-command=}" "$file" 2>&1
}

# --- Making inputs ---

# object NAME.{c,cc,s} SOURCE FLAG...: makes NAME.o.
object() {
  printf '%s\n' "$2" >"$1"
  $CC -Wa,--noexecstack -c "$1" "${@:3}" -o "${1%.*}.o"
}

# library NAME.{c,cc} SOURCE ARGUMENT...: makes libNAME.so, with that as its soname.
library() {
  local driver=$CC name=lib${1%.*}.so
  [[ $1 != *.cc ]] || driver=$CXX
  printf '%s\n' "$2" >"$1"
  $driver -fPIC -shared "-Wl,-soname,$name" "$1" "${@:3}" -o "$name"
}

# member NAME.c SOURCE FLAG...: makes NAME.o and libNAME.a, which holds it.
member() {
  object "$@"
  ar rcs "lib${1%.*}.a" "${1%.*}.o"
}

# Makes start.o, whose _start exits with what main returns: for links without libc.
start_object() { $CC -c "$REPOSITORY/testdata/start/$ARCH.s" -o start.o; }

# Makes main.o, a program that does nothing.
empty_main() { object main.c 'int main(void) { return 0; }' "$@"; }

# --- Running programs; their libraries are found in the current folder ---

run() { LD_LIBRARY_PATH=. $EMULATOR "$@"; }

# works ARGUMENT...: links `prog` with the C driver, and runs it.
works() { link_and_run $CC "$@"; }
works_as_cxx() { link_and_run $CXX "$@"; }
works_without_libc() { link_and_run "$LD" start.o "$@"; }

# A failed link has a status of its own, so that it cannot pass for a program that exits with 1.
link_and_run() {
  "$@" -o prog || return 99
  run ./prog
}

works_in_every_kind() {
  local kind
  for kind in "${EXECUTABLE_KINDS[@]}"; do works $kind "$@"; done
}

# --- Assertions. Those that run a command leave what it printed in the file `said` ---

fail() { set +x; echo "FAILED: $*" >&19; exit 1; }
same() { [[ $1 == "$2" ]] || fail "wanted '$1', got '$2'"; }
holds() { (($1)) || fail "false: $1"; }

# exits STATUS COMMAND...
exits() {
  local status=0
  "${@:2}" >said.new 2>&1 || status=$?
  mv said.new said
  ((status == $1)) || fail "exit status $status, not $1: $(head -c 2000 said)"
}

# has PATTERN COMMAND..., lacks PATTERN COMMAND...: the command succeeds, and a line matches or none does.
has() { exits 0 "${@:2}"; said "$1"; }
lacks() { exits 0 "${@:2}"; never_said "$1"; }
refused() { exits 1 "${@:2}"; said "$1"; }
silent() { lacks . "$@"; }

# said PATTERN...: more about the last command's output. Patterns are extended regular expressions.
said() {
  local pattern
  for pattern; do grep -aqE -e "$pattern" said || fail "no '$pattern' in: $(head -c 2000 said)"; done
}
never_said() { if grep -aE -e "$1" said >&19; then fail "unwanted '$1'"; fi; }

# --- Reading outputs. Numbers are decimal, and lists are on one line ---

number() { [[ $1 =~ ^(0x)?([0-9a-f]+)$ ]] || fail "not one number: '$1'"; echo $((16#${BASH_REMATCH[2]})); }

# address SYMBOL FILE, section_of SYMBOL FILE
address() { number "$(nm "$2" | awk -v name="$1" '$3 == name { print $1 }')"; }
section_of() { nm -f sysv "$2" | tr -d ' ' | awk -F'|' -v name="$1" '$1 == name { print $7 }'; }

# section_size SECTION FILE, and so on
section_field() { objdump -h "$3" | awk -v field="$1" -v name="$2" '$2 == name { print $field }'; }
section_size() { number "$(section_field 3 "$@")"; }
section_address() { number "$(section_field 4 "$@")"; }
load_address() { number "$(section_field 5 "$@")"; }
section_offset() { number "$(section_field 6 "$@")"; }
section_hex() { od -An -v -tx1 -j "$(section_offset "$@")" -N "$(section_size "$@")" "$2" | tr -d ' \n'; }

# in_order FILE SYMBOL...: the addresses rise.
in_order() {
  local file=$1
  shift
  same "$*" "$(nm -n "$file" | awk -v names=" $* " 'NF == 3 && index(names, " " $3 " ") { print $3 }' | xargs)"
}

entry_point() { number "$(readelf -h "$1" | awk '/Entry point/ { print $4 }')"; }
needed() { readelf -d "$1" | sed -nE 's/.*NEEDED.*\[(.*)\]/\1/p' | sed '/^libc\.so\|^ld-linux/d' | xargs; }
exports() { nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }' | sort | xargs; }
build_id() { readelf -n "$1" | sed -n 's/.*Build ID: //p'; }
code_of() { objdump --no-show-raw-insn "--disassemble=$1" "$2"; }

set -x
