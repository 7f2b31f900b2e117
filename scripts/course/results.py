"""The figures that expectations take from one entry of a result file."""

import statistics
from dataclasses import dataclass
from typing import Any

NANOSECONDS = {"ns": 1.0, "us": 1e3, "ms": 1e6, "s": 1e9, "min": 6e10, "hr": 3.6e12}


@dataclass
class Result:
    entry: dict[str, Any]

    @property
    def name(self) -> str:
        return str(self.entry["benchmark"]).partition(".")[2]

    @property
    def traits(self) -> dict[str, str]:
        return {"mode": self.entry["mode"], "threads": str(self.entry["threads"]), **self.entry.get("params", {})}

    @property
    def title(self) -> str:
        return f"{self.entry['benchmark']}[{','.join(f'{key}={value}' for key, value in self.traits.items())}]"

    @property
    def warnings(self) -> set[str]:
        return {warning["id"] for warning in self.entry["benchrun"]["warnings"]}

    @property
    def failure(self) -> str | None:
        failure = self.entry["benchrun"].get("failure")
        return str(failure["message"]) if failure else None

    @property
    def skip_reason(self) -> str | None:
        reason: str | None = self.entry["benchrun"].get("skipReason")
        return reason

    def score(self, label: str | None = None) -> float:
        return float((self.entry["secondaryMetrics"][label] if label else self.entry["primaryMetric"])["score"])

    def forks(self) -> list[list[float]]:
        return [[float(score) for score in fork] for fork in self.entry["primaryMetric"].get("rawData", [])]

    def best(self, scores: list[float]) -> float:
        return max(scores) if self.entry["mode"] == "thrpt" else min(scores)

    def typical(self) -> float:
        """Noise only slows one thread down, so its best iteration counts. Threads that contend are at their
        best when they fail to meet, so for several the median counts."""
        scores = [score for fork in self.forks() for score in fork]
        if not scores:
            return self.score()
        return self.best(scores) if self.entry["threads"] == 1 else statistics.median(scores)

    def fork_gap(self) -> float:
        levels = [self.best(fork) for fork in self.forks()]
        return max(levels) / min(levels)

    def call_ns(self) -> float:
        """What a call costs; in a group, a call of the cheapest member."""
        unit = self.entry["primaryMetric"]["scoreUnit"]
        secondary = self.entry["secondaryMetrics"]
        members = [label for label in secondary if secondary[label]["scoreUnit"] == unit]
        score = self.best([self.typical(), *(self.score(label) for label in members)])
        above, _, below = unit.partition("/")
        ns = NANOSECONDS[below] * self.entry["threads"] / score if above == "ops" else NANOSECONDS[above] * score
        return float(ns * self.entry["benchrun"]["opsPerInvocation"] / self.entry["measurementBatchSize"])
