"""What was written against the first release keeps working. The files in test/abi1 stand for users' plugins."""

from harness import BENCHRUN, INCLUDE, PLUGIN_FLAGS, QUICK, SOURCE, Case, score

FIRST = SOURCE / "test" / "abi1"
PROGRAM = SOURCE / "test" / "program1"
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Werror"]
# Its include guard then hides the first header.
TODAYS_HEADER = [INCLUDE, "-include", "benchrun/abi.h"]


class FirstAbi(Case):
    def build(self, *flags):
        self.execute("gcc", *STRICT, *PLUGIN_FLAGS, *flags, FIRST / "plugin.c", "-o", "first.so")
        return self.folder / "first.so"

    def assert_runs(self, plugin, argument):
        rows = self.results(plugin, "-f", "2", "-wi", "1", "-w", "1ms", "-i", "3", "-r", "2ms", "--", argument)
        cheap, costly, group, skipped, stopped = rows
        for row, cost in (cheap, 1000), (costly, 5000):
            self.assertEqual([score(row), score(row, "misses"), score(row, "depth")], [cost, cost / 2, 3])
            self.assertEqual(
                row["benchrun"]["label"],
                f"First.counted mode=1 forks=2 warmup=1 measurement=3x2000000ns threads=2 argument={argument}",
            )
        self.assertEqual([score(group), score(group, "write"), score(group, "read")], [1750, 1000, 2000])
        self.assertEqual(skipped["benchrun"]["skipReason"], "not today")
        self.assertGreater(score(stopped), 0)
        self.assertEqual(cheap["benchrun"]["plugin"]["compiler"], "first 1.0")

    def test_a_plugin_built_with_the_first_header_runs(self):
        plugin = self.build()
        self.assert_runs(plugin, "returned")
        self.assert_runs(plugin, "served")
        self.assert_refused([plugin], "give it an argument")

    def test_its_source_builds_and_runs_with_todays_header(self):
        self.assert_runs(self.build(*TODAYS_HEADER), "returned")

    def test_no_member_or_number_has_moved(self):
        for header in [], TODAYS_HEADER:
            self.execute("gcc", *STRICT, "-fsyntax-only", *header, FIRST / "layout.c")

    def test_no_struct_ends_in_padding_that_its_size_could_not_tell_from_a_new_member(self):
        header = SOURCE / "plugin-api" / "include" / "benchrun" / "abi.h"
        self.assertNotIn("padding struct size", self.execute("gcc", "-Wpadded", "-fsyntax-only", header).stderr)

    def test_no_option_has_gone(self):
        promised = set((FIRST / "options.txt").read_text().split())
        self.assertGreater(len(promised), 50)
        self.assertEqual(promised - set(self.benchrun("-h").stdout.replace(",", " ").split()), set())


class FirstProgram(Case):
    """The files in test/program1 stand for programs that users built with release 1.1."""

    def build(self, name, headers=f"-I{PROGRAM}"):
        self.execute("gcc", *STRICT, "-O2", headers, PROGRAM / "program.c", "-Wl,--emit-relocs", "-o", name)
        return self.folder / name

    def test_it_runs_with_its_own_headers_and_with_todays(self):
        for program in self.build("frozen"), self.build("today", INCLUDE):
            rows = self.results(program, *QUICK)
            found = [(score(row), row["benchrun"]["label"]) for row in rows]
            self.assertEqual(found, [(1000, "cold; flushed"), (1000, "resumed"), (1000, "kept")])

    def test_it_finds_the_runner_when_started_by_hand(self):
        done = self.execute(self.build("frozen"), "-l", env={"BENCHRUN_RUNNER": str(BENCHRUN)})
        self.assertIn("Program.waits", done.stdout)

    def test_it_is_compared(self):
        sides = self.build("frozen"), self.build("slow")
        (row,) = self.results("compare", *sides, "warm", "--budget", "1ms", status=3)["comparisons"]
        self.assertAlmostEqual(row["change"], 0.5)
