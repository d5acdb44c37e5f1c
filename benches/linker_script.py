"""Times a SECTIONS script with thousands of patterns beside the peers. Other arguments go to compare.py.

The script orders a job's functions as a profile-guided tool would: by whole section names, by prefixes, by parts of
names and by file.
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
    parser.add_argument("--job", default="clang", help="default: clang")
    parser.add_argument("--patterns", type=int, default=4000, help="default: 4000")
    parser.add_argument("--print", action="store_true", help="print the script and time nothing")
    options, rest = parser.parse_known_args()
    text = LAYOUT.replace("PATTERNS", "\n    ".join(patterns(prepare(options.job), options.patterns)))
    if options.print:
        print(text, end="")
        return 0
    with tempfile.NamedTemporaryFile("w", suffix=".ld") as script:
        script.write(text)
        script.flush()
        compare = [sys.executable, "-B", str(Path(__file__).with_name("compare.py"))]
        return subprocess.run([*compare, options.linker, options.job, f"--flags=-T {script.name}", *rest]).returncode


def patterns(job: Path, count: int) -> list[str]:
    files = sorted({path for path in input_files(job) if path.suffix in {".o", ".a", ".rlib"}})
    table = subprocess.run(["readelf", "-SW", *files], capture_output=True, text=True).stdout
    functions = sorted(set(re.findall(r"\] \.text\.(\w{24,}) ", table)))
    members = sorted(set(re.findall(r"^File: .*\(([\w.-]+)\)$", table, re.MULTILINE)))
    chance = random.Random(1)
    forms = ["*(.text.{name})", "*(.text.{name:.40}*)", "*(.text.*{middle}*)", "*{member}(.text .text.*)"]
    drawn = zip(chance.choices(functions, k=count), chance.choices(forms, [60, 30, 5, 5], k=count), strict=True)
    return [form.format(name=name, middle=name[8:40], member=chance.choice(members or ["a.o"])) for name, form in drawn]


if __name__ == "__main__":
    sys.exit(main())
