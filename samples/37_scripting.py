#!/usr/bin/env python3
"""Halves or doubles the tile of lesson 37 for as long as that helps.

Usage: 37_scripting.py BENCHRUN 37_scripting.so [OPTIONS]
"""

import functools
import json
import subprocess
import sys


@functools.cache
def score(tile: int) -> float:
    command = [*sys.argv[1:], "-p", f"tile={tile}", "-v", "SILENT", "-rf", "json", "-rff", "-"]
    (result,) = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    metric = result["primaryMetric"]
    print(f"tile {tile}: {metric['score']:.0f} {metric['scoreUnit']}")
    return float(metric["score"])


if len(sys.argv) < 3:
    sys.exit(__doc__)
best = 16
while (neighbour := min(best, max(best // 2, 1), min(best * 2, 1024), key=score)) != best:
    best = neighbour
print(f"best tile: {best}")
