"""Every command in a `console` block of the manual runs, and prints the table that the page shows.

They run in the repository of scripts/make-example. A block of code whose first line is a comment with a file's name is
saved there first.
"""

import os
import re

from harness import BENCHRUN, SOURCE, unsanitized
from projects import ProjectCase
from test_docs import FENCED, MANUAL

TASKS = ("gating", "explaining", "bisecting", "comparing", "writing-benchmarks", "timing-commands", "large-suites", "limits")


def transcripts(page):
    """Each command, with the lines under it."""
    for language, text in FENCED.findall(page.read_text(encoding="utf-8")):
        if language == "console":
            for entry in re.split(r"^\$ ", text.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, *shown = entry.splitlines()
                yield command, shown


def table_names(shown):
    """The first word of each line of the table, which no load on the machine can change."""
    table = re.search(r"^Benchmark .*?(?=^$|\Z)", "\n".join(shown), re.MULTILINE | re.DOTALL)
    return [line.split()[0] for line in table[0].splitlines() if line != "..."] if table else []


class Manual(ProjectCase):
    def test_each_task_opens_with_a_command_and_what_it_prints(self):
        for task in TASKS:
            with self.subTest(task):
                page = SOURCE / "docs" / f"{task}.md"
                self.assertIn("```console", page.read_text(encoding="utf-8").split("\n## ")[0])
                self.assertTrue(any(shown for _, shown in transcripts(page)))

    @unsanitized("the commands are those of other tests, at full length")
    def test_the_commands_print_what_is_shown(self):
        words = self.folder / "words"
        self.execute(SOURCE / "scripts" / "make-example", words)
        installed = {"PATH": f"{BENCHRUN.parent}:{os.environ['PATH']}", "CPATH": str(SOURCE / "plugin-api" / "include")}
        printed = {}
        for page in MANUAL:
            for _, text in FENCED.findall(page.read_text(encoding="utf-8")):
                if named := re.match(r"(?://|#) ([\w-]+\.\w+)\n", text):
                    (words / named[1]).write_text(text, encoding="utf-8")
            for command, shown in transcripts(page):
                with self.subTest(page=page.name, command=command):
                    if command not in printed:
                        printed[command] = self.execute("env", "-C", words, "bash", "-c", command, env=installed, status=None)
                    done = printed[command]
                    self.assertIn(done.returncode, (0, 3), done.stderr)
                    for name in table_names(shown):
                        self.assertIn(name, done.stdout)
        self.assertGreaterEqual(len(printed), len(TASKS))
