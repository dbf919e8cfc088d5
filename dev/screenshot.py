#!/usr/bin/env python3
"""Makes the README's picture: screenshot.py AGENT OUT.svg

The real program runs in tmux, on a small Go module with a bug. The model's
replies are scripted; the tools, their results and the screen are real.
Needs tmux and go.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from html import escape
from pathlib import Path

from fakemodel import FakeModel, Step

COLUMNS, ROWS = 80, 44
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.4, 18, 14
BACKGROUND, FOREGROUND = "#1b1d23", "#d8dbe2"
PALETTE = ["#5c6370", "#e5787f", "#98c379", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", FOREGROUND]

FILES = {
    "go.mod": "module stats\n\ngo 1.23\n",
    "median.go": """package stats

import "slices"

// Median returns the middle of xs, which it leaves as they are.
func Median(xs []float64) float64 {
	sorted := slices.Sorted(slices.Values(xs))
	mid := len(sorted) / 2
	if len(sorted)%2 == 0 {
		return (sorted[mid] + sorted[mid+1]) / 2
	}
	return sorted[mid]
}
""",
    "median_test.go": """package stats

import "testing"

func TestMedian(t *testing.T) {
	if got := Median([]float64{4, 1, 3, 2}); got != 2.5 {
		t.Errorf("got %v, want 2.5", got)
	}
}
""",
}
RC = 'allow_commands { "go test *" }\n'
TEST: Step = {"calls": [{"name": "execute_command", "args": {"command": "go test ./..."}}]}
SCRIPT: list[Step] = [
    TEST,
    {"calls": [{"name": "read_file", "args": {"path": path}} for path in ("median.go", "median_test.go")]},
    {"text": "For an even count it averages the wrong pair.", "calls": [{"name": "edit_file", "args": {
        "path": "median.go", "old_string": "sorted[mid] + sorted[mid+1]", "new_string": "sorted[mid-1] + sorted[mid]"}}]},
    TEST,
    {"text": "**Fixed.** The middle pair is at `mid-1` and `mid`, and the tests pass."},
]


def record(agent: Path) -> str:
    with tempfile.TemporaryDirectory() as folder, FakeModel(SCRIPT) as model:
        home = Path(folder).resolve()
        (home / "stats").mkdir()
        for name, content in FILES.items():
            (home / "stats" / name).write_text(content)
        (home / ".agentrc.lua").write_text(RC)
        cache = subprocess.run(["go", "env", "GOCACHE"], capture_output=True, text=True, check=True).stdout.strip()
        env = {"HOME": str(home), "PATH": os.environ["PATH"], "LANG": "C.UTF-8", "GOCACHE": cache,
               "CUSTOM_BASE_URL": f"{model.url}/v1", "AGENT_MODEL": "scripted"}

        def tmux(*args: str) -> str:
            command = ["tmux", "-S", str(home / "socket"), *args]
            return subprocess.run(command, env=env, capture_output=True, text=True, check=True).stdout

        def after(text: str) -> str:
            for _ in range(600):
                if text in tmux("capture-pane", "-p"):
                    time.sleep(0.3)
                    return tmux("capture-pane", "-p", "-e")
                time.sleep(0.1)
            sys.exit(f"{text!r} did not appear:\n{tmux('capture-pane', '-p')}")

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), "-c", str(home / "stats"), str(agent))
        try:
            after("you>")
            tmux("send-keys", "the median test fails, please fix it", "Enter")
            after("y  Yes")
            tmux("send-keys", "y")
            return after("the tests pass")
        finally:
            tmux("kill-server")


def spans(screen: str) -> Iterator[tuple[int, int, dict[str, str], str]]:
    """Row, column, SVG attributes and text of each run of one style."""
    look: dict[str, str] = {}
    screen = re.sub(r"\x1b\]8;.*?\x1b\\", "", screen)  # links
    for row, line in enumerate(screen.rstrip().split("\n")):
        column = 0
        for codes, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", line):
            if text:
                indent = len(text) - len(text.lstrip())  # some renderers drop it
                yield row, column + indent, dict(look), text.strip()
                column += len(text)
                continue
            for code in (int(c or 0) for c in codes.split(";")):
                if code == 0:
                    look = {}
                elif code == 1:
                    look["font-weight"] = "bold"
                elif code == 2:
                    look["opacity"] = ".6"
                elif code == 7:
                    look["reverse"] = ""
                elif code == 39:
                    look.pop("fill", None)
                elif 30 <= code <= 37:
                    look["fill"] = PALETTE[code - 30]


def element(row: int, column: int, look: dict[str, str], text: str) -> str:
    x, y, box = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, ""
    if look.pop("reverse", None) is not None:
        box = (f'<rect x="{x:.1f}" y="{y}" width="{len(text) * CELL_WIDTH:.1f}" height="{CELL_HEIGHT}" '
               f'fill="{look.get("fill", FOREGROUND)}"/>')
        look["fill"] = BACKGROUND
    attributes = "".join(f' {name}="{value}"' for name, value in look.items())
    content = escape(text).replace(" ", "&#160;")
    return f'{box}<text x="{x:.1f}" y="{y + 0.8 * CELL_HEIGHT:.1f}"{attributes}>{content}</text>'


def svg(screen: str) -> str:
    runs = list(spans(screen))
    width, height = COLUMNS * CELL_WIDTH + 2 * MARGIN, (runs[-1][0] + 1) * CELL_HEIGHT + 2 * MARGIN
    texts = [element(*run) for run in runs if run[-1]]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" font-size="14" '
        f'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" fill="{FOREGROUND}">',
        f'<rect width="100%" height="100%" rx="8" fill="{BACKGROUND}"/>', *texts, "</svg>\n"])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[2]).write_text(svg(record(Path(sys.argv[1]).resolve())))
