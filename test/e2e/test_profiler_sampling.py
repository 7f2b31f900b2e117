"""stack and asm."""

import re
import shutil
import unittest
from collections import Counter
from xml.etree import ElementTree

from browser import CHROMIUM, Browser
from harness import BENCHRUN, SOURCE, Case, plugin, strict_json, unsanitized
from test_profiler_counters import KERNEL, report, without_perf

SPLIT = plugin("profiled_split")


class Sampling(Case):
    def sample(self, *arguments, calls, command=(BENCHRUN,)):
        """A fixed number of calls gives the same number of samples however busy the machine is."""
        fixed = ["-bm", "ss", "-f", "1", "-i", "1", "-bs", calls, "-rf", "json", "-rff", "-"]
        return strict_json(self.execute(*command, *arguments, *fixed).stdout)

    def shares(self):
        """The percentage of samples that hold each function, from the one file of folded stacks."""
        (file,) = self.folder.glob("out/*.folded")
        stacks = [line.rsplit(" ", 1) for line in file.read_text().splitlines()]
        total = sum(int(weight) for _, weight in stacks)
        shares = Counter()
        for stack, weight in stacks:
            shares.update({name: 100 * int(weight) / total for name in stack.split(";")})
        return shares

    def assert_three_to_one(self):
        shares = self.shares()
        self.assertAlmostEqual(shares["split::heavy()"], 75, delta=5)
        self.assertAlmostEqual(shares["split::light()"], 25, delta=5)
        self.assertEqual([name for name in shares if re.search("prepare|runner", name)], [])

    @unsanitized("debug information adds inlined functions to the stacks")
    def test_a_three_to_one_split_without_its_slow_setup(self):
        (entry,) = self.sample(SPLIT, "threeToOne", "-t", "2", "-prof", "stack:dir=out", calls=15000)
        self.assert_three_to_one()
        self.assertRegex(report(entry, "stack"), r"%  split::heavy\(\)\n +from \[benchmark\]")

    def test_the_same_where_perf_is_denied(self):
        self.sample(SPLIT, "threeToOne", "-prof", "stack:dir=out", calls=120000, command=without_perf(self))
        self.assert_three_to_one()

    def test_time_in_the_kernel_is_shown(self):
        self.sample(KERNEL, "large", "-prof", "stack:dir=out", calls=20)
        self.assertGreater(self.shares()["[kernel]"], 30)

    @unsanitized("debug information adds inlined functions to the stacks")
    def test_the_harness_is_left_out_even_within_a_span(self):
        self.sample(SPLIT, "tiny", "-prof", "stack:dir=out", calls=50_000_000)
        self.assertEqual(set(self.shares()) - {"[kernel]"}, {"[benchmark]"})

    @unsanitized("the profiler and the sanitizer both replace malloc")
    def test_the_bookkeeping_of_alloc_is_left_out(self):
        self.sample(plugin("profiled_heap"), "vector", "-prof", "alloc", "-prof", "stack:dir=out", calls=5_000_000)
        # Any one function of the allocator may get no sample: its own few instructions are a sliver of the time.
        self.assertRegex("\n".join(self.shares()), r"operator (new|delete)|malloc|free|libc\.so")
        self.assertEqual([name for name in self.shares() if re.search("benchrun|hold", name)], [])

    def test_a_deep_stack_keeps_its_tip(self):
        self.sample(SPLIT, "deep", "-prof", "stack:dir=out", calls=3000)
        self.assertGreater(min(self.shares()[name] for name in ("[truncated]", "split::heavy()")), 30)

    def test_sleeps_are_never_cut_short(self):
        for command in [BENCHRUN], without_perf(self):
            (entry,) = self.sample(KERNEL, "sleeps", "-prof", "stack:frequency=20000", calls=3000, command=command)
            self.assertNotIn("failure", entry["benchrun"])

    def test_a_stolen_signal_fails_the_run(self):
        entry = self.result(SPLIT, "takesSignal", "-bm", "ss", "-f", "1", "-prof", "asm", status=1)
        self.assertIn("SIGPROF", entry["benchrun"]["failure"]["message"])

    def test_it_works_without_a_fork(self):
        entries = self.results(SPLIT, "script", "-bm", "ss", "-f", "0", "-bs", "10000", "-prof", "stack")
        self.assertEqual(["split::light()" in report(entry, "stack") for entry in entries], [True, True])

    def test_names_stay_text_and_every_run_has_its_own_files(self):
        self.sample(SPLIT, "script", "-prof", "stack:dir=out", calls=10000)
        files = [str(path.relative_to(self.folder)) for path in self.folder.rglob("*") if path.is_file()]
        self.assertEqual(len(files), 4)
        for file in files:
            self.assertRegex(file, r"^out/Split[-\w]+\.(svg|folded)$")
        for image in self.folder.glob("out/*.svg"):
            self.assertIn("Split.../<script>&;\\n", ElementTree.parse(image).getroot()[0].text)

    @unittest.skipUnless(CHROMIUM, "needs Chromium")
    def test_a_browser_draws_boxes_as_wide_as_their_shares(self):
        self.sample(SPLIT, "threeToOne", "-prof", "stack:dir=out", calls=3000)
        browser = Browser()
        self.addCleanup(browser.close)
        browser.open(next(self.folder.glob("out/*.svg")))
        boxes = browser.each("rect", "[node.previousSibling.textContent, node.getBoundingClientRect().width]")
        width = next(width for title, width in boxes if title.startswith("split::heavy"))
        self.assertAlmostEqual(100 * width / 1180, self.shares()["split::heavy()"], delta=0.2)

    def test_asm_shows_instructions_with_their_shares(self):
        (entry,) = self.sample(SPLIT, "threeToOne", "-prof", "asm", "-prof", "stack", calls=20000)
        hottest = report(entry, "asm").split("\n\n")[1]
        heading, *shares = map(float, re.findall(r"(?m)^ *([\d.]+)%", hottest))
        self.assertIn("in split::heavy()", hottest)
        self.assertIn("mul", hottest)
        self.assertAlmostEqual(heading, 75, delta=5)
        self.assertAlmostEqual(sum(shares), heading, delta=0.5)

    def test_debug_information_adds_lines_and_inlined_functions(self):
        source = (SOURCE / "test" / "plugins" / "profiled_split.cpp").read_text()
        for compiler in filter(shutil.which, ["g++", "clang++"]):
            with self.subTest(compiler):
                debug = self.compile_plugin("debug", source, "-g", compiler=compiler)
                (entry,) = self.sample(debug, "threeToOne", "-prof", "asm", "-prof", "stack", calls=2000)
                self.assertRegex(report(entry, "asm"), r"; debug\.cpp:\d+")
                self.assertRegex(report(entry, "stack"), r"spin<1.*\n +from split::heavy\(\)")

    def test_a_stripped_plugin_gets_no_false_names(self):
        self.execute("strip", SPLIT, "-o", "bare.so")
        (entry,) = self.sample("bare.so", "threeToOne", "-prof", "asm", "-prof", "stack:dir=out", calls=2000)
        self.assertEqual(set(self.shares()) - {"[kernel]"}, {"[bare.so]"})
        self.assertIn("mul", report(entry, "asm"))
