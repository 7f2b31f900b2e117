"""Hand-made result files, so that tests of formats and reports know every number."""

import json

from harness import Case


def metric(raw, unit="ns/op", **more):
    values = [value for fork in raw for value in fork]
    mean = sum(values) / len(values) if values else "NaN"
    return {"score": mean, "scoreError": "NaN", "scoreUnit": unit, "rawData": raw, **more}


def entry(name, raw=((9, 11), (19, 21), (29, 31)), unit="ns/op", extras=None, **more):
    return {
        "benchmark": name,
        "mode": "avgt",
        "threads": 1,
        "forks": len(raw),
        "measurementIterations": 2,
        "primaryMetric": metric(raw, unit),
        "secondaryMetrics": {},
        "benchrun": {"formatVersion": 1, **(extras or {})},
        **more,
    }


def failed(name, message, raw=()):
    return entry(name, raw, extras={"failure": {"message": message, "phase": "setup", "fork": 2}})


def skipped(name, reason):
    return entry(name, (), extras={"skipReason": reason})


def warned(name, kind, message):
    return entry(name, extras={"warnings": [{"id": kind, "message": message}]})


def change(name, verdict, fraction, **more):
    return {
        "benchmark": name,
        "params": {},
        "mode": "avgt",
        "threads": 1,
        "verdict": verdict,
        "change": fraction,
        "changeConfidence": [fraction - 0.005, fraction + 0.005],
        "threshold": 0.02,
        "baseScore": 100,
        "newScore": 100 * (1 + fraction),
        "scoreUnit": "ns/op",
        "pairs": [{"medianLogRatio": fraction + noise, "totalLogRatio": fraction} for noise in (-0.01, 0, 0.01)],
        **more,
    }


def comparison(*rows, **more):
    sides = {"base": {"source": "base.so"}, "new": {"source": "new.so"}}
    return {"formatVersion": 1, **sides, "comparisons": rows, **more}


class ReportCase(Case):
    def save(self, content, name="in.json"):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (self.folder / name).write_bytes(data)
        return name

    def render(self, form, content):
        done = self.benchrun("report", self.save(content), "-rf", form, "-rff", f"out.{form}", status=None)
        self.assertIn(done.returncode, (0, 1, 3), done.stderr)  # failures and regressions are rendered too
        return (self.folder / f"out.{form}").read_bytes().decode()
