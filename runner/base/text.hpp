#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// ASCII letters only, so that the locale never matters.
std::string lower_case(std::string_view text);

std::string_view trimmed(std::string_view text);

inline std::string first_line_of(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// "1 fork", "2 forks"
std::string with_count(std::size_t count, std::string_view noun);

// Nothing unless all of the text is one number.
template <class Number>
std::optional<Number> as_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

// Keeps empty parts.
std::vector<std::string> split(std::string_view text, char separator);

// As one word of a POSIX shell command.
std::string shell_quoted(std::string_view word);

// The order of bytes, except that whole numbers go by their value: "a/8" before "a/64", and "a/-8" before
// "a/-1". Only equal texts are equivalent.
bool naturally_before(std::string_view a, std::string_view b);

// Three decimals; three significant digits where those would hide the value.
std::string score_text(double score);

// As precise as the score that it belongs to, and never rounded down to zero. Empty for NaN.
std::string error_text(double error, double score);

// The shortest text that reads back as the same number, or "NaN", "+INF" or "-INF".
std::string exact_text(double value);

// 0.0123 gives "1.23%".
std::string percent_text(double fraction);

struct Character {
  char32_t code = 0;  // the byte itself where it is not valid UTF-8
  std::string_view bytes;
  bool valid = true;
};

// Removes one character, or one byte that starts none, from text that is not empty.
Character take_character(std::string_view& text);

// With U+FFFD in place of every invalid byte.
std::string valid_utf8(std::string_view text);

// The number of terminal cells that printable text fills.
std::size_t display_width(std::string_view text);

// With visible escapes for control characters, direction overrides and invalid UTF-8.
std::string printable(std::string_view text);

// Each line of the text, printable, with tabs as spaces.
std::vector<std::string> printable_lines(std::string_view text);

// Printable text, escaped for HTML and XML.
std::string markup_text(std::string_view text);

}  // namespace benchrun::runner
