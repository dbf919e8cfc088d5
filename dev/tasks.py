#!/usr/bin/env python3
"""Gives the same tiny tasks to our agent and to pi, on one real model, and prints a table. Linux only.

Each result is kept, with its transcript, as RESULTS/AGENT/TASK.json. The table shows
all that is kept there, so one agent can be run again without the other.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import asdict
from pathlib import Path

from compare import Agent, Box, Pi, write
from meter import Json, Meter
from tasklist import TASKS, Task

MAX_STEPS = 6
MAX_TOKENS = 256  # in one reply
TIMEOUT = 1800  # seconds, for one task
MODEL = "smollm3"
OLLAMA = "http://127.0.0.1:11434"  # in our own network namespace
# Both agents name the workspace in their prompts. With one path, the server's cache holds.
SCRATCH = Path("/tmp/tasks")
WORK = SCRATCH / "work"
COLUMNS = {"passed": "passed", "steps": "steps", "prompt_tokens": "prompt", "output_tokens": "output"}


class Ours(Agent):
    def oneshot(self, prompt: str) -> list[str]:
        return ["--no-session", *super().oneshot(prompt)]


def confine(results: Path) -> None:
    """Starts again with no network and a read-only disk, since pi runs whatever the model says."""
    results.mkdir(parents=True, exist_ok=True)
    # unshare makes /proc, because our agent's sandbox cannot start under the one that bwrap makes.
    command = ["unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc"]
    command += ["bwrap", "--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc"]
    command += ["--tmpfs", "/tmp", "--tmpfs", "/run", "--bind", str(results), str(results)]
    os.execvp(command[0], [*command, sys.executable, *sys.argv, "--confined"])


def start_ollama(interop: Path) -> None:
    """The server ends with our process namespace."""
    ollama = interop / "ollama/bin/ollama"
    env = {"HOME": str(SCRATCH), "OLLAMA_HOST": OLLAMA, "OLLAMA_NO_CLOUD": "1", "OLLAMA_KEEP_ALIVE": "-1"}
    SCRATCH.mkdir()
    server = subprocess.Popen([ollama, "serve"], env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while subprocess.run([ollama, "list"], env=env, capture_output=True, check=False).returncode:
        if server.poll() is not None:
            sys.exit("ollama did not start")
        time.sleep(0.5)
    create = [str(ollama), "create", MODEL, "--file", str(interop / "smollm3/Modelfile")]
    subprocess.run(create, env=env, capture_output=True, check=True)


def attempt(agent: Agent, task: Task, meter: Meter) -> Json:
    """Runs one task in a new home and workspace."""
    for folder in (WORK, SCRATCH / "box"):
        shutil.rmtree(folder, ignore_errors=True)
    WORK.mkdir()
    for name, content in task.files.items():
        write(WORK / name, content)
    env = Box(agent, SCRATCH / "box", WORK).env(meter.url)
    command = ["timeout", "--kill-after=5", str(TIMEOUT), str(agent.exe), *agent.oneshot(task.prompt)]
    run = subprocess.run(
        command, cwd=WORK, env=env, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", check=False
    )
    return {
        "passed": all(check(WORK, run.stdout) for check in task.checks),
        "steps": len(meter.exchanges),
        "prompt_tokens": sum(exchange.prompt_tokens for exchange in meter.exchanges),
        "output_tokens": sum(exchange.output_tokens for exchange in meter.exchanges),
        "capped": meter.capped,
        "status": run.returncode,
        "stdout": run.stdout,
        "stderr": run.stderr,
        "exchanges": [asdict(exchange) for exchange in meter.exchanges],
    }


def run_all(agent: Agent, tasks: list[Task], meter: Meter, results: Path) -> None:
    # The system prompt takes minutes to read. An agent that gave up waiting would be charged a step.
    meter.reset(max_steps=1, max_tokens=1)
    warm_up = attempt(agent, Task("warm-up", "Hello", {}, []), meter)
    if not warm_up["prompt_tokens"]:
        sys.exit(f"{agent.name} got no reply from the model:\n{warm_up['stderr']}")
    for task in tasks:
        meter.reset(MAX_STEPS, MAX_TOKENS)
        result = attempt(agent, task, meter)
        write(results / agent.name / f"{task.name}.json", result)
        print(agent.name, task.name, *cells(result), file=sys.stderr)


def cells(result: Json | None) -> list[str]:
    if result is None:
        return [""] * len(COLUMNS)
    passed, *counts = (result[key] for key in COLUMNS)
    return ["yes" if passed else "no", *(f"{count:,}" for count in counts)]


def table(names: list[str], results: Path) -> str:
    header = ["Task"]
    rows = {task.name: [task.name] for task in TASKS}
    totals = ["**Total**"]
    for name in names:
        kept = {path.stem: json.loads(path.read_text()) for path in (results / name).glob("*.json")}
        header += [f"{name}: {title}" for title in COLUMNS.values()]
        for task, row in rows.items():
            row += cells(kept.get(task))
        passed, *counts = (sum(result[key] for result in kept.values()) for key in COLUMNS)
        totals += [f"{passed} of {len(kept)}", *(f"{count:,}" for count in counts)]
    lines = [header, ["---"] * len(header), *rows.values(), totals]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", type=Path, required=True, help="our binary")
    parser.add_argument("--peers", type=Path, required=True, help="the folder that install-peers filled")
    parser.add_argument("--interop", type=Path, required=True, help="the folder that install-interop filled")
    parser.add_argument("--results", type=Path, required=True)
    parser.add_argument("--only", choices=[Ours.name, Pi.name])
    parser.add_argument("--task", action="append", choices=[task.name for task in TASKS])
    parser.add_argument("--confined", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    results = args.results.resolve()
    if not args.confined:
        confine(results)

    peers = args.peers.resolve()
    os.environ["PATH"] = f"{peers / 'bin'}{os.pathsep}{os.environ['PATH']}"  # pi's node
    agents = [Ours(args.agent.resolve()), Pi(peers / "node_modules/.bin/pi")]
    tasks = [task for task in TASKS if not args.task or task.name in args.task]
    start_ollama(args.interop.resolve())
    meter = Meter(OLLAMA, MODEL)
    for agent in agents:
        if args.only in (None, agent.name):
            run_all(agent, tasks, meter, results)
    print(table([agent.name for agent in agents], results))


if __name__ == "__main__":
    main()
