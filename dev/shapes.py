"""The shapes of session that bill.py plays: how many steps, with which tools, and of what sizes.

They are generated from seeded distributions, whose figures are guesses at kinds of work. None is measured from a
session with a real model.
"""

import random
from dataclasses import dataclass


@dataclass(frozen=True)
class Action:
    """One step. The sizes are in characters."""

    tool: str  # read, bash, edit or write
    file: int
    said: int
    args: int
    result: int


@dataclass(frozen=True)
class Turn:
    user: int
    actions: list[Action]
    answer: int


@dataclass(frozen=True)
class Shape:
    turns: int
    steps: int  # in a turn, on average
    weights: dict[str, int]  # by tool
    reach: int  # an edit goes to one of so many files, the last that were read or written


SHAPES = {
    # Many requests in one conversation.
    "dialogue": Shape(60, 6, {"read": 20, "bash": 45, "edit": 32, "write": 3}, reach=4),
    # A few long tasks with nobody in between.
    "task": Shape(2, 150, {"read": 25, "bash": 40, "edit": 30, "write": 5}, reach=3),
    # Mostly reading.
    "survey": Shape(8, 20, {"read": 65, "bash": 30, "edit": 5}, reach=3),
    # Edits all over what was read before, which is the worst for an agent that drops old text.
    "revisit": Shape(20, 15, {"read": 12, "bash": 28, "edit": 60}, reach=40),
    # It ends before a clearing can gain much.
    "short": Shape(5, 10, {"read": 30, "bash": 40, "edit": 30}, reach=3),
}
# The median characters of each tool's arguments and result.
SIZES = {"read": (0, 3500), "bash": (70, 400), "edit": (600, 0), "write": (2500, 0)}
MAX_SIZE = 20_000  # every agent shows so much whole


def generate(shape: Shape) -> list[Turn]:
    dice, files = random.Random(1), 0

    def size(median: int) -> int:
        return min(MAX_SIZE, round(median * dice.lognormvariate(0, 0.9)))

    def action() -> Action:
        nonlocal files
        tool = dice.choices(list(shape.weights), list(shape.weights.values()))[0] if files else "read"
        files += tool in ("read", "write")
        file = dice.randint(max(1, files - shape.reach + 1), files) if tool == "edit" else files
        said = size(80) if dice.random() < 0.5 else 0
        return Action(tool, file, said, *map(size, SIZES[tool]))

    def turn() -> Turn:
        steps = dice.randint(shape.steps // 2, shape.steps * 3 // 2)
        return Turn(size(150), [action() for _ in range(steps)], size(400))

    return [turn() for _ in range(shape.turns)]
