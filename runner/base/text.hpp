#pragma once

#include <charconv>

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

}  // namespace benchrun::runner
