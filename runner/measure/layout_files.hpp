#pragma once

#include "measure/layouts.hpp"

namespace benchrun::runner {

// Writes each layout when a pair first needs it, and keeps it for the other rows while there is room.
class LayoutFiles final : public Layouts {
 public:
  using Builds = std::array<LinkedBuild, 2>;

  LayoutFiles(std::string folder, std::uint64_t seed) : folder_(std::move(folder)), seed_(seed) {}

  std::string obstacle(const Match& match) override { return layouts_of(match, Placing::moved).obstacle(); }
  LayoutPaths files(const Match& match, Placing placing, std::size_t layout) override;
  LibraryFacts original_of(const Match& match, const LibraryFacts& file) override;
  UnsampledLuck luck(const Match& match, Placing placing) override;

  PairedLayouts& layouts_of(const Builds& builds, Placing placing);
  // Before a layout's files are asked for. Those that this thread used last may go.
  void make_room(PairedLayouts& layouts, std::size_t layout);

 private:
  using Layout = std::pair<PairedLayouts*, std::size_t>;

  PairedLayouts& layouts_of(const Match& match, Placing placing);

  std::string folder_;
  std::uint64_t seed_;
  std::map<std::pair<Builds, Placing>, PairedLayouts> layouts_;
  std::set<Layout> kept_;
  std::uintmax_t kept_bytes_ = 0;
  std::map<std::thread::id, Layout> in_passing_;  // of each job: written when there was no more room
};

}  // namespace benchrun::runner
