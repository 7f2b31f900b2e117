#pragma once

#include "analysis/warnings.hpp"
#include "layouts/paired_layouts.hpp"
#include "plan/comparison_plan.hpp"

namespace benchrun::runner {

struct LayoutPaths {
  std::array<std::string, 2> sides;  // the files to start
  bool has_moved_code = true;        // in those very files
};

// The layouts of the builds in a comparison. Unit tests put a fake behind it.
class Layouts {
 public:
  virtual ~Layouts() = default;

  // Why the match's code cannot move; empty if it can.
  virtual std::string obstacle(const Match& match) = 0;
  // Valid until the next call. Throws InputError.
  virtual LayoutPaths files(const Match& match, Placing placing, std::size_t layout) = 0;
  // The file that one of a layout was made from; any other as it is.
  virtual LibraryFacts original_of(const Match& match, const LibraryFacts& file) = 0;
  virtual UnsampledLuck luck(const Match& match, Placing placing) = 0;
};

// A row runs in layouts, or else in fresh copies of its files, or else in the files as linked.
class RowPlacing {
 public:
  RowPlacing(const ComparisonChoices& choices, const std::function<std::string()>& obstacle)
      : obstacle_(choices.layouts.value_or(layouts_per_block) < layouts_per_block
                      ? "--layouts allows no others"
                      : obstacle()),
        placing_(obstacle_.empty() ? Placing::moved : Placing::copied) {}

  std::optional<Placing> placing() const { return placing_; }
  bool moves_code() const { return placing_ == Placing::moved; }

  // The present way has failed.
  void give_up(const std::string& cause) {
    if (!std::exchange(has_failed_, true)) obstacle_ = cause;
    placing_ = moves_code() ? std::optional(Placing::copied) : std::nullopt;
  }

  // Says on a judged row what luck is left in it.
  void add_remarks(Comparison& row, const std::function<UnsampledLuck(Placing)>& luck) const {
    if (has_failed_ && row.metric.empty()) warn_of_lost_layouts(row, obstacle_, placing_.has_value());
    if (!is_change(row.verdict)) return;
    const UnsampledLuck left = luck(placing_.value_or(Placing::copied));
    if (!has_failed_ && row.metric.empty())
      warn_of_one_layout(row, !moves_code() && left.code_has_moved ? obstacle_ : left.fixed_code);
    if (left.data_has_shifted && is_timed(row) && std::abs(row.change) < largest_effect_of_data)
      add_note(row, "static data has shifted too, which layouts do not vary");
  }

 private:
  // What loads that straddle two cache lines can cost a whole benchmark.
  static constexpr double largest_effect_of_data = 0.25;

  std::string obstacle_;
  std::optional<Placing> placing_;
  bool has_failed_ = false;
};

}  // namespace benchrun::runner
