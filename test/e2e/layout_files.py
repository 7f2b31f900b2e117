"""Writes the layouts of a build, and looks into them."""

import json
import platform
import random
import struct
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, Case

FIXTURES = SOURCE / "test" / "layouts"
KEEP = "-Wl,--emit-relocs"
LINKERS = ["bfd", "lld", "mold"]
LOADER = """
#include <dlfcn.h>
int main(int count, char** words) {
  ((void (*)(void))dlsym(dlopen(words[count - 1], RTLD_NOW), "run_features"))();
}
"""


def file_offset(data, address):
    (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    for index in range(count):
        kind, _, offset, start, _, size = struct.unpack_from("<IIQQQQ", data, table + 56 * index)
        if kind == 1 and start <= address < start + size:
            return offset + address - start
    raise ValueError(f"nothing is loaded at {address:#x}")


class AnyLayoutCase(Case):
    NM = "nm"
    TRAP = b"\xcc"
    WRITER = BUILD / "test" / "layouts" / "write_layouts"

    def layouts(self, base, new=None, count=4):
        """Each side is a path, or a list of a path and its libraries."""
        sides = [side if isinstance(side, list) else [side] for side in (base, new or base)]
        self.written = getattr(self, "written", 0) + 1
        command = [self.WRITER, self.folder / f"layouts{self.written}", count]
        words = [",".join(str(self.folder / path) for path in side) for side in sides]
        return json.loads(self.execute(*command, *words).stdout)

    def functions(self, path):
        """The address and size of each function that has both."""
        rows = [line.split() for line in self.execute(self.NM, "--print-size", path).stdout.splitlines()]
        return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTWi"}

    def destroy_old_code(self, original, layout):
        """Fills the old place of each function that moved with traps, and returns the names of the others."""
        before, after = self.functions(original), self.functions(layout)
        data = bytearray(Path(layout).read_bytes())
        for name, (address, size) in before.items():
            if after[name][0] != address:
                offset = file_offset(data, address)
                data[offset : offset + size] = self.TRAP * size
        Path(layout).write_bytes(data)
        ours = before.keys() - {"_start", "_init", "_fini", "call_weak_fn", "_.stapsdt.base"}
        return {name for name in ours if after[name] == before[name] and "$" not in name}

    def check_random_damage(self, path):
        good = path.read_bytes()
        used = [place for place, byte in enumerate(good) if byte != 0]
        draw = random.Random(1)
        for attempt in range(100):
            damaged = bytearray(good)
            for place in draw.sample(used, 4):
                damaged[min(place + draw.randrange(2), len(good) - 1)] = draw.randrange(256)
            (self.folder / "damaged").write_bytes(damaged)
            done = self.execute(self.WRITER, f"out{attempt}", 1, path, "damaged", status=None)
            self.assertIn(done.returncode, (0, 2), (attempt, done.stderr))

    def check_features(self, loader, report):
        """Each layout of `linked`, a build of features.cpp, prints what that does without its old code."""
        expected = self.execute(*loader, self.folder / "linked").stdout
        self.assertIn("thrown, 22 unwound\n7 4 15 115\n1 1 12\n21 5\n111 121 5011 42\nfinished\n", expected)
        self.assertEqual(report["obstacle"], "")
        for layout, _ in report["layouts"]:
            # Some linkers give an ifunc the address of its stub.
            unmoved = self.destroy_old_code("linked", layout) - {"picked"}
            # mold gives every named section bounds, so its code has to stay between them.
            self.assertEqual({name for name in unmoved if "in_own_section" not in name}, {"reads_table"})
            self.assertEqual(self.execute(*loader, layout).stdout, expected)
        (fixed,) = report["fixed"]
        self.assertRegex(fixed["reason"], r"\((\S+in_own_section\S+, )?reads_table\)")


@unittest.skipUnless(platform.machine() == "x86_64", "the test's assembly is for x86-64")
class LayoutCase(AnyLayoutCase):
    def compile_c(self, output, source, *flags):
        path = self.folder / output
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "source.c").write_text(source)
        self.execute("gcc", "-O2", "source.c", *flags, "-o", path)
        return path
