#!/usr/bin/env python3
"""What long sessions cost under this agent, with and without clearing, and under its peers. Linux only.

A scripted model makes the same calls through each agent, and the server keeps a prompt cache and a bill. The model
does not think, never pauses, and does not change course with what it is shown. So this measures the bill for the same
work, and not the quality of answers.
"""

import argparse
import gc
import json
import os
import subprocess
import tempfile
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path

from compare import KEY, Agent, Box, Failed, find_peers, isolate, write
from fakemodel import FakeModel, Request, Step
from ledger import LEDGERS, Ledger
from player import Player
from shapes import SHAPES, Turn, generate

SUMMARY_CHARS = 10_000


@dataclass(frozen=True)
class Entrant:
    name: str
    agent: Agent
    clears: bool = True


def is_aside(req: Request) -> bool:
    """Whether this is a summary, a verdict or a warm-up, and not the conversation's next step."""
    barred = not req.tools or req.body.get("tool_choice") in ("none", {"type": "none"})
    return barred or req.body.get("max_tokens") in (0, 1) or "<agent-aside" in json.dumps(req.history[-1])


class Session:
    """One entrant's way through one shape."""

    def __init__(self, entrant: Entrant, root: Path, ledger: Ledger, window: int | None) -> None:
        self.entrant, self.ledger, self.window = entrant, ledger, window
        self.box = Box(entrant.agent, root, root / "work")
        self.box.work.mkdir()
        subprocess.run(["git", "init", "-q"], cwd=self.box.work, check=True)
        self.player = Player(entrant.agent, self.box.work)

    def configure(self, url: str) -> tuple[list[str], dict[str, str]]:
        """Points the agent at the server. Returns its flags and its environment."""
        env, home = self.box.env(url), self.box.root / "home"
        provider, model = self.ledger.provider, self.ledger.model
        if self.entrant.name == "claude":
            write(home / ".claude/settings.json", {"permissions": {"allow": ["Bash", "Read", "Edit", "Write"]}})
            return ["--model", model], env
        url += "/v1" if provider == "openai" else ""
        env[f"{provider.upper()}_API_KEY"] = KEY
        if self.entrant.name == "pi":
            overrides = {model: {"contextWindow": self.window}} if self.window else {}
            block = {"baseUrl": url, "modelOverrides": overrides}
            write(home / ".pi/agent/models.json", {"providers": {provider: block}})
            return ["--provider", provider, "--model", model], env
        rc = "" if self.entrant.clears else "set { auto_clear = false }\n"
        rc += f'provider "{provider}" {{ context_window = {self.window} }}\n' if self.window else ""
        write(home / ".agentrc.lua", rc)
        env |= {"AGENT_PROVIDER": provider, f"{provider.upper()}_BASE_URL": url}
        return ["--mode", "auto", "--max-steps", "1000", "--model", model], env

    def take(self, turn: Turn, resume: bool) -> None:
        script: Generator[Step, Request, None] | None = None
        failures: list[Exception] = []

        def answer(req: Request) -> Step:
            nonlocal script
            server.requests.clear()  # a long session's requests would fill the memory
            if is_aside(req):
                self.ledger.counts["asides"] += 1
                return self.ledger.charge(req, {"text": "Summary. " * (min(SUMMARY_CHARS, req.raw_len // 15) // 9)})
            try:
                if script is not None:
                    return self.ledger.charge(req, script.send(req))
                script = self.player.play(turn, req)
                return self.ledger.charge(req, next(script))
            except (Failed, StopIteration) as failure:
                failures.append(failure)
                return {"text": "done"}

        log = self.box.root / "log"
        with FakeModel(answer) as server, log.open("wb") as out:
            flags, env = self.configure(server.url)
            args = [*flags, *(["--continue"] if resume else []), "-p", "Now" + self.player.text(turn.user)]
            with self.box.spawn(args, env, subprocess.DEVNULL, out) as process:
                code = process.wait()
        if code or failures or server.violations or script is None or next(script, None):
            output = log.read_text(errors="replace")[-300:]
            raise Failed(f"{self.entrant.name}: status {code}, {failures[:1]} {server.violations[:1]} {output!r}")


def play(entrant: Entrant, shape: str, provider: str, window: int | None) -> float:
    ledger = LEDGERS[provider]()
    with tempfile.TemporaryDirectory() as root:
        session = Session(entrant, Path(root), ledger, window)
        for number, turn in enumerate(generate(SHAPES[shape])):
            session.take(turn, resume=number > 0)
    counts = ", ".join(f"{kind} {n:,}" for kind, n in sorted(ledger.counts.items()) if n)
    print(
        f"{shape}, {entrant.name}: ${ledger.dollars:.2f}; peak {ledger.peak:,} tokens, "
        f"{session.player.rereads} files read again; {counts}",
        flush=True,
    )
    return ledger.dollars


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("shapes", nargs="*", default=list(SHAPES), metavar="SHAPE", help=", ".join(SHAPES))
    parser.add_argument("--agent", type=Path, required=True, metavar="PATH")
    parser.add_argument("--peers", type=Path, required=True, metavar="DIR")
    parser.add_argument("--only", default="unclearing,pi,claude", metavar="NAME,...", help="default: %(default)s")
    parser.add_argument("--provider", choices=LEDGERS, default="anthropic", help="whose API, cache and prices")
    parser.add_argument("--window", type=int, metavar="TOKENS", help="in place of the model's own")
    args = parser.parse_args()
    if unknown := set(args.shapes) - set(SHAPES):
        parser.error(f"unknown shape: {', '.join(sorted(unknown))}")
    os.environ["PATH"] = f"{args.peers.resolve()}/bin{os.pathsep}{os.environ['PATH']}"  # its node
    isolate()
    gc.enable()

    ours, only = Agent(args.agent.resolve()), args.only.split(",")
    # Claude Code is run only with its maker's API and its own window.
    able = ["pi", "claude"] if args.provider == "anthropic" and not args.window else ["pi"]
    peers = [Entrant(peer.name, peer) for peer in find_peers(args.peers) if peer.name in able and peer.name in only]
    for shape in args.shapes:
        bill = play(Entrant("agent", ours), shape, args.provider, args.window)
        if "unclearing" in only:
            play(Entrant("unclearing", ours, clears=False), shape, args.provider, args.window)
        if peers:
            best = min(play(peer, shape, args.provider, args.window) for peer in peers)
            print(f"{shape}, against the best peer: {bill / best:.2f}", flush=True)


if __name__ == "__main__":
    main()
