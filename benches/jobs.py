"""Prepares real link jobs from Debian's packages and crates.io: jobs.py [NAME...]

A prepared job is a folder under $RLD_BENCH (default ~/.cache/rld-bench) that holds
  args    the linker's arguments, one a line, without -o; run it from that folder
  check   a shell script that exercises the linked file, given as $1
"""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(os.environ.get("RLD_BENCH", Path.home() / ".cache/rld-bench")).absolute()
REPOSITORY = Path(__file__).resolve().parent.parent
SOURCES = REPOSITORY / "testdata/bench"
RECORDER = REPOSITORY / "benches/record_link.py"
TOOLS = REPOSITORY / "tests/tools"

LLVM = "/usr/lib/llvm-19"
LLVM_PACKAGES = (
    "llvm-19-dev libclang-19-dev libpolly-19-dev libzstd-dev zlib1g-dev libxml2-dev libedit-dev libffi-dev libz3-dev"
)
LLVM_SYSTEM_LIBRARIES = "-lz -lzstd -lxml2 -ledit -lffi -lz3 -ltinfo"
NOT_IN_LIBLLVM = "TableGen|Testing|Exegesis|Fuzz|BOLT|Debuginfod|OptDriver"


class Job:
    def __init__(self, name: str) -> None:
        self.folder = ROOT / name
        self.environment = dict(os.environ)

    def shell(self, command: str) -> None:
        subprocess.run(["bash", "-euc", command], cwd=self.folder, env=self.environment, check=True, stdout=sys.stderr)

    def install(self, packages: str) -> None:
        self.shell(f"{TOOLS}/install-packages <(echo {packages})")

    def recorder(self, output: str = "^linked$", real_linker: str = "ld.bfd") -> str:
        """The compiler flag that records the link whose output matches a pattern."""
        self.shell(f"mkdir -p recorder; for n in ld ld.bfd; do ln -sf {RECORDER} recorder/$n; done")
        self.environment |= {"RECORD_OUTPUT": output, "RECORD_TO": f"{self.folder}/args", "RECORD_LD": real_linker}
        return f"-B{self.folder}/recorder"


# Each of these builds a job, and returns its check.


def hello(job: Job) -> str:
    job.shell("""echo 'int puts(const char *); int main(void) { puts("hello"); }' | gcc -xc -c - -o hello.o""")
    job.shell(f"gcc {job.recorder()} hello.o -o linked")
    return '[ "$("$1")" = hello ]'


def python(job: Job) -> str:
    job.install("libpython3.11-dev libexpat1-dev zlib1g-dev")
    main = "int Py_BytesMain(int, char **); int main(int c, char **v) { return Py_BytesMain(c, v); }"
    job.shell(f"echo '{main}' | gcc -xc -c - -o main.o")
    library = "/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11.a"
    job.shell(f"gcc {job.recorder()} -no-pie -rdynamic main.o {library} -lexpat -lz -lm -o linked")
    return """[ "$(PYTHONHOME=/usr "$1" -c 'import _decimal; print(_decimal.Decimal(1) / 8)')" = 0.125 ]"""


def clang(job: Job, flags: str = "") -> str:
    job.install(LLVM_PACKAGES)
    job.shell(f"g++ -std=c++17 -fno-rtti -w -I{LLVM}/include -c {SOURCES}/clang.cpp -o main.o")
    archives = f"-Wl,--start-group {LLVM}/lib/lib{{clang[A-Z],LLVM,Polly}}*.a -Wl,--end-group"
    job.shell(f"g++ {job.recorder()} main.o {archives} {LLVM_SYSTEM_LIBRARIES} -o linked")
    with (job.folder / "args").open("a") as arguments:
        arguments.writelines(f"{flag}\n" for flag in flags.split())
    return """echo 'int main(void) { int s = 0; for (int i = 0; i < 9; i++) s += i; return s != 36; }' >t.c
"$1" -triple x86_64-pc-linux-gnu -O2 -emit-obj t.c -o t.o && gcc t.o -o t && ./t"""


def whole_llvm(prefix: str) -> str:
    archives = f"$(ls {prefix}/lib/libLLVM*.a | grep -vE '{NOT_IN_LIBLLVM}') {prefix}/lib/libPolly*.a"
    return f"-Wl,--whole-archive {archives} -Wl,--no-whole-archive"


def libllvm(job: Job) -> str:
    job.install(LLVM_PACKAGES)
    job.shell(f"g++ {job.recorder()} -shared {whole_llvm(LLVM)} {LLVM_SYSTEM_LIBRARIES} -o linked")
    return """python3 -c 'import ctypes, sys; assert ctypes.CDLL(sys.argv[1]).LLVMContextCreate()' "$1" """


def llvm_aarch64(job: Job) -> str:
    """All of LLVM in one AArch64 program."""
    job.install("g++-aarch64-linux-gnu qemu-user")
    packages = "llvm-19-dev libpolly-19-dev zlib1g libzstd1 libxml2 libedit2 libffi8 libz3-4 libtinfo6"
    indirect = "libicu72 liblzma5 libbsd0 libmd0"
    job.shell(f"{TOOLS}/fetch-debian arm64 root {packages} {indirect}")
    folders = ":".join(f"{job.folder}/root/{prefix}lib/aarch64-linux-gnu" for prefix in ("", "usr/"))
    names = "{z,zstd,xml2,edit,ffi,z3,tinfo}"
    libraries = f"$(shopt -s nullglob; echo root/{{,usr/}}lib/aarch64-linux-gnu/lib{names}.so.?)"
    job.shell(f"aarch64-linux-gnu-gcc -c {SOURCES}/emit-code.c -o main.o")
    recorder = job.recorder(real_linker="aarch64-linux-gnu-ld.bfd")
    inputs = f"main.o {whole_llvm(f'root{LLVM}')} {libraries}"
    job.shell(f"aarch64-linux-gnu-g++ {recorder} {inputs} -Wl,-rpath,{folders} -o linked")
    return f"""qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH={folders} "$1" | grep mul >/dev/null"""


def quantlib(job: Job) -> str:
    """A template-heavy C++ library with exceptions and type information, linked whole."""
    job.install("libquantlib0-dev")
    job.shell(f"g++ -c {SOURCES}/quantlib.cpp -o main.o")
    library = "-Wl,--whole-archive -l:libQuantLib.a -Wl,--no-whole-archive"
    job.shell(f"g++ {job.recorder()} -fopenmp -rdynamic main.o {library} -o linked")
    return '[ "$("$1")" = "7.97 refused" ]'


def ghc(job: Job) -> str:
    """A Haskell compiler: a fixed-address program, collected from a section for each closure."""
    job.install("ghc")
    flags = f"-optl{job.recorder()} -optl-fuse-ld=bfd"
    job.shell(
        f"ghc -v0 -package ghc -outputdir . -keep-tmp-files -tmpdir {job.folder} {flags} {SOURCES}/Ghc.hs -o linked"
    )
    return """echo 'module T where { f :: Int -> Int; f = (+ 1) }' >T.hs; rm -f T.o
"$1" "$(ghc --print-libdir)" T.hs; [ -s T.o ]"""


def crate(package: str, program: str, check: str, job: Job) -> str:
    """The debug build of a program from crates.io, as `cargo build` links it."""
    flags = f"-Csave-temps -Clinker-features=-lld -Clink-arg={job.recorder(f'/deps/{program}-[0-9a-f]+$')}"
    install = "cargo install -q --debug --locked --force --root . --target-dir target"
    job.shell(f"RUSTFLAGS={shlex.quote(flags)} {install} {package}")
    job.shell("rm -rf bin; find target -name '*.bc' -delete")
    return check


def gdb(job: Job) -> str:
    """A large C++ program, unoptimised with debug information: the edit-and-debug link."""
    job.install("gdb-source libgmp-dev libmpfr-dev libncurses-dev texinfo bison flex make")
    job.shell("mkdir -p src build; tar xf /usr/src/gdb.tar.* -C src --strip-components=1")
    options = "--disable-sim --disable-gdbserver --disable-nls --disable-werror --without-python --without-guile"
    job.shell(f"cd build; ../src/configure -q {options} CFLAGS=-g CXXFLAGS=-g LDFLAGS={job.recorder('^gdb$')}")
    job.shell('make -C build -s -j"$(nproc)" all-gdb >make.log 2>&1')
    return """ "$1" -nx -batch -ex 'info line gdb_main' "$1" 2>/dev/null | grep 'main.c' >/dev/null"""


JOBS: dict[str, Callable[[Job], str]] = {
    "hello": hello,
    "python": python,
    "ripgrep-debug": partial(crate, "ripgrep@14.1.1", "rg", 'echo needle | "$1" -q "ne+dle"'),
    "quantlib": quantlib,
    "ghc": ghc,
    "libllvm": libllvm,
    "llvm-aarch64": llvm_aarch64,
    "gdb-debug": gdb,
    "clang": clang,
    "clang-gc-icf": partial(clang, flags="--gc-sections --icf=all"),
    "typst-debug": partial(crate, "typst-cli@0.13.1", "typst", 'echo Hi >t.typ; "$1" compile t.typ; [ -s t.pdf ]'),
}


def prepare(name: str) -> Path:
    """Builds a job unless it is ready, and returns its folder."""
    job = Job(name)
    if not (job.folder / "check").exists():
        if name not in JOBS:
            sys.exit(f"no job {name}; there are: {', '.join(JOBS)}")
        print(f"preparing {name}", file=sys.stderr)
        job.folder.mkdir(parents=True, exist_ok=True)
        check = JOBS[name](job)
        if not (job.folder / "args").exists():
            sys.exit(f"the link of {name} was not recorded")
        (job.folder / "linked").unlink(missing_ok=True)
        (job.folder / "check").write_text(f"set -eu\n{check}\n")
    return job.folder


if __name__ == "__main__":
    for wanted in sys.argv[1:] or JOBS:
        print(prepare(wanted))
