#include "base/natural_order.hpp"

#include <utility>

namespace benchrun::runner {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// Returns the digits at `at` without leading zeros, and moves past them.
std::string_view take_number(std::string_view text, std::size_t& at) {
  while (at < text.size() && text[at] == '0') ++at;
  const std::size_t start = at;
  while (at < text.size() && is_digit(text[at])) ++at;
  return text.substr(start, at - start);
}

// In "utf-8" the dash is no sign.
bool ends_in_sign(std::string_view text) {
  return text == "-" || text.ends_with("/-") || text.ends_with(":-") || text.ends_with("=-");
}

}  // namespace

bool naturally_before(std::string_view a, std::string_view b) {
  std::size_t i = 0;
  std::size_t j = 0;
  while (i < a.size() && j < b.size()) {
    if (is_digit(a[i]) && is_digit(b[j])) {
      const bool negative = ends_in_sign(a.substr(0, i));
      const std::string_view first = take_number(a, i);
      const std::string_view second = take_number(b, j);
      if (first != second)
        return (std::pair(first.size(), first) < std::pair(second.size(), second)) != negative;
    } else if (a[i++] != b[j++]) {
      return static_cast<unsigned char>(a[i - 1]) < static_cast<unsigned char>(b[j - 1]);
    }
  }
  return i == a.size() && j == b.size() ? a < b : i == a.size();
}

}  // namespace benchrun::runner
