"""What GCC and Clang make of the API: its generated code, and its errors."""

import platform
import re
import unittest

from harness import INCLUDE, PLUGIN_FLAGS, SOURCE, Case, plugin, unsanitized

BUILDS = [(compiler, level) for compiler in ("g++", "clang++") for level in ("-O2", "-O3")]
STRICT = ["-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", INCLUDE]


class Barriers(Case):
    def test_every_kind_of_value_compiles_and_is_unchanged(self):
        for build in BUILDS:
            with self.subTest(build):
                self.execute(*build, *STRICT, SOURCE / "test/assembly/values.cpp", "-o", "values")
                self.execute("./values")

    def loops(self, build):
        """The instructions from the top of each timed loop to its last jump back, by the name of its body."""
        self.execute(build[0], *STRICT, *PLUGIN_FLAGS, build[1], SOURCE / "test/assembly/loops.cpp", "-o", "loops.so")
        self.listing = self.execute("objdump", "-d", "-C", "--no-show-raw-insn", "loops.so").stdout
        found = {}
        for start, body, code in re.findall(r"^(\w+) <void benchrun::detail::repeat<(.*?), Data>.*:\n((?:.+\n)+)", self.listing, re.M):
            self.assertEqual(int(start, 16) % 64, 0)
            lines = [(int(at, 16), text) for at, text in re.findall(r"^ *(\w+):\t([^<#\n]*(?:<\w+@plt>)?)", code, re.M)]
            jumps = [(int(text.split()[1], 16), at) for at, text in lines if text.startswith("j") and int(text.split()[1], 16) <= at]
            first, last = min(jumps)[0], max(at for _, at in jumps)
            found[body] = [text.strip() for at, text in lines if first <= at <= last]
        return found

    @unittest.skipUnless(platform.machine() == "x86_64", "reads x86-64 assembly")
    def test_generated_loops(self):
        for build in BUILDS:
            with self.subTest(build):
                loops = self.loops(build)

                def having(body, text):
                    return sum(text in instruction for instruction in loops[body])

                # Count and branch, and nothing else.
                for body in ("Empty", "Discarded", "Constant", "Huge"):
                    self.assertEqual(len(loops[body]), 2, (body, loops[body]))
                functions = [body for body in loops if "Direct" in body]
                self.assertEqual(len(functions), 2)
                for body in ("Returned", "Opaque", *functions):
                    self.assertEqual((having(body, "<pow@plt>"), having(body, "call")), (1, 1), loops[body])
                self.assertEqual((having("Entry", "0x4c(%r"), len(loops["Entry"])), (1, 3), loops["Entry"])
                self.assertEqual(having("Stores", ",-0x") + having("Stores", ",(%r"), 1, loops["Stores"])
                self.assertEqual(having("Hash", "imul"), 1, loops["Hash"])
                (body,) = [f for f in self.listing.split("\n\n") if "Inlined" in f.partition("\n")[0] and "<large(double)>" in f]
                self.assertEqual((body.count("<erf@plt>"), body.count("<large(double)>")), (1, 1))
                self.assertEqual(having("Called", "call"), 1)


class Api(Case):
    MISUSES = {
        "must be default-constructible": "struct S { S(int); }; ADD([](S&) {})",
        "in a cycle": "struct B; struct A { void setup(B&); }; struct B { void teardown(A&); }; ADD([](A&) {})",
        "take a state by reference": "struct S {}; ADD([](S) {})",
        "one public member function": "class S { void setup(); }; ADD([](S&) {})",
        "not overloaded and not a template": "struct S { void setup(); void setup(int&); }; ADD([](S&) {})",
        "cannot be auto": "ADD([](auto&) {})",
        "suite.add<function>(name)": "void f(); ADD(f)",
        "must be static constexpr": "struct S { benchrun::Scope scope; }; ADD([](S&) {})",
        "scope and declare_counters must be public": "class S { static constexpr auto scope = benchrun::Scope::group; }; ADD([](S&) {})",
        "declare_counters must be public": "class S { static void declare_counters(benchrun::Counters<S>&); }; ADD([](S&) {})",
        "take a fresh input by reference": "ADD(benchrun::fresh([] { return std::string(); }, [](std::string) {}))",
    }

    def test_misuse_is_a_compile_error_that_names_the_cause_first(self):
        prelude = '#include <benchrun/benchrun.hpp>\n#define ADD(...) BENCHRUN_SUITE(X, s) { s.add("x", __VA_ARGS__); }\n'
        for index, (cause, code) in enumerate(self.MISUSES.items()):
            (self.folder / f"{index}.cpp").write_text(prelude + code)
            for compiler in ("g++", "clang++"):
                with self.subTest(cause=cause, compiler=compiler):
                    done = self.execute(compiler, "-std=c++17", "-fsyntax-only", INCLUDE, f"{index}.cpp", status=1)
                    errors = [line for line in done.stderr.splitlines() if "error:" in line]
                    self.assertIn(cause, errors[0])
                    self.assertEqual(errors[1:], [])

    def test_a_plugin_of_two_files_without_exceptions_or_rtti(self):
        (self.folder / "second.cpp").write_text(
            """#include <benchrun/benchrun.hpp>
            namespace { struct State { int n = 2; void setup() { benchrun::skip("no"); } }; }
            BENCHRUN_SUITE(B, suite) { suite.add("skips", [](State&) { std::abort(); }); }"""
        )
        first = """#include <benchrun/benchrun.hpp>
            namespace { struct State { int n = 1; }; }
            BENCHRUN_SUITE(A, suite) {
              suite.add("works", [](State& s) { if (s.n != 1) std::abort(); });
              suite.add("fails", [] { benchrun::fail("on purpose"); });
            }"""
        for compiler in ("g++", "clang++"):
            library = self.compile_plugin("two", first, "second.cpp", "-std=c++20", "-fno-exceptions", "-fno-rtti", compiler=compiler)
            entries = self.by_name(library, "--smoke", status=1)
            failures = {name: entry["benchrun"].get("failure", {}).get("message") for name, entry in entries.items()}
            self.assertEqual(failures, {"A.fails": "on purpose", "A.works": None, "B.skips": None})

    def test_different_states_of_one_name_are_refused(self):
        source = '#include <benchrun/benchrun.hpp>\nstruct State { %s x; };\nBENCHRUN_SUITE(%s, s) { s.add("a", [](State&) {}); }'
        (self.folder / "second.cpp").write_text(source % ("long", "B"))
        self.assert_refused([self.compile_plugin("two", source % ("char", "A"), "second.cpp")], "states named 'State'")

    def test_a_plugin_exports_one_function_of_ours(self):
        symbols = self.execute("nm", "-D", "--defined-only", plugin("timed")).stdout.split()
        self.assertEqual([symbol for symbol in symbols if "benchrun" in symbol], ["benchrun_manifest"])

    @unsanitized("a sanitized worker needs the sanitizer's libraries")
    def test_the_worker_needs_only_libc(self):
        dynamic = self.execute("readelf", "-d", plugin("timed").parents[2] / "libexec/benchrun/benchrun-worker").stdout
        needed = set(re.findall(r"\(NEEDED\).*\[(\w+)", dynamic))
        self.assertIn("libc", needed)
        self.assertLessEqual(needed, {"libc", "libm", "libdl", "libpthread", "librt", "ld"})

    def test_the_abi_header_is_c11_and_cpp(self):
        (self.folder / "both.h").write_text("#include <benchrun/build.h>\nconst benchrun_build b = BENCHRUN_THIS_BUILD(0);\nconst void* p = &b;\n")
        for compiler in ("gcc", "clang"):
            for language, standard in (("c", "c11"), ("c++", "c++11"), ("c++", "c++20")):
                self.execute(compiler, "-x", language, *STRICT[1:], f"-std={standard}", "-fsyntax-only", "both.h")
