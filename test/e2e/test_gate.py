"""`benchrun gate`, on real repositories."""

import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import time
import unittest
from xml.etree import ElementTree

from harness import BENCHRUN, BUILD, NO_EXPLAIN_IF_SANITIZED, SOURCE
from projects import BROKEN, FEW_PAIRS, TIMED, TIMED_CMAKE, TIMED_MAKEFILE, RepositoryCase, cost

WITH_CMAKE = {"CMakeLists.txt": TIMED_CMAKE, "benchrun.ini": "", "Makefile": ""}

ACTIONLINT = shutil.which("actionlint") or shutil.which(BUILD / "tools/bin/actionlint")


class GateCase(RepositoryCase):
    def change(self, *arguments, status=3, **options):
        """In percent, of the benchmark `work`."""
        (row,) = self.measure("gate", "work", *arguments, status=status, **options)["comparisons"]
        return round(100 * row["change"], 2)

    def branch(self, files, subject="Change"):
        self.git("checkout", "-b", "topic")
        return self.commit(files, subject)

    def mend(self, message, folder):
        self.execute("env", "-C", folder, "sh", "-c", re.search(r"To fetch [^:]*: (.*)", message)[1])

    def entries(self):
        return sorted(self.cache.glob("benchrun/*/tree-*"))


class Sides(GateCase):
    def test_the_working_tree_against_the_merge_base_with_no_trace(self):
        base = self.start(WITH_CMAKE)
        self.commit(cost(300))
        self.git("checkout", "-b", "topic", base)
        self.commit({"README.md": "news"})
        self.write({"cost.c": '#include "new.h"\n', "new.h": cost(110)["cost.c"]})
        before = self.snapshot()

        document = self.measure("gate", status=3)
        verdicts = [(row["benchmark"], row["verdict"], round(row["change"], 4)) for row in document["comparisons"]]
        self.assertEqual(verdicts, [("work", "slower", 0.1), ("steady", "unaffected", 0)])
        self.assertEqual(document["benchrun"]["tags"], {"base": base})
        self.assertEqual(self.snapshot(), before)

        self.write({"new.h": cost(90)["cost.c"]})
        (self.project / "inside").mkdir()
        self.assertEqual(self.change(status=0, folder=self.project / "inside"), -10)

    def test_each_side_has_its_own_data_and_libraries(self):
        makefile = (
            "timed.so: timed.c libcost.so\n\tcc -O1 -shared -fPIC timed.c -L. -lcost -o $@\n"
            "libcost.so: cost.c\n\tcc -O1 -shared -fPIC cost.c -o $@\n"
        )
        self.start({"Makefile": makefile, "data.txt": "0"})
        self.execute("make", "-C", self.project, env={"CPATH": str(SOURCE / "plugin-api/include")})
        self.write({"data.txt": "20000", **cost(110)})
        self.assertEqual(self.change(env={"LD_LIBRARY_PATH": str(self.project)}), 30)

    def test_a_header_that_the_makefile_does_not_know(self):
        self.start({"cost.c": '#include "cost.h"\n', "cost.h": cost(100)["cost.c"]})
        self.assertEqual(self.change(status=0), 0)
        self.write({"cost.h": cost(110)["cost.c"]})
        self.assertEqual(self.change(), 10)

    def test_a_suite_that_is_no_longer_built_is_removed(self):
        self.start({"Makefile": "all: $(patsubst %.c,%.so,$(wildcard t*.c))\n%.so: %.c\n\tcc -shared -fPIC $< cost.c -o $@"})
        self.commit({"two.c": TIMED.replace('"work"', '"a"').replace('"steady"', '"b"')})
        self.assertEqual(self.change(status=0), 0)
        (self.project / "two.c").unlink()
        self.assertEqual([row["benchmark"] for row in self.measure("gate", "^[ab]$")["removed"]], ["a", "b"])

    def test_submodules_come_from_the_checkout(self):
        library = self.folder / "library"
        self.execute("git", "init", "-b", "main", library)
        (library / "cost.h").write_text(cost(100)["cost.c"])
        self.git("add", ".", folder=library)
        self.git("commit", "-m", "First", folder=library)
        self.start({"cost.c": '#include "lib/cost.h"\n'})
        self.git("submodule", "add", library.as_uri(), "lib")
        self.commit({})
        library.rename(self.folder / "unreachable")
        self.write({"lib/cost.h": cost(110)["cost.c"]})
        self.assertEqual(self.change(), 10)

        self.git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
        self.git("commit", "-m", "Point at a commit that is not here")
        self.assertRegex(self.refusal("gate"), "To fetch it: git -C .*lib' fetch origin 1111")

    def test_a_base_without_benchmarks_passes(self):
        self.git("init", "-b", "main")
        self.commit({"README.md": "soon"})
        self.write({"timed.c": TIMED, "Makefile": TIMED_MAKEFILE, **cost(100)})
        document = self.measure("gate", "work", "--build", "make timed.so")
        self.assertEqual(([row["benchmark"] for row in document["added"]], document["comparisons"]), (["work"], []))

    def test_a_build_that_fails_on_either_side(self):
        self.start({"cost.c": BROKEN})
        self.assertRegex(self.refusal("gate"), r"(?s)the working tree: the build failed.*this must not be built")
        self.write(cost(100))
        self.assertRegex(self.refusal("gate"), r"(?s)[0-9a-f]{8} Change: the build failed.*this must not be built")


class Checkouts(GateCase):
    def test_a_detached_worktree_with_the_project_in_a_subfolder(self):
        self.start(prefix="native/")
        tree = self.folder / "worktree"
        self.git("worktree", "add", "--detach", tree, self.branch({"native/cost.c": cost(110)["cost.c"]}))
        self.assertEqual(self.change(folder=tree / "native"), 10)
        self.assertEqual(self.change("--project", "native", folder=tree, env={"GIT_DIR": "nowhere"}), 10)

    def test_a_shallow_clone_gets_the_command_that_mends_it(self):
        self.start()
        self.branch(cost(110))
        self.git("checkout", "main")
        clone = self.folder / "clone"
        self.execute("git", "clone", "--depth=1", "--branch=topic", self.project.as_uri(), clone)
        self.assertIn("shallow", self.refusal("gate", "--against", "HEAD~", folder=clone))
        self.mend(self.refusal("gate", folder=clone), clone)
        self.assertEqual(self.change(folder=clone), 10)

    def test_a_partial_clone_fetches_nothing_unasked(self):
        self.start()
        self.commit(cost(110))
        self.git("config", "uploadpack.allowFilter", "true")
        clone = self.folder / "clone"
        self.execute("git", "clone", "--filter=blob:none", self.project.as_uri(), clone)
        self.mend(self.refusal("gate", "--against", "HEAD~", folder=clone), clone)
        self.assertEqual(self.change("--against", "HEAD~", folder=clone), 10)

    def test_what_is_refused_before_any_build(self):
        self.assertIn("as a git checkout", self.refusal("gate", env={"GIT_CEILING_DIRECTORIES": str(self.folder)}))
        self.start()
        self.assertIn("no revision '--all'", self.refusal("gate", "--against=--all"))
        self.assertIn("nowhere", self.refusal("gate", "-rff", "nowhere/result.json"))
        self.git("branch", "-m", "other")
        self.assertIn("--against REV", self.refusal("gate"))
        self.assertEqual(self.entries(), [])


class Cache(GateCase):
    def test_entries_in_use_are_left_alone_and_the_rest_is_bounded(self):
        self.start()
        self.write(cost(110))
        self.change()
        used = self.entries()[0]
        lock = os.open(used, os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        self.write(cost(120))
        self.assertEqual(self.change(), 20)
        self.assertEqual((len(self.entries()), (used / "src/cost.c").read_text()), (3, cost(110)["cost.c"]))
        self.benchrun("gate", "--clear-cache")
        self.assertEqual(self.entries(), [used])
        os.close(lock)

        self.run_in(self.project, "build", env={"BENCHRUN_CACHE_MB": "0"})
        self.assertEqual(self.entries(), [])

    def test_a_call_that_is_stopped_or_killed_spoils_nothing(self):
        started = self.folder / "started"
        self.start({"benchrun.ini": 'build = [ -z "$STALL" ] || { echo $$ > "$STALL"; exec sleep 600; }; make\n'})
        self.write(cost(110))
        before = self.snapshot()
        environment = {**os.environ, "XDG_CACHE_HOME": str(self.cache), "STALL": str(started)}
        for number, status in (signal.SIGINT, 130), (signal.SIGKILL, -9):
            command = [BENCHRUN, "gate", "--against", "HEAD"]
            with subprocess.Popen(command, cwd=self.project, env=environment, stderr=subprocess.DEVNULL) as gate:
                while gate.poll() is None and not started.exists():
                    time.sleep(0.01)
                gate.send_signal(number)
                self.assertEqual(gate.wait(), status)
            started.unlink()
        self.assertEqual(self.snapshot(), before)
        self.assertEqual(self.change(), 10)


class ProjectFile(GateCase):
    def test_nothing_in_it_is_lost_in_silence(self):
        self.start()
        for text, cause in [
            ("# Ours\rbuild = make\rthreshold = much\r", "threshold"),
            ("build = make COLOUR=#fff\n", "cannot hold '#'"),
            ("#" * (1 << 20) + "\n", "larger than 1 MiB"),
        ]:
            self.write({"benchrun.ini": text})
            self.assertIn(cause, self.refusal("gate"))

    def test_the_command_line_wins(self):
        self.start()
        lines = ["\ufeff# Ours", "; also a comment", 'build = "make"', "threshold = 1", "[gate]", "threshold = 20%"]
        self.write({"benchrun.ini": "\r\n".join(lines), **cost(110)})
        self.change(status=0)
        self.change("--threshold", "5")

    def test_mistakes_name_the_file_and_only_building_reads_it(self):
        self.start()
        for text, cause in (
            ("treshold = 5", "unknown option 'treshold'"),
            ("threshold = much", "threshold: "),
            ("threshold", "invalid line"),
            ("[run]\nforks = 1", r"\[run\] is no command"),
            ("budget = 1s\nbudget = 2s", "more than once"),
        ):
            self.write({"benchrun.ini": text})
            self.assertRegex(self.refusal("gate"), "benchrun.ini: .*" + cause)
        self.assertNotIn("benchrun.ini", self.refusal("missing.so"))


class Services(GateCase):
    def test_github_finds_the_base_and_gets_a_summary(self):
        self.start()
        topic = self.branch(cost(110))
        self.git("checkout", "main")
        target = self.commit({"data.txt": "100000"}, "##[error]<img src=x> @someone")
        self.git("checkout", "-b", "trial")
        self.git("merge", "--no-edit", "topic")
        clone = self.folder / "clone"
        self.execute("git", "clone", "--depth=1", self.project.as_uri(), clone)
        (self.folder / "event.json").write_text(json.dumps({"pull_request": {"head": {"sha": topic}}}))
        summary = self.folder / "summary.md"
        summary.write_text("earlier\n")
        job = {
            "GITHUB_SHA": self.git("rev-parse", "HEAD"),
            "GITHUB_BASE_REF": "main",
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_STEP_SUMMARY": str(summary),
        }
        message = self.refusal("gate", folder=clone, env={**job, "GIT_ALLOW_PROTOCOL": "none"})
        self.assertIn(f"git fetch --depth=1 origin {target}", message)

        # The action's own steps, apart from building benchrun.
        steps = re.findall(r"run: \|\n((?: {8}.*\n)+)", (SOURCE / "action.yml").read_text())
        arguments = "\n".join(["work", *FEW_PAIRS, *NO_EXPLAIN_IF_SANITIZED])
        job |= {"ARGUMENTS": arguments, "PATH": f"{BENCHRUN.parent}:{os.environ['PATH']}"}
        done = self.execute("env", "-C", clone, "bash", "-ec", "".join(steps), env=job, status=3)
        self.assertNotIn("##[", done.stderr)
        self.assertRegex(summary.read_text(), r"(?s)^earlier\n.*`work`.*\+5\.00%.*\*\*slower\*\*")

    def test_gitlab_names_the_base_and_gets_junit(self):
        base = self.start()
        head = self.commit(cost(110))
        job = {"CI_COMMIT_SHA": head, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
        options = [*FEW_PAIRS, *NO_EXPLAIN_IF_SANITIZED, "-rf", "junit", "-rff", "-"]
        done = self.run_in(self.project, "gate", *options, env=job, status=3)
        (suite,) = ElementTree.fromstring(done.stdout)
        self.assertEqual((suite.get("tests"), suite.get("failures"), suite.get("errors")), ("2", "1", "0"))
        self.assertRegex(suite.find("testcase[failure]").get("name"), "^work")
        self.assertRegex(suite.find("testcase/failure").get("message"), r"^slower \+10\.0")

    @unittest.skipUnless(ACTIONLINT, "needs actionlint, which scripts/test installs")
    def test_the_action_and_the_workflows_of_the_manual_pass_actionlint(self):
        pages = "".join((SOURCE / "docs" / page).read_text() for page in ("gating.md", "pull-requests.md"))
        workflows = re.findall(r"```yaml\n((?:name|on):.*?)```", pages, re.DOTALL)
        self.assertEqual(len(workflows), 2)
        for number, workflow in enumerate(workflows):
            self.write({f".github/workflows/{number}.yml": re.sub(r"uses: OWNER\S*", "uses: ./", workflow)})
        self.write({name: (SOURCE / name).read_text() for name in ("action.yml", ".github/workflows/release.yml")})
        self.git("init")
        self.execute("env", "-C", self.project, ACTIONLINT)
