#include "base/utf8.hpp"

#include <array>
#include <bit>
#include <clocale>
#include <cwchar>

namespace benchrun::runner::utf8 {
namespace {

// By the length of the sequence. Anything smaller has a shorter spelling.
constexpr std::array<char32_t, longest_sequence + 1> smallest_code{0, 0, 0x80, 0x800, 0x10000};

Character first_of(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const Character single{lead, text.substr(0, 1), lead < 0x80};
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > longest_sequence || length > text.size()) return single;

  char32_t code = lead & (0x7FU >> length);
  for (const unsigned char byte : text.substr(1, length - 1)) {
    if ((byte & 0xC0) != 0x80) return single;
    code = code << 6 | (byte & 0x3F);
  }
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < smallest_code[length] || code > 0x10FFFF || surrogate) return single;
  return {code, text.substr(0, length)};
}

// The process's locale stays "C"; only this thread borrows one that knows Unicode.
std::size_t cells_of(char32_t code) {
  if (code < 0x80) return 1;
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr) return 1;
  auto* const previous = uselocale(unicode);
  const int cells = wcwidth(static_cast<wchar_t>(code));
  uselocale(previous);
  return cells < 0 ? 1 : cells;
}

}  // namespace

Character take(std::string_view& text) {
  const Character character = first_of(text);
  text.remove_prefix(character.bytes.size());
  return character;
}

void append(std::string& text, char32_t code) {
  std::size_t length = longest_sequence;
  while (code < smallest_code[length]) --length;
  const char32_t marker = length == 1 ? 0 : 0xFF00U >> length;
  text += static_cast<char>(marker | code >> 6 * (length - 1));
  while (--length > 0) text += static_cast<char>(0x80 | (code >> 6 * (length - 1) & 0x3F));
}

std::string repaired(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const Character character = take(text);
    append(result, character.valid ? character.code : replacement);
  }
  return result;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += cells_of(take(text).code);
  return width;
}

}  // namespace benchrun::runner::utf8
