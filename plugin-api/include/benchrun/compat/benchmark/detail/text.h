// Numbers as text, with a decimal point in every locale, and a few things to do with strings.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <vector>

namespace benchmark {
namespace benchrun_detail {

enum class Notation { fixed, scientific, shortest };

inline std::string decimal(double value, Notation notation = Notation::shortest, int digits = 6) {
  char text[400];
  std::snprintf(text, sizeof text,
                notation == Notation::fixed        ? "%.*f"
                : notation == Notation::scientific ? "%.*e"
                                                   : "%.*g",
                digits, value);
  for (char* letter = text; *letter != '\0'; ++letter) {
    if (*letter == ',') *letter = '.';
  }
  return text;
}

inline std::string with_decimals(double value, int decimals) {
  return decimal(value, Notation::fixed, decimals);
}

inline std::string integer(std::int64_t value) {
  char text[24];
  std::snprintf(text, sizeof text, "%lld", static_cast<long long>(value));
  return text;
}

inline std::string left_aligned(std::string text, std::size_t width) {
  if (text.size() < width) text.resize(width, ' ');
  return text;
}

inline std::string right_aligned(std::string text, std::size_t width) {
  if (text.size() < width) text.insert(0, width - text.size(), ' ');
  return text;
}

inline bool starts_with(const std::string& text, const char* prefix) { return text.rfind(prefix, 0) == 0; }

// No text gives no pieces.
inline std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces(text.empty() ? 0 : 1);
  for (const char letter : text) {
    if (letter == separator) {
      pieces.emplace_back();
    } else {
      pieces.back() += letter;
    }
  }
  return pieces;
}

inline std::string read_all(std::FILE* file) {
  std::string text;
  for (int letter = 0; (letter = std::fgetc(file)) != EOF;) text += static_cast<char>(letter);
  return text;
}

// Without its last newline. Empty if it cannot be read.
inline std::string file_text(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  std::string text = read_all(file);
  std::fclose(file);
  if (!text.empty() && text.back() == '\n') text.pop_back();
  return text;
}

}  // namespace benchrun_detail
}  // namespace benchmark
