"""The model's side of a session, for bill.py: the same calls for each agent, on real files."""

import json
import random
from collections.abc import Generator
from pathlib import Path

from compare import Agent, Failed, call, write
from fakemodel import Json, Request, Step
from shapes import Action, Turn

WORDS = ("return", "value", "config", "index", "render", "result", "state", "buffer", "error", "width", "node", "token")
LINE_CHARS = 40
Script = Generator[Step, Request, Request]


def edit_call(agent: Agent, path: Path, old: str, new: str) -> Json:
    if agent.name == "pi":
        return call("edit", path=str(path), edits=[{"oldText": old, "newText": new}])
    if agent.name == "claude":
        return call("Edit", file_path=str(path), old_string=old, new_string=new)
    return call("edit_file", path=str(path), old_string=old, new_string=new)


def write_call(agent: Agent, path: Path, content: str) -> Json:
    if agent.name == "claude":
        return call("Write", file_path=str(path), content=content)
    return call("write" if agent.name == "pi" else "write_file", path=str(path), content=content)


class Player:
    """It edits only text that it can still see, so an agent that dropped a file's text pays for reading it again."""

    def __init__(self, agent: Agent, work: Path) -> None:
        self.agent, self.work = agent, work
        self.dice = random.Random(1)
        self.lines = 0
        self.rereads = 0

    def text(self, chars: int) -> str:
        """Lines that each end in a word which no other line has."""
        first, self.lines = self.lines, self.lines + max(1, chars // LINE_CHARS)
        return "".join(f"    {' '.join(self.dice.choices(WORDS, k=4))} id{n}x\n" for n in range(first, self.lines))

    def play(self, turn: Turn, req: Request) -> Generator[Step, Request, None]:
        for action in turn.actions:
            req = yield from self.act(action, req)
        yield {"text": self.text(turn.answer)}

    def act(self, action: Action, req: Request) -> Script:
        path = self.work / f"f{action.file}.txt"
        said = self.text(action.said) if action.said else ""
        if action.tool == "edit":
            return (yield from self.edit(path, said, action.args, req))
        if action.tool == "write":
            req = yield {"text": said, "calls": [write_call(self.agent, path, self.text(action.args))]}
            return self.checked(path.exists(), req)
        content = self.text(action.result)
        if action.tool == "read":
            write(path, content)
            made = self.agent.read(path)
        else:
            write(self.work / "out.txt", content)
            made = self.agent.shell("cat out.txt # " + " ".join(self.text(action.args).split()))
        req = yield {"text": said, "calls": [made]}
        return self.checked(all(line.split()[-1] in req.tool_results[-1] for line in content.splitlines()), req)

    def edit(self, path: Path, said: str, chars: int, req: Request) -> Script:
        lines = path.read_text().splitlines(keepends=True)
        start = self.dice.randrange(len(lines))
        if lines[start].split()[-1] not in json.dumps(req.history):
            self.rereads += 1
            yield {"calls": [self.agent.read(path)]}
        old = "".join(lines[start : start + max(1, chars // 100)])
        req = yield {"text": said, "calls": [edit_call(self.agent, path, old, self.text(chars - len(old)))]}
        return self.checked(old not in path.read_text(), req)

    @staticmethod
    def checked(worked: bool, req: Request) -> Request:
        if not worked:
            raise Failed(f"a call failed: {req.tool_results[-1][:200]!r}")
        return req
