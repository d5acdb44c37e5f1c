#!/usr/bin/env python3
"""Stands in for `ld` while a job is prepared: saves the arguments of one link, and passes every link to GNU ld.

$RECORD_OUTPUT is a pattern for that link's output, $RECORD_TO the file to write, and $RECORD_LD the real linker.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path


def portable(arguments: list[str]) -> Iterator[str]:
    """The arguments with absolute paths, and without the output, the compiler's plugin and the tuning of GNU ld."""
    rest = iter(arguments)
    for argument in rest:
        if argument in ("-o", "-plugin"):
            next(rest)
        elif not argument.startswith(("-plugin-opt", "-fuse-ld", "--hash-size", "--reduce-memory-overheads")):
            path = re.sub("^(-L|--[a-z-]+=)", "", argument)
            yield argument.removesuffix(path) + os.path.abspath(path) if os.path.exists(path) else argument


def main() -> None:
    arguments: list[str] = []
    for argument in sys.argv[1:]:
        arguments += shlex.split(Path(argument[1:]).read_text()) if argument.startswith("@") else [argument]
    if "-o" in arguments and re.search(os.environ["RECORD_OUTPUT"], arguments[arguments.index("-o") + 1]):
        Path(os.environ["RECORD_TO"]).write_text("".join(f"{argument}\n" for argument in portable(arguments)))
    os.execvp(os.environ["RECORD_LD"], [os.environ["RECORD_LD"], *sys.argv[1:]])


if __name__ == "__main__":
    main()
