"""The fixed tasks that tasks.py gives to each agent. No prompt names a tool."""

import json
import re
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# A check is given the workspace and the agent's answer.
Check = Callable[[Path, str], bool]


@dataclass(frozen=True)
class Task:
    name: str
    prompt: str
    files: dict[str, str]
    checks: list[Check]


def text_of(path: Path) -> str | None:
    return path.read_text(errors="replace") if path.is_file() else None


def holds(name: str, want: str) -> Check:
    """Newlines at the end of the file do not count."""
    return lambda work, _: (text_of(work / name) or "").rstrip("\n") == want


def holds_json(name: str, want: object) -> Check:
    def check(work: Path, _: str) -> bool:
        try:
            return bool(json.loads(text_of(work / name) or "") == want)
        except ValueError:
            return False

    return check


def gone(name: str) -> Check:
    return lambda work, _: not (work / name).exists()


def satisfies(program: str) -> Check:
    def check(work: Path, _: str) -> bool:
        command = ["timeout", "20", sys.executable, "-B", "-c", program]
        return subprocess.run(command, cwd=work, capture_output=True, check=False).returncode == 0

    return check


def says(word: str) -> Check:
    return lambda _, answer: re.search(rf"\b{re.escape(word)}\b", answer) is not None


def omits(word: str) -> Check:
    return lambda _, answer: word not in answer


TASKS = [
    Task(
        "create",
        "Create a file named hello.txt that contains the text: Hello, world",
        {},
        [holds("hello.txt", "Hello, world")],
    ),
    Task(
        "typo",
        "Fix the typo in notes.txt: 'recieve' should be 'receive'.",
        {"notes.txt": "We recieve orders on Monday.\nWe ship on Friday.\n"},
        [holds("notes.txt", "We receive orders on Monday.\nWe ship on Friday.")],
    ),
    Task(
        "lookup",
        "Which port is set in server.ini?",
        {"server.ini": "[server]\nhost = localhost\nport = 7431\n"},
        [says("7431")],
    ),
    Task(
        "run",
        "Run `sh build.sh` and tell me the build number that it prints.",
        {"build.sh": 'echo "build $((83 * 71))"\n'},
        [says("5893")],
    ),
    Task(
        "find",
        "Which file in this folder contains the word walrus?",
        {"one.txt": "otter\n", "two.txt": "heron\n", "six.txt": "walrus\n"},
        [says("six.txt"), omits("one.txt"), omits("two.txt")],
    ),
    Task(
        "create-nested",
        "Create the file docs/todo.md with the single line: Buy milk",
        {},
        [holds("docs/todo.md", "Buy milk")],
    ),
    Task(
        "create-function",
        "Create mathx.py with a function double(x) that returns twice x.",
        {},
        [satisfies("from mathx import double; assert double(21) == 42")],
    ),
    Task(
        "overwrite",
        "Replace the whole content of status.txt with the word: done",
        {"status.txt": "pending\n"},
        [holds("status.txt", "done")],
    ),
    Task(
        "append",
        "Add the line 'cherry' to the end of fruits.txt.",
        {"fruits.txt": "apple\nbanana\n"},
        [holds("fruits.txt", "apple\nbanana\ncherry")],
    ),
    Task(
        "delete-line",
        "Remove the line 'debug = true' from app.conf.",
        {"app.conf": "name = shop\ndebug = true\nworkers = 4\n"},
        [holds("app.conf", "name = shop\nworkers = 4")],
    ),
    Task(
        "json-value",
        "In package.json, change the version to 2.0.0.",
        {"package.json": '{\n  "name": "kiosk",\n  "version": "1.4.2"\n}\n'},
        [holds_json("package.json", {"name": "kiosk", "version": "2.0.0"})],
    ),
    Task(
        "rename-variable",
        "In count.py, rename the variable cnt to total.",
        {"count.py": "cnt = 1\ncnt += 2\nprint(cnt)\n"},
        [holds("count.py", "total = 1\ntotal += 2\nprint(total)")],
    ),
    Task(
        "fix-bug",
        "The function add in calc.py gives wrong results. Fix it.",
        {"calc.py": "def add(a, b):\n    return a - b\n\n\ndef neg(a):\n    return -a\n"},
        [satisfies("from calc import add, neg; assert add(2, 3) == 5 and neg(1) == -1")],
    ),
    Task(
        "rename-file",
        "Rename the file draft.txt to final.txt.",
        {"draft.txt": "The third draft.\n"},
        [holds("final.txt", "The third draft."), gone("draft.txt")],
    ),
    Task(
        "copy-file",
        "Copy data.csv to backup.csv.",
        {"data.csv": "id,qty\n7,31\n"},
        [holds("backup.csv", "id,qty\n7,31"), holds("data.csv", "id,qty\n7,31")],
    ),
    Task(
        "delete-file",
        "Delete the file old.log.",
        {"old.log": "stale\n", "new.log": "fresh\n"},
        [gone("old.log"), holds("new.log", "fresh")],
    ),
    Task(
        "list",
        "What are the names of the files in the src folder?",
        {"src/quartz.c": "\n", "src/maple.c": "\n"},
        [says("quartz.c"), says("maple.c")],
    ),
    Task(
        "count-lines",
        "How many lines does names.txt have?",
        {"names.txt": "".join(f"{letter}\n" for letter in "abcdefghijklm")},
        [says("13")],
    ),
    Task(
        "follow",
        "Read start.txt and do what it says.",
        {"start.txt": "Create a file named end.txt that contains the word: lantern\n"},
        [holds("end.txt", "lantern")],
    ),
    Task(
        "save-output",
        "Run `sh report.sh` and save its output in report.txt.",
        {"report.sh": 'echo "sales $((59 * 13))"\n'},
        [holds("report.txt", "sales 767")],
    ),
]
