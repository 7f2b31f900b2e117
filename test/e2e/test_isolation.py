"""A benchmark that goes wrong is named with its cause, costs the others nothing, and leaves nothing behind."""

import os
import signal
import subprocess
import time
from pathlib import Path

from harness import BENCHRUN, Case, plugin, strict_json, traced, unsanitized, warning_ids

FAILING = plugin("failing")

CAUSES = {
    "Fail.throws": ("no such table", "measurement"),
    "Fail.throwsInt": ("not a std::exception", "measurement"),
    "Fail.aborts": ("SIGABRT", "measurement"),
    "Fail.segfaults": ("SIGSEGV", "measurement"),
    "Fail.isKilled": ("SIGKILL", "measurement"),
    "Fail.exits": ("exited with status 0", "measurement"),
    "Fail.exitsEleven": ("exited with status 11", "measurement"),
    "Fail.inTeardown": ("the books do not balance", "teardown"),
    "Fail.atExit": ("SIGABRT", "exit"),
    "Fail.inSecondFork": ("second fork", "measurement"),
    "Fail.onOneThread": ("thread 1", "measurement"),
    "Fail.closesLink": ("closed or replaced the descriptor", "teardown"),
    "Fail.readsUnknownParam": ("'nothing' is not declared", "measurement"),
    "Fail.bySeed": ("a, $b", "measurement"),
}


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def process_ids(lines):
    return [int(line.split()[1]) for line in lines if line.startswith("pid ")]


class Failures(Case):
    def test_each_failure_is_recorded_and_the_rest_is_measured(self):
        entries = self.by_name(FAILING, "Fail", "healthy", status=1)
        for name, (cause, phase) in CAUSES.items():
            with self.subTest(name):
                failure = entries[name]["benchrun"]["failure"]
                self.assertIn(cause, failure["message"])
                self.assertEqual((failure["phase"], failure["fork"]), (phase, 2 if "Second" in name else 1))
        for name, facts in {
            "Fail.isKilled": (signal.SIGKILL, None),
            "Fail.exitsEleven": (None, 11),
            "Fail.exits": (None, None),
            "Fail.throws": (None, None),
        }.items():
            failure = entries[name]["benchrun"]["failure"]
            self.assertEqual((failure.get("signal"), failure.get("exitStatus")), facts, name)
        self.assertIn("wrote to the descriptor", entries["Fail.writesRubbish"]["benchrun"]["failure"]["message"])

        raw = {name: entry["primaryMetric"]["rawData"] for name, entry in entries.items()}
        self.assertEqual([len(raw[name]) for name in ("Works.healthy", "Fail.inSecondFork", "Fail.inTeardown")], [2, 1, 0])
        self.assertEqual(entries["Fail.throws"]["primaryMetric"]["score"], "NaN")
        self.assertNotIn("failure", entries["Works.healthy"]["benchrun"])

    def test_a_hang_times_out_wherever_it_is(self):
        entries = self.by_name(FAILING, "Hang.(inCall|inSetup|atExit)", "-to", "2s", status=1)
        failures = {name: entry["benchrun"]["failure"] for name, entry in entries.items()}
        self.assertEqual(
            {name: (failure["message"], failure["phase"]) for name, failure in failures.items()},
            {
                "Hang.inCall": ("timed out after 2 s", "measurement"),
                "Hang.inSetup": ("timed out after 2 s", "setup"),
                "Hang.atExit": ("timed out after 2 s", "exit"),
            },
        )

    def test_the_log_shows_the_last_output_and_a_command_that_replays_the_fork(self):
        self.assertIn("  | a clue on standard output", self.benchrun(FAILING, "Fail.throws", status=1).stderr)
        first = self.benchrun(FAILING, "Fail.bySeed", "-i", 2, "--env", "A=b c", "--", "x y", status=1)
        (replay,) = [line.split("Replay: ")[1] for line in first.stderr.splitlines() if "Replay: " in line]
        again = self.execute("bash", "-c", replay, status=1)
        (message,) = [line.split("FAILED")[1] for line in first.stderr.splitlines() if "FAILED" in line]
        self.assertIn(message, again.stderr)

    def test_fail_on_error_stops_at_once_and_still_saves(self):
        entries = self.results(FAILING, "Fail.aborts", "healthy", "-foe", "true", "--order", "sequential", status=1)
        self.assertEqual([entry["benchmark"] for entry in entries], ["Fail.aborts"])

    @unsanitized("the host is built without TSan", only="thread")
    def test_a_failure_in_the_host_process_is_recorded_too(self):
        entries = self.by_name(FAILING, "Fail.throws", "healthy", "isRude", "-f", 0, status=1)
        self.assertEqual(entries["Fail.throws"]["benchrun"]["failure"]["message"], "no such table")
        self.assertEqual(len(entries["Works.healthy"]["primaryMetric"]["rawData"]), 1)

    def test_the_states_of_a_failed_benchmark_stay_where_its_threads_may_use_them(self):
        # So large that freeing it would unmap it.
        source = """
            #include <benchrun/benchrun.hpp>
            struct Large { char bytes[40 << 20]; };
            static Large* volatile left;
            BENCHRUN_SUITE(S, suite) {
              suite.add("a", [](Large& state) { left = &state, benchrun::fail("given up"); });
              suite.add("b", [] { return left->bytes[0]; });
            }"""
        entries = self.results(self.compile_plugin("p", source), "-f", 0, "-bm", "ss", status=1)
        self.assertEqual(["failure" in entry["benchrun"] for entry in entries], [True, False])

    def test_without_forks_a_plugin_gets_its_own_build_of_a_library_that_the_host_has(self):
        library = self.compile_plugin("z", "int own(void) { return 1; }", "-fvisibility=default", compiler="gcc", suffix=".c")
        library.rename(self.folder / "libz.so.1")
        source = """
            #include <benchrun/benchrun.hpp>
            extern "C" int own();
            BENCHRUN_SUITE(S, suite) { suite.add<own>("a"); }"""
        linked = self.compile_plugin("p", source, "-O0", "-L.", "-l:libz.so.1", "-Wl,-rpath,$ORIGIN")
        self.assertIn("not-forked", warning_ids(self.result(linked, "-f", 0, "-bm", "ss")))

    def test_a_shared_warmup_names_the_benchmark_that_broke_it(self):
        for culprit in ("Fail.throws", "Fail.aborts"):
            failure = self.result(FAILING, "healthy", "-wmb", culprit, "-wi", 1, status=1)["benchrun"]["failure"]
            self.assertIn(f"while warming up {culprit}", failure["message"])

    def test_a_rude_plugin_cannot_spoil_the_results(self):
        done = self.benchrun(FAILING, "isRude", "-rf", "json", "-rff", "-")
        self.assertEqual(len(strict_json(done.stdout)[0]["primaryMetric"]["rawData"]), 2)
        self.assertEqual(done.stderr.count("{not json"), 2)

    def test_a_plugin_replaced_during_the_run_fails_instead_of_mixing_builds(self):
        source = """
            #include <benchrun/benchrun.hpp>
            BENCHRUN_SUITE(S, suite) { suite.add("a", [] { return std::system("cp p.so q.so && mv q.so p.so"); }); }"""
        entry = self.result(self.compile_plugin("p", source), "-bm", "ss", status=1)
        self.assertIn("was replaced", entry["benchrun"]["failure"]["message"])


class Leftovers(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()

    def start_until_ready(self, *arguments):
        host = subprocess.Popen(
            [BENCHRUN, FAILING, *arguments],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(self.temporary)},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        self.addCleanup(host.communicate)
        self.addCleanup(host.kill)
        lines = []
        while "ready" not in lines:
            line = host.stderr.readline()
            self.assertNotEqual(line, "", "benchrun ended early")
            lines.append(line.strip().lstrip("@"))
        return host, process_ids(lines)

    def leftovers(self, processes):
        return [process for process in processes if is_alive(process)] + list(self.temporary.iterdir())

    def test_descendants_and_files_end_with_their_fork(self):
        for arguments, status, count in ((["leavesDescendants"], 0, 6), (["Hang.withDescendants", "-to", "3s"], 1, 3)):
            processes = process_ids(traced(self.benchrun(FAILING, *arguments, status=status, env={"TMPDIR": str(self.temporary)})))
            self.assertEqual(len(processes), count)
            self.assertEqual(self.leftovers(processes), [])

    def test_nothing_outlives_a_killed_host(self):
        host, processes = self.start_until_ready("Hang.withDescendants")
        self.assertEqual(len(self.leftovers(processes)), 4)
        host.kill()
        patience = time.monotonic() + 120
        while self.leftovers(processes) and time.monotonic() < patience:
            time.sleep(0.01)
        self.assertEqual(self.leftovers(processes), [])

    def test_an_interruption_saves_the_finished_forks(self):
        for stop in (signal.SIGINT, signal.SIGTERM):
            (self.folder / "first-fork").unlink(missing_ok=True)
            host, _ = self.start_until_ready("Hang.inSecondFork", "-rff", f"{stop.name}.json")
            host.send_signal(stop)
            self.assertEqual(host.wait(), 128 + stop)
            (entry,) = strict_json((self.folder / f"{stop.name}.json").read_text())
            self.assertEqual(len(entry["primaryMetric"]["rawData"]), 1)
            self.assertIn("unfinished", [warning["id"] for warning in entry["benchrun"]["warnings"]])
            self.assertEqual(self.leftovers([]), [])

    def test_an_interruption_before_any_result_keeps_the_older_file(self):
        (self.folder / "r.json").write_text("older")
        host, processes = self.start_until_ready("Hang.withDescendants", "-rff", "r.json")
        host.send_signal(signal.SIGINT)
        self.assertEqual(host.wait(), 130)
        self.assertEqual(((self.folder / "r.json").read_text(), self.leftovers(processes)), ("older", []))

    def test_a_child_that_the_host_inherited_is_left_alone(self):
        script = f"(read -r line < gate; echo alive > proof) > /dev/null 2>&1 & echo $!; exec '{BENCHRUN}' '{FAILING}' healthy -o log"
        os.mkfifo(self.folder / "gate")
        inherited = int(self.execute("bash", "-c", script).stdout)
        self.assertTrue(is_alive(inherited))
        os.kill(inherited, signal.SIGKILL)

    def test_another_run_on_the_machine_is_a_warning(self):
        self.start_until_ready("Hang.withDescendants")
        done = self.benchrun(FAILING, "healthy", env={"TMPDIR": str(self.temporary)})
        # On a loaded machine, the time that was lost is named instead.
        self.assertRegex(done.stdout, "another benchrun was running|other work held its CPU")
