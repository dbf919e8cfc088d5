"""A stand-in for Harbor's containers: a scratch folder as the root, with the machine's programs read-only."""

import asyncio
import shutil
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc"]


class Scratch(BaseEnvironment):
    @staticmethod
    def type() -> str:
        return "scratch"

    def _validate_definition(self) -> None:
        """No image is built, so there is nothing to check."""

    def inside(self, path: str) -> Path:
        return self.trial_paths.trial_dir.resolve() / "root" / path.lstrip("/")

    async def start(self, force_build: bool) -> None:
        for folder in ["/app", "/root", "/tmp", "/logs/agent", "/logs/verifier", "/logs/artifacts"]:
            self.inside(folder).mkdir(parents=True)

    async def stop(self, delete: bool) -> None:
        """The folder stays, for the test to look at."""

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        shutil.copyfile(source_path, self.inside(target_path))

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        shutil.copytree(source_dir, self.inside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        shutil.copyfile(self.inside(source_path), target_path)

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        shutil.copytree(self.inside(source_dir), target_dir, dirs_exist_ok=True)

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        bwrap = shutil.which("bwrap") or "bwrap"
        mounts = ["--bind", str(self.inside("/")), "/", "--dev", "/dev", "--ro-bind", "/proc", "/proc"]
        for folder in SYSTEM:
            mounts += ["--ro-bind-try", folder, folder]
        # Like a task's image, it has no bubblewrap of its own.
        for hidden in filter(Path.exists, [Path("/usr/bin/bwrap"), Path("/bin/bwrap")]):
            mounts += ["--ro-bind", "/dev/null", str(hidden)]
        process = await asyncio.create_subprocess_exec(
            *[bwrap, *mounts, "--chdir", cwd or "/app", "bash", "-c", command],
            env={"PATH": "/usr/bin:/bin", "HOME": "/root", **(self._merge_env(env) or {})},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        stdout, stderr = await asyncio.wait_for(process.communicate(), timeout_sec)
        return ExecResult(stdout=stdout.decode(), stderr=stderr.decode(), return_code=await process.wait())
