#include "verdict/judge.hpp"

namespace benchrun::runner {
namespace {

// Three blocks are the fewest that give an interval.
constexpr std::size_t usual_first_size = 3 * layouts_per_block;
// What happens in one process of four shows in 99 of 100 samples of this size.
constexpr std::size_t usual_fewest_for_same = 16;
constexpr std::size_t usual_fewest_long_pairs = 8;
constexpr double share_of_last_look = 0.5;

std::size_t units_to_rule_out_luck(double alpha) {
  std::size_t units = layouts_per_block;
  while (could_be_luck(units, alpha)) units += layouts_per_block;
  return units;
}

}  // namespace

Looks::Looks(std::size_t table_rows, std::optional<std::size_t> min_pairs, std::size_t setups)
    : owed_size_(std::max(setups, min_pairs.value_or(usual_first_size))) {
  const double alpha = table_alpha / static_cast<double>(std::max<std::size_t>(1, table_rows));
  first_size_ = setups > 0 ? setups : owed_size_;
  // A false `same` is a miss at one given end of the interval.
  whole_ = {.change_alpha = alpha,
            .same_alpha = 2 * row_alpha,
            .fewest_for_change = setups == 0 && min_pairs ? *min_pairs : units_to_rule_out_luck(alpha),
            .fewest_for_same = setups > 0 ? setups : min_pairs.value_or(usual_fewest_for_same),
            .fewest_long_pairs = std::min(owed_size_, usual_fewest_long_pairs)};
}

// Sizes are whole blocks, and double with every second look.
Looks::Look Looks::look_from(std::size_t size) const {
  Look look{first_size_, 1};
  while (look.size < size) {
    const double blocks = static_cast<double>(look.size) / layouts_per_block;
    const double next = std::max(std::floor(blocks) + 1, std::round(std::sqrt(2) * blocks));
    look = {static_cast<std::size_t>(next) * layouts_per_block, look.number + 1};
  }
  return look;
}

Standard Looks::with_share(double share) const {
  Standard standard = whole_;
  standard.change_alpha *= share;
  standard.same_alpha *= share;
  return standard;
}

Standard Looks::early(std::size_t size) const {
  // Over all numbers, these fractions add up to 1.
  const double number = look_from(size).number;
  return with_share((1 - share_of_last_look) * 4 / ((number + 3) * (number + 4)));
}

Standard Looks::last() const { return with_share(share_of_last_look); }

}  // namespace benchrun::runner
