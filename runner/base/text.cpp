#include "base/text.hpp"

#include <boost/algorithm/string/split.hpp>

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

// Boost's would link std::locale and all its facets into the worker.
std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string with_count(std::size_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  boost::split(parts, text, [separator](char c) { return c == separator; });
  return parts;
}

std::string shell_quoted(std::string_view word) {
  constexpr std::string_view harmless =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:+@%";
  if (!word.empty() && word.find_first_not_of(harmless) == std::string_view::npos) return std::string(word);

  // $'...' keeps control characters off the terminal.
  const auto is_control = [](unsigned char c) { return c < 0x20 || c == 0x7f; };
  const bool escaped = std::any_of(word.begin(), word.end(), is_control);
  std::string quoted = escaped ? "$'" : "'";
  for (const unsigned char c : word) {
    if (escaped && (is_control(c) || c == '\'' || c == '\\' || c >= 0x80)) {
      quoted += {'\\', static_cast<char>('0' + (c >> 6)), static_cast<char>('0' + (c >> 3 & 7)),
                 static_cast<char>('0' + (c & 7))};
    } else if (c == '\'') {
      quoted += "'\\''";
    } else {
      quoted += static_cast<char>(c);
    }
  }
  return quoted + "'";
}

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
