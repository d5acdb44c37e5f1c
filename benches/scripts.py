#!/usr/bin/env python3
"""Times a script with thousands of patterns beside the peers. Other arguments go to compare.py.

The SECTIONS script orders a job's functions as a profile-guided tool would: by whole section names, by prefixes, by
parts of names and by file. The version script exports functions by name and by prefix, in several versions.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import input_files
from jobs import prepare

LAYOUT = """SECTIONS {
  . = SIZEOF_HEADERS;
  .interp : { *(.interp) }
  .rodata : { *(.rodata .rodata.*) }
  .eh_frame : { KEEP(*(.eh_frame)) }
  .gcc_except_table : { *(.gcc_except_table*) }
  . = ALIGN(4096);
  .text : {
    PATTERNS
    *(.text .text.*)
  }
  . = ALIGN(4096);
  .tdata : { *(.tdata .tdata.*) }
  .tbss : { *(.tbss .tbss.*) }
  .init_array : { KEEP(*(.init_array.*)) KEEP(*(.init_array)) }
  .fini_array : { KEEP(*(.fini_array.*)) KEEP(*(.fini_array)) }
  .data.rel.ro : { *(.data.rel.ro .data.rel.ro.*) }
  .dynamic : { *(.dynamic) }
  .got : { *(.got) }
  . = ALIGN(4096);
  .data : { *(.data .data.*) }
  .bss : { *(.bss .bss.*) *(COMMON) }
}
"""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("linker", metavar="LINKER")
    parser.add_argument("--versions", action="store_true", help="a version script, in place of SECTIONS")
    parser.add_argument("--job", help="default: clang, or libllvm for a version script")
    parser.add_argument("--patterns", type=int, default=4000, help="default: 4000")
    parser.add_argument("--print", action="store_true", help="print the script and time nothing")
    options, rest = parser.parse_known_args()
    job = options.job or ("libllvm" if options.versions else "clang")
    make, flag = (version_script, "--undefined-version --version-script") if options.versions else (layout, "-T")
    text = make(*names(prepare(job)), options.patterns)
    if options.print:
        print(text, end="")
        return 0
    with tempfile.NamedTemporaryFile("w", suffix=".ld") as script:
        script.write(text)
        script.flush()
        compare = [sys.executable, "-B", str(Path(__file__).with_name("compare.py"))]
        return subprocess.run([*compare, options.linker, job, f"--flags={flag} {script.name}", *rest]).returncode


def names(job: Path) -> tuple[list[str], list[str]]:
    """The job's functions and archive members."""
    files = sorted({path for path in input_files(job) if path.suffix in {".o", ".a", ".rlib"}})
    table = subprocess.run(["readelf", "-SW", *files], capture_output=True, text=True).stdout
    functions = sorted(set(re.findall(r"\] \.text\.(\w{24,}) ", table)))
    members = sorted(set(re.findall(r"^File: .*\(([\w.-]+)\)$", table, re.MULTILINE)))
    return functions, members


def version_script(functions: list[str], _members: list[str], count: int) -> str:
    chance = random.Random(1)
    drawn = chance.sample(functions, min(count, len(functions)))
    entries = [f"{name:.40}*" if chance.random() < 0.1 else name for name in drawn]
    nodes = [f"V{number} {{ global: {'; '.join(entries[number::10])}; }};" for number in range(10)]
    return "\n".join([*nodes, "BASE { global: LLVM*; local: *; };\n"])


def layout(functions: list[str], members: list[str], count: int) -> str:
    chance = random.Random(1)
    forms = ["*(.text.{name})", "*(.text.{name:.40}*)", "*(.text.*{middle}*)", "*{member}(.text .text.*)"]
    drawn = zip(chance.choices(functions, k=count), chance.choices(forms, [60, 30, 5, 5], k=count), strict=True)
    lines = [form.format(name=name, middle=name[8:40], member=chance.choice(members or ["a"])) for name, form in drawn]
    return LAYOUT.replace("PATTERNS", "\n    ".join(lines))


if __name__ == "__main__":
    sys.exit(main())
