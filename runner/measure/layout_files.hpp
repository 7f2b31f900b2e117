#pragma once

#include "measure/layouts.hpp"

namespace benchrun::runner {

// Writes each layout when a pair first needs it, and keeps it for the other rows while there is room.
class LayoutFiles final : public Layouts {
 public:
  using Builds = std::array<LinkedBuild, 2>;

  LayoutFiles(std::string folder, std::uint64_t seed) : folder_(std::move(folder)), seed_(seed) {}

  std::string obstacle(const Match& match) override { return layouts_of(match, Placing::moved).obstacle(); }

  LayoutPaths files(const Match& match, Placing placing, std::size_t layout) override {
    PairedLayouts& layouts = layouts_of(match, placing);
    make_room(layouts, layout);
    return {{layouts.file(0, layout), layouts.file(1, layout)}, layouts.moves_first_file()};
  }

  LibraryFacts original_of(const Match& match, const LibraryFacts& file) override {
    std::string path = file.path;
    for (const auto& [key, layouts] : layouts_) path = layouts.original_of(path);
    if (path == file.path) return file;
    for (const Run* run : {&match.base, &match.candidate}) {
      std::error_code ignored;
      for (const auto& [library, stamp] : run->catalog->files) {
        if (library.path == path || fs::canonical(library.path, ignored) == path)
          return {path, library.build_id};
      }
    }
    return {path};
  }

  UnsampledLuck luck(const Match& match, Placing placing) override {
    UnsampledLuck luck = layouts_of(match, placing).luck();
    // Two benchmarks are two functions, even in one file.
    luck.code_has_moved |= match.base.trial.id.name != match.candidate.trial.id.name;
    return luck;
  }

  PairedLayouts& layouts_of(const Builds& builds, Placing placing) {
    const std::string folder = fmt::format("{}/layouts{}", folder_, layouts_.size() + 1);
    return layouts_.try_emplace({builds, placing}, builds[0], builds[1], seed_, folder, placing)
        .first->second;
  }

  // Before a layout's files are asked for. Those that this thread used last may go.
  void make_room(PairedLayouts& layouts, std::size_t layout) {
    const Layout wanted{&layouts, layout};
    if (const auto own = in_passing_.extract(std::this_thread::get_id())) {
      const Layout last = own.mapped();
      const auto uses_last = [&last](const auto& job) { return job.second == last; };
      if (last != wanted && std::none_of(in_passing_.begin(), in_passing_.end(), uses_last))
        last.first->discard(last.second);
    }
    if (kept_.contains(wanted)) return;
    if (kept_bytes_ + layouts.bytes() > most_kept_bytes) {
      in_passing_[std::this_thread::get_id()] = wanted;
    } else {
      kept_.insert(wanted);
      kept_bytes_ += layouts.bytes();
    }
  }

 private:
  static constexpr std::uintmax_t most_kept_bytes = std::uintmax_t{128} << 20;

  static LinkedBuild build_of(const Run& run) {
    LinkedBuild build{.path = run.catalog->plugin.path,
                      .out_of_reach = run.trial.settings.environment.preload};
    for (const LoadedFile& file : run.catalog->files) build.libraries.push_back(file.library.path);
    return build;
  }

  using Layout = std::pair<PairedLayouts*, std::size_t>;

  PairedLayouts& layouts_of(const Match& match, Placing placing) {
    return layouts_of({build_of(match.base), build_of(match.candidate)}, placing);
  }

  std::string folder_;
  std::uint64_t seed_;
  std::map<std::pair<Builds, Placing>, PairedLayouts> layouts_;
  std::set<Layout> kept_;
  std::uintmax_t kept_bytes_ = 0;
  std::map<std::thread::id, Layout> in_passing_;  // of each job: written when there was no more room
};

}  // namespace benchrun::runner
