#include "formats/formats.hpp"
#include "model/bounds.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t largest_file = std::size_t{64} << 20;
constexpr std::string_view name_prefix = "@name=";
constexpr std::string_view example = "a line looks like: Vector.sum size=1000 <= 250 ns";

// Spaces that editors and web pages put in, which people cannot see.
bool is_odd_space(std::string_view character) {
  static const std::set<std::string_view> spaces{"\t", "\r", "\u00a0", "\u202f", "\u2009", "\ufeff"};
  return spaces.contains(character);
}

std::string with_plain_spaces(std::string_view line, const std::string& place) {
  std::string plain;
  for (std::size_t column = 1; !line.empty(); ++column) {
    const Character character = take_character(line);
    if (!character.valid) {
      throw InputError(fmt::format("{}: the byte {} in column {} is not UTF-8; save the file as UTF-8", place,
                                   printable(character.bytes), column));
    }
    plain += is_odd_space(character.bytes) ? std::string(character.bytes.size(), ' ') : character.bytes;
  }
  return plain;
}

class LineReader {
 public:
  explicit LineReader(std::string_view line) : rest_(trimmed(line)) {}

  bool at_end() const { return rest_.empty() || rest_.front() == '#'; }
  bool at_quote() const { return rest_.starts_with('"'); }

  bool take_prefix(std::string_view prefix) {
    const bool found = rest_.starts_with(prefix);
    if (found) rest_.remove_prefix(prefix.size());
    return found;
  }

  // True for an upper bound. A bare < or > must stand alone, since names of templates hold them.
  std::optional<bool> take_relation() {
    const bool is_upper = take_prefix("<=") || take_prefix("\u2264") || take_prefix("<");
    if (!is_upper && !take_prefix(">=") && !take_prefix("\u2265") && !take_prefix(">")) return std::nullopt;
    rest_ = trimmed(rest_);
    return is_upper;
  }

  // Up to a space or a relation. Within double quotes anything goes, with \" \\ and \xNN as escapes.
  std::string take_word(std::size_t* equals_sign = nullptr) {
    std::string word;
    for (bool quoted = false; quoted || !(rest_.empty() || rest_.front() == ' ' || at_relation());) {
      if (rest_.empty()) throw InputError("a quote is not closed");
      if (take_prefix("\"")) {
        quoted = !quoted;
      } else if (quoted && take_prefix("\\")) {
        word += take_escape();
      } else {
        if (rest_[0] == '=' && !quoted && equals_sign != nullptr)
          *equals_sign = std::min(*equals_sign, word.size());
        word += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    rest_ = trimmed(rest_);
    return word;
  }

  double take_number() {
    double number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc() || !std::isfinite(number))
      throw InputError(fmt::format("expected a number, not '{}'", rest_.substr(0, 40)));
    rest_ = trimmed(rest_.substr(end - rest_.data()));
    if (rest_.starts_with(',')) throw InputError("write numbers with a decimal point and no commas");
    return number;
  }

  // "#/op" is a unit; any other # starts a comment.
  std::string take_unit() {
    if (at_quote()) {
      std::string unit = take_word();
      if (!at_end()) throw InputError("there is more after the unit");
      return unit;
    }
    const std::size_t comment = rest_.starts_with("#/") ? rest_.find('#', 1) : rest_.find('#');
    return std::string(trimmed(rest_.substr(0, comment)));
  }

 private:
  bool at_relation() const {
    return rest_.starts_with("<=") || rest_.starts_with(">=") || rest_.starts_with("\u2264") ||
           rest_.starts_with("\u2265");
  }

  char take_escape() {
    if (take_prefix("\"")) return '"';
    unsigned code = 0;
    if (take_prefix("\\") || rest_.size() < 3 || rest_[0] != 'x') return '\\';
    if (std::from_chars(&rest_[1], &rest_[1] + 2, code, 16).ptr != &rest_[1] + 2) return '\\';
    rest_.remove_prefix(3);
    return static_cast<char>(code);
  }

  std::string_view rest_;
};

// A quoted name is a parameter's, even "@mode".
void add_condition(Limit& limit, const std::string& name, const std::string& value, bool is_quoted) {
  if (name == "@mode" && !is_quoted) {
    limit.mode = mode_named(lower_case(value));
    if (!limit.mode) throw InputError("@mode is one of thrpt, avgt, sample, ss, not '" + value + "'");
  } else if (name == "@threads" && !is_quoted) {
    limit.threads = as_number<int>(value);
    if (!limit.threads || *limit.threads < 1 || *limit.threads > bounds::threads)
      throw InputError(fmt::format("@threads is a whole number from 1 to {}", bounds::threads));
  } else {
    limit.params.emplace_back(name, value);
  }
}

Limit parse_line(LineReader& line) {
  const bool is_full_name = line.take_prefix(name_prefix);
  Limit limit{.pattern = line.take_word(), .is_full_name = is_full_name};
  if (limit.pattern.empty()) throw InputError("the pattern is missing");
  if (limit.pattern.size() > bounds::name_bytes) throw InputError("the pattern is longer than 4 KiB");
  std::optional<bool> is_upper;
  while (!(is_upper = line.take_relation())) {
    if (line.at_end()) throw InputError("there is no <= or >=");
    std::size_t sign = std::string::npos;
    const bool quoted = line.at_quote();
    const std::string word = line.take_word(&sign);
    if (sign != std::string::npos) {
      add_condition(limit, word.substr(0, sign), word.substr(sign + 1), quoted);
    } else if (!std::exchange(limit.metric, word).empty()) {
      throw InputError("there are two metrics; put a name that has spaces in double quotes");
    }
  }
  limit.is_upper = *is_upper;
  limit.bound = line.take_number();
  limit.unit = line.take_unit();
  return limit;
}

bool needs_no_quotes(std::string_view text) {
  const auto is_visible = [](unsigned char c) { return c > ' ' && c < 0x7f; };
  return text.find_first_not_of("@,") == 0 && text.find_first_of("\"#=<>") == std::string_view::npos &&
         std::ranges::all_of(text, is_visible);
}

std::string as_word(std::string_view text) {
  if (needs_no_quotes(text)) return std::string(text);
  std::string quoted = "\"";
  while (!text.empty()) {
    const std::string_view character = take_character(text).bytes;
    if (printable(character) != character || is_odd_space(character)) {
      for (const unsigned char byte : character) quoted += fmt::format("\\x{:02x}", byte);
    } else {
      if (character == "\"" || character == "\\") quoted += '\\';
      quoted += character;
    }
  }
  return quoted + '"';
}

}  // namespace

std::vector<Limit> parse_limits(std::string_view text, const std::string& file_name) {
  std::vector<Limit> limits;
  const char line_end = text.find('\n') == std::string_view::npos ? '\r' : '\n';  // as on old Macs
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view written = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(written.size() + 1, text.size()));
    if (written.empty()) continue;
    const std::string place = fmt::format("{}:{}", file_name, number);
    if (written.size() > 65536) throw InputError(place + ": the line is longer than 64 KiB");
    const std::string plain = with_plain_spaces(written, place);
    LineReader line(plain);
    if (line.at_end()) continue;
    try {
      limits.push_back(parse_line(line));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}; {}", place, error.what(), example));
    }
    limits.back().place = place;
  }
  if (limits.empty()) throw InputError(fmt::format("{} holds no limit; {}", file_name, example));
  return limits;
}

std::vector<Limit> read_limits(const std::string& path) {
  return parse_limits(read_text_file(path, largest_file), path);
}

void write_limits(std::ostream& out, const std::vector<Limit>& limits) {
  out << "# PATTERN or @name=NAME, [PARAM=VALUE...] [@mode=MODE] [@threads=N] [METRIC] <= or >= NUMBER "
         "UNIT\n";
  for (const Limit& limit : limits) {
    out << (limit.is_full_name ? name_prefix : "") << as_word(limit.pattern);
    for (const auto& [name, value] : limit.params) out << ' ' << as_word(name) << '=' << as_word(value);
    if (limit.mode) out << " @mode=" << name_of(*limit.mode);
    if (limit.threads) out << " @threads=" << *limit.threads;
    if (!limit.metric.empty()) out << ' ' << as_word(limit.metric);
    const bool is_count = limit.unit.starts_with("#/") && needs_no_quotes(limit.unit.substr(1));
    out << fmt::format(" {} {:.12g} ", limit.is_upper ? "<=" : ">=", limit.bound);
    out << (is_count ? limit.unit : as_word(limit.unit)) << '\n';
  }
}

}  // namespace benchrun::runner
