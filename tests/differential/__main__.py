"""Links generated programs with LINKER and with lld, and compares what happens: python3 tests/differential LINKER"""

import argparse
import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generate import Generator, Link

OUTPUT_KINDS = ("-pie", "-no-pie", "-shared")


def run(folder: Path, *command: str, check: bool = True) -> subprocess.CompletedProcess[str]:
    environment = {**os.environ, "LC_ALL": "C", "LD_LIBRARY_PATH": "."}
    return subprocess.run(
        command, cwd=folder, env=environment, text=True, capture_output=True, check=check, timeout=120
    )


def write_inputs(link: Link, folder: Path) -> None:
    for unit in link.units:
        (folder / f"{unit.name}.s").write_text(unit.assembly())
        run(folder, "as", f"{unit.name}.s", "-o", f"{unit.name}.o")
    for name, text in link.scripts.items():
        (folder / name).write_text(text)
    for name, members in link.archives.items():
        run(folder, "ar", "rcs", name, *members)
    (folder / "main.s").write_text('.globl main; main: xor %eax,%eax; ret; .section .note.GNU-stack,"",@progbits\n')
    run(folder, "as", "main.s", "-o", "main.o")


def observe(linker: str, link: Link, kind: str, folder: Path) -> list[str]:
    """Everything about a link that two right linkers agree on, a fact a line."""
    (folder / "ld").symlink_to(linker)

    def drive(output: str, kind: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = ("gcc", "-B.", kind, "-o", output, "-Wl," + ",".join(arguments))
        with (folder / "commands").open("a") as commands:
            print(*command, file=commands)
        return run(folder, *command, check=False)

    steps = [(name, "-shared", *arguments) for name, arguments in link.libraries.items()]
    steps.append(("out", kind, "main.o", *link.arguments))
    if kind == "-shared":
        steps.append(("host", "-pie", "--allow-shlib-undefined", "./out"))
    for step in steps:
        if (result := drive(*step)).returncode:
            crashed = re.findall(r"terminated with signal|returned (?!1 )\d+ exit status", result.stderr)
            return [f"{step[0]} is refused", *crashed]

    program = run(folder, "./host" if kind == "-shared" else "./out", check=False)
    # Constructors run in the order of the sections, which is not compared.
    facts = [f"status {program.returncode}", *sorted(f"sees {line}" for line in program.stdout.splitlines())]
    for output in [*link.libraries, "out"]:
        tables = run(folder, "readelf", "-W", "--dynamic", "--dyn-syms", output).stdout
        facts += [f"{output} needs {name}" for name in re.findall(r"NEEDED.*\[(libu.*)\]", tables)]
        exports = re.findall(r"(GLOBAL|WEAK) +(\w+) +\d+ ([sg]\d\S*)", tables)
        facts += sorted(f"{output} exports {' '.join(export)}" for export in exports)
    return facts


def compare(seed: int, linker: str, reference: str) -> tuple[bool, bool]:
    """Returns whether the linkers agree, and whether the reference's program ran."""
    link, kind = Generator(seed).generate(), OUTPUT_KINDS[seed % len(OUTPUT_KINDS)]
    folder = Path(tempfile.mkdtemp(prefix=f"differential-{seed}-"))
    (folder / "reference").mkdir()
    write_inputs(link, folder / "reference")
    shutil.copytree(folder / "reference", folder / "tested")
    wanted, got = observe(reference, link, kind, folder / "reference"), observe(linker, link, kind, folder / "tested")
    if wanted == got:
        shutil.rmtree(folder)
    else:
        changes = difflib.unified_diff(wanted, got, "reference", "tested", n=0, lineterm="")
        print("\n".join([f"FAIL seed {seed}: see {folder}/tested/commands", *changes]), flush=True)
    return wanted == got, wanted[0] == "status 0"


def program(name: str) -> str:
    if not (path := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"cannot run {name}")
    return os.path.abspath(path)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("linker", type=program)
    parser.add_argument("--reference", type=program, default="ld.lld-19")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=90, help="how many seeds")
    options = parser.parse_args()
    seeds = range(options.first, options.first + options.count)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda seed: compare(seed, options.linker, options.reference), seeds))
    passed, ran = map(sum, zip(*results, strict=True))
    print(f"{ran} of {len(seeds)} programs link and run")
    print(f"{passed} passed, {len(seeds) - passed} failed")
    # Agreeing to refuse everything would prove nothing.
    return passed < len(seeds) or (len(seeds) >= 20 and 2 * ran < len(seeds))


if __name__ == "__main__":
    sys.exit(main())
