// When its hardware or data is missing, a benchmark that just returns gets a splendid score. benchrun::skip
// records the reason instead, and does not fail the run.
//
//     benchrun 26_skipping.so
//     => returnsEarly may warn at-baseline
//     => skips is skipped
//
// What follows -- reaches the plugin as benchrun::Args. Name any file:
//
//     benchrun 26_skipping.so -- 26_skipping.so
//     => skips > 100 * returnsEarly@1

#include <benchrun/benchrun.hpp>

#include <cstdio>

#include "support.hpp"

namespace {

struct OptionalFile {
  std::vector<std::uint32_t> words;

  void setup(benchrun::Args args) {
    if (args.empty()) return;
    std::FILE* file = std::fopen(args[0], "rb");
    if (file == nullptr) benchrun::fail(std::string("cannot open ") + args[0]);
    words.resize(4096);
    words.resize(std::fread(words.data(), sizeof(std::uint32_t), words.size(), file));
    std::fclose(file);
  }
};

struct RequiredFile {
  void setup(OptionalFile& file) {
    if (file.words.empty()) benchrun::skip("no data: name a file after --");
  }
};

}  // namespace

BENCHRUN_SUITE(Skipping, suite) {
  suite.add("returnsEarly", [](OptionalFile& file) { return file.words.empty() ? 0 : sum(file.words); });
  suite.add("skips", [](OptionalFile& file, RequiredFile&) { return sum(file.words); });
}
