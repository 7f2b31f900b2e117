"""Code that changes during a run fails its benchmarks: two builds never share a score."""

import os

from harness import FAKE_CLOCK, Case

LIBRARY = '__attribute__((visibility("default"))) long cost(void) { return COST; }'

# Runs $SWAP in the teardown of its second fork.
PLUGIN = """
#include <benchrun/abi.h>
#include <dlfcn.h>
#include <stdlib.h>
void fake_clock_spend(long ns) __attribute__((weak));
long cost(void);
static void run(benchrun_context* c, void* data) {
  const long ns = COST;
  for (uint64_t n = 0; (n = c->next_batch(c, n));) fake_clock_spend(ns * n);
  (void)data, (void)!system("echo >> forks; if [ $(wc -l < forks) = 2 ]; then eval \\"$SWAP\\"; fi");
}
static benchrun_benchmark one = {.size = sizeof one, .name = "C.one", .run = run};
static benchrun_plugin plugin = {sizeof plugin, BENCHRUN_ABI_VERSION, BENCHRUN_LIST(benchrun_benchmark, &one)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return (void)host, &plugin; }
"""

WITH_ID, WITHOUT_ID = "-Wl,--build-id", "-Wl,--build-id=none"
RENAME = "mv next.so {0}"
OVERWRITE = "cp next.so {0}"
KEEP_SIZE_AND_TIME = "touch -r {0} next.so; dd if=next.so of={0} conv=notrunc; touch -r next.so {0}"


class Replaced(Case):
    def build(self, name, source, cost, *flags):
        # From one source file, whose name is in the library, so that builds have the same size.
        built = self.compile_plugin("source", source, f"-DCOST={cost}", *flags, compiler="gcc", suffix=".c")
        built.rename(self.folder / f"{name}.so")

    def measure(self, swap, *arguments, status):
        (self.folder / "forks").unlink(missing_ok=True)
        return self.result("p.so", *FAKE_CLOCK, "-bm", "ss", "-f", 4, *arguments, env={"SWAP": swap}, status=status)

    def assert_noticed(self, swap, file, *arguments):
        entry = self.measure(swap.format(file), *arguments, status=1)
        self.assertIn(f"{file} was replaced or removed", entry["benchrun"]["failure"]["message"])
        self.assertEqual({tuple(fork) for fork in entry["primaryMetric"]["rawData"]}, {(1000,)})

    def test_the_plugin(self):
        for swap in (RENAME, OVERWRITE, KEEP_SIZE_AND_TIME, "rm {0}"):
            for build_id in (WITH_ID, WITHOUT_ID):
                with self.subTest(swap=swap, build_id=build_id):
                    self.build("p", PLUGIN, 1000, build_id)
                    self.build("next", PLUGIN, 2000, build_id)
                    self.assertEqual(*(os.stat(self.folder / name).st_size for name in ("p.so", "next.so")))
                    self.assert_noticed(swap, "p.so")

    def test_a_library_that_it_links(self):
        for swap in (RENAME, OVERWRITE, KEEP_SIZE_AND_TIME, "ln -sf next.so {0}"):
            with self.subTest(swap):
                self.build("real", LIBRARY, 1000)
                self.build("next", LIBRARY, 2000)
                link = self.folder / "libcost.so"
                link.unlink(missing_ok=True)
                link.symlink_to("real.so")
                self.build("p", PLUGIN, "cost()", link)
                self.assert_noticed(swap, "libcost.so")

    def test_a_library_that_is_preloaded(self):
        self.build("libcost", LIBRARY, 1000, WITHOUT_ID)
        self.build("next", LIBRARY, 2000, WITHOUT_ID)
        self.build("p", PLUGIN, "cost()")
        self.assert_noticed(RENAME, "libcost.so", "--preload", "libcost.so")

    def test_a_library_that_it_opens(self):
        self.build("libcost", LIBRARY, 1000, WITH_ID)
        self.build("next", LIBRARY, 2000, WITH_ID)
        self.build("p", PLUGIN, '((long (*)(void))dlsym(dlopen("./libcost.so", RTLD_NOW), "cost"))()', "-ldl")
        self.assert_noticed(RENAME, "libcost.so")

    def test_a_new_name_or_mode_is_no_replacement(self):
        self.build("p", PLUGIN, 1000, WITH_ID)
        entry = self.measure("ln p.so other.so && chmod 700 p.so", status=0)
        self.assertEqual(entry["primaryMetric"]["rawData"], [[1000]] * 4)
        self.assertEqual(os.stat(self.folder / "p.so").st_nlink, 2)

    def test_either_side_fails_a_comparison(self):
        for side in ("base.so", "new.so"):
            with self.subTest(side):
                for name, cost in (("base", 1000), ("new", 2000), ("next", 3000)):
                    self.build(name, PLUGIN, cost)
                (self.folder / "forks").unlink(missing_ok=True)
                report = self.results("compare", "base.so", "new.so", *FAKE_CLOCK, env={"SWAP": RENAME.format(side)}, status=1)
                (row,) = report["comparisons"]
                self.assertEqual((row["verdict"], row["change"]), ("failed", "NaN"))
                self.assertIn(f"{side} was replaced", row["note"])
