"""A project elsewhere builds and runs plugins from the .deb, from a moved archive and from a git URL."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, QUICK, SOURCE, Case, score, strict_json, warning_ids

C_PLUGIN = """
#include <benchrun/abi.h>
#ifndef __OPTIMIZE__
#error not optimised
#endif
int answer(void);
const benchrun_plugin* benchrun_manifest(const benchrun_host* host) { return (void)(host->size + answer()), (void*)0; }
"""


def setUpModule():
    global PACKAGES
    folder = tempfile.TemporaryDirectory(prefix="benchrun-packages-")
    unittest.addModuleCleanup(folder.cleanup)
    PACKAGES = Path(folder.name)
    subprocess.run(["cpack", "-B", PACKAGES], cwd=BUILD, check=True, stdout=subprocess.DEVNULL)


class ProjectCase(Case):
    def unpack_archive(self):
        (archive,) = PACKAGES.glob("*.tar.gz")
        self.execute("tar", "xf", archive)
        (unpacked,) = self.folder.glob("benchrun-*")
        return unpacked.rename(self.folder / "moved here")

    def configure(self, *options, status=0):
        no_dependencies = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("Boost", "fmt", "GTest")]
        return self.execute("cmake", "-S", "project", "-B", "out", *no_dependencies, *options, status=status)

    def assert_no_trace_of_the_checkout(self):
        """Build files, compilers' dependency lists and binaries would all name a path that they use."""
        # Only at the start of a path: a checkout at /src is not named by /usr/src.
        folders = b"|".join(re.escape(os.fsencode(folder)) for folder in (SOURCE, BUILD))
        named = re.compile(rb"(?:(?<![\w.})-])|(?<=-[IL]))(?:" + folders + rb")/")
        files = [path for path in (self.folder / "out").rglob("*") if path.is_file()]
        self.assertEqual([path for path in files if named.search(path.read_bytes())], [])


class Starter(ProjectCase):
    def build_and_run(self, starter, runner, *options):
        shutil.copytree(starter, self.folder / "project")
        self.configure(*options)
        self.execute("cmake", "--build", "out")
        self.assert_no_trace_of_the_checkout()
        self.assertIn("0 tests failed out of 2", self.execute("ctest", "--test-dir", "out").stdout)
        output = self.execute(runner, "out/lookup.so", "out/existing.so", *QUICK, "-rf", "json", "-rff", "-").stdout
        entries = strict_json(output)
        self.assertEqual(len(entries), 6)
        for entry in entries:
            self.assertGreater(score(entry), 0)
            self.assertNotIn("unoptimized-build", warning_ids(entry))

    def build_and_run_installed(self, prefix):
        self.build_and_run(prefix / "share/benchrun/starter", prefix / "bin/benchrun", f"-DCMAKE_PREFIX_PATH={prefix}")

    @unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
    def test_from_the_debian_package(self):
        (package,) = PACKAGES.glob("*.deb")
        self.assertIn("libboost-program-options", self.execute("dpkg-deb", "--field", package, "Depends").stdout)
        self.execute("dpkg-deb", "--extract", package, "root")
        self.build_and_run_installed(self.folder / "root/usr")

    def test_from_a_moved_archive(self):
        prefix = self.unpack_archive()
        self.build_and_run_installed(prefix)
        # The loader would split the path of our library at its space.
        sides = ["--base-command", "true", "--new-command", "true", "-i", 3, "--fail-on", "none", "-rff", "-"]
        (row,) = strict_json(self.execute(prefix / "bin/benchrun", "compare", *sides).stdout)["comparisons"]
        self.assertEqual(len(row["pairs"]), 3)

    def test_from_a_git_url_without_boost(self):
        # A repository of the files as they are now, which need not be committed.
        origin = self.folder / "origin"
        shutil.copytree(SOURCE / "plugin-api", origin / "plugin-api")
        shutil.copy(SOURCE / "CMakeLists.txt", origin)
        git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull}
        for command in (["init", "-b", "main"], ["add", "."], ["commit", "-m", "Snapshot"]):
            self.execute(*git, *command, env=isolated)
        runner = self.unpack_archive() / "bin/benchrun"
        options = [f"-DBENCHRUN_GIT_URL={origin.as_uri()}", f"-DBENCHRUN_EXECUTABLE={runner}"]
        self.build_and_run(SOURCE / "samples" / "starter", runner, *options)


class AddPlugin(ProjectCase):
    def write_project(self, languages, body):
        project = self.folder / "project"
        project.mkdir()
        (project / "plugin.c").write_text(C_PLUGIN)
        (project / "answer.c").write_text("int answer(void) { return 42; }")
        (project / "CMakeLists.txt").write_text(
            f"cmake_minimum_required(VERSION 3.22)\nproject(user {languages})\nenable_testing()\n{body}"
        )

    def test_c_project_with_undefined_symbols_and_sanitizers(self):
        self.write_project(
            "C",
            f"""add_subdirectory("{SOURCE}" benchrun)
            benchrun_add_plugin(whole plugin.c answer.c)
            target_link_libraries(whole m)
            benchrun_add_plugin(partial plugin.c)
            benchrun_add_plugin(sanitized plugin.c answer.c)
            target_compile_options(sanitized PRIVATE $<$<COMPILE_LANGUAGE:C>:-fsanitize=address>)""",
        )
        self.configure("-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=no-such-compiler")
        self.execute("cmake", "--build", "out", "--target", "whole", "sanitized")
        exported = self.execute("nm", "-D", "--defined-only", "out/whole.so").stdout.splitlines()
        ((address, _, name),) = map(str.split, exported)
        self.assertEqual((int(address, 16) % 64, name), (0, "benchrun_manifest"))
        done = self.execute("cmake", "--build", "out", "--target", "partial", status=None)
        self.assertIn("undefined reference to `answer'", done.stdout + done.stderr)

    def test_a_smoke_test_uses_the_runner_that_is_built_alongside(self):
        self.write_project(
            "C", f'add_subdirectory("{SOURCE}" benchrun)\nbenchrun_add_plugin(whole plugin.c answer.c SMOKE_TEST)'
        )
        self.execute("cmake", "-S", "project", "-B", "out", "-DBENCHRUN_BUILD_RUNNER=ON")
        self.assertIn("out/benchrun/bin/benchrun", (self.folder / "out/CTestTestfile.cmake").read_text())
