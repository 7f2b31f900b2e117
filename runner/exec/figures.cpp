#include "exec/figures.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <boost/container_hash/hash.hpp>

#include "base/error.hpp"
#include "base/text.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t longest_figure_line = 1000;
constexpr std::size_t most_figures = 10'000;
// Output with more, or with a zero byte, is data that the command passes on.
constexpr std::size_t most_usual_figures = 2000;

#define NUMBER R"((?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?(?:[eE][-+]?\d+)?))"
#define TIME "(?:(?:[pnum]|µ|μ)?s(?:ecs?)?|(?i:(?:nano|micro|milli)?seconds?)|nanos|micros|millis)"
#define PER "(?: ?/ ?| per )"
#define RATE "(?:[kKMGT] )?[A-Za-z]*" PER TIME "|[kKMGT]?(?i:[bfpqrt]ps|flops|iops)|[kKMG]ops"
#define UNIT "(?:" RATE "|(?:" TIME "|cycles)(?:" PER "[A-Za-z]+)?|cpb)(?![\\w/])"
#define WORK "(?:iter(?:ation)?s|ops|operations|runs|calls|loops|times|samples|reps|rounds)"

// The forms that are looked for.
struct Forms {
  Regex colour{R"(\e\[[0-9;]*[A-Za-z])"};
  Regex number{"^" NUMBER "$"};
  Regex figure{R"((?<![\w.,+-]|\d:|\dm |\dmin )()" NUMBER ") *(" UNIT ")"};
  Regex unit_in_label{R"(^(.*?)[\s(\[_]*(?<![A-Za-z])()" UNIT R"()[)\]]?\s*[:=]\s*()" NUMBER R"()\s*$)"};
  Regex sounds_like_rate{R"((?i)score|throughput|speed|bandwidth|\brate|per.?s(ec|\b)|/s(ec)?\b|\bops\b)"};
  Regex time{"^" TIME "$"};
  Regex quotient{"^(.*?)" PER "(.+)$"};
  Regex prefixed{
      R"(^([kKMGT])(?:(i?)([Bb]\w*)| ?((?i:ops?|flops|[fpqrt]ps|items|elem\w*)?))$|^([kKMGT]) (\w+)$)"};
  Regex padding{R"(^[\s:=,;|(\[*#>.-]+|[\s:=,;|(\[~>.-]+$)"};
  Regex path{R"((?<!\w)/\w+/\S+)"};
  Regex spaces{R"(\s\s+|\t)"};
  Regex work{R"([(\[]?\b)" NUMBER " " WORK R"(\b[)\]]?)"};
  Regex work_in_time{R"((?<![\w.])()" NUMBER R"() (?:[A-Za-z]\w* ){0,2}([A-Za-z]+) (?:in|took)$)"};
  Regex work_then_time{R"((?<![\w.])()" NUMBER ") (" WORK R"()\)?$)"};
  Regex setting{
      R"((?i)time-?out|deadline|interval|limit|budget|warm.?up|resolution|precision|\beta\b|remaining)"
      R"(|\b(?:for|every|after|within|up to|min.time|sleep(?:ing)?)$)"};
  Regex spread{
      R"((?i)(?:\bstd\.? ?(?:dev\w*)?|\bst?d|dev(?:iation)?|variance|\berr(?:or)?|\bmad|σ|±|\+/?)$)"};
  Regex worst{R"((?i)\b(?:max(?:imum)?|worst|slowest|high)$)"};
  Regex heading{R"(^(.*?)[\s,(\[_]*(?<![A-Za-z])()" UNIT R"()[)\]]?$)"};
  Regex count_heading{"(?i)" WORK R"(|\biter|count|^n$)"};
  Regex rule{R"(^[\s|:+=_*.-]*$)"};
  Regex nanobench_marks{R"(`|:wavy_dash:|\(Unstable with .*)"};
  Regex catch_start{R"(^(\S.*?)? +\d+ +\d+ +)" NUMBER " [a-z]+ *$"};
  Regex catch_mean{"^(\\S.*?)? +(" NUMBER ") (" TIME ")(?: +" NUMBER " [a-z]+ +" NUMBER " [a-z]+)? *$"};
};

#undef NUMBER
#undef TIME
#undef PER
#undef RATE
#undef UNIT
#undef WORK

const Forms& forms() {
  static const Forms all;
  return all;
}

double nanoseconds_of_unit(std::string_view spelt) {
  const std::string unit = lower_case(spelt);
  if (unit.starts_with('s')) return 1e9;
  if (unit.starts_with('p')) return 1e-3;
  if (unit.starts_with('n')) return 1;
  return unit.starts_with('m') && !unit.starts_with("micro") ? 1e6 : 1e3;
}

// A program may choose its prefix anew in each run, so units lose theirs. Returns the factor.
double take_prefix(std::string& unit) {
  const Regex::Match parts = forms().quotient.first_in(unit);
  const std::string amount(parts.empty() ? unit : parts[1]);
  const std::string per(parts.empty() ? "" : parts[2]);
  if (forms().time.is_in(amount)) {
    unit = per.empty() ? "ns" : "ns/" + per;
    return nanoseconds_of_unit(amount);
  }
  const bool is_rate_by_name = per.empty() && lower_case(amount).ends_with("ps");
  if (!is_rate_by_name && !forms().time.is_in(per)) return 1;
  const double per_second = is_rate_by_name ? 1 : 1e9 / nanoseconds_of_unit(per);
  const Regex::Match prefix = forms().prefixed.first_in(amount);
  const std::string bare = prefix.empty() ? amount : fmt::format("{}{}{}", prefix[3], prefix[4], prefix[6]);
  unit = (bare.empty() ? "ops" : bare) + "/s";
  if (prefix.empty()) return per_second;
  const auto power = static_cast<double>(std::string_view("kmgt").find(lower_case(amount).front()) + 1);
  return per_second * std::pow(prefix[2].empty() ? 1000 : 1024, power);
}

std::string plain_label(std::string_view text) {
  return forms().spaces.replaced_in(forms().padding.replaced_in(text, ""), " ");
}

std::optional<Figure> figure_of(std::string_view label, std::string_view digits, std::string_view unit) {
  if (!forms().number.is_in(digits)) return std::nullopt;
  std::string number(digits);
  std::erase(number, ',');
  // The same number with 0 for each digit but the last, which is 1, is the step.
  std::string step = number;
  const std::size_t end = std::min(step.find_first_of("eE"), step.size());
  for (std::size_t i = 0; i < end; ++i) step[i] = step[i] == '.' ? '.' : i + 1 == end ? '1' : '0';
  Figure figure{.label = plain_label(label), .unit = std::string(unit)};
  const double factor = take_prefix(figure.unit);
  figure.value = factor * std::strtod(number.c_str(), nullptr);
  figure.step = factor * std::strtod(step.c_str(), nullptr);
  // How often a program has repeated its work changes with its speed, so that is no part of a name.
  Regex::Match work = forms().work_in_time.first_in(figure.label);
  constexpr double least_total_ns = 1e8;
  if (work.empty() && figure.value >= least_total_ns) work = forms().work_then_time.first_in(figure.label);
  if (!work.empty() && figure.is_plain_time()) {
    const double count = figure_of("count", work[1], "").value_or(Figure()).value;
    const bool is_size = work[2].ends_with('B');
    figure = {figure.label.substr(0, work[0].data() - figure.label.data()), "",
              fmt::format("ns/{}", is_size ? work[2] : "op"), figure.value / count, figure.step / count};
  }
  if (!figure.is_plain_time()) figure.label = plain_label(forms().work.replaced_in(figure.label, ""));
  if (figure.label.empty() && !figure.is_plain_time()) figure.label = figure.unit;
  return std::isfinite(figure.value) && !figure.label.empty() ? std::optional(figure) : std::nullopt;
}

// "parse: 1.00 s, 81 MB/s" has one label, and its rate says more. "parse: min 3 ms, mean 4 ms" has two.
std::vector<Figure> figures_in_line(std::string_view line) {
  std::vector<Figure> figures;
  std::string subject, label;
  const std::string spaced = boost::replace_all_copy(std::string(line), "_per_", " per ");
  if (const auto parts = forms().unit_in_label.first_in(spaced);
      !parts.empty() && !forms().setting.is_in(parts[1])) {
    if (const auto figure = figure_of(parts[1], parts[3], parts[2])) return {*figure};
  }
  const char* rest = line.data();
  for (const Regex::Match& match : forms().figure.all_in(line)) {
    const std::string own = plain_label({std::exchange(rest, match[0].end()), match[0].data()});
    const bool has_label = forms().work.replaced_in(own, "").find_first_not_of("()[], ") != std::string::npos;
    if (subject.empty()) {
      subject = (label = own).substr(0, own.rfind(':'));
    } else if (has_label) {
      label = subject + ": " + own;
    }
    const bool is_aside = forms().spread.is_in(own) || (!figures.empty() && forms().worst.is_in(own));
    const auto figure = figure_of(label, match[1], match[2]);
    if (!figure || is_aside || (figure->is_plain_time() && forms().setting.is_in(own))) continue;
    if (figures.empty() || has_label || (figure->unit == figures.back().unit && !figure->is_plain_time())) {
      figures.push_back(*figure);
    } else if (figures.back().is_plain_time() && !figure->is_plain_time()) {
      figures.back() = *figure;
    }
  }
  return figures;
}

// One with units in its header, as nanobench prints.
class FigureTable {
 public:
  // Nothing unless the line is such a header.
  static std::optional<FigureTable> under(const std::string& line) {
    FigureTable table;
    const std::size_t separator =
        line.find('|') != std::string::npos ? line.find('|') : line.find_first_of(",;\t");
    table.separator_ = separator == std::string::npos ? ' ' : line[separator];
    const bool has_gaps = table.separator_ == ' ' && forms().spaces.is_in(trimmed(line));
    for (const std::string& cell : has_gaps ? cells_of(forms().spaces.replaced_in(trimmed(line), "\t"), '\t')
                                            : cells_of(line, table.separator_)) {
      if (forms().number.is_in(cell) || forms().figure.is_in(cell)) return std::nullopt;
      const Regex::Match parts = forms().heading.first_in(cell);
      Column column{std::string(parts.empty() ? cell : parts[1]), std::string(parts.empty() ? "" : parts[2])};
      if (cell.find_first_of("([") == 0 && !table.columns_.empty()) {
        table.columns_.back().unit = column.unit;
      } else {
        table.columns_.push_back(std::move(column));
      }
    }
    const bool has_unit =
        std::ranges::any_of(table.columns_, [](const auto& one) { return !one.unit.empty(); });
    return has_unit && table.columns_.size() > 1 ? std::optional(table) : std::nullopt;
  }

  // Nothing if the line is none of its rows.
  std::optional<std::vector<Figure>> figures_in(const std::string& line) const {
    std::vector<std::string> cells = cells_of(line, separator_);
    // A name may hold the separator. It stands at the end that has no unit.
    const auto name = columns_.front().unit.empty() ? 0 : std::ssize(columns_) - 1;
    for (; cells.size() > columns_.size(); cells.erase(cells.begin() + name + 1))
      cells[name] += separator_ + cells[name + 1];
    if (cells.size() != columns_.size()) return std::nullopt;
    std::string label;
    std::vector<std::size_t> figures;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const auto& [title, unit] = columns_[i];
      const bool is_number = forms().number.is_in(cells[i].substr(0, cells[i].rfind('%')));
      if (!unit.empty() && is_number) {
        // A unit alone, after another, is the same figure in other terms.
        const bool adds_nothing = title.empty() ? !figures.empty() && unit != columns_[figures[0]].unit &&
                                                      !forms().time.is_in(columns_[figures[0]].unit)
                                                : forms().spread.is_in(title) || forms().worst.is_in(title);
        if (!adds_nothing) figures.push_back(i);
      } else if (unit.empty() && (!is_number || (figures.empty() && !cells[i].ends_with('%') &&
                                                 (i == 0 || !forms().count_heading.is_in(title))))) {
        label += " " + cells[i];
      }
    }
    if (figures.empty()) return std::nullopt;
    label = forms().nanobench_marks.replaced_in(label, "");
    std::vector<Figure> found;
    for (const std::size_t i : figures) {
      const auto& [title, unit] = columns_[i];
      const std::string own = figures.size() == 1 ? "" : " " + (title.empty() ? unit : title);
      if (auto figure = figure_of(label + own, cells[i], unit)) found.push_back(std::move(*figure));
    }
    return found;
  }

  bool has_borders() const { return separator_ == '|'; }

 private:
  struct Column {
    std::string title, unit;
  };

  static std::vector<std::string> cells_of(std::string_view line, char separator) {
    std::vector<std::string> cells = split(trimmed(line), separator);
    for (std::string& cell : cells) cell = std::string(trimmed(cell));
    if (separator == ' ' || separator == '\t') std::erase(cells, "");
    if (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (!cells.empty() && cells.front().empty() && separator == '|') cells.erase(cells.begin());
    return cells;
  }

  char separator_ = ' ';
  std::vector<Column> columns_;
};

// Catch2 gives each benchmark three lines: its counts, its mean and its spread. A long name runs on, and its
// last part stands beside the counts.
class CatchTable {
 public:
  // Nothing if the line is not in such a table.
  std::optional<std::vector<Figure>> figures_in(const std::string& line) {
    if (line.starts_with("benchmark name  ")) *this = {.is_open = true};
    if (line.starts_with("=====")) is_open = false;
    if (!is_open) return std::nullopt;
    std::vector<Figure> found;
    if (forms().rule.is_in(line) || line.starts_with("benchmark name  ")) {
      name.clear();
      has_mean = false;
    } else if (const auto start = forms().catch_start.first_in(line); !start.empty()) {
      name += start[1];
    } else if (const auto mean = forms().catch_mean.first_in(line); mean.empty()) {
      name += std::string(trimmed(line)) + " ";
    } else if (!std::exchange(has_mean, true)) {
      if (auto figure = figure_of(name + std::string(mean[1]), mean[2], std::string(mean[3]) + "/op"))
        found.push_back(std::move(*figure));
    }
    return found;
  }

  bool is_open = false;
  bool has_mean = false;
  std::string name;
};

std::vector<Figure> figures_by_pattern(const std::string& line, const std::vector<Regex>& patterns,
                                       Printed& printed) {
  std::vector<Figure> figures;
  for (const Regex& pattern : patterns) {
    for (const Regex::Match& match : pattern.all_in(line)) {
      printed.patterns_met.insert(&pattern - patterns.data());
      const auto group = [&](const char* name, std::string_view otherwise) {
        const std::size_t number = pattern.group_named(name);
        return number == 0 || match[number].empty() ? otherwise : trimmed(match[number]);
      };
      const std::string_view name = group("name", "figure");
      if (auto figure = figure_of(name, group("value", ""),
                                  group("unit", forms().sounds_like_rate.is_in(name) ? "/s" : "")))
        figures.push_back(std::move(*figure));
    }
  }
  return figures;
}

}  // namespace

Regex figure_pattern(const std::string& expression) {
  Regex pattern(expression);
  if (pattern.group_named("value") == 0)
    throw InputError("--figure needs a group (?<value>...), and may have (?<name>...) and (?<unit>...)");
  return pattern;
}

Printed read_figures(std::string_view output, const std::vector<Regex>& patterns) {
  Printed as_data{.rest = std::hash<std::string_view>()(output)};
  if (patterns.empty() && output.find('\0') != std::string::npos) return as_data;
  Printed printed;
  std::optional<FigureTable> table;
  bool table_has_rows = false;
  CatchTable catch_table;
  std::string heading;
  for (std::string& line : split(forms().colour.replaced_in(output, ""), '\n')) {
    // A line that is written over shows progress.
    if (line.ends_with('\r')) line.pop_back();
    line = valid_utf8(std::string_view(line).substr(line.rfind('\r') + 1));
    if (line.size() > longest_figure_line) continue;
    std::optional<std::vector<Figure>> found = figures_by_pattern(line, patterns, printed);
    if (found->empty()) found = catch_table.figures_in(line);
    if (!found && forms().rule.is_in(line)) continue;
    if (!found && table) table_has_rows |= (found = table->figures_in(line)).has_value();
    if (!found) {
      if (auto next = FigureTable::under(line); next || (table && table_has_rows && !table->has_borders())) {
        table = std::move(next);
        table_has_rows = false;
      }
      found = figures_in_line(line);
    }
    if (found->empty()) heading = plain_label(line);
    if (found->empty() && line.find_first_of("0123456789") != std::string::npos)
      boost::hash_combine(printed.rest, forms().path.replaced_in(line, ""));
    for (Figure& figure : *found) printed.figures.emplace_back(std::move(figure)).heading = heading;
    if (printed.figures.size() <= (patterns.empty() ? most_usual_figures : most_figures)) continue;
    if (patterns.empty()) return as_data;
    throw InputError("--figure matches more than 10,000 times in the output of one run");
  }
  return printed;
}

}  // namespace benchrun::runner
