"""Bodies that sleep are woken when the iteration ends, and a fork that nothing can wake is ended."""

from concurrent.futures import ThreadPoolExecutor

from harness import QUICK, Case, plugin, score, unsanitized

BLOCKING = plugin("blocking")
SHORT = ["-f", "1", "-wi", "1", "-w", "2ms", "-i", "3", "-r", "3ms", "-to", "60s"]

IN_C = """
#include <benchrun/abi.h>
#include <semaphore.h>
static sem_t bell;
static void wake(benchrun_context* context, void* data) { (void)context; sem_post(data); }
static void setup(benchrun_context* context, void* instance) {
  (void)instance;
  sem_init(&bell, 0, 0);
  context->on_stop(context, wake, NULL, &bell);
}
static void run(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) sem_wait(&bell);
}
static const benchrun_state state = {.size = sizeof state, .name = "Bell", .setup = setup};
static const benchrun_benchmark waits = {.size = sizeof waits, .name = "waits", .run = run,
    .states = BENCHRUN_LIST(benchrun_state, &state), .flags = FLAGS};
static const benchrun_plugin plugin = {.size = sizeof plugin, .abi_version = BENCHRUN_ABI_VERSION,
    .benchmarks = BENCHRUN_LIST(benchrun_benchmark, &waits),
    .required_features = BENCHRUN_LIST(char, BENCHRUN_FEATURE_ON_STOP)};
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { (void)host; return &plugin; }
"""


def failure(entry):
    return entry["benchrun"]["failure"]["message"]


class Woken(Case):
    def test_in_every_mode(self):
        for flags in [], ["-si", "false"], ["-t", "4"], ["-wm", "MIXED"], ["--cold"]:
            with self.subTest(flags):
                # A long batch of cold calls is refused on a slow machine.
                entries = self.results(BLOCKING, "Woken", "-bm", "all", "-bs", 4 if "--cold" in flags else 20, *SHORT, *flags)
                self.assertEqual([score(entry, "pop") > 0 for entry in entries], [True] * 8)

    def test_a_wake_that_is_missed_is_repeated(self):
        self.assertGreater(score(self.result(BLOCKING, "missesFirstWake", *SHORT)), 0)

    def test_after_each_slice_of_a_comparison(self):
        rows = self.results("compare", BLOCKING, BLOCKING, "Woken.even", "--budget", "300ms", status=None)["comparisons"]
        self.assertTrue(rows[0]["pairs"], rows[0])

    def test_when_another_member_skips(self):
        entry = self.result(BLOCKING, "Ends.skips", "-f", "1", "-w", "1min")
        self.assertEqual(entry["benchrun"]["skipReason"], "not today")

    def test_mistakes_are_named(self):
        entries = self.by_name(BLOCKING, "throws|tooLate", *SHORT, status=1)
        self.assertEqual(failure(entries["Ends.throws"]), "thrown by wake")
        self.assertIn("only in a state's setup", failure(entries["Ends.tooLate"]))

    def test_in_c(self):
        polls = self.compile_plugin("polls", IN_C, "-DFLAGS=BENCHRUN_POLLS_STOP_FLAG", compiler="gcc", suffix=".c")
        self.assertGreater(score(self.result(polls, *SHORT)), 0)
        deaf = self.compile_plugin("deaf", IN_C, "-DFLAGS=0", compiler="gcc", suffix=".c")
        self.assertIn("BENCHRUN_POLLS_STOP_FLAG", failure(self.result(deaf, *SHORT, status=1)))


class Asleep(Case):
    def side_by_side(self, suite, status):
        names = [name for name in self.benchrun(BLOCKING, "-l", suite).stdout.split() if name.startswith(suite)]
        self.assertGreater(len(names), 2)
        with ThreadPoolExecutor(len(names)) as pool:
            return list(pool.map(lambda name: self.result(BLOCKING, name, *QUICK, "-to", "90s", status=status), names))

    @unsanitized("its own thread wakes up now and then", only="thread")
    def test_a_fork_that_nothing_can_wake_is_ended_with_the_remedy(self):
        for entry in self.side_by_side("Stuck", status=1):
            self.assertRegex(failure(entry), "asleep.*on_stop", entry["benchmark"])

    def test_a_long_wait_is_left_alone(self):
        for entry in self.side_by_side("Slow", status=0):
            self.assertGreater(score(entry), 0)
