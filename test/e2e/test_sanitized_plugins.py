"""A plugin built with AddressSanitizer is refused with a remedy, and runs once that is pasted."""

import re
import shlex

from harness import BENCHRUN, INCLUDE, Case, strict_json, unsanitized, warning_ids

SOURCE = """
#include <benchrun/benchrun.hpp>
#include <stdexcept>
#include <vector>
BENCHRUN_SUITE(S, suite) {
  suite.param("size", {8}).mode(benchrun::Mode::ss).forks(1);
  suite.add("works", [] { return std::vector<int>(8)[benchrun::opaque(7)]; });
  suite.add("throws", [] { throw std::runtime_error("no such table"); });
  suite.add("overflows", [] { return std::vector<int>(8)[benchrun::opaque(8)]; });
}
"""


@unsanitized("is about a worker that has no sanitizer of its own")
class AddressSanitizer(Case):
    def check_remedy(self, compiler, *flags):
        library = self.compile_plugin("asan", SOURCE, "-O1", "-fsanitize=address", *flags, compiler=compiler)
        refusal = self.assert_refused([library], "AddressSanitizer").stderr
        (remedy,) = re.findall(r"add (--preload .*)", refusal)
        command = shlex.join([str(BENCHRUN), str(library), "-rf", "json", "-rff", "-"])
        done = self.execute("sh", "-c", f"{command} {remedy}", status=1, env={"ASAN_OPTIONS": "symbolize=0"})

        overflows, throws, works = strict_json(done.stdout)
        self.assertNotIn("failure", works["benchrun"])
        self.assertIn("unoptimized-build", warning_ids(works))
        self.assertEqual(throws["benchrun"]["failure"]["message"], "no such table")
        self.assertIn("failure", overflows["benchrun"])
        self.assertIn("heap-buffer-overflow", done.stderr)

    def test_a_program_needs_no_remedy(self):
        (self.folder / "asan.cpp").write_text(SOURCE + "BENCHRUN_MAIN();")
        self.execute("g++", "-std=c++17", "-fsanitize=address", INCLUDE, "asan.cpp", "-ldl", "-o", "asan")
        overflows, _, works = self.results("asan", status=1, env={"ASAN_OPTIONS": "symbolize=0"})
        self.assertNotIn("failure", works["benchrun"])
        self.assertIn("failure", overflows["benchrun"])

    def test_gcc(self):
        self.check_remedy("g++")

    def test_clang(self):
        self.check_remedy("clang++")

    def test_clang_with_its_shared_runtime(self):
        self.check_remedy("clang++", "-shared-libasan")
