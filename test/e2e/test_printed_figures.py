"""Programs with a timer of their own. These print figures that follow from the library, so no time is at stake."""

from harness import strict_json, unsanitized
from projects import RepositoryCase, cmake_lists, cost

PAIRS = ["--min-pairs", "3", "--budget", "1ms"]


def printer(*lines):
    body = "".join(f"  {line};\n" for line in lines)
    return f"#include <stdio.h>\n#include <string.h>\n#include <unistd.h>\nlong cost(void);\nint main(int argc, char** argv) {{\n{body}}}\n"


TIME = 'printf("mixing : %ld ns/op\\n", cost())'
RATE = 'printf("copying: %.3f MB/s\\n", 1e8 / cost())'
STEADY = 'puts("Keys: 16 bytes\\nidle: 5.000 us/op")'


class Printed(RepositoryCase):
    def begin(self, *lines, more=None):
        makefile = "CFLAGS = -O1\nbench: bench.c cost.c\n"
        self.start({"timed.c": "", "benchrun.ini": "", "Makefile": makefile, "bench.c": printer(*lines), **(more or {})})

    def rows(self, *arguments, command="gate", status=3):
        done = self.run_in(self.project, command, *arguments, *PAIRS, "--no-explain", "-rff", "-", status=status)
        self.log = done.stderr
        self.document = strict_json(done.stdout)
        return {row["benchmark"]: row for row in self.document["comparisons"]}

    def verdicts(self, *arguments, **options):
        return {name: row["verdict"] for name, row in self.rows(*arguments, **options).items()}

    def test_each_figure_is_a_row_and_its_unit_gives_the_direction(self):
        self.begin(TIME, RATE, STEADY)
        self.write(cost(110))
        rows = self.rows()
        verdicts = {name: row["verdict"] for name, row in rows.items()}
        self.assertEqual(verdicts, {"bench: mixing": "slower", "bench: copying": "slower", "bench: idle": "same"})
        self.assertAlmostEqual(rows["bench: copying"]["change"], 0.1, places=3)
        self.assertEqual(self.verdicts("mix.ng"), {"bench: mixing": "slower"})
        self.assertIn("no program or printed figure matches", self.refusal("gate", "nothing", *PAIRS))
        self.write(cost(90))
        self.assertEqual(self.verdicts("-e", "idle", status=0), {"bench: mixing": "faster", "bench: copying": "faster"})

    def test_the_time_of_a_command_is_not_same_while_its_figure_is_slower(self):
        self.begin(TIME)
        self.write(cost(300))
        verdicts = self.verdicts("--build", "make", "--command", "./bench", "--threshold", "150")
        self.assertEqual(verdicts["./bench: mixing"], "slower")
        self.assertNotIn("same", verdicts.values())

    def test_a_figure_that_is_no_longer_printed_is_removed(self):
        self.begin(STEADY, f"if (cost() == 100000) {TIME}")
        self.write(cost(110))
        self.rows(status=0)
        self.assertEqual([row["benchmark"] for row in self.document["removed"]], ["bench: mixing"])
        self.rows("--fail-on", "removed")

    def test_too_few_digits_are_neither_same_nor_slower(self):
        self.begin('printf("sum: %ld ms/op\\n", cost() / 10000)')
        self.write(cost(108))
        row = self.rows(status=0)["bench: sum"]
        self.assertEqual(row["verdict"], "unresolved")
        self.assertIn("too few digits", row["note"])

    def test_numbers_in_a_label_may_vary(self):
        self.begin('printf("run %d: %ld ns/op\\n", getpid(), cost())')
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"bench: run N": "slower"})

    def test_a_result_in_a_label_does_not_part_the_sides(self):
        self.begin('printf("packed to %ld bytes: %ld ns/op\\n", cost() / 7, cost())')
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"bench: packed to N bytes": "slower"})

    def test_a_plain_time_whose_label_has_another_number_can_only_be_slower(self):
        self.begin('printf("packed to %ld bytes: %ld ns\\n", cost() / 7, cost())', STEADY)
        self.write(cost(110))
        self.assertEqual(self.verdicts()["bench: packed to N bytes"], "slower")
        self.write(cost(50))
        self.assertEqual(self.verdicts(status=0)["bench: packed to N bytes"], "unresolved")

    def test_a_figure_that_only_the_change_makes_unusable_is_newly_skipped(self):
        self.begin('printf("did %d: %ld ns\\n", cost() == 100000 ? 1 : getpid(), cost())', STEADY)
        self.write(cost(110))
        self.assertTrue(self.rows("--fail-on", "skipped")["bench: did N"]["newlySkipped"])

    def test_the_makefile_gives_a_program_its_arguments(self):
        makefile = "timer: bench.c cost.c\n\t$(CC) $^ -o $@\n.PHONY: bench\nbench: timer\n\t./timer --full\n"
        self.begin("if (argc < 2) return 1", TIME, more={"Makefile": makefile})
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"timer: mixing": "slower"})

    def test_a_program_whose_numbers_were_not_read_does_not_pass_by_its_time(self):
        self.begin("usleep(20000)", 'printf("pid %d\\nticks %ld\\n", getpid(), cost())')
        self.write(cost(3000))
        options = ["gate", "--no-explain", "--threshold", "1000", "--min-pairs", "12", "--budget", "1ms"]
        self.assertIn("not checked", self.run_in(self.project, *options, status=2).stderr)
        self.assertEqual(self.verdicts("--figure", r"(?<name>ticks) (?<value>\d+)"), {"bench: ticks": "slower"})
        self.assertIn("--figure matches nothing", self.refusal("gate", *PAIRS, "--figure", r"x(?<value>\d)"))

    def test_programs_that_do_not_end_well_are_listed_with_a_command(self):
        body = "".join(f"add_executable({name} {name}.c cost.c)\n" for name in ("bench", "picky_bench", "tool"))
        body += "configure_file(cost.c beside.txt)"
        files = {"CMakeLists.txt": cmake_lists(body, "C"), "Makefile": "", "tool.c": "#error no benchmark\n"}
        self.begin('if (access("beside.txt", F_OK)) return 1', TIME, more={**files, "picky_bench.c": printer("return 2")})
        self.write(cost(110))
        rows = self.rows()
        self.assertEqual({name: row["verdict"] for name, row in rows.items()}, {"bench: mixing": "slower", "picky_bench": "failed"})
        self.assertIn("benchrun gate --command '{build}/picky_bench'", rows["picky_bench"]["note"])

    def test_a_program_that_would_run_without_its_data_gets_it(self):
        body = "add_executable(bench bench.c cost.c)\nconfigure_file(cost.c beside.txt)"
        files = {"CMakeLists.txt": cmake_lists(body, "C"), "Makefile": ""}
        self.begin('printf("read: %ld ns/op\\n", access("beside.txt", F_OK) ? 1000 : cost())', more=files)
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"bench: read": "slower"})

    def test_a_program_that_holds_the_pattern_is_given_it(self):
        self.begin('if (argc < 2 || strcmp(argv[1], "mixing")) return 1', TIME)
        self.write(cost(110))
        self.assertEqual(self.verdicts("mixing"), {"bench: mixing": "slower"})

    def test_a_program_that_holds_an_option_for_the_pattern_is_given_that(self):
        self.begin('if (argc < 2 || !strstr(argv[1], "--bench=")) return 1', TIME)
        self.write(cost(110))
        self.assertEqual(self.verdicts("mixing"), {"bench: mixing": "slower"})

    def test_bisect_follows_a_figure(self):
        self.begin(TIME, STEADY)
        culprit = self.commit(cost(110))
        self.commit({"NOTES": ""})
        self.rows("HEAD~2..HEAD", command="bisect")
        self.assertEqual([(found["commit"], found["benchmark"]) for found in self.document["culprits"]], [(culprit, "bench: mixing")])

    def test_exec_records_figures(self):
        entry = self.result("exec", "echo sum 12 ticks", "-i", "3", "--figure", r"(?<name>\w+) (?<value>\d+) (?<unit>\w+)")
        self.assertEqual(entry["secondaryMetrics"]["sum"]["score"], 12)

    @unsanitized("samples another program")
    def test_a_command_is_explained_by_its_function_and_line(self):
        spin = "long cost(void) {\n  for (volatile long i = 0; i < %d; i += 1) {}\n  return %d;\n}\n"
        self.begin(TIME, more={"cost.c": spin % (2_000_000, 1000)})
        self.write({"cost.c": spin % (20_000_000, 10_000)})
        done = self.run_in(self.project, "gate", *PAIRS, status=3)
        if "perf events are not available" in done.stdout:
            self.skipTest("needs perf events")
        self.assertRegex(done.stdout, r"bench: mixing .*: slower by \+900.* in cost at cost.c:2")
        self.assertIn("extra time is in cost", done.stdout)
