#include "layouts/placement.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "binary/machine.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner::layouts {
namespace {

using namespace binary;

std::vector<Chunk> random_chunks(std::uint64_t seed) {
  stats::Random random(seed);
  std::vector<Chunk> chunks;
  for (int number = 0; number < 60; ++number) {
    if (random.below(8) != 0)
      chunks.push_back({.size = 1 + random.below(700), .key = std::to_string(number)});
  }
  random.shuffle(chunks);
  Address next = 4096;
  for (Chunk& chunk : chunks) chunk.start = std::exchange(next, next + chunk.size);
  return chunks;
}

class PlacementTest : public testing::Test {
 protected:
  const std::array<std::vector<Chunk>, 2> sides{random_chunks(1), random_chunks(2)};
  const Placement placement{sides[0], sides[1], 7};
};

TEST_F(PlacementTest, EveryChunkHasEveryOffsetInEachBlock) {
  for (std::size_t side = 0; side < 2; ++side) {
    for (std::size_t first = 0; first < 40; first += 4) {
      std::vector<std::set<std::uint64_t>> seen(sides[side].size());
      for (std::size_t layout = first; layout < first + 4; ++layout) {
        const auto offsets = placement.offsets(side, layout);
        for (std::size_t i = 0; i < seen.size(); ++i) seen[i].insert(offsets[i] % 64);
      }
      for (const auto& offsets : seen) EXPECT_EQ(offsets, (std::set<std::uint64_t>{0, 16, 32, 48}));
    }
  }
}

TEST(Placement, AnEditedLoopStraddlesALineWhenTheBasesDoes) {
  const std::vector<Chunk> base{{.size = 112, .key = "f", .loops = {{80, 96}}}};
  const std::vector<Chunk> edited{{.size = 100, .key = "f", .loops = {{72, 88}}}};
  int straddling = 0;
  for (std::size_t layout = 0; layout < 16; ++layout) {
    const auto straddles = [&](const std::vector<Chunk>& other, std::size_t side) {
      const auto [first, last] = (side == 0 ? base : other).front().loops.front();
      const std::uint64_t start = Placement(base, other, 7).offsets(side, layout).front();
      return (start + first) / 64 != (start + last) / 64;
    };
    EXPECT_EQ(straddles(edited, 0), straddles(edited, 1));
    straddling += straddles(edited, 1) ? 1 : 0;
    EXPECT_EQ(Placement(base, base, 7).offsets(0, layout), Placement(base, base, 7).offsets(1, layout));
  }
  EXPECT_EQ(straddling, 4);
}

TEST_F(PlacementTest, TwoChunksMeetInEveryCombinationOverManyBlocks) {
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  for (std::size_t layout = 0; layout < 200; ++layout) {
    const auto offsets = placement.offsets(0, layout);
    seen.emplace(offsets[0] % 64, offsets[1] % 64);
  }
  EXPECT_EQ(seen.size(), 16U);
}

TEST_F(PlacementTest, OnlyOneEditedChunkHasItsOffsetsInOneOrder) {
  EXPECT_FALSE(Placement(sides[0], sides[0], 7).steady_an_edited_chunk());
  Placement steadied = placement;
  ASSERT_TRUE(steadied.steady_an_edited_chunk());
  std::vector<std::set<std::uint64_t>> seen(sides[0].size());
  for (std::size_t layout = 0; layout < 80; layout += 4) {
    const auto offsets = steadied.offsets(0, layout);
    for (std::size_t i = 0; i < seen.size(); ++i) seen[i].insert(offsets[i] % 64);
  }
  EXPECT_EQ(std::ranges::count(seen, 1U, &std::set<std::uint64_t>::size), 1);
}

TEST_F(PlacementTest, AChunkHasOnePlaceOnBothSidesWhateverElseDiffers) {
  for (std::size_t layout = 0; layout < 8; ++layout) {
    std::map<std::string, std::set<std::uint64_t>> places;
    for (std::size_t side = 0; side < 2; ++side) {
      const auto offsets = placement.offsets(side, layout);
      for (std::size_t i = 0; i < offsets.size(); ++i) places[sides[side][i].key].insert(offsets[i]);
    }
    EXPECT_LT(places.size(), sides[0].size() + sides[1].size());
    for (const auto& [key, offsets] : places) EXPECT_EQ(offsets.size(), 1U) << key;
  }
}

TEST_F(PlacementTest, NoTwoChunksOverlap) {
  for (std::size_t layout = 0; layout < 4; ++layout) {
    const auto offsets = placement.offsets(1, layout);
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        EXPECT_TRUE(offsets[i] >= offsets[j] + sides[1][j].size ||
                    offsets[j] >= offsets[i] + sides[1][i].size);
    }
  }
}

TEST_F(PlacementTest, TheSeedDecides) {
  EXPECT_EQ(Placement(sides[0], sides[1], 7).offsets(0, 5), placement.offsets(0, 5));
  EXPECT_NE(Placement(sides[0], sides[1], 8).offsets(0, 5), placement.offsets(0, 5));
}

TEST(Placement, KeepsUnfitInstructionsOfEitherSideFromTheEndOfAPage) {
  const std::vector<Chunk> base{{.size = 2000, .key = "f"}};
  std::vector<Chunk> candidate = base;
  candidate[0].unfit_for_page_end = {8, 28, 1000, 1996};
  const Placement placement(base, candidate, 7);
  for (std::size_t layout = 0; layout < 1000; ++layout) {
    const std::uint64_t start = placement.offsets(1, layout)[0];
    EXPECT_EQ(start, placement.offsets(0, layout)[0]);
    for (const std::uint64_t offset : candidate[0].unfit_for_page_end)
      EXPECT_LT((start + offset) % 4096, 4088U);
  }
}

TEST(StableName, DropsWhatUnrelatedEditsChange) {
  EXPECT_EQ(stable_name("_Z1fi"), "_Z1fi");
  EXPECT_EQ(stable_name("f.lto_priv.3"), "f");
  EXPECT_EQ(stable_name("f.llvm.1234567890"), "f");
  EXPECT_EQ(stable_name("f.constprop.12.isra.0.cold"), "f.constprop.isra.cold");
}

}  // namespace
}  // namespace benchrun::runner::layouts
