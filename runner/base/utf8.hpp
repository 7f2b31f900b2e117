#pragma once

#include <string>
#include <string_view>

namespace benchrun::runner::utf8 {

inline constexpr char32_t replacement = 0xFFFD;
inline constexpr std::size_t longest_sequence = 4;

struct Character {
  char32_t code = 0;  // the byte itself where it is not valid
  std::string_view bytes;
  bool valid = true;
};

// Removes one character, or one byte that starts none, from text that is not empty.
Character take(std::string_view& text);

void append(std::string& text, char32_t code);

// With U+FFFD in place of every invalid byte.
std::string repaired(std::string_view text);

// The number of terminal cells that printable text fills.
std::size_t display_width(std::string_view text);

}  // namespace benchrun::runner::utf8
