#include "measure/layout_files.hpp"

#include "analysis/warnings.hpp"

namespace benchrun::runner {
namespace {

constexpr std::uintmax_t most_kept_bytes = std::uintmax_t{128} << 20;
// What loads that straddle two cache lines can cost a whole benchmark.
constexpr double largest_effect_of_data = 0.25;

LinkedBuild build_of(const Run& run) {
  LinkedBuild build{.path = run.catalog->plugin.path, .out_of_reach = run.trial.settings.environment.preload};
  for (const LoadedFile& file : run.catalog->files) build.libraries.push_back(file.library.path);
  return build;
}

}  // namespace

RowPlacing::RowPlacing(const ComparisonChoices& choices, const std::function<std::string()>& obstacle)
    : obstacle_(choices.layouts.value_or(layouts_per_block) < layouts_per_block ? "--layouts allows no others"
                                                                                : obstacle()),
      placing_(obstacle_.empty() ? Placing::moved : Placing::copied) {}

void RowPlacing::give_up(const std::string& cause) {
  if (!std::exchange(has_failed_, true)) obstacle_ = cause;
  placing_ = moves_code() ? std::optional(Placing::copied) : std::nullopt;
}

void RowPlacing::add_remarks(Comparison& row, const std::function<UnsampledLuck(Placing)>& luck) const {
  if (has_failed_ && row.metric.empty()) warn_of_lost_layouts(row, obstacle_, placing_.has_value());
  if (!is_change(row.verdict)) return;
  const UnsampledLuck left = luck(placing_.value_or(Placing::copied));
  if (!has_failed_ && row.metric.empty())
    warn_of_one_layout(row, !moves_code() && left.code_has_moved ? obstacle_ : left.fixed_code);
  if (left.data_has_shifted && is_timed(row) && std::abs(row.change) < largest_effect_of_data)
    add_note(row, "static data has shifted too, which layouts do not vary");
}

PairedLayouts& LayoutFiles::layouts_of(const Builds& builds, Placing placing) {
  const std::string folder = fmt::format("{}/layouts{}", folder_, layouts_.size() + 1);
  return layouts_.try_emplace({builds, placing}, builds[0], builds[1], seed_, folder, placing).first->second;
}

PairedLayouts& LayoutFiles::layouts_of(const Match& match, Placing placing) {
  return layouts_of({build_of(match.base), build_of(match.candidate)}, placing);
}

LayoutPaths LayoutFiles::files(const Match& match, Placing placing, std::size_t layout) {
  PairedLayouts& layouts = layouts_of(match, placing);
  make_room(layouts, layout);
  return {{layouts.file(0, layout), layouts.file(1, layout)}, layouts.moves_first_file()};
}

void LayoutFiles::make_room(PairedLayouts& layouts, std::size_t layout) {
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

LibraryFacts LayoutFiles::original_of(const Match& match, const LibraryFacts& file) {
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

UnsampledLuck LayoutFiles::luck(const Match& match, Placing placing) {
  UnsampledLuck luck = layouts_of(match, placing).luck();
  // Two benchmarks are two functions, even in one file.
  luck.code_has_moved |= match.base.trial.id.name != match.candidate.trial.id.name;
  return luck;
}

}  // namespace benchrun::runner
