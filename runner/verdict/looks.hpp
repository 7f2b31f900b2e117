#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// The chance of a false `slower` or `faster` in a whole table, and of a false `same` in one row.
inline constexpr double table_alpha = 0.01;
inline constexpr double row_alpha = 0.01;

// What one look at a row asks of its evidence. The error rates are those of two-sided intervals.
struct Standard {
  double change_alpha;
  double same_alpha;
  std::size_t fewest_for_change;  // units
  std::size_t fewest_for_same;
  std::size_t fewest_long_pairs;  // where they disagree with the short ones
};

// Shares both error rates among the looks at one row. Half goes to the one look when the row ends, and the
// rest to early looks at sizes that are fixed in advance. So a row may stop at any of them.
class Looks {
 public:
  // `min_pairs` and `setups` are the user's; 0 setups are none.
  Looks(std::size_t table_rows, std::optional<std::size_t> min_pairs, std::size_t setups = 0);

  std::size_t first_size() const { return first_size_; }
  // What a row gets whatever its budget, unless it is settled sooner.
  std::size_t owed_size() const { return owed_size_; }
  // The first size of an early look that is not below `size`.
  std::size_t size_from(std::size_t size) const { return look_from(size).size; }

  // Of that look.
  Standard early(std::size_t size) const;
  Standard last() const;

 private:
  struct Look {
    std::size_t size;
    double number;
  };

  Look look_from(std::size_t size) const;
  Standard with_share(double share) const;

  Standard whole_;
  std::size_t first_size_;
  std::size_t owed_size_;
};

}  // namespace benchrun::runner
