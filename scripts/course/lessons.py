"""Reads commands and expectations from the comment that opens each sample; see samples/README.md."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
COMMAND = "//     benchrun "
EXPECTATION = "//     => "


@dataclass
class Step:
    arguments: list[str]
    expectations: list[str] = field(default_factory=list)


@dataclass
class Lesson:
    name: str
    steps: list[Step]

    @property
    def number(self) -> int:
        return int(self.name.partition("_")[0])


def read_lesson(source: Path) -> Lesson:
    steps: list[Step] = []
    for line in source.read_text(encoding="utf-8").splitlines():
        if not line.startswith("//"):
            break
        if line.startswith(COMMAND):
            steps.append(Step(shlex.split(line.removeprefix(COMMAND))))
        elif line.startswith(EXPECTATION):
            if not steps:
                raise ValueError(f"{source.name}: an expectation stands before the first command")
            steps[-1].expectations.append(line.removeprefix(EXPECTATION).strip())
    return Lesson(source.stem, steps)


def read_course() -> list[Lesson]:
    return [read_lesson(source) for source in sorted(SAMPLES.glob("[0-9]*.c*"))]
