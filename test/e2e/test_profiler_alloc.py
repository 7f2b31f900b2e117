import ctypes.util
import unittest

from harness import Case, plugin, score, unsanitized

SHORT = ["-f", "1", "-wi", "1", "-w", "1ms", "-i", "2", "-r", "3ms"]
JEMALLOC = ctypes.util.find_library("jemalloc")
EXACT = {
    "nothing": (0, 0),
    "vector": (1, 64),
    "removed": (0, 0),
    "freshInput": (0, 0),
    "freedByFixture": (1, 64),
    "insideLibc": (1, 8),
    "refused": (0, 0),
    "everyNew": (5, 416),
    "everyMalloc": (7, 2032),
    "ownThread": (1, 64),
}
OWN_NEW = """
#include <benchrun/benchrun.hpp>
#include <cstdlib>
alignas(16) static char arena[1 << 20];
void* operator new(std::size_t size) { [[maybe_unused]] static char* end = arena; return %s; }
void operator delete(void*) noexcept {}
void operator delete(void*, std::size_t) noexcept {}
BENCHRUN_SUITE(Own, suite) { suite.add("new", [] { delete benchrun::opaque(new long); }); }
"""


def counts(entry):
    return score(entry, "alloc.count.norm"), score(entry, "alloc.rate.norm")


@unsanitized("the profiler and the sanitizer both replace malloc")
class Alloc(Case):
    def heap(self, *options):
        entries = self.by_name(plugin("profiled_heap"), *SHORT, "-prof", "alloc", *options)
        return {name.removeprefix("Heap."): entry for name, entry in entries.items()}

    def assert_exact(self, entries, but=()):
        names = [name for name in EXACT if name not in but]
        self.assertEqual({name: counts(entries[name]) for name in names}, {name: EXACT[name] for name in names})

    def test_counts_are_exact_on_one_thread_in_every_mode(self):
        for mode in "avgt", "thrpt", "sample", "ss":
            with self.subTest(mode):
                self.assert_exact(self.heap("-bm", mode))

    def test_counts_are_exact_on_two_threads(self):
        self.assert_exact(self.heap("-t", "2", "-e", "ownThread"), but=["ownThread"])

    def test_the_first_call_of_an_operator_counts_nothing_extra(self):
        entry = self.result(plugin("profiled_heap"), "everyNew", "-bm", "ss", "-f", "1", "-prof", "gc")
        self.assertEqual(counts(entry), EXACT["everyNew"])

    def test_other_profilers_are_not_counted(self):
        others = [word for name in ("stack", "asm", "rusage", "pauses") for word in ("-prof", name)]
        entries = self.heap("nothing|vector", *others)
        self.assertEqual([counts(entries[name]) for name in ("nothing", "vector")], [(0, 0), (1, 64)])

    def test_the_peak_is_what_calls_hold_at_once(self):
        peaks = {name: score(entry, "alloc.peak.live") for name, entry in self.heap().items()}
        self.assertEqual(peaks["nothing"], 0)
        self.assertTrue(10000 <= peaks["twoAtOnce"] <= 10064, peaks)
        self.assertTrue(64 <= peaks["freedByFixture"] <= 96, peaks)

    def test_the_peak_can_be_left_out(self):
        entry = self.result(plugin("profiled_heap"), "vector", *SHORT, "-prof", "alloc:peak=false")
        self.assertEqual(sorted(entry["secondaryMetrics"]), ["alloc.count.norm", "alloc.rate", "alloc.rate.norm"])

    @unittest.skipUnless(JEMALLOC, "needs jemalloc")
    def test_a_preloaded_allocator_is_the_one_measured(self):
        entries = self.heap("--preload", JEMALLOC)
        self.assert_exact(entries)
        self.assertEqual(score(entries["twoAtOnce"], "alloc.peak.live"), 4096 + 6144)  # its size classes

    def test_a_plugin_with_its_own_pool_fails_and_never_shows_zero(self):
        pooled = self.compile_plugin("pooled", OWN_NEW % "(end += (size + 15) / 16 * 16) - (size + 15) / 16 * 16")
        entry = self.result(pooled, "-bm", "ss", "-f", "1", "-prof", "alloc", status=1)
        self.assertIn("pooled.so has its own malloc or operator new", entry["benchrun"]["failure"]["message"])

    def test_a_plugin_keeps_its_own_operator_new(self):
        padded = self.compile_plugin("padded", OWN_NEW % "std::malloc(size + 1000)")
        self.assertEqual(counts(self.result(padded, "-bm", "ss", "-f", "1", "-prof", "alloc")), (1, 1008))

    def test_a_comparison_can_gate_on_it(self):
        source = '#include <benchrun/benchrun.hpp>\n#include <vector>\n'
        source += 'BENCHRUN_SUITE(V, suite) { suite.add("make", [] { return std::vector<char>(SIZE); }); }'
        sides = [self.compile_plugin(f"side{size}", source, f"-DSIZE={size}") for size in (64, 96)]
        done = self.results("compare", *sides, "-prof", "alloc", "--metric", "alloc.rate.norm", status=3)
        self.assertAlmostEqual(done["comparisons"][0]["change"], 0.5)

    def test_it_needs_a_fork(self):
        self.assert_refused([plugin("profiled_heap"), "-f", "0", "-prof", "alloc"], "-f 0")
