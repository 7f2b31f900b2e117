"""Counts how often warnings appear where they are due, and where they are not."""

from collections import Counter, defaultdict

from course.results import Result

REAL_WORK_NS = 2


class WarningTally:
    def __init__(self) -> None:
        self.results = 0
        self.due: Counter[tuple[str, str]] = Counter()
        self.given: Counter[tuple[str, str]] = Counter()
        self.unearned: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.real_work = 0
        self.real_work_at_baseline: Counter[str] = Counter()

    def add(self, result: Result, stated: dict[str, bool]) -> None:
        if result.failure is not None or result.skip_reason is not None:
            return
        self.results += 1
        for warning in (warning for warning, required in stated.items() if required):
            self.due[warning, result.title] += 1
            self.given[warning, result.title] += warning in result.warnings
        for warning in result.warnings - stated.keys():
            self.unearned[warning][result.title] += 1
        if result.call_ns() >= REAL_WORK_NS:
            self.real_work += 1
            if "at-baseline" in result.warnings:
                self.real_work_at_baseline[result.title] += 1

    def show(self) -> None:
        print("\nWarnings that are due:")
        for (warning, title), due in sorted(self.due.items()):
            print(f"  {self.given[warning, title]:3} of {due:<3} {warning}: {title}")
        print(f"\nat-baseline on calls of {REAL_WORK_NS} ns or more:", end=" ")
        show_cases(self.real_work_at_baseline, self.real_work)
        print("\nWarnings that no lesson states:" + ("" if self.unearned else " none"))
        for warning, cases in sorted(self.unearned.items()):
            print(f"  {warning}:", end=" ")
            show_cases(cases, self.results)


def show_cases(cases: Counter[str], among: int) -> None:
    print(f"{cases.total()} of {among} results")
    for title, count in cases.most_common():
        print(f"    {count:3} {title}")
