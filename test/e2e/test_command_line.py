"""Choosing benchmarks, and what the user sees."""

import os
import pty
import subprocess

from harness import BENCHRUN, FAKE_CLOCK, Case, plugin, strict_json, traced

NAMES = plugin("names")
TEN_MS = [plugin("timed"), "Timed.tenMs", *FAKE_CLOCK, "-tu", "ms", "-f", "2", "-wi", "1", "-i", "2"]


class Choosing(Case):
    def listed(self, *arguments):
        return self.benchrun(NAMES, "-l", *arguments).stdout.splitlines()

    def test_every_listed_name_can_be_pasted(self):
        names = self.listed()
        self.assertEqual(len(names), 7)
        for name in names:
            self.assertEqual(self.listed(name), [name])
            self.assertEqual(self.listed("-e", name), [other for other in names if other != name])

    def test_other_patterns_are_unanchored_expressions(self):
        self.assertEqual(self.listed("sort"), ["Name.sort", "Name.sortStable"])
        self.assertEqual(self.listed("(?i)STABLE", "ed$"), ["Name.sized", "Name.sortStable"])
        self.assertEqual(self.listed("\\.s", "-e", "Stable,z{1,2}"), ["Name.sort"])

    def test_options_never_alter_the_name(self):
        entries = self.results(NAMES, "Name.sized", "-t", 2, "-bm", "ss", "-p", "size=3")
        self.assertEqual([entry["benchmark"] for entry in entries], ["Name.sized"])

    def test_parameters_are_listed_with_overrides(self):
        expected = 'Name.sized\n  param "kind" = {x}\n  param "size" = {5, 6}\n'
        self.assertEqual(self.benchrun("-lp", NAMES, "-p", "size=5", "sized", "-p", "size=6,5,").stdout, expected)

    def test_folders_and_several_plugins(self):
        (self.folder / "all").mkdir()
        (self.folder / "all/names.so").write_bytes(NAMES.read_bytes())
        listed = self.benchrun("all", plugin("timed"), "all/", "sortStable|tenMs", "-l").stdout
        self.assertEqual(listed, "Name.sortStable\nTimed.tenMs\n")

    def test_smoke_runs_everything_once_without_warnings(self):
        done = self.benchrun(plugin("traced"), "Traced.counts", "pingPong", "--smoke", "--strict")
        self.assertEqual(traced(done), ["setup", "counts 1 1 1 1 1"])


class Output(Case):
    def test_the_table_goes_to_standard_output_and_a_plain_log_to_standard_error(self):
        done = self.benchrun(*TEN_MS)
        self.assertRegex(done.stdout, r"^Benchmark .*\nTimed.tenMs +avgt +4 +10.000")
        self.assertIn("# Expected duration: 0.2 s", done.stderr)
        self.assertIn("fork 2/2: warmup 10.000 | 10.000 10.000 ms/op\n", done.stderr)
        self.assertNotRegex(done.stdout + done.stderr, "[\x1b\r]")

    def test_verbosity(self):
        self.assertEqual(self.benchrun(*TEN_MS, "-v", "silent").stderr, "")
        expected = "# Warmup Iteration   1: 10.000 ms/op\nIteration   1: 10.000 ms/op\nIteration   2: 10.000 ms/op\n"
        self.assertEqual(self.benchrun(*TEN_MS, "-v", "EXTRA").stderr.count(expected), 2)

    def test_a_log_file_takes_the_table_too(self):
        done = self.benchrun(*TEN_MS, "-o", "log")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertRegex((self.folder / "log").read_text(), r"(?s)fork 2/2.*Timed.tenMs +avgt")

    def test_a_format_alone_names_the_file_and_tags_are_kept(self):
        self.benchrun(*TEN_MS, "-rf", "JSON", "--tag", "commit=a=b", "--seed", 5)
        (entry,) = strict_json((self.folder / "benchrun-result.json").read_text())
        self.assertEqual((entry["benchrun"]["tags"], entry["benchrun"]["seed"]), ({"commit": "a=b"}, 5))

    def test_a_full_device_is_exit_2_and_other_outputs_are_still_written(self):
        self.assertIn("/dev/full", self.benchrun(*TEN_MS, "-rff", "/dev/full", "-rff", "r.json", status=2).stderr)
        self.assertEqual(len(strict_json((self.folder / "r.json").read_text())), 1)

    def test_the_formats_are_listed(self):
        names = [line.split()[0] for line in self.benchrun("-lrf").stdout.splitlines()]
        self.assertCountEqual(names, ["text", "json", "csv", "scsv", "latex", "markdown", "html", "gbench", "dashboard", "junit"])

    def test_help_is_grouped_and_has_examples(self):
        text = self.benchrun("-h").stdout
        for part in ("Examples:", "Measuring:", "Comparing:", "-wi, --warmup-iterations N", "Exit status:"):
            self.assertIn(part, text)
        self.assertNotIn("--budget", self.benchrun("report", "-h").stdout)
        self.assertRegex(self.benchrun("--version").stdout, r"^benchrun \d+\.\d+\.\d+\n$")


class Terminal(Case):
    def on_terminal(self, *arguments, typed=b"", **variables):
        environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        command = ["setsid", "--ctty", "--wait", BENCHRUN, *map(str, arguments)]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=self.folder, env={**environment, "TERM": "xterm", **variables}) as host:
            os.close(theirs)
            os.write(ours, typed)
            shown = b""
            try:
                while chunk := os.read(ours, 65536):
                    shown += chunk
            except OSError:
                pass
        self.assertEqual(host.returncode, 0, shown)
        return shown.decode()

    def test_progress_and_colour(self):
        coloured = r"\x1b\[\d+m"
        shown = self.on_terminal(*TEN_MS)
        self.assertRegex(shown, r"\[[# ]{20}\] +\d+% +[\d.]+ s left")
        self.assertRegex(shown, coloured)
        plain = self.on_terminal(*TEN_MS, NO_COLOR="1")
        self.assertIn("s left", plain)
        self.assertNotRegex(plain, coloured)

    def test_a_wrapper_gets_the_terminal_for_each_fork(self):
        wrapper = """sh -c 'read -r word; echo "got $word"; exec "$@"' sh"""
        shown = self.on_terminal(*TEN_MS, "--wrap", wrapper, typed=b"one\ntwo\n")
        self.assertRegex(shown, r"(?s)got one.*got two.*Timed.tenMs +avgt +4")

    def test_a_wrapped_fork_has_no_timeout_of_the_plugins(self):
        source = '#include <benchrun/benchrun.hpp>\nBENCHRUN_SUITE(S, suite) { suite.add("a", [] {}).timeout("1ms"); }'
        entry = self.result(self.compile_plugin("s", source), "--smoke", "--wrap", """sh -c 'sleep 0.2; exec "$@"' sh""")
        self.assertNotIn("failure", entry["benchrun"])

    def test_a_debugger_sees_the_crash(self):
        done = self.benchrun(plugin("failing"), "Fail.segfaults", "--wrap", "gdb -nx -batch -ex run --args", status=1)
        self.assertIn("Program received signal SIGSEGV", done.stderr)
