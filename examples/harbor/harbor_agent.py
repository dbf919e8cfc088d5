"""Runs agent on Harbor's benchmarks. docs/scripting.md has the command."""

import asyncio
import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent, with_prompt_template
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext
from harbor.models.trajectories import Trajectory
from pydantic import Field

HERE = Path(__file__).resolve().parent
INSTALLED = "/installed-agent"
# The model stopped short, as at a limit of steps. The task's tests still judge what it left.
UNFINISHED = 3
# Harbor names providers as LiteLLM does.
PROVIDERS = {"gemini": "google", "together_ai": "together", "hosted_vllm": "vllm"}
# Each provider also reads NAME_API_KEY and NAME_BASE_URL.
MORE_VARIABLES = {
    "anthropic": ["ANTHROPIC_AUTH_TOKEN"],
    "google": ["GEMINI_API_KEY"],
    "ollama": ["OLLAMA_HOST"],
    "azure": ["AZURE_OPENAI_API_KEY", "AZURE_OPENAI_ENDPOINT"],
    "bedrock": ["AWS_BEARER_TOKEN_BEDROCK", "AWS_REGION"],
}
CERTIFICATES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"]


class Options(InstalledAgentOptions):
    binary: Path = Field(default=HERE.parents[1] / "bin" / "agent", description="agent, built for the container.")
    max_steps: int | None = Field(default=None, description="The most replies in one task.")
    max_cost: float | None = Field(default=None, description="The most dollars for one task.")


class Agent(BaseInstalledAgent):
    capabilities = AgentCapabilities(
        atif=True, native_config=True, native_web_tools=True, reasoning_effort=True, skills=True, mcp_servers=True
    )
    options_model = Options
    options: Options

    @staticmethod
    def name() -> str:
        return "agent"

    @classmethod
    def preflight(cls, kwargs: dict[str, Any] | None = None, env: Mapping[str, str] | None = None) -> None:
        options = cls.parse_options(kwargs, env)
        assert isinstance(options, Options)
        if isinstance(options.config, dict):
            raise TypeError("config must name a Lua file")
        if not options.skip_install and not is_linux_program(options.binary):
            raise ValueError(f"{options.binary} is not a Linux program; run GOOS=linux GOARCH=amd64 make build")

    def get_version_command(self) -> str:
        return f"PATH={INSTALLED}:$PATH agent version"

    def parse_version(self, stdout: str) -> str:
        return stdout.strip().removeprefix("agent ")

    async def install(self, environment: BaseEnvironment) -> None:
        await self.ensure_system_dependencies(environment, ("bash",))
        found = await environment.exec(" || ".join(f"test -s {path}" for path in CERTIFICATES))
        if found.return_code != 0:
            await self.ensure_system_dependencies(environment, ("ca_certificates",))
        await environment.upload_file(self.options.binary, f"{INSTALLED}/agent")
        # A program for another processor fails here, and not as the model's fault.
        await self.exec_as_root(environment, f"chmod 755 {INSTALLED}/agent && {INSTALLED}/agent version")

    async def configure(self, environment: BaseEnvironment) -> None:
        await self.put(environment, "container.lua", (HERE / "container.lua").read_bytes())
        if self.options.config:
            await self.put(environment, "user.lua", Path(self.options.config).read_bytes())
        if self.mcp_servers:
            await self.put(environment, "mcp.json", self.mcp_file())
            folder = '"${XDG_CONFIG_HOME:-$HOME/.config}/agent"'
            await self.exec_as_agent(environment, f"mkdir -p {folder} && cp {INSTALLED}/mcp.json {folder}")
        if self.skills_dir:
            skills = shlex.quote(f"{self.skills_dir}/.")
            await self.exec_as_agent(environment, f"mkdir -p ~/.agents/skills && cp -R {skills} ~/.agents/skills")

    @with_prompt_template
    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        provider, _, model = (self.model_name or "").partition("/")
        if not model:
            raise ValueError("--model must be PROVIDER/MODEL")
        provider = PROVIDERS.get(provider, provider)
        # On stdin the task is only ever text, whatever it starts with and however long it is.
        await self.put(environment, "task.md", instruction.encode())
        command = shlex.join(["agent", "--provider", provider, "--model", model, *self.flags()])
        logs = shlex.quote(str(self.environment_logs_dir))
        script = (
            f'PATH={INSTALLED}:$PATH HOME="${{HOME:-/tmp}}" {command} '
            f"<{INSTALLED}/task.md >{logs}/result.json 2>{logs}/stderr.txt & "
            f"echo $! >{logs}/pid; wait $!; status=$?; rm {logs}/pid; "
            f"tail -n 20 {logs}/stderr.txt >&2; [ $status = {UNFINISHED} ] || exit $status"
        )
        try:
            await self.exec_as_agent(environment, script, env=self.credentials(provider))
        except asyncio.CancelledError:
            # Out of time, Harbor only stops waiting. The agent must not go on while its work is judged,
            # and it writes the trajectory as it ends, within ten seconds.
            stop = f"pid=$(cat {logs}/pid) && kill $pid && for _ in $(seq 12); do kill -0 $pid && sleep 1; done"
            await environment.exec(stop, timeout_sec=20)
            raise

    def populate_context_post_run(self, context: AgentContext) -> None:
        path = self.logs_dir / "trajectory.json"
        totals = Trajectory.model_validate_json(path.read_bytes()).final_metrics if path.exists() else None
        if totals:
            context.n_input_tokens = totals.total_prompt_tokens
            context.n_cache_tokens = totals.total_cached_tokens
            context.n_output_tokens = totals.total_completion_tokens
            context.cost_usd = totals.total_cost_usd

    def flags(self) -> list[str]:
        logs = self.environment_logs_dir
        # The container is the sandbox. bubblewrap is seldom in one, and could not make namespaces there.
        flags = ["--mode=auto", "--no-sandbox", "--trust", f"--rc={INSTALLED}/container.lua", "--output=json"]
        flags += [f"--session-dir={logs}/sessions", f"--trajectory-out={logs}/trajectory.json"]
        optional = {
            "--rc": f"{INSTALLED}/user.lua" if self.options.config else None,
            "--max-steps": self.options.max_steps,
            "--max-cost": self.options.max_cost,
            "--reasoning-effort": self.options.reasoning_effort,
            "--disallowed-tools": "web_*" if self.options.disable_web_search else None,
        }
        return flags + [f"{flag}={value}" for flag, value in optional.items() if value is not None]

    def credentials(self, provider: str) -> dict[str, str]:
        """Only the chosen provider's variables enter the container."""
        names = [f"{provider.upper()}_API_KEY", f"{provider.upper()}_BASE_URL", *MORE_VARIABLES.get(provider, [])]
        return {name: value for name in names if (value := self._get_env(name))}

    def mcp_file(self) -> bytes:
        servers = {
            server.name: {"command": server.command, "args": server.args}
            if server.transport == "stdio"
            else {"url": server.url}
            for server in self.mcp_servers
        }
        return json.dumps({"mcpServers": servers}).encode()

    async def put(self, environment: BaseEnvironment, name: str, content: bytes) -> None:
        """Uploads a file for the task's user to read, and keeps a copy with the trial's logs."""
        local = self.logs_dir / "setup" / name
        local.write_bytes(content)
        await environment.upload_file(local, f"{INSTALLED}/{name}")
        await self.exec_as_root(environment, f"chmod 644 {INSTALLED}/{name}")


def is_linux_program(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as program:
        return program.read(4) == b"\x7fELF"
