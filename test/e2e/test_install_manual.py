"""The manual page and the completion scripts, through the programs that read them."""

import re
import shutil
import unittest

from harness import BUILD, Case
from test_help import COMMANDS, listed

FOLDER = BUILD / "runner" / "options" / "manual"


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"needs {program}")


class ManualPage(Case):
    @needs("man")
    def test_it_renders_cleanly_and_agrees_with_the_help(self):
        plain = {"LC_ALL": "C", "MANWIDTH": "200"}
        page = self.execute("man", "--warnings", "--no-justification", "-l", FOLDER / "benchrun.1", env=plain)
        self.assertEqual(page.stderr, "")
        options = re.findall(r"^  ((?:-\w+, )?--[\w-]+)", self.benchrun("-h").stdout, re.MULTILINE)
        self.assertIn("-wi, --warmup-iterations", options)
        for option in options:
            self.assertIn(option, page.stdout)
        sections = dict(re.findall(r"(?s)\n   (\w+)\n(.*?All options:.*?)\n(?=\n)", page.stdout))
        self.assertCountEqual(sections, COMMANDS)
        for command, section in sections.items():
            named = re.findall(r"--[\w-]+", section.split("All options:")[1])
            in_help = list(listed(self.benchrun(command, "-h").stdout))
            if command == "gate":
                self.assertLess({*in_help, "--threads"}, set(named))
            else:
                self.assertEqual(named, in_help, command)


class Completion:
    """Subclasses give complete(line): what their shell offers for the last word."""

    def test_options_depend_on_the_command(self):
        self.assertEqual(self.complete("benchrun x.so --fork"), {"--forks", "--fork-seed"})
        self.assertEqual(self.complete("benchrun compare --bud"), {"--budget"})
        self.assertNotIn("--base", self.complete("benchrun x.so --b"))
        self.assertIn("-wbs", self.complete("benchrun x.so -wb"))

    def test_only_the_first_word_is_the_command(self):
        self.assertEqual(self.complete("benchrun gate --target build --aga"), {"--against"})
        self.assertEqual(self.complete("benchrun report gate --aga"), set())
        self.assertEqual(self.complete("benchrun run x.so --smo"), {"--smoke"})
        self.assertEqual(self.complete("benchrun limits --he"), {"--help", "--headroom"})

    def test_each_command_gets_its_kind_of_argument(self):
        (self.folder / "topic.txt").touch()
        (self.folder / "tools").mkdir()
        self.execute("git", "init", "-q", "-b", "topic")
        author = "-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"
        self.execute("git", *author, "commit", "-q", "--allow-empty", "-m", "First")
        self.assertEqual(self.complete("benchrun gate to"), set())
        self.assertEqual(self.complete("benchrun gate --against to"), {"topic"})
        self.assertEqual({word.split("..")[-1] for word in self.complete("benchrun bisect v1..to")}, {"topic"})
        self.assertEqual({word.rstrip("/") for word in self.complete("benchrun build to")}, {"tools"})

    def test_values(self):
        self.assertEqual(self.complete("benchrun x.so -rf ht"), {"html"})
        self.assertEqual(self.complete("benchrun x.so --order "), {"interleaved", "sequential"})

    def test_commands_and_files(self):
        (self.folder / "repeat.so").touch()
        self.assertEqual(self.complete("benchrun rep"), {"report", "repeat.so"})
        self.assertEqual(self.complete("benchrun x.so --preload rep"), {"repeat.so"})
        self.assertEqual(self.complete("benchrun x.so -f rep"), set())


class Bash(Completion, Case):
    def complete(self, line):
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _benchrun; echo "${COMPREPLY[@]}"'
        return set(self.execute("bash", "-c", script, FOLDER / "benchrun.bash", *line.split(" ")).stdout.split())


@needs("fish")
class Fish(Completion, Case):
    def complete(self, line):
        script = "function benchrun; end; source $argv[1]; complete -C $argv[2]"
        home = {"HOME": str(self.folder), "XDG_CONFIG_HOME": str(self.folder), "XDG_DATA_HOME": str(self.folder)}
        offers = self.execute("fish", "-c", script, FOLDER / "benchrun.fish", line, env=home).stdout
        # From version 4, it also offers what only contains the letters.
        return {offer.split("\t")[0] for offer in offers.splitlines() if offer.startswith(line.split(" ")[-1])}


@needs("zsh")
class Zsh(Completion, Case):
    # Completion works only in a line editor, so a second zsh runs on a terminal and records what is offered.
    EDITOR = """
        fpath=($FOLDER $fpath); autoload compinit; compinit -u -D
        compadd() {
          local -a found
          [[ " $* " == *\\ -[OAD]\\ * ]] || { builtin compadd -O found "$@"; print -rl -- $found >>.offers }
          builtin compadd "$@"
        }
        offer() { zle complete-word; exit }
        zle -N offer; bindkey '^T' offer
        zle-line-init() { LBUFFER=$LINE; zle -U $'\\C-t' }
        zle -N zle-line-init
    """

    def complete(self, line):
        (self.folder / ".zshrc").write_text(self.EDITOR)
        offers = self.folder / ".offers"
        offers.write_text("")
        script = "zmodload zsh/zpty; zpty editor zsh -d -i; zpty -r editor; true"
        variables = {"ZDOTDIR": str(self.folder), "FOLDER": str(FOLDER), "LINE": line, "TERM": "dumb"}
        self.execute("zsh", "-f", "-c", script, env={**variables, "skip_global_compinit": "1"})
        return set(offers.read_text().split())
