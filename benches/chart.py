#!/usr/bin/env python3
"""Draws the table that compare.py prints, read from standard input, as an SVG chart on standard output."""

import sys
from html import escape

COLOURS = {"rld": "#e8590c", "wild": "#4c6ef5", "mold": "#12b886", "ld.lld": "#868e96"}
WIDTH, LEFT, LONGEST_BAR, BAR, GAP, TOP = 720, 120, 480, 13, 12, 34


def main() -> None:
    header, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in sys.stdin if line.startswith("|"))
    shapes = [text(LEFT, 16, "Link time, as a share of the slowest linker's on each job. Shorter is better.")]
    y = TOP
    for row in rows:
        cells = zip(header[1:-1], row[1:-1], strict=True)
        times = sorted((float(cell.split()[0]), linker) for linker, cell in cells if cell != "-")
        shapes.append(text(8, y + len(times) * BAR // 2 + 4, row[0]))
        for time, linker in times:
            width = LONGEST_BAR * time / times[-1][0]
            colour = COLOURS.get(linker, "gray")
            shapes.append(f'<rect x="{LEFT}" y="{y}" width="{width:.0f}" height="{BAR - 2}" fill="{colour}"/>')
            shapes.append(text(LEFT + width + 6, y + BAR - 3, f"{linker} {time:.{int(time < 100)}f} ms"))
            y += BAR
        y += GAP
    size = f'width="{WIDTH}" height="{y}"'
    print(f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="11">')
    print(f'<rect {size} fill="white"/>', *shapes, "</svg>", sep="\n")


def text(x: float, y: float, words: str) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}">{escape(words)}</text>'


if __name__ == "__main__":
    main()
