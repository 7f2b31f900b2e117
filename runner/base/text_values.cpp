#include "base/text.hpp"

#include <boost/locale/utf.hpp>
#include <clocale>
#include <cwchar>

namespace benchrun::runner {
namespace {

constexpr double last_decimal = 0.001;

bool suits_three_decimals(double value) {
  return value == 0 || (std::abs(value) >= 10 * last_decimal && std::abs(value) < 1e15);
}

bool needs_escape(char32_t code) {
  const bool c1_control = code >= 0x80 && code <= 0x9F;
  const bool separator_or_override = code >= 0x2028 && code <= 0x202E;
  const bool direction_isolate = code >= 0x2066 && code <= 0x2069;
  const bool not_in_xml = code == 0xFFFE || code == 0xFFFF;
  return not_in_xml || c1_control || separator_or_override || direction_isolate;
}

}  // namespace

std::string score_text(double score) {
  if (!std::isfinite(score)) return exact_text(score);
  return suits_three_decimals(score) ? fmt::format("{:.3f}", score) : fmt::format("{:#.3g}", score);
}

std::string error_text(double error, double score) {
  if (std::isnan(error)) return "";
  if (error > 0 && error < 1 && suits_three_decimals(score)) {
    return fmt::format("{:.3f}", std::max(error, last_decimal));
  }
  return score_text(error);
}

std::string exact_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+INF" : "-INF";
  return fmt::format("{}", value);
}

std::string percent_text(double fraction) {
  const double percent = 100 * fraction;
  if (!std::isfinite(percent)) return exact_text(percent);
  if (std::abs(percent) >= 1e9) return fmt::format("{:.3g}%", percent);
  return fmt::format("{:.{}f}%", percent, std::abs(percent) < 9.995 ? 2 : 1);
}

Character take_character(std::string_view& text) {
  const char* end = text.data();
  const char32_t code = boost::locale::utf::utf_traits<char>::decode(end, text.data() + text.size());
  const bool valid = boost::locale::utf::is_valid_codepoint(code);
  const Character character{valid ? code : static_cast<unsigned char>(text.front()),
                            text.substr(0, valid ? end - text.data() : 1), valid};
  text.remove_prefix(character.bytes.size());
  return character;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const Character character = take_character(text);
    valid += character.valid ? character.bytes : "\uFFFD";
  }
  return valid;
}

std::size_t display_width(std::string_view text) {
  // The process's locale stays "C"; only this thread borrows one that knows Unicode.
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  auto* const previous = uselocale(unicode);
  std::size_t width = 0;
  while (!text.empty()) width += std::abs(wcwidth(static_cast<wchar_t>(take_character(text).code)));
  uselocale(previous);
  return width;
}

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character character = take_character(text);
    const auto code = static_cast<unsigned>(character.code);
    if (const auto named = std::string_view("\n\r\t").find(character.bytes); named != std::string::npos) {
      shown += {'\\', "nrt"[named]};
    } else if (!character.valid || code < 0x20 || code == 0x7F) {
      shown += fmt::format("\\x{:02x}", code);
    } else if (needs_escape(code)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += character.bytes;
    }
  }
  return shown;
}

std::vector<std::string> printable_lines(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::string line(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    std::replace(line.begin(), line.end(), '\t', ' ');
    lines.push_back(printable(line));
  }
  return lines;
}

std::string markup_text(std::string_view text) {
  std::string markup;
  for (const char c : text) {
    const bool plain = std::string_view("<>&\"'").find(c) == std::string_view::npos;
    markup += plain ? std::string(1, c) : fmt::format("&#{};", static_cast<int>(c));
  }
  return markup;
}

}  // namespace benchrun::runner
