"""on_terminal.py COLUMNS UNTIL COMMAND...: run COMMAND with a terminal as its standard error, and print what it drew.

Creates the file `go` once the terminal shows UNTIL.
"""

import contextlib
import fcntl
import os
import struct
import subprocess
import sys
import termios
from pathlib import Path

columns, until, *command = sys.argv[1:]
screen, terminal = os.openpty()
fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 50, int(columns), 0, 0))
process = subprocess.Popen(command, stderr=terminal, stdout=subprocess.DEVNULL)
os.close(terminal)
drawn = b""
# Reading fails once the command has closed its end.
with contextlib.suppress(OSError):
    while chunk := os.read(screen, 4096):
        drawn += chunk
        if until.encode() in drawn:
            Path("go").touch()
sys.stdout.buffer.write(drawn)
sys.exit(process.wait())
