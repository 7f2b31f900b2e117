#include "build/finding.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

constexpr const char* suite = "add_executable(s s.cc)\ntarget_link_libraries(s benchmark::benchmark)\n";

class FindingRecipes : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(top_); }

  // The first guess, after the default build.
  std::string guess(const std::map<std::string, std::string>& files, std::vector<std::string> given = {},
                    const std::string& rules = "") {
    fs::remove_all(top_);
    for (const auto& [name, text] : files) update_file(top_ / name, text);
    for (const Recipe& recipe : recipes_for({.source = top_, .cmake_arguments = std::move(given)},
                                            [&rules](const fs::path&) { return rules; })) {
      if (!ini_lines(recipe).empty()) return fmt::to_string(fmt::join(ini_lines(recipe), "; "));
    }
    return "";
  }

  std::string guess(const std::string& before, const std::string& after = "endif()") {
    return guess({{"CMakeLists.txt", before + "\n" + suite + after}});
  }

 private:
  fs::path top_ = fs::canonical(fs::temp_directory_path()) / fmt::format("recipes-{}", getpid());
};

TEST_F(FindingRecipes, TheConditionsCountAndNotTheNames) {
  EXPECT_EQ(guess("option(BENCH_STATIC \"\" OFF)\noption(EXTRAS \"(x\" OFF) # if(NO)\nif(EXTRAS AND UNIX)"),
            "cmake-arg = -DEXTRAS=ON");
  EXPECT_EQ(guess("option(LEAN \"\" ON)\nif(LEAN)\nelse()"), "cmake-arg = -DLEAN=OFF");
  EXPECT_EQ(guess("option(DEV \"\")\nIF(NOT DEV)\nreturn()\nENDIF()", ""), "cmake-arg = -DDEV=ON");
  EXPECT_EQ(guess("option(ALL \"\" OFF)\noption(P_BENCH \"\" OFF)\nif(ALL OR ${P_BENCH})"),
            "cmake-arg = -DP_BENCH=ON");
  EXPECT_EQ(guess("option(A \"\" ON)\noption(B \"\" OFF)\nif(A OR B)"), "");
}

TEST_F(FindingRecipes, ASmallProgramOfTheDefaultBuildHidesNoSuite) {
  EXPECT_EQ(guess({{"CMakeLists.txt",
                    "project(p)\nadd_executable(bench a.c)\noption(${PROJECT_NAME}_MORE "
                    "\"\")\nadd_subdirectory(perf)"},
                   {"perf/CMakeLists.txt",
                    "if(NOT ${PROJECT_NAME}_MORE)\nreturn()\nendif()\nadd_executable(b b.c)"}}),
            "cmake-arg = -Dp_MORE=ON");
}

TEST_F(FindingRecipes, AnOptionMayExistOnlyOnceAnotherIsSet) {
  EXPECT_EQ(guess("option(A \"\" OFF)\nif(A)\noption(B \"\" OFF)\nendif()\nif(B)"),
            "cmake-arg = -DA=ON; cmake-arg = -DB=ON");
  EXPECT_EQ(guess("option(A \"\" OFF)\ncmake_dependent_option(B \"\" ON \"A;UNIX\" OFF)\nif(B)"),
            "cmake-arg = -DA=ON");
}

TEST_F(FindingRecipes, WhatTheUserGivesStays) {
  const std::string text =
      std::string("option(A \"\" OFF)\noption(B \"\" OFF)\nif(A AND B)\n") + suite + "endif()";
  EXPECT_EQ(guess({{"CMakeLists.txt", text}}, {"-DA:BOOL=yes"}), "cmake-arg = -DB=ON");
  EXPECT_EQ(guess({{"CMakeLists.txt", text}}, {"-DA=OFF"}), "");
}

TEST_F(FindingRecipes, FoldersModulesAndProjectsOfTheirOwn) {
  EXPECT_EQ(guess({{"CMakeLists.txt",
                    "include(Options)\nif(T)\nadd_subdirectory(${PROJECT_SOURCE_DIR}/t)\nendif()"},
                   {"cmake/Options.cmake", "my_option(T \"\" OFF)"},
                   {"t/CMakeLists.txt", suite}}),
            "cmake-arg = -DT=ON");
  EXPECT_EQ(guess({{"CMakeLists.txt", ""},
                   {"third_party/x/CMakeLists.txt", std::string("project(x)\n") + suite},
                   {"tools/a/b/CMakeLists.txt", std::string("project(b)\n") + suite}}),
            "cmake-arg = -Stools/a/b");
}

TEST_F(FindingRecipes, Meson) {
  EXPECT_NE(
      guess({{"CMakeLists.txt", ""},
             {"meson_options.txt",
              "option('extras', type: 'feature',\n value: 'disabled')\noption('dev', type: 'boolean', value: "
              "false)"},
             {"meson.build",
              "dev = get_option('dev')\nif dev and not get_option('extras').disabled()\n subdir('t')\nendif"},
             {"t/meson.build", "benchmark('b',\n executable('e', 'e.c'))"}})
          .find(" -Ddev=true -Dextras=enabled "),
      std::string::npos);
}

TEST_F(FindingRecipes, MakeBuildsProgramsRatherThanRunningThem) {
  const std::string rules =
      "# Not a target:\nbench.c:\n\nbench: timer\n\ntimer: timer.o\n\nbench-clean:\n\n.PHONY: bench "
      "bench-clean\n";
  EXPECT_EQ(guess({{"Makefile", ""}}, {}, rules), "build = make -k timer");
}

}  // namespace
}  // namespace benchrun::runner
