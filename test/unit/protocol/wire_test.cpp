#include "protocol/wire.hpp"

#include <gtest/gtest.h>

namespace benchrun::runner {
namespace {

std::string some_frames() {
  std::string frames;
  encode<Report>(Catalog{.plugin = {.path = "p.so", .optimized = true},
                         .benchmarks = {{.name = std::string("a\0\xff", 3),
                                         .params = {{"n", {"1", ""}, ParamType::real}}}}},
                 frames);
  encode<Report>(
      WindowReading{.threads = {{.calls = 7, .ns = 2.5, .counters = {{"c", CounterKind::events, 3}}}},
                    .histograms = {{{1.0, 2}}}},
      frames);
  encode<Report>(Ending{true, "why", "setup"}, frames);
  return frames;
}

TEST(Wire, MessagesSurviveBeingCutAnywhere) {
  const std::string frames = some_frames();
  for (std::size_t piece = 1; piece <= frames.size(); ++piece) {
    FrameReader reader;
    std::string again;
    for (std::size_t at = 0; at < frames.size(); at += piece) {
      reader.feed(std::string_view(frames).substr(at, piece));
      for (Report report; reader.next(report);) encode(report, again);
    }
    ASSERT_EQ(again, frames);
  }
}

TEST(Wire, RubbishIsRefusedAtItsFirstByte) {
  FrameReader reader;
  reader.feed("x");
  Report report;
  EXPECT_THROW(reader.next(report), ProtocolError);
}

}  // namespace
}  // namespace benchrun::runner
