"""`benchrun build` puts benchrun in the place of Google Benchmark, however a project gets that."""

import os
import shutil
import unittest

from harness import BUILD, SOURCE, plugin
from projects import BROKEN, GBENCH, GBENCH_WITHOUT_MAIN, ProjectCase, cmake_lists

# Compiling the header is most of what these tests cost.
FAST = ["--cmake-arg", "-DCMAKE_CXX_FLAGS_RELEASE=-O0"]
# Nothing is there: a download would fail.
ADDRESS = "file:///nowhere/google/benchmark"
BENCH = "add_executable(bench bench.cc)\n"
REAL_COPY = {
    "vendor/gb/CMakeLists.txt": 'message(FATAL_ERROR "the vendored copy was used")',
    "vendor/gb/include/benchmark/benchmark.h": BROKEN,
    "vendor/gb/src/benchmark.cc": BROKEN,
}
C_PLUGIN = SOURCE / "samples/38_plain_c.c"


class BuildCase(ProjectCase):
    def assert_is_ours(self, paths, name="bench"):
        self.assertEqual([path.name for path in paths], [name])
        self.assertIn("Add", self.benchrun(paths[0], "-l").stdout)

    def assert_builds(self, body, files=None, source=GBENCH, arguments=()):
        self.write({"CMakeLists.txt": cmake_lists(body), "bench.cc": source, **(files or {})})
        before = self.snapshot()
        paths = self.build(*FAST, *arguments)
        self.assert_is_ours(paths)
        self.assertEqual(self.snapshot(), before)
        return paths[0]

    def refused(self, *arguments):
        return self.assert_refused(["build", self.project, *arguments]).stderr


class Ways(BuildCase):
    def test_find_package_with_a_version(self):
        program = self.assert_builds(
            "find_package(benchmark 1.6.1 EXACT REQUIRED)\nfind_package(benchmark 1.12 CONFIG REQUIRED)\n"
            + BENCH
            + "target_link_libraries(bench benchmark::benchmark_main)",
            source=GBENCH_WITHOUT_MAIN,
        )
        self.benchrun(program, "--smoke")
        self.assertIn("Add/8", self.execute(program, "--benchmark_min_time=0.001s").stdout)
        self.assertIn(".rela.text", self.execute("readelf", "-SW", program).stdout)

    def test_a_find_module_of_the_project(self):
        self.assert_builds(
            "find_path(GB_INCLUDE benchmark/benchmark.h)\nfind_library(GB_LIBRARY benchmark)\n"
            + BENCH
            + "target_include_directories(bench PRIVATE ${GB_INCLUDE})\ntarget_link_libraries(bench ${GB_LIBRARY})"
        )

    def test_fetch_content_under_any_name(self):
        self.assert_builds(
            f"""include(FetchContent)
            include(FetchContent)
            FetchContent_Declare(timing GIT_REPOSITORY {ADDRESS}.git GIT_TAG v1.8.3 GIT_SUBMODULES "")
            FetchContent_Declare(other SOURCE_DIR ${{CMAKE_SOURCE_DIR}}/other PATCH_COMMAND "")
            FetchContent_MakeAvailable(timing other)
            target_compile_options(benchmark PRIVATE -Wno-shadow)
            {BENCH}target_link_libraries(bench benchmark::benchmark other)""",
            {"other/CMakeLists.txt": "add_library(other INTERFACE)"},
        )

    def test_a_package_manager_such_as_cpm(self):
        # As CPM does: inside a function, it declares, populates, and adds the folder itself.
        manager = """include(FetchContent)
            function(AddPackage name address)
              FetchContent_Declare(${name} "GIT_REPOSITORY;${address};GIT_TAG;v1.7.1")
              FetchContent_Populate(${name})
              add_subdirectory(${${name}_SOURCE_DIR}/ ${${name}_BINARY_DIR} EXCLUDE_FROM_ALL)
            endfunction()"""
        self.assert_builds(
            f"include(manager.cmake)\nAddPackage(timing {ADDRESS})\n"
            + BENCH
            + "target_link_libraries(bench benchmark)",
            {"manager.cmake": manager},
        )

    def test_a_vendored_copy(self):
        self.assert_builds(
            "include_directories(vendor/gb/include)\nadd_subdirectory(vendor/gb EXCLUDE_FROM_ALL)\n"
            + "add_compile_options(-Wall -Wextra -Weffc++ -Werror)\n"
            + BENCH
            + "target_link_libraries(bench benchmark)",
            REAL_COPY,
        )

    def test_empty_submodules(self):
        self.assert_builds(
            """add_subdirectory(third_party/googletest)
            set_property(TARGET gtest APPEND PROPERTY COMPILE_OPTIONS -w)
            add_executable(tests broken.cc)
            target_link_libraries(tests GTest::gtest_main)
            add_executable(bench bench.cc)
            target_link_libraries(bench benchmark)
            add_subdirectory(third_party/timing)""",
            {
                ".gitmodules": f'[submodule "a"]\n\tpath = third_party/timing\n\turl = {ADDRESS}.git\n',
                "third_party/timing": None,
                "third_party/googletest": None,
                "broken.cc": BROKEN,
            },
        )

    def test_pkg_config(self):
        self.assert_builds(
            "find_package(PkgConfig REQUIRED)\npkg_check_modules(GB REQUIRED IMPORTED_TARGET benchmark>=1.5)\n"
            + BENCH
            + "target_link_libraries(bench PkgConfig::GB)"
        )

    def test_plain_linker_flags(self):
        self.assert_builds(BENCH + "target_link_libraries(bench benchmark_main -lbenchmark)", source=GBENCH_WITHOUT_MAIN)

    def test_external_project(self):
        self.assert_builds(
            f"""include(ExternalProject)
            include(ExternalProject)
            ExternalProject_Add(timing URL {ADDRESS}/archive/v1.8.0.zip URL_HASH SHA256={"0" * 64}
                                SOURCE_DIR ${{CMAKE_SOURCE_DIR}}/downloaded INSTALL_COMMAND ""
                                BUILD_COMMAND ${{CMAKE_COMMAND}} --build . --target benchmark)
            ExternalProject_Get_Property(timing binary_dir)
            {BENCH}add_dependencies(bench timing)
            target_link_libraries(bench ${{binary_dir}}/src/libbenchmark.a)"""
        )

    def test_a_download_by_a_second_cmake(self):
        download = f"""include(ExternalProject)
            ExternalProject_Add(timing GIT_REPOSITORY {ADDRESS}.git SOURCE_DIR "${{CMAKE_BINARY_DIR}}/timing"
                                CONFIGURE_COMMAND "" BUILD_COMMAND "" INSTALL_COMMAND "")"""
        self.assert_builds(
            """configure_file(download.in download/CMakeLists.txt)
            execute_process(COMMAND ${CMAKE_COMMAND} . WORKING_DIRECTORY ${CMAKE_BINARY_DIR}/download)
            execute_process(COMMAND ${CMAKE_COMMAND} --build download WORKING_DIRECTORY ${CMAKE_BINARY_DIR})
            add_subdirectory(${CMAKE_BINARY_DIR}/timing timing-build)
            add_executable(bench bench.cc)
            target_link_libraries(bench benchmark)""",
            {"download.in": cmake_lists(download, "NONE")},
        )


class Commands(BuildCase):
    def test_make_with_flags_of_its_own(self):
        makefile = (
            "CXXFLAGS = -Ivendor/gb/include\nLDFLAGS =\n"
            "bench: bench.o\n\t$(CXX) $(LDFLAGS) bench.o -lbenchmark_main -lbenchmark -o $@\n"
            "\techo $(MAKEFLAGS) > flags\n"
        )
        self.write({"Makefile": makefile, "bench.cc": GBENCH_WITHOUT_MAIN, **REAL_COPY})
        paths = self.build("--build", "make", env={"MAKEFLAGS": ""})
        self.assertEqual(paths, [self.project / "bench"])
        self.assert_is_ours(paths)
        self.assertIn(f"-j{len(os.sched_getaffinity(0))}", (self.project / "flags").read_text())
        self.assertIn(".rela.text", self.execute("readelf", "-SW", paths[0]).stdout)

    @unittest.skipUnless(shutil.which("meson"), "needs meson")
    def test_meson_leaves_the_sources_alone(self):
        build = (
            "project('user', 'cpp')\n"
            "executable('bench', 'bench.cc', cpp_args: '-O0', dependencies: dependency('benchmark', version: '>=1.8'))"
        )
        self.write({"meson.build": build, "bench.cc": GBENCH})
        before = self.snapshot()
        self.assert_is_ours(self.build())
        self.assertEqual(self.snapshot(), before)

    def test_a_command_that_fails_or_makes_nothing(self):
        self.assertIn("status 7:\n  what went wrong\n", self.refused("--build", "echo what went wrong >&2; exit 7"))
        self.assertIn("made no benchmarks", self.refused("--build", "true"))
        self.assertIn("do nothing with --build", self.refused("--build", "true", "--target", "x"))


class OwnPackage(BuildCase):
    """A plugin in C compiles in no time, so it stands for any benchmark here."""

    def write_project(self, body):
        lists = cmake_lists("find_package(benchrun 1 REQUIRED)\n" + body, "C")
        self.write({"CMakeLists.txt": lists, "plugin.c": C_PLUGIN.read_text(), "broken.c": BROKEN})

    def test_builds_only_what_is_needed(self):
        self.write_project(
            """add_executable(other broken.c)
            add_library(needed optimised.c)
            benchrun_add_plugin(one plugin.c)
            benchrun_add_plugin(two EXCLUDE_FROM_ALL plugin.c)
            target_link_libraries(two PRIVATE needed)"""
        )
        self.write({"optimised.c": "#if !defined __OPTIMIZE__ || !defined NDEBUG\n#error\n#endif\nint x;"})
        (one,) = self.build("--target", "one")
        self.assertTrue(one.is_relative_to(self.cache / "benchrun"))
        self.assertFalse(one.with_name("two.so").exists())
        self.assertEqual(self.build(), [one, one.with_name("two.so")])
        self.assertIn("Its benchmarks are: one, two", self.refused("--target", "three"))
        self.assertIn("found no benchmarks", self.refused("--target", "needed"))
        self.assertRegex(self.refused("--target", "other"), r"broken\.c:1:2: error: .*this must not be built")

    def test_names_the_options_and_forgets_those_no_longer_given(self):
        self.write_project(
            """option(WITH_SPEED "Build the benchmarks" OFF)
            option(SKIP_BENCH "" ON)
            option(WITH_DOCS "Build the manual" OFF)
            if(WITH_SPEED)
              benchrun_add_plugin(one plugin.c)
            endif()"""
        )
        advice = self.refused("--cmake-arg=-DWITH_SPEED=OFF")
        self.assertRegex(advice, r"benchrun build '.*' --cmake-arg \S+ --cmake-arg '?-DSKIP_BENCH=OFF")
        self.assertNotIn("WITH_DOCS", advice)
        self.assertEqual(len(self.build()), 1)
        self.assertEqual(self.refused("--cmake-arg=-DWITH_SPEED=OFF"), advice)

    def test_a_build_folder_in_the_checkout_is_hidden_from_git(self):
        self.write_project("benchrun_add_plugin(one plugin.c)")
        self.git("init")
        self.git("add", ".")
        self.git("commit", "-m", "Start")
        self.assertEqual(self.build("--build-dir", self.project / "out"), [self.project / "out/one.so"])
        self.assertEqual(self.git("status", "--porcelain"), "")
        self.assertIn("own folder", self.refused("--build-dir", self.project))

    def test_subdirectories_keep_their_scope_and_policies(self):
        self.write_project(
            """cmake_policy(SET CMP0091 NEW)
            add_subdirectory(benchmark)
            if(policy STREQUAL NEW AND from_the_user)
              benchrun_add_plugin(one plugin.c)
            endif()"""
        )
        self.write(
            {
                "benchmark/CMakeLists.txt": "cmake_policy(GET CMP0091 p)\nset(policy ${p} PARENT_SCOPE)",
                "user.cmake": "set(from_the_user ON)",
            }
        )
        self.assertEqual(len(self.build(f"--cmake-arg=-DCMAKE_PROJECT_INCLUDE={self.project}/user.cmake")), 1)

    def test_another_empty_submodule_gets_advice(self):
        self.write_project('option(USE_LOGS "" ON)\nadd_subdirectory(third_party/logs)')
        self.write({".gitmodules": '[submodule "logs"]\n\tpath = third_party/logs\n', "third_party/logs": None})
        advice = self.refused()
        self.assertIn("git submodule update --init third_party/logs", advice)
        self.assertIn("--cmake-arg -DUSE_LOGS=OFF", advice)

    def test_a_folder_of_plugins_named_build_is_run_only_as_a_path(self):
        (self.folder / "build").mkdir()
        shutil.copy(plugin("names"), self.folder / "build")
        self.assertEqual(self.benchrun("./build", "-l").stdout, self.benchrun(plugin("names"), "-l").stdout)
        self.assert_refused(["build"], "no CMakeLists.txt")

    def test_a_missing_tool_is_named(self):
        self.write({"CMakeLists.txt": cmake_lists("")})
        tools = self.folder / "tools"
        tools.mkdir()
        for tool, advice in ("cmake", "a program named 'cmake'"), ("make", "install make"):
            self.assert_refused(["build", self.project], advice, env={"PATH": str(tools)})
            (tools / tool).symlink_to(shutil.which(tool))
        self.assert_refused(["build", self.project], "install a compiler", env={"PATH": str(tools)})

    def test_a_folder_that_is_no_project(self):
        self.assertIn("no CMakeLists.txt", self.refused())
        self.assert_refused(["build", "missing"], "there is no folder missing")


class Installed(BuildCase):
    def test_a_moved_installation_builds_and_shadows_nothing(self):
        self.execute("cmake", "--install", BUILD, "--prefix", "first")
        prefix = (self.folder / "first").rename(self.folder / "moved here")
        hidden = prefix / "libexec", prefix / "include/benchrun"
        exposed = [path for path in prefix.rglob("*[Bb]enchmark*") if not any(map(path.is_relative_to, hidden))]
        self.assertEqual(exposed, [])

        flags = self.execute("pkg-config", "--cflags", "benchrun", env={"PKG_CONFIG_PATH": f"{prefix}/share/pkgconfig"})
        self.execute("sh", "-c", f'cc {flags.stdout.strip()} -fsyntax-only "$0"', C_PLUGIN)

        body = "find_package(benchrun REQUIRED)\nadd_subdirectory(benchmark)\n" + BENCH
        lists = cmake_lists(body + "target_link_libraries(bench benchmark)")
        self.write({"CMakeLists.txt": lists, "bench.cc": GBENCH, "benchmark": None})
        (program,) = self.execute(prefix / "bin/benchrun", "build", self.project, *FAST).stdout.splitlines()
        self.execute(prefix / "bin/benchrun", program, "--smoke")
