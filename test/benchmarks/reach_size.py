"""What reach costs on a program of 100 MB and 100,000 functions, beside one of a tenth of that. For x86-64."""

import argparse
import resource
from pathlib import Path

import bench

# Each function has 1,000 bytes, names a variable of its own, and can call another.
FUNCTION = """.globl f{n}
.type f{n}, @function
f{n}: .cfi_startproc
  add v{n}(%rip), %rax
  add ${constant}, %eax
  .fill 246, 4, 0x01c08348
  jz f{callee}
  ret
.cfi_endproc
.size f{n}, . - f{n}
.data
.type v{n}, @object
.size v{n}, 8
v{n}: .quad {n}
.text
"""
MAIN = """.globl main
.type main, @function
main: xor %eax, %eax
  call f0
  xor %eax, %eax
  ret
.size main, . - main
.section .note.GNU-stack, "", @progbits
"""


def program(functions: int, side: str) -> Path:
    """The sides differ in one function in a hundred, of which none runs."""
    path = bench.WORK / f"size-{functions}" / side / "program"
    path.parent.mkdir(parents=True, exist_ok=True)
    source = bench.WORK / "size.s"
    bodies = (FUNCTION.format(n=n, callee=n // 2, constant=1000 + (side == "new" and n % 100 == 99)) for n in range(functions))
    # Without a name, the variables would belong to a temporary file, which is another on each side.
    source.write_text('.file "size.s"\n' + "".join(bodies) + MAIN)
    bench.run("cc", source, "-Wl,--emit-relocs", "-o", path)
    return path


def cost(base: Path, new: Path, changed: int) -> float:
    """In seconds of CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = bench.benchrun("compare", "--affected", "--base-command", base, "--new-command", new)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert [row["verdict"] for row in found["comparisons"]] == ["unaffected"]
    assert len(found["changedFunctions"]) == changed
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    large, small = ((program(size, "base"), program(size, "new"), size // 100) for size in (100_000, 10_000))
    bench.print_ratios(lambda: {"CPU seconds at 100 MB and at 10 MB": (cost(*large), cost(*small))}, rounds)
