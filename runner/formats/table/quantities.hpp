#pragma once

#include "base/standard.hpp"

// Numbers for people: three significant digits, in a unit that suits them.
namespace benchrun::runner {

// Digits before the point are never dropped.
std::string digits_text(double value, int digits = 3);

struct ShownUnit {
  double divisor = 1;
  std::string name;  // printable, and empty for a plain count
};

// 47519484 "ns/op" is shown in "ms", 9.78e11 "items/s" in "G items/s", 2.5e10 "B/s" in "GB/s". With
// `keep_time_unit`, a time or a rate of operations stays in the unit that it has.
ShownUnit unit_to_suit(double value, std::string_view unit, bool keep_time_unit = false);

// "47.5 ms". Empty for NaN.
std::string quantity_text(double value, const ShownUnit& unit, int digits = 3);

// Whether a score's unit is one that somebody asked for, and not the default of its mode.
bool is_chosen_time_unit(std::string_view unit);

// For a ratio of costs: "7.4× slower", "1.08× faster". A cost that is no time is "worse" or "better".
std::string factor_text(double ratio, bool is_time = true);

// "[7.1×, 7.7×]", as factors of the kind that `ratio` gets; with words where the ends differ in kind.
std::string factor_interval_text(double ratio, const std::array<double, 2>& ends, bool is_time = true);

// Whether a ratio reads better as a factor than as a percentage: from twice, or half, on.
bool is_large_change(double ratio);

// "1.25 ms"
std::string time_text(double ns);

// "42 s", "3 min 20 s"
std::string duration_text(double seconds);

}  // namespace benchrun::runner
