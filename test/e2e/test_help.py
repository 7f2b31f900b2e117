"""Help: one screen for each command's task, then the options that it takes and no others."""

import os
import pty
import re
import shlex
import shutil
import subprocess

from harness import BENCHRUN, Case, plugin

COMMANDS = ["gate", "bisect", "history", "compare", "run", "exec", "build", "report", "limits"]


def listed(text):
    """Each option of a reference part, with the name of its value or an empty string."""
    reference = text[text.index("with their defaults") :]
    return dict(re.findall(r"^  (?:-\w+, )?(--[\w-]+)(?: (\S+))?", reference, re.MULTILINE))


class Help(Case):
    def on_terminal(self, *arguments):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        with subprocess.Popen([BENCHRUN, *arguments], stdout=theirs, cwd=self.folder) as host:
            os.close(theirs)
            shown = b""
            try:
                while more := os.read(ours, 65536):
                    shown += more
            except OSError:  # the terminal has closed
                pass
        self.assertEqual(host.returncode, 0)
        return shown.decode().replace("\r\n", "\n")

    def assert_one_screen(self, text):
        self.assertLess(len(text.splitlines()), 24, text)  # the prompt takes a line too
        self.assertLessEqual(max(map(len, text.splitlines())), 80, text)

    def test_a_newcomer_learns_what_it_is_for_and_its_commands(self):
        alone = self.benchrun(status=2)
        self.assertEqual(alone.stdout, "")
        for text in alone.stderr, *map(self.on_terminal, ("-h", "--help", "help")):
            self.assert_one_screen(text)
            self.assertIn("performance gate for C and C++ projects", text.splitlines()[0])
            self.assertEqual(re.findall(r"^  (\w+)   ", text, re.MULTILINE), COMMANDS)

    def test_each_command_has_its_task_on_one_screen_before_the_rest(self):
        for command in COMMANDS:
            screen = self.on_terminal(command, "-h")
            self.assert_one_screen(screen)
            self.assertRegex(screen, rf"(?s)^Usage: benchrun \[?{command}.*Examples:.*Main options:.*{command} --help\n$")
            whole = self.benchrun(command, "-h").stdout
            self.assertTrue(whole.startswith(screen[: screen.index("More options")]))
            self.assertLessEqual(max(map(len, whole.splitlines())), 80, command)
            self.assertEqual(self.on_terminal(command, "--help"), whole)
            self.assertEqual(self.benchrun("help", command).stdout, whole)
            # Options are checked before help is given, so these show that the first screen is true.
            for example in re.findall(r"^  benchrun (.*)", screen, re.MULTILINE):
                self.benchrun(*shlex.split(example), "-h")
            for option in re.findall(r"^  (-[\w-]+)", screen, re.MULTILINE):
                self.assertRegex(whole[whole.index("More options") :], rf"\n  {option}[ ,\n]")
        self.assertEqual(self.benchrun("a.so", "-h").stdout, self.benchrun("run", "-h").stdout)
        self.assertIn("'gates' is no command", self.benchrun("help", "gates", status=2).stderr)

    def test_a_command_lists_exactly_the_options_that_it_takes(self):
        every = listed(self.benchrun("-h").stdout)
        self.assertGreater(len(every), 80)
        for command in COMMANDS[1:]:
            own = listed(self.benchrun(command, "-h").stdout)
            for option, value in every.items():
                done = self.benchrun(command, option, *(["1"] if value else []), "--version", status=None)
                self.assertEqual("does not apply" not in done.stderr, option in own, f"{command} {option}")

    def test_the_gate_lists_what_a_maintainer_needs_and_points_to_the_rest(self):
        text = self.benchrun("gate", "-h").stdout
        self.assertLess(len(listed(text)), 30)
        self.assertLessEqual({"--accept", "--fail-on", "--all", "--figure"}, set(listed(text)))
        self.assertIn("man benchrun", text)
        for option, value in listed(text).items():
            done = self.benchrun("gate", option, *(["1"] if value else []), "--version", status=None)
            self.assertNotIn("does not apply", done.stderr)

    def test_an_option_has_the_words_and_the_default_of_its_command(self):
        def words(command, option):
            text = " ".join(self.benchrun(command, "-h").stdout.split("More options")[1].split())
            return re.search(rf"{option} \S+ (.*?) -", text)[1]

        self.assertIn("(5;", words("run", "--iterations"))
        self.assertIn("(1)", words("compare", "--iterations"))
        self.assertIn("command", words("exec", "--iterations"))
        self.assertIn("limits", words("limits", "--output"))
        self.assertNotIn("limits", words("report", "--output"))

    def test_the_word_run_may_be_given(self):
        self.assertEqual(self.benchrun("run", plugin("timed"), "-l").stdout, self.benchrun(plugin("timed"), "-l").stdout)

    def test_a_plugin_or_folder_with_the_name_of_a_command_is_run_only_as_a_path(self):
        names = self.benchrun(plugin("timed"), "-l").stdout
        for word in "gate", "bisect", "history", "exec", "build":
            path = self.folder / word
            path.mkdir()
            shutil.copy(plugin("timed"), path)
            self.assert_refused([word, "-l"], f"does not apply to benchrun {word}", f"write {word}/")
            self.assertEqual(self.benchrun(f"{word}/", "-l").stdout, names)
            shutil.rmtree(path)
            shutil.copy(plugin("timed"), path)
            self.assert_refused([word, "-l"], f"does not apply to benchrun {word}")
            self.assertEqual(self.benchrun(f"./{word}", "-l").stdout, names)
