"""Writes the built-in table of models, from the npm archive of pi-ai. `make models` runs it."""

import argparse
import json
import tarfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# Our providers, and pi's names for them. A model's maker comes before those who resell it.
PROVIDERS = {
    "anthropic": "anthropic",
    "openai": "openai",
    "google": "google",
    "xai": "xai",
    "deepseek": "deepseek",
    "moonshot": "moonshotai",
    "zai": "zai",
    "mistral": "mistral",
    "groq": "groq",
    "cerebras": "cerebras",
    "together": "together",
    "codex": "openai-codex",
    "bedrock": "amazon-bedrock",
    "openrouter": "openrouter",
}
LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"]
RATES = ["input", "output", "cacheRead", "cacheWrite"]


def wanted(provider: str, model: Json) -> bool:
    name: str = model["id"]
    if provider == "bedrock":  # only Claude speaks the Messages API there
        return name.startswith("anthropic.")
    return model["type"] == "chat" and not name.endswith((":batch", "-healthcare"))


def efforts(model: Json) -> str:
    """The levels that the model takes, or "-" if it does not reason. "on" stands for any, if it only has a switch."""
    if not model["reasoning"]:
        return "-"
    if model.get("compat", {}).get("supportsReasoningEffort") is False:
        return "none,on" if model.get("thinkingLevelMap", {}).get("off", True) else "on"
    # A level that the map leaves out is taken, but for the two highest.
    names = {level: level for level in LEVELS[1:5]} | {"off": "none"} | model.get("thinkingLevelMap", {})
    if "claude" in model["id"] and "max" in names:  # for Claude's levels, pi turns it into "low"
        names["minimal"] = None
    ours = [(level, "none" if level == "off" else level) for level in LEVELS]
    return ",".join(name for level, name in ours if (names.get(level) or "").lower() == name) or "on"


def cache_seconds(provider: str, model: Json) -> int:
    if "promptCache" in model:
        return int(model["promptCache"]["short"])
    # OpenAI's reference gives half an hour for the models that take prompt_cache_options or bill for a write.
    if provider in ("openai", "codex") or provider == "openrouter" and "openai/gpt-" in model["id"]:
        return 1800 if model["cost"]["cacheWrite"] else 300
    return 300 if "claude" in model["id"] else 0


def rates(cost: Json) -> str:
    """Cached tokens with no price of their own cost what others do."""
    return ",".join(f"{cost[rate] or (cost['input'] if 'cache' in rate else 0):g}" for rate in RATES)


def prices(provider: str, model: Json) -> list[str]:
    cost = model["cost"]
    # A ChatGPT plan is not billed by the token. A zero that is not called free is a price that nobody knows.
    if provider == "codex" or cost["input"] <= 0 and not model["id"].endswith(":free"):
        return []
    tiers = sorted(cost.get("tiers", []), key=lambda tier: tier["inputTokensAbove"])
    return [rates(cost), *(f"{tier['inputTokensAbove']}:{rates(tier)}" for tier in tiers)]


def row(provider: str, model: Json) -> str:
    limits = [model["contextWindow"], model["maxTokens"], cache_seconds(provider, model)]
    return " ".join([provider, model["id"], *map(str, limits), efforts(model), *prices(provider, model)])


def read(archive: tarfile.TarFile, path: str) -> Json:
    file = archive.extractfile(f"package/{path}")
    if file is None:
        raise SystemExit(f"{path} is not a file in the archive")
    document: Json = json.load(file)
    return document


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("table", type=Path)
    args = parser.parse_args()
    with tarfile.open(args.archive) as archive:
        version = read(archive, "package.json")["version"]
        date = read(archive, "dist/providers/data/.manifest.json")["generatedAt"][:10]
        lines = [
            f"# Written by `make models` from pi-ai {version}, whose data is of {date}. NOTICE.md has the licence.",
            "# PROVIDER MODEL WINDOW OUTPUT CACHE_SECONDS EFFORTS [IN,OUT,CACHE_READ,CACHE_WRITE [ABOVE:PRICES]...]",
        ]
        for ours, theirs in PROVIDERS.items():
            apis = read(archive, f"dist/providers/data/{theirs}.json")
            models = [model for api in apis.values() for model in api.values() if wanted(ours, model)]
            lines += sorted(row(ours, model) for model in models)
    args.table.write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
