"""A provider's prompt cache and its bill, for bill.py. Time stands still, so no entry expires."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Iterator

from fakemodel import Json, Request, Step

BYTES_PER_TOKEN = 3.5


def prefixes(blocks: Iterable[Json]) -> list[tuple[bytes, int]]:
    """A key and the tokens for the request up to each block."""
    digest, size, found = hashlib.sha1(), 0, []
    for block in blocks:
        data = json.dumps({k: v for k, v in block.items() if k != "cache_control"}, sort_keys=True).encode()
        digest.update(data)
        size += len(data)
        found.append((digest.digest(), round(size / BYTES_PER_TOKEN)))
    return found


class Ledger:
    provider: str
    model: str
    prices: dict[str, float]  # dollars per million tokens

    def __init__(self) -> None:
        self.cache: set[bytes] = set()
        self.counts: Counter[str] = Counter()
        self.peak = 0

    def count_prompt(self, req: Request) -> tuple[int, Json]:
        """Adds the request to the bill. Returns its tokens, and its usage under the API's names."""
        raise NotImplementedError

    def charge(self, req: Request, step: Step) -> Step:
        total, usage = self.count_prompt(req)
        output = round(len(step.get("text", "") + json.dumps(step.get("calls", ""))) / BYTES_PER_TOKEN)
        self.counts.update(output=output, requests=1)
        self.peak = max(self.peak, total)
        return step | {"chunk": 4096, "usage": usage | {"output_tokens": output}}

    @property
    def dollars(self) -> float:
        return sum(self.counts[kind] * price for kind, price in self.prices.items()) / 1e6


class Anthropic(Ledger):
    """A prefix is stored at each mark, and found again up to 20 blocks before a mark."""

    provider, model = "anthropic", "claude-opus-4-8"

    def __init__(self) -> None:
        super().__init__()
        self.prices = {"input": 5, "read": 0.5, "write": 6.25, "write_1h": 10, "output": 25}

    @staticmethod
    def blocks(req: Request) -> Iterator[Json]:
        def listed(content: str | list[Json]) -> Iterator[Json]:
            for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
                if not block.get("text", "").startswith("x-anthropic-billing-header"):  # the service drops it
                    yield block

        yield from req.tools
        yield from listed(req.body.get("system") or [])
        yield {key: req.body.get(key) for key in ("tool_choice", "thinking")}  # a change voids the cached messages
        for message in req.history:
            yield from listed(message["content"])

    def count_prompt(self, req: Request) -> tuple[int, Json]:
        blocks = list(self.blocks(req))
        ends = prefixes(blocks)
        marks = {at: block["cache_control"] for at, block in enumerate(blocks) if block.get("cache_control")}
        if req.body.get("cache_control"):
            marks[len(blocks) - 1] = req.body["cache_control"]
        found = (tokens for at in marks for key, tokens in ends[max(0, at - 20) : at + 1] if key in self.cache)
        read = stored = max(found, default=0)
        for at, mark in marks.items():
            key, tokens = ends[at]
            self.cache.add(key)
            self.counts["write_1h" if mark.get("ttl") == "1h" else "write"] += max(0, tokens - stored)
            stored = max(stored, tokens)
        total = ends[-1][1]
        self.counts.update(read=read, input=total - stored)
        return total, {
            "input_tokens": total - stored,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": stored - read,
        }


class OpenAI(Ledger):
    """Every prefix is stored, and is read in steps of 128 tokens from 1,024 on. Long requests cost no more here."""

    provider, model = "openai", "gpt-5.4"

    def __init__(self) -> None:
        super().__init__()
        self.prices = {"input": 2.5, "read": 0.25, "output": 15}

    def count_prompt(self, req: Request) -> tuple[int, Json]:
        ends = prefixes([*req.tools, {"instructions": req.body.get("instructions")}, *req.history])
        read = max((tokens for key, tokens in ends if key in self.cache and tokens >= 1024), default=0) // 128 * 128
        self.cache.update(key for key, _ in ends)
        total = ends[-1][1]
        self.counts.update(read=read, input=total - read)
        return total, {"input_tokens": total, "input_tokens_details": {"cached_tokens": read}}


LEDGERS = {ledger.provider: ledger for ledger in (Anthropic, OpenAI)}
