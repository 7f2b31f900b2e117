#include "protocol/messages.hpp"

#include <gtest/gtest.h>

namespace benchrun::runner {
namespace {

std::string some_frames() {
  std::string frames;
  encode<ForkMessage>(Catalog{.plugin = {.path = "p.so", .optimized = true},
                              .benchmarks = {{.name = std::string("a\0\xff", 3),
                                              .params = {{"n", {"1", ""}, ParamType::real}}}}},
                      frames);
  encode<ForkMessage>(
      WindowReading{.threads = {{.calls = 7, .ns = 2.5, .counters = {{"c", CounterKind::events, 3}}}},
                    .histograms = {{{1.0, 2}}}},
      frames);
  encode<ForkMessage>(EarlyEnd{true, "why", "setup"}, frames);
  return frames;
}

TEST(Wire, MessagesSurviveBeingCutAnywhere) {
  const std::string frames = some_frames();
  for (std::size_t piece = 1; piece <= frames.size(); ++piece) {
    FrameReader reader;
    std::string again;
    for (std::size_t at = 0; at < frames.size(); at += piece) {
      reader.feed(std::string_view(frames).substr(at, piece));
      for (ForkMessage report; reader.next(report);) encode(report, again);
    }
    ASSERT_EQ(again, frames);
  }
}

TEST(Wire, RubbishIsRefusedAtItsFirstByte) {
  FrameReader reader;
  reader.feed("x");
  ForkMessage report;
  EXPECT_THROW(reader.next(report), ProtocolError);
}

}  // namespace
}  // namespace benchrun::runner
