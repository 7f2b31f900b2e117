#include "model/identity.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/text.hpp"

namespace benchrun::runner {
namespace {

std::string parts(const char* name, int threads = 1) {
  return to_text(in_family({name, {}, Mode::avgt, threads}));
}

TEST(Arguments, AreReadFromTheEndOfAName) {
  EXPECT_EQ(parts("BM_Copy/8/align:-4"), "BM_Copy align=-4 arg0=8 (avgt)");
  EXPECT_EQ(parts("crc32/avx2/64/min_time:0.500/repeats:3/real_time/threads:2", 2),
            "crc32/avx2/min_time:0.500/repeats:3/real_time arg0=64 (avgt, 2 threads)");
  EXPECT_EQ(parts("BM_Pool/threads:4"), "BM_Pool threads=4 (avgt)");
  EXPECT_EQ(parts("Twice/1#2"), "Twice#2 arg0=1 (avgt)");
  EXPECT_EQ(parts("A/n:1/n:2"), "A arg1=2 n=1 (avgt)");
  for (const char* whole : {"Vector.sum", "8", "a/8/b", "a/", "a/1.5", "a/-", "BM_Sort<a::b>"})
    EXPECT_EQ(parts(whole), whole + std::string(" (avgt)"));
}

TEST(Arguments, WithOtherNamesMatchByPosition) {
  EXPECT_EQ(to_text(in_family_like({"A/8/2"}, {"B/size:1/step:1"})), "A size=8 step=2 (avgt)");
  EXPECT_EQ(to_text(in_family_like({"A/step:2/size:8"}, {"B/size:1/step:1"})), "A size=8 step=2 (avgt)");
}

TEST(NaturalOrder, IsStrictAndTotal) {
  const std::vector<std::string> sorted{"",
                                        "a",
                                        "a/-64",
                                        "a/-8",
                                        "a/0",
                                        "a/08",
                                        "a/8",
                                        "a/8/2",
                                        "a/8/10",
                                        "a/64",
                                        "a/99999999999999999999999",
                                        "a/x",
                                        "a2",
                                        "a10",
                                        "utf-8",
                                        "utf-16",
                                        "\xc3\xa9"};
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    for (std::size_t j = 0; j < sorted.size(); ++j)
      EXPECT_EQ(naturally_before(sorted[i], sorted[j]), i < j) << sorted[i] << " and " << sorted[j];
  }
}

}  // namespace
}  // namespace benchrun::runner
