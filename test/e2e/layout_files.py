"""Writes the layouts of a build, and looks into them."""

import json
import platform
import struct
import unittest
from pathlib import Path

from harness import BUILD, SOURCE, Case

FIXTURES = SOURCE / "test" / "layouts"
KEEP = "-Wl,--emit-relocs"


def file_offset(data, address):
    (table,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    for index in range(count):
        kind, _, offset, start, _, size = struct.unpack_from("<IIQQQQ", data, table + 56 * index)
        if kind == 1 and start <= address < start + size:
            return offset + address - start
    raise ValueError(f"nothing is loaded at {address:#x}")


@unittest.skipUnless(platform.machine() == "x86_64", "layouts exist on x86-64 only")
class LayoutCase(Case):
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
        rows = [line.split() for line in self.execute("nm", "--print-size", path).stdout.splitlines()]
        return {row[3]: (int(row[0], 16), int(row[1], 16)) for row in rows if len(row) == 4 and row[2] in "tTWi"}

    def destroy_old_code(self, original, layout):
        """Fills the old place of each function that moved with traps, and returns the names of the others."""
        before, after = self.functions(original), self.functions(layout)
        data = bytearray(Path(layout).read_bytes())
        for name, (address, size) in before.items():
            if after[name][0] != address:
                offset = file_offset(data, address)
                data[offset : offset + size] = b"\xcc" * size
        Path(layout).write_bytes(data)
        ours = before.keys() - {"_init", "_fini", "_.stapsdt.base"}
        return {name for name in ours if after[name] == before[name] and "$" not in name}

    def compile_c(self, output, source, *flags):
        path = self.folder / output
        path.parent.mkdir(parents=True, exist_ok=True)
        (self.folder / "source.c").write_text(source)
        self.execute("gcc", "-O2", "source.c", *flags, "-o", path)
        return path
