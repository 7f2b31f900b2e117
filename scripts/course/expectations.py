"""Judges an expectation against the results of a lesson's commands so far; the last is its own."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from course.results import Result

Steps = list[list[Result]]

NUMBER = r"\d+(?:\.\d+)?"
SELECTOR = re.compile(r"(?P<name>[\w<>]+)(?:\[(?P<traits>[^]]+)\])?(?::(?P<label>[\w.-]+))?(?:@(?P<step>[1-9]))?")
WARNS = re.compile(r"(?P<who>\S+) (?P<verb>warns|may warn) (?P<id>[\w-]+)")

RELATIONS: dict[str, Callable[[float, float], bool]] = {
    "<": lambda left, right: left < right,
    ">": lambda left, right: left > right,
    "~": lambda left, right: right / 1.5 <= left <= right * 1.5,
    "=": lambda left, right: right / 1.02 <= left <= right * 1.02,
}
FUNCTIONS: dict[str, Callable[[Result], float]] = {
    "score": Result.score,
    "fork_gap": Result.fork_gap,
    "forks": lambda result: len(result.forks()),
}


@dataclass
class Verdict:
    holds: bool
    seen: str


def parse_selector(text: str) -> re.Match[str]:
    selector = SELECTOR.fullmatch(text)
    if not selector:
        raise ValueError(f"cannot read '{text}'")
    return selector


def select(text: str, steps: Steps) -> list[Result]:
    selector = parse_selector(text)
    traits = dict(trait.split("=", 1) for trait in selector["traits"].split(",")) if selector["traits"] else {}
    results = steps[int(selector["step"] or 0) - 1]
    found = [each for each in results if each.name == selector["name"] and traits.items() <= each.traits.items()]
    if not found:
        raise ValueError(f"no result is '{text}'")
    return found


def select_one(text: str, steps: Steps) -> Result:
    result, *others = select(text, steps)
    if others:
        raise ValueError(f"several results are '{text}'")
    return result


def value_of(term: str, steps: Steps) -> float:
    if re.fullmatch(NUMBER, term):
        return float(term)
    if scaled := re.fullmatch(rf"({NUMBER}) ([*/]) (\S+)", term):
        value = value_of(scaled[3], steps)
        return float(scaled[1]) * (value if scaled[2] == "*" else 1 / value)
    if call := re.fullmatch(r"(\w+)\((\S+)\)", term):
        return FUNCTIONS[call[1]](select_one(call[2], steps))
    result = select_one(term, steps)
    label = parse_selector(term)["label"]
    return result.score(label) if label else result.typical()


def judge(expectation: str, steps: Steps) -> Verdict:
    if warns := WARNS.fullmatch(expectation):
        results = select(warns["who"], steps)
        warned = sum(warns["id"] in result.warnings for result in results)
        return Verdict(warns["verb"] == "may warn" or warned == len(results), f"on {warned} of {len(results)}")
    if ending := re.fullmatch(r"(\S+) (fails|is skipped)", expectation):
        result = select_one(ending[1], steps)
        reason = result.failure if ending[2] == "fails" else result.skip_reason
        return Verdict(reason is not None, (reason or "it did not").partition("\n")[0])
    if relation := re.fullmatch(r"(.+) ([<>~=]) (.+)", expectation):
        left, right = value_of(relation[1], steps), value_of(relation[3], steps)
        return Verdict(RELATIONS[relation[2]](left, right), f"{left:.4g} {relation[2]} {right:.4g}")
    raise ValueError(f"cannot read '{expectation}'")


def stated_warnings(result: Result, expectations: list[str], steps: Steps) -> dict[str, bool]:
    """The warnings that a result has earned, and for each whether it must appear."""
    return {
        warns["id"]: warns["verb"] == "warns"
        for warns in map(WARNS.fullmatch, expectations)
        if warns and result in select(warns["who"], steps)
    }
