"""A bare gate finds the benchmarks, and sets aside what cannot be measured on either side."""

import re

from harness import BENCHRUN
from projects import BROKEN, FEW_PAIRS, TIMED, RepositoryCase, cmake_lists, cost

BARE = {"Makefile": "", "benchrun.ini": ""}
OTHER = TIMED.replace('"work"', '"other work"').replace('"steady"', '"other steady"')
FAILING = TIMED.replace("spend(c, 50000);", 'c->fail(c, "no data file");')


def plugin_target(name, sources="cost.c"):
    return f"add_library({name} MODULE {name}.c {sources})\ntarget_link_libraries({name} benchrun::api)\n"


def with_plugins(*names):
    return {**BARE, "CMakeLists.txt": cmake_lists("find_package(benchrun REQUIRED)\n" + "".join(map(plugin_target, names)), "C")}


class FindingCase(RepositoryCase):
    def verdicts(self, *arguments, status=3):
        self.document = self.measure("gate", *arguments, status=status)
        return {row["benchmark"]: row["verdict"] for row in self.document["comparisons"]}


class Finding(FindingCase):
    def test_the_lines_that_it_prints_pin_what_it_chose(self):
        body = "option(LINK_BENCH_STATIC \"\" OFF)\noption(DEV \"\" OFF)\nif(DEV)\noption(MORE \"\" OFF)\nendif()\n"
        body += f"if(MORE)\nfind_package(benchrun REQUIRED)\n{plugin_target('timed')}endif()"
        self.start({**BARE, "CMakeLists.txt": cmake_lists(body, "C")})
        self.write(cost(110))
        self.assertEqual(self.verdicts()["work"], "slower")
        lines = re.findall(r"^  (cmake-arg = .*)", self.log, re.MULTILINE)
        self.assertEqual(lines, ["cmake-arg = -DDEV=ON", "cmake-arg = -DMORE=ON"])
        self.write({"benchrun.ini": "\n".join(lines)})
        self.assertEqual(self.verdicts()["work"], "slower")
        self.assertNotIn("Chosen", self.log)
        self.assertNotIn(str(self.cache), self.refusal("gate", "--cmake-arg=-DMORE=OFF"))

    def test_a_project_of_its_own_finds_its_own_sides_library(self):
        outer = """add_library(cost STATIC cost.c)
        set_target_properties(cost PROPERTIES POSITION_INDEPENDENT_CODE ON)
        install(TARGETS cost EXPORT all)
        install(EXPORT all FILE user-config.cmake DESTINATION lib/cmake/user)"""
        inner = "find_package(user REQUIRED)\nfind_package(benchrun REQUIRED)\n" + plugin_target("timed", "")
        inner += "target_link_libraries(timed cost)"
        files = {"CMakeLists.txt": cmake_lists(outer, "C"), "a/b/CMakeLists.txt": cmake_lists(inner, "C")}
        self.start({**BARE, **files, "timed.c": "", "a/b/timed.c": TIMED})
        self.write(cost(110))
        self.assertEqual(self.verdicts()["work"], "slower")
        self.assertIn("cmake-arg = -Sa/b", self.log)

    def test_make_and_meson(self):
        self.start({"benchrun.ini": "", "Makefile": "all:\nbench: timed.c cost.c\n\t$(CC) -shared -fPIC $^ -o timed.so\n"})
        self.write(cost(110))
        self.assertEqual(self.verdicts()["work"], "slower")
        self.assertIn("build = make -k bench", self.log)
        meson = "project('p', 'c')\nif get_option('more')\nshared_module('timed', 'timed.c', 'cost.c')\nendif\n"
        (self.project / "Makefile").unlink()
        self.commit({"meson.build": meson, "meson_options.txt": "option('more', type: 'boolean', value: false)", **cost(100)})
        self.write(cost(110))
        self.assertEqual(self.verdicts()["work"], "slower")
        self.assertIn("-Dmore=true", self.log)

    def test_a_hint_works_when_it_is_pasted(self):
        body = 'option(P_TESTS "" OFF)\nset(file ${P_TESTS}.txt)\ninclude(${file} OPTIONAL)'
        files = {"CMakeLists.txt": cmake_lists(body, "C"), "ON.txt": "find_package(benchrun REQUIRED)\n" + plugin_target("timed")}
        self.start({**BARE, **files})
        self.write(cost(110))
        hint = re.search(r"^  (benchrun gate .*)", self.refusal("gate", *FEW_PAIRS, "--no-explain"), re.MULTILINE)[1]
        self.execute("env", "-C", self.project, "sh", "-c", f"{BENCHRUN.parent}/{hint}", status=3)


class SettingAside(FindingCase):
    def test_a_program_that_compiles_on_neither_side(self):
        self.start({**with_plugins("timed", "broken"), "broken.c": BROKEN})
        self.write({**cost(110), "broken.c": "// A line more.\n" + BROKEN})
        self.assertEqual(self.verdicts(), {"broken": "failed", "work": "slower", "steady": "unaffected"})
        self.write({**cost(100), "broken.c": BROKEN})
        self.verdicts(status=0)
        self.assertTrue(self.document["comparisons"][0]["setAside"])
        self.verdicts("--strict", status=1)
        self.assertIn("must not be built", self.refusal("gate", "--target", "broken"))
        self.write({"broken.c": "#error another fault\n"})
        self.assertIn("another fault", self.refusal("gate"))

    def test_what_only_the_change_breaks_fails(self):
        self.start({**with_plugins("timed", "other"), "other.c": OTHER})
        self.write({"other.c": BROKEN})
        self.assertIn("must not be built", self.refusal("gate"))
        self.write({"other.c": OTHER + "#include <stdlib.h>\n__attribute__((constructor)) void leave(void) { exit(1); }"})
        self.assertIn("cannot load", self.refusal("gate", *FEW_PAIRS))

    def test_a_program_that_starts_on_neither_side(self):
        leaves = "#include <stdlib.h>\n__attribute__((constructor)) void leave(void) { exit(1); }"
        self.start({**with_plugins("timed", "other"), "other.c": OTHER + leaves})
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"libother.so": "failed", "work": "slower", "steady": "unaffected"})

    def test_a_benchmark_that_fails_alike_fails_only_if_it_is_named_or_the_last(self):
        self.start({"timed.c": FAILING})
        self.write(cost(110))
        self.assertEqual(self.verdicts(), {"steady": "failed", "work": "slower"})
        self.write(cost(100.5))
        done = self.run_in(self.project, "gate", *FEW_PAIRS, "-rff", self.folder / "saved.json")
        self.assertRegex(done.stdout, r"Not checked\n  steady .*no data file")
        self.benchrun("report", "saved.json")
        self.verdicts("steady", "work", status=1)
        self.verdicts("-e", "work", status=1)
        self.write({"timed.c": FAILING.replace("no data file", "a wrong sum")})
        self.verdicts(status=1)
