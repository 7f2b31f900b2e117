"""One benchrun in a folder of its own, watched from outside through /proc."""

import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable, Iterator, Optional, Union

PATIENCE_SECONDS = 120
LONGEST_TRIAL_SECONDS = 1500

Word = Union[str, int, Path]


class TrialFailed(AssertionError):
    pass


def require(condition: bool, complaint: str) -> None:
    if not condition:
        raise TrialFailed(complaint)


def comes_true(condition: Callable[[], bool], pause: float = 0.01) -> bool:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
    return True


def stress_plugin(build: Path) -> Path:
    return build / "test" / "plugins" / "stress.so"


class Host:
    def __init__(self, build: Path, folder: Path, arguments: tuple[Word, ...], variables: dict[str, str]) -> None:
        self.folder = folder
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        self.process = subprocess.Popen(
            [str(word) for word in (build / "bin" / "benchrun", *arguments)],
            cwd=folder,
            env={**os.environ, **variables, "TMPDIR": str(self.temporary), "STARTED_BY_TRIAL": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        assert self.process.stderr is not None
        self.log = self.process.stderr
        self.proc = Path(f"/proc/{self.process.pid}")

    def lines_until(self, text: bytes) -> Iterator[bytes]:
        """The log, up to and with the next line that holds the text."""
        line = b""
        for line in self.log:
            yield line
            if text in line:
                return
        raise TrialFailed(f"the log ended with {line[-300:]!r}, before {text!r}")

    def await_line(self, text: bytes) -> bytes:
        return next(line for line in self.lines_until(text) if text in line)

    def finish(self, status: int) -> None:
        last = b""
        for last in self.log:
            pass
        require(self.process.wait() == status, f"it exited with {self.process.returncode}, not {status}: {last!r}")
        require(not self.leftovers(), f"it left {self.leftovers()}")

    def kibibytes(self, field: str) -> int:
        return int((self.proc / "status").read_text().split(f"{field}:")[1].split()[0])

    def open_files(self) -> list[str]:
        files = []
        with suppress(OSError):
            for descriptor in (self.proc / "fd").iterdir():
                with suppress(OSError):
                    files.append(os.readlink(descriptor))
        return files

    def children(self) -> list[int]:
        """Zombies included."""
        children = []
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if int((path / "stat").read_bytes().rpartition(b")")[2].split()[1]) == self.process.pid:
                    children.append(int(path.name))
        return children

    def family(self) -> list[int]:
        """The host and all that descend from it, orphans included, found by a variable that they inherit."""
        mark = f"STARTED_BY_TRIAL={self.folder}".encode()
        members = []
        for path in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if mark in (path / "environ").read_bytes().split(b"\0"):
                    members.append(int(path.name))
        return members

    def leftovers(self) -> list[str]:
        return [f"process {member}" for member in self.family()] + os.listdir(self.temporary)

    def require_cleared_up(self) -> None:
        self.process.wait()
        require(comes_true(lambda: not self.leftovers()), f"it left {self.leftovers()}")

    def end_family(self) -> None:
        for member in self.family():
            with suppress(ProcessLookupError):
                os.kill(member, signal.SIGKILL)


def release(census_line: bytes) -> None:
    """Lets a fork go on that announced itself with "@census PID"."""
    os.kill(int(census_line.split()[-1]), signal.SIGUSR1)


@contextmanager
def started(
    build: Path,
    *arguments: Word,
    prepare: Callable[[Path], object] = lambda folder: None,
    variables: Optional[dict[str, str]] = None,
) -> Iterator[Host]:
    with tempfile.TemporaryDirectory(prefix="benchrun-trial-") as name:
        folder = Path(name).resolve()
        prepare(folder)
        host = Host(build, folder, arguments, variables or {})
        # A hang then ends the log, and with it the trial.
        watchdog = threading.Timer(LONGEST_TRIAL_SECONDS, host.process.kill)
        watchdog.start()
        with host.process:
            try:
                yield host
            finally:
                watchdog.cancel()
                host.process.kill()
                host.end_family()
