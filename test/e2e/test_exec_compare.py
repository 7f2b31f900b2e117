"""Verdicts on whole commands: compare, and the commands on revisions."""

import shutil
import unittest

from commands import FakeTimeCase
from harness import strict_json
from projects import ProjectCase, RepositoryCase, cmake_lists


def ids_of(row):
    return [warning["id"] for warning in row["warnings"]]


class Compare(FakeTimeCase):
    def rows(self, base, new, *options, status=0):
        arguments = ["compare", "--base-command", base, "--new-command", new, *options]
        return self.results(*arguments, status=status)["comparisons"]

    def test_verdicts_and_exit_statuses(self):
        for cost, verdict, pairs, status in (1030, "slower", 12, 3), (1010, "same", 16, 0), (900, "faster", 12, 0):
            (row,) = self.rows("spend 1000", f"spend {cost}", "--budget", "1ms", status=status)
            self.assertEqual((row["verdict"], len(row["pairs"])), (verdict, pairs))
            self.assertAlmostEqual(row["change"], cost / 1000 - 1)
        self.assertEqual(self.rows("spend 1000", "spend 1030", "-i", "3", "--threshold", "5")[0]["verdict"], "same")

    def test_a_rare_slow_run_is_never_the_same(self):
        sometimes = "echo >> runs; test $(($(wc -l < runs) % 10)) = 0 && spend 2000; spend 1000"
        (row,) = self.rows("spend 1000", sometimes, "--shell", "sh", "-i", "20", status=None)
        self.assertNotEqual(row["verdict"], "same")
        self.assertAlmostEqual(row["change"], 0.2)

    def test_the_order_is_balanced_and_both_sides_of_a_pair_get_one_size_of_environment(self):
        note = "echo $SIDE ${#BENCHRUN_PADDING} >> log"
        sides = ["--base-env", "SIDE=a", "--new-env", "SIDE=b"]
        self.rows(note, note, *sides, "--shell", "sh", "-i", "12")
        runs = [line.split() for line in (self.folder / "log").read_text().splitlines()][2:]
        for start in range(0, 24, 4):
            self.assertIn("".join(side for side, _ in runs[start : start + 4]), ("abba", "baab"))
        sizes = [size for _, size in runs]
        self.assertEqual(sizes[::2], sizes[1::2])
        self.assertGreater(len(set(sizes)), 6)

    def test_parameters_names_metrics_and_limits(self):
        (self.folder / "limits.txt").write_text("tool n=2 <= 1.5 ms\n")
        options = ["-p", "n=1,2", "--name", "tool", "-i", "3"]
        rows = self.rows("spend 2000", "spend {n}000", *options, "--limits", "limits.txt", status=3)
        found = {row["params"]["n"]: (row["benchmark"], row["verdict"], ids_of(row)) for row in rows}
        self.assertEqual(found, {"1": ("tool", "faster", []), "2": ("tool", "same", ["limit-exceeded"])})
        fill = "dd if=/dev/zero of=/dev/null count=1 bs="
        rows = self.rows(fill + "10M", fill + "20M", "--metric", "peak.rss", "-i", "8", status=3)
        self.assertEqual((rows[0]["metric"], rows[0]["verdict"]), ("peak.rss", "slower"))
        self.rows("true", "true", "--metric", "absent", "-i", "3", status=2)

    def test_failures(self):
        self.assertEqual(self.rows("true", "false", status=1)[0]["failedSide"], "new")
        self.assertEqual(self.rows("false", "true")[0]["failedSide"], "base")
        self.assertEqual(self.rows("false", "false", status=1)[0]["failedSide"], "both")
        (self.folder / "limits.txt").write_text("spend <= 1 ms\n")
        self.rows("false", "spend 2000", "--limits", "limits.txt", status=3)
        self.rows("no-such-program", "true", status=2)
        self.assertIn("statuses-differ", ids_of(self.rows("true", "false", "--ignore-failure", "-i", "3")[0]))

    def test_a_total_budget_beats_the_usual_pairs_but_not_those_asked_for(self):
        (row,) = self.rows("spend 1000", "spend 2000", "--total-budget", "1ns", status=2)
        self.assertEqual((row["verdict"], len(row["pairs"])), ("unresolved", 0))
        self.assertIn("too little time", row["note"])
        self.rows("spend 1000", "spend 2000", "--total-budget", "1ns", "--min-pairs", "3", status=3)

    @unittest.skipUnless(shutil.which("valgrind"), "needs Valgrind")
    def test_a_count_that_fails_gives_a_failed_row(self):
        shuns_valgrind = "case $LD_PRELOAD in *vgpreload*) exit 1; esac"
        counting = ["-prof", "icount", "--metric", "icount.norm", "--shell", "sh", "-i", "3"]
        rows = self.rows(":", shuns_valgrind, *counting, status=1)
        self.assertEqual((rows[0]["metric"], rows[0]["failedSide"]), ("icount.norm", "new"))

    def test_options_that_do_not_fit_are_refused(self):
        both = ["compare", "--base-command", "true", "--new-command", "true"]
        self.assert_refused(both[:3], "go together")
        self.assert_refused([*both, "stray"], "in quotes")
        self.assert_refused([*both, "--jobs", "2"], "not available for whole commands")
        self.assert_refused([*both, "-r", "1s"], "--budget")
        self.assert_refused([*both, "-i", "2"], "at least 3")
        self.assert_refused(["compare", "a.so", "b.so", "--prepare", "true"], "is for whole commands")


def tool(cost):
    return {"tool.c": f'#include <unistd.h>\nint main(void) {{ return execlp("spend", "spend", "{cost}", NULL); }}\n'}


class Revisions(FakeTimeCase, RepositoryCase, ProjectCase):
    def begin(self, files):
        self.git("init", "-b", "main")
        return self.commit(files)

    def document(self, *arguments, status=0):
        done = self.run_in(self.project, *arguments, "--min-pairs", "3", "--budget", "1ms", "-rff", "-", status=status)
        return strict_json(done.stdout)

    def test_gate_builds_a_cmake_project_that_has_no_benchmarks(self):
        self.begin({"CMakeLists.txt": cmake_lists("add_executable(tool tool.c)", "C"), **tool(1000)})
        self.write(tool(1100))
        spellings = ["tool", "./tool", "build/tool", "{build}/tool"]
        options = [word for text in spellings for word in ("--command", text)]
        rows = self.document("gate", *options, status=3)["comparisons"]
        self.assertEqual({row["benchmark"]: row["verdict"] for row in rows}, dict.fromkeys(spellings, "slower"))
        self.assertAlmostEqual(rows[0]["change"], 0.1)

    def test_bisect_and_history_with_a_build_command(self):
        first = self.begin({"benchrun.ini": "build = cc tool.c -o tool\ncommand = ./tool\nlayouts = 4\n", **tool(1000)})
        self.commit({"notes.md": "a"})
        culprit = self.commit(tool(1200))
        self.commit({"notes.md": "b"})
        found = self.document("bisect", f"{first}..HEAD", status=3)
        self.assertEqual([each["commit"] for each in found["culprits"]], [culprit])
        (series,) = self.document("history", f"{first}..HEAD")["history"]["series"]
        self.assertEqual([round(value["change"], 3) for value in series["values"]], [0, 0, 0.2, 0.2])

    def test_scripts_need_no_build_and_each_tree_has_its_setup(self):
        self.begin({"cost": "1000", "run.sh": "spend $(cat made)"})
        self.write({"cost": "900", "limits.txt": "start <= 0.5 ms\n"})
        gate = ["gate", "--command", "sh run.sh", "--name", "start", "--setup", "cp cost made"]
        (row,) = self.document(*gate, "--limits", "limits.txt", status=3)["comparisons"]
        self.assertEqual((row["verdict"], ids_of(row)), ("faster", ["limit-exceeded"]))
        self.assertFalse((self.project / "made").exists())

    def test_a_command_from_outside_the_revisions_is_pointed_out(self):
        self.begin({"notes.md": "a"})
        self.assertIn("same-files", ids_of(self.document("gate", "--command", "spend 10")["comparisons"][0]))
        self.assertIn("on both sides", self.refusal("gate", "--command", f"'{self.project}/tool'"))
        self.assertIn("needs a shell", self.refusal("gate", "--command", "a | b", "--build", "false"))
        self.assertIn("goes in quotes", self.refusal("gate", "--command", "tool", "--version"))

    def test_a_side_that_runs_an_installed_copy_is_pointed_out(self):
        self.begin({"benchrun.ini": "build = cc tool.c -o $(cat name)\n", "name": "other", **tool(1000)})
        installed = self.folder / "installed"
        installed.mkdir()
        shutil.copy(self.tools / "spend", installed / "tool")
        self.write({"name": "tool"})
        path = f"PATH={installed}:{self.tools}:/usr/bin:/bin"
        (row,) = self.document("gate", "--command", "tool 1000", "--env", path)["comparisons"]
        self.assertEqual(ids_of(row), ["installed-program"])
