#include "options/option_table.hpp"

#include <bitset>

#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

[[noreturn]] void refuse(std::string_view text, std::string_view expected) {
  throw InputError(fmt::format("expected {}, not '{}'", expected, text.substr(0, 200)));
}

// Reads a finite number that is not negative from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || !std::isfinite(value) || std::signbit(value)) return std::nullopt;
  text = trimmed(text.substr(end - text.data()));
  return value;
}

template <class T>
void add_once(std::vector<T>& items, const T& item) {
  if (std::find(items.begin(), items.end(), item) == items.end()) items.push_back(item);
}

// Whole numbers of the finest decimal place, so that steps of 0.1 add up exactly.
constexpr std::size_t most_digits = 18;

std::size_t decimals_of(std::string_view number) {
  const std::size_t point = number.find('.');
  return point == std::string_view::npos ? 0 : number.size() - point - 1;
}

std::int64_t in_places(std::string_view number, std::size_t decimals) {
  std::string digits(number);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) digits.erase(point, 1);
  const bool has_digit = digits.find_first_of("0123456789") != std::string::npos;
  digits.append(decimals - decimals_of(number), '0');
  const std::optional<std::int64_t> value = as_number<std::int64_t>(digits);
  if (!has_digit || digits.size() > most_digits || !value)
    throw InputError(fmt::format("expected a number of at most {} digits, not '{}'", most_digits, number));
  return *value;
}

}  // namespace

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const std::optional<std::int64_t> value = as_number<std::int64_t>(trimmed(text));
  if (!value || *value < least || *value > most)
    refuse(text, fmt::format("a whole number from {} to {}", least, most));
  return *value;
}

std::size_t parse_word(std::string_view text, std::initializer_list<std::string_view> words) {
  const std::string word = lower_case(trimmed(text));
  const auto* found = std::ranges::find(words, word, lower_case);
  if (found == words.end())
    refuse(text, fmt::format("one of {}", fmt::join(words.begin(), words.end(), ", ")));
  return found - words.begin();
}

bool parse_boolean(std::string_view text) { return parse_word(text, {"true", "false"}) == 0; }

double parse_percent(std::string_view text) {
  std::string_view rest = trimmed(text);
  const std::optional<double> percent = take_number(rest);
  if (!percent || *percent > 1e6 || !(rest.empty() || rest == "%"))
    refuse(text, "a percentage such as 2 or 0.5");
  return *percent / 100;
}

TimeUnit parse_time_unit(std::string_view text) {
  const std::optional<TimeUnit> unit = time_unit_spelt(trimmed(text));
  if (!unit) refuse(text, "one of ns, us, ms, s, m, h");
  return *unit;
}

TimeSpan parse_time(std::string_view text) {
  std::string_view rest = trimmed(text);
  const std::optional<double> amount = take_number(rest);
  const std::optional<TimeUnit> unit = rest.empty() ? TimeUnit::s : time_unit_spelt(rest);
  if (!amount || !unit) refuse(text, "a time such as 200ms, 1.5s or 10min");
  const double ns = *amount * static_cast<double>(nanoseconds_in(*unit));
  if (ns > static_cast<double>(time_span(10'000, TimeUnit::day).ns)) refuse(text, "at most 10000 days");
  // Zero has a meaning of its own, so nothing is rounded to it.
  if (ns > 0 && ns < 0.5) refuse(text, "0 or at least 1 ns");
  return {std::llround(ns), *unit};
}

std::vector<Mode> parse_modes(std::string_view text, std::vector<Mode> modes) {
  constexpr std::array long_names{"throughput", "averagetime", "sampletime", "singleshottime"};
  for (const std::string& part : split(text, ',')) {
    const std::string word = lower_case(trimmed(part));
    const bool means_all = std::string_view("all").starts_with(word);
    int meanings = means_all ? 1 : 0;
    for (std::size_t i = 0; i < mode_names.size(); ++i) {
      const bool is_named = mode_names[i].starts_with(word) || long_names[i] == word;
      if (is_named) ++meanings;
      if (is_named || means_all) add_once(modes, static_cast<Mode>(i));
    }
    if (meanings != 1) refuse(part, "one of thrpt, avgt, sample, ss, all");
  }
  return modes;
}

std::vector<int> parse_thread_counts(std::string_view text) {
  std::vector<int> counts;
  for (const std::string& part : split(text, ',')) {
    const std::string word = lower_case(trimmed(part));
    const int count = as_number<int>(word).value_or(0);
    if (word != "max" && word != "halfmax" && (count < 1 || count > bounds::threads))
      refuse(part, fmt::format("max, halfmax or a whole number from 1 to {}", bounds::threads));
    add_once(counts, word == "max" ? all_cpus : word == "halfmax" ? half_the_cpus : count);
  }
  return counts;
}

std::vector<int> parse_thread_groups(std::string_view text) {
  std::vector<int> counts;
  for (const std::string& part : split(text, ',')) counts.push_back(parse_integer(part, 0, bounds::threads));
  const std::int64_t sum = std::accumulate(counts.begin(), counts.end(), std::int64_t{0});
  if (sum < 1 || sum > bounds::threads)
    refuse(text, fmt::format("counts that add up to between 1 and {}", bounds::threads));
  return counts;
}

std::vector<int> parse_cpus(std::string_view text) {
  constexpr int last_cpu = 8191;
  std::vector<int> cpus;
  std::bitset<last_cpu + 1> seen;
  for (const std::string& part : split(text, ',')) {
    const std::vector<std::string> ends = split(part, '-');
    if (ends.size() > 2 || ends.front().empty()) refuse(text, "a list of CPUs such as 0,2-3");
    const auto first = parse_integer(ends.front(), 0, last_cpu);
    const auto last = parse_integer(ends.back(), first, last_cpu);
    for (auto cpu = first; cpu <= last; ++cpu) {
      if (!seen[cpu]) cpus.push_back(static_cast<int>(cpu));
      seen[cpu] = true;
    }
  }
  return cpus;
}

Shard parse_shard(std::string_view text) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) refuse(text, "I/N, such as 1/3");
  const auto count = parse_integer(parts[1], 1, bounds::runs);
  return {static_cast<int>(parse_integer(parts[0], 1, count)), static_cast<int>(count)};
}

std::pair<std::string, std::string> parse_assignment(std::string_view text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string_view::npos) refuse(text, "NAME=VALUE");
  return {std::string(text.substr(0, sign)), std::string(text.substr(sign + 1))};
}

std::vector<std::string> parse_param_values(std::string_view text) {
  std::vector<std::string> values(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::string_view two = text.substr(i, 2);
    if (two == "\\," || two == "\\\\") {
      values.back() += text[++i];
    } else if (text[i] == ',') {
      values.emplace_back();
    } else {
      values.back() += text[i];
    }
    if (values.back().size() > bounds::name_bytes) refuse(text, "values of at most 4 KiB");
  }
  while (values.size() > 1 && values.back().empty()) values.pop_back();
  return values;
}

std::pair<std::string, std::vector<std::string>> parse_param_range(std::string_view text) {
  const auto [name, range] = parse_assignment(text);
  const std::vector<std::string> parts = split(range, ':');
  const std::size_t dots = parts.front().find("..");
  if (dots == std::string::npos || parts.size() > 2)
    throw InputError(fmt::format("expected NAME=FROM..TO or NAME=FROM..TO:STEP, not '{}'", text));
  const std::string from = parts.front().substr(0, dots);
  const std::string to = parts.front().substr(dots + 2);
  const std::string step = parts.size() > 1 ? parts.back() : "1";
  if (to.starts_with('.'))
    throw InputError("expected two dots between FROM and TO, and a digit before a point");
  const std::size_t decimals = std::max({decimals_of(from), decimals_of(to), decimals_of(step)});
  const std::int64_t first = in_places(from, decimals);
  const std::int64_t last = in_places(to, decimals);
  const std::int64_t stride = in_places(step, decimals);
  if (stride <= 0 || last < first) throw InputError("expected FROM to be at most TO, and a STEP above zero");
  if ((last - first) / stride >= static_cast<std::int64_t>(bounds::runs))
    throw InputError("the range has more than 100,000 values");
  std::vector<std::string> values;
  for (std::int64_t each = first; each <= last; each += stride) {
    std::string digits = fmt::format("{:0{}}", std::abs(each), decimals + 1);
    if (decimals > 0) digits.insert(digits.size() - decimals, ".");
    values.push_back(each < 0 ? "-" + digits : digits);
  }
  return {name, values};
}

std::vector<std::string> parse_command(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const char next = i + 1 < text.size() ? text[i + 1] : '\0';
    if (c == '\\' && next != '\0' && (quote == 0 || (quote == '"' && (next == '"' || next == '\\')))) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '\'' || c == '"')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0 || words.empty()) refuse(text, "a command with balanced quotes");
  return words;
}

std::vector<std::string> parse_shell(std::string_view text) {
  if (text.find_first_of("|&;<>") != std::string_view::npos)
    throw InputError("expected the shell's name, as in --shell sh");
  return text == "none" ? std::vector<std::string>() : parse_command(text == "default" ? "sh" : text);
}

std::string parse_path(std::string_view text) {
  if (text.empty()) refuse(text, "a file name");
  return std::string(text);
}

}  // namespace benchrun::runner
