"""Layouts of AArch64 files do what those files do. scripts/check-aarch64 installs the tools for this."""

import platform
import re
import shutil
import unittest

from layout_files import FIXTURES, KEEP, LINKERS, LOADER, AnyLayoutCase

GCC = ["aarch64-linux-gnu-g++"]
CLANG = ["clang++", "--target=aarch64-linux-gnu"]
QEMU = [] if platform.machine() == "aarch64" else ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]
BTI = "-Wl,-z,force-bti"


@unittest.skipUnless(all(shutil.which(tool) for tool in GCC + QEMU[:1]), "needs a cross compiler and qemu-user")
class ArmCase(AnyLayoutCase):
    NM = "aarch64-linux-gnu-nm"
    TRAP = b"\0"

    def setUp(self):
        super().setUp()
        # A cross compiler looks for these under other names, unless -B gives their folder.
        for linker in "ld.lld", "ld.mold":
            (self.folder / linker).symlink_to(shutil.which(linker))

    def program(self, source, *flags, name="linked"):
        (self.folder / "main.c").write_text(source)
        self.execute("aarch64-linux-gnu-gcc", "-O2", "-B.", "main.c", *flags, KEEP, "-o", name)
        return self.folder / name

    def assert_layouts_print(self, expected, unmoved=(), count=2, new="linked"):
        report = self.layouts("linked", new, count=count)
        self.assertEqual(report["obstacle"], "")
        for layout, _ in report["layouts"]:
            self.assertEqual(self.destroy_old_code("linked", layout), set(unmoved))
            self.assertEqual(self.execute(*QEMU, layout).stdout, expected)
        return report["layouts"]


class Toolchains(ArmCase):
    def check(self, compiler, flags, links, loader=()):
        self.execute(*compiler, "-c", *flags, FIXTURES / "features.cpp", FIXTURES / "by_hand_aarch64.S")
        for link in links:
            with self.subTest(compiler=compiler, flags=flags, link=link):
                self.execute(*compiler, "-B.", *flags, "features.o", "by_hand_aarch64.o", *link, KEEP, "-o", "linked")
                self.check_features([*QEMU, *loader], self.layouts("linked", count=1))

    def check_each(self, flags, *link, loader=()):
        for compiler in GCC, CLANG:
            self.check(compiler, flags, [[f"-fuse-ld={linker}", *link] for linker in LINKERS], loader)

    def test_position_independent_programs(self):
        self.check_each(["-O2", "-fPIE"], "-pie")

    def test_programs_at_a_fixed_address(self):
        self.check_each(["-O2", "-fno-pie"], "-no-pie")

    def test_code_that_the_linker_rewrites(self):
        self.check_each(["-O2", "-fPIC"], "-no-pie")

    def test_shared_libraries(self):
        self.check_each(["-O2", "-fPIC", "-DWITHOUT_MAIN"], "-shared", loader=[self.program(LOADER, name="loader")])

    def test_other_ways_to_compile(self):
        self.check(GCC, ["-Os", "-fpic", "-fno-plt", "-mtls-dialect=trad"], [["-pie"]])
        self.check(GCC, ["-O3", "-flto"], [["-static-libstdc++", "-static-libgcc", "-Wl,--gc-sections"]])
        self.check(CLANG, ["-O0"], [["-fuse-ld=lld", "-Wl,--icf=safe"]])

    def test_protected_branches(self):
        flags = ["-O2", "-fPIC", "-DWITHOUT_MAIN", "-mbranch-protection=standard"]
        links = [["-shared", "-nostartfiles", "-Wl,--defsym=__dso_handle=0,-z,now", BTI]]
        self.check(GCC, flags, links, [self.program(LOADER, name="loader")])


class Distances(ArmCase):
    SOURCE = """
    #include <stdio.h>
    char buffer[SIZE];
    __attribute__((noinline)) int twice(int x) { return printf("%d ", 2 * x); }
    int (*volatile pointer)(int);
    int main(int count, char** words) { pointer = twice; pointer(count); twice(2 + buffer[SIZE - count]); }"""

    def test_data_may_lie_between_that_no_short_address_or_branch_reaches_across(self):
        for size in "2 << 20", "200 << 20":
            for linker in LINKERS:
                with self.subTest(size=size, linker=linker):
                    self.program(self.SOURCE, f"-DSIZE=({size})", f"-fuse-ld={linker}")
                    self.assert_layouts_print("2 4 ", count=1)

    def test_such_data_on_one_side_does_not_trouble_the_other(self):
        self.program(self.SOURCE, "-DSIZE=8")
        new = self.program(self.SOURCE, "-DSIZE=(200 << 20)", name="new")
        ((_, layout),) = self.assert_layouts_print("2 4 ", count=1, new=new)
        self.assertEqual(self.execute(*QEMU, layout).stdout, "2 4 ")

    def test_random_damage_never_crashes(self):
        self.check_random_damage(self.program(self.SOURCE, "-DSIZE=8"))

    def test_code_of_the_tiny_model_stays(self):
        self.program(self.SOURCE, "-DSIZE=8", "-mcmodel=tiny")
        self.assert_layouts_print("2 4 ", unmoved=["main", "twice"])

    def test_the_new_segment_suits_pages_of_64_kib(self):
        self.program(self.SOURCE, "-DSIZE=8")
        for layout, _ in self.assert_layouts_print("2 4 ", count=4):
            listing = self.execute("aarch64-linux-gnu-readelf", "-lW", layout).stdout
            rows = [line.split() for line in listing.splitlines() if line.startswith("  LOAD")]
            segments = [[int(row[i], 16) for i in (1, 2, 5, -1)] for row in rows]
            *_, (_, data, size, _), (offset, start, _, alignment) = segments
            self.assertGreater(start >> 16, (data + size - 1) >> 16)
            self.assertEqual(((start - offset) % 65536, alignment), (0, 65536))


class Errata(ArmCase):
    SOURCE = """
    #include <stdio.h>
    int reads_near(void), reads_far(void), multiplies(void), reads_often(void);
    int main(void) { printf("%d%d%d%d", reads_near(), reads_far(), multiplies(), reads_often()); }"""

    def instructions(self, path, function):
        listing = self.execute("aarch64-linux-gnu-objdump", f"--disassemble={function}", path).stdout
        return [(int(place, 16), name) for place, name in re.findall(r"^ +(\w+):\t\w+ \t(\w+)", listing, re.M)]

    def names(self, path, function):
        return " ".join(name for _, name in self.instructions(path, function))

    def test_what_was_mended_for_an_address_is_undone_and_never_needed_again(self):
        for linker, option in ("lld", "-mno-fix-cortex-a53-835769"), ("bfd", "-mfix-cortex-a53-835769"):
            flags = [f"-fuse-ld={linker}", "-mfix-cortex-a53-843419", option]
            linked = self.program(self.SOURCE, FIXTURES / "errata_aarch64.S", *flags)
            self.assertEqual(self.names(linked, "reads_far"), "adrp ldr b ret")
            self.assertNotEqual(self.names(linked, "reads_near"), "adrp ldr ldr ret")
            for layout, _ in self.assert_layouts_print("7777", count=8):
                for function in "reads_near", "reads_far":
                    self.assertEqual(self.names(layout, function), "adrp ldr ldr ret")
                self.assertEqual(self.names(layout, "multiplies"), self.names(linked, "multiplies"))
                pages = [place for place, name in self.instructions(layout, "reads_often") if name == "adrp"]
                self.assertLess(max(place % 4096 for place in pages), 4088)
        self.assertEqual(self.names(linked, "multiplies"), "mov mov ldr b ret")
