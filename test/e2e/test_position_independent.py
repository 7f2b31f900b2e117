"""The warning for a plugin whose hot code pays for -fPIC."""

import platform
import unittest

from harness import FAKE_CLOCK, INCLUDE, SOURCE, Case, score, unsanitized

TEST_PLUGINS = SOURCE / "test" / "plugins"
PLUGIN = """
#include <benchrun/abi.h>
void fake_clock_spend(long ns) __attribute__((weak));
static __thread volatile long counter;
static volatile long total;
void helper(void) { ++total; }
__attribute__((noinline)) static void count(void) { ++counter; }

static void helpers(int times) { while (times-- > 0) helper(); }
static void dense(benchrun_context* c) { helpers(50), fake_clock_spend(100); }
static void sparse(benchrun_context* c) { helper(), count(), fake_clock_spend(1000); }
static void local(benchrun_context* c) { count(), fake_clock_spend(5); }
static void paused(benchrun_context* c) { c->stop_clock(c), helpers(50), c->start_clock(c), fake_clock_spend(100); }
static void lazy(benchrun_context* c) {
  if (total == 0) helpers(100000), fake_clock_spend(900000);
  fake_clock_spend(100);
}

static void run(benchrun_context* c, void* body) {
  for (uint64_t n = 0; (n = c->next_batch(c, n));)
    for (uint64_t i = 0; i < n; ++i) ((void (*)(benchrun_context*))body)(c);
}
#define ROW(body) &(benchrun_benchmark){.size = sizeof(benchrun_benchmark), .name = #body, .run = run, .data = body}
static const benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION,
    BENCHRUN_LIST(benchrun_benchmark, ROW(dense), ROW(sparse), ROW(local), ROW(paused), ROW(lazy))};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return &plugin; }
"""

BRIEF = ["-f", 1, "-w", "2ms", "-i", 1, "-r", "2ms", *FAKE_CLOCK]


def complaints(warnings):
    return [warning["message"] for warning in warnings if warning["id"] == "position-independent"]


@unittest.skipUnless(platform.machine() == "x86_64", "detours are counted on x86-64 only")
class PositionIndependent(Case):
    def build(self, name, *flags, main=""):
        (self.folder / "source.c").write_text(PLUGIN + main)
        self.execute("gcc", "-O2", INCLUDE, "source.c", *flags, "-o", name)
        return name

    def warned(self, *arguments):
        found = {name: complaints(row["benchrun"]["warnings"]) for name, row in self.by_name(*arguments, *BRIEF).items()}
        return {name: messages[0] for name, messages in found.items() if messages}

    def test_only_the_rows_that_pay_are_warned(self):
        for binding in "lazy", "now":
            library = self.build("open.so", "-shared", "-fPIC", f"-Wl,-z,relro,-z,{binding}")
            for options in ["-wi", 1], ["-wi", 0], ["-wi", 1, "-t", 2]:
                with self.subTest(binding=binding, options=options):
                    warned = self.warned(library, *options)
                    self.assertEqual(set(warned), {"dense", "local"})
                    self.assertIn("50 calls through the PLT to the plugin's own functions, such as helper", warned["dense"])
                    self.assertIn("1 lookup of thread-local data", warned["local"])
                    self.assertIn("benchrun_add_executable", warned["local"])
        self.assertEqual(score(self.result(library, "dense", "-wi", 0, *BRIEF)), 100)

    def test_a_comparison_says_which_side_pays(self):
        base = self.build("bound.so", "-shared", "-fPIC", "-fno-semantic-interposition", "-ftls-model=initial-exec")
        self.assertEqual(self.warned(base, "-wi", 1), {})
        candidate = self.build("open.so", "-shared", "-fPIC")
        (row,) = self.results("compare", base, candidate, "dense", *FAKE_CLOCK)["comparisons"]
        self.assertEqual([message[:4] for message in complaints(row["warnings"])], ["new:"])

    def test_our_own_helpers_earn_no_warning(self):
        source = '#include "fake_time.hpp"\nBENCHRUN_SUITE(S, s) { s.add("burn", [] { benchrun::consume_cpu(1), spend_ns(2); }); }'
        library = self.compile_plugin("clean", source, f"-I{TEST_PLUGINS}")
        self.assertEqual(self.warned(library, "-wi", 1), {})

    @unsanitized("a sanitized worker cannot be loaded into a plain program")
    def test_a_program_is_the_remedy(self):
        program = self.build("program", "-ldl", main="#include <benchrun/program.h>\nBENCHRUN_MAIN();")
        self.assertEqual(self.warned(program, "-wi", 1), {})
