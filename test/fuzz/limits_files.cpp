#include <algorithm>
#include <cmath>
#include <sstream>
#include <tuple>

#include "analysis/checks.hpp"
#include "formats/formats.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

bool same_limit(const Limit& a, const Limit& b) {
  const auto parts = [](const Limit& l) {
    return std::tie(l.pattern, l.params, l.mode, l.threads, l.metric, l.is_upper, l.unit, l.is_full_name);
  };
  // A bound is written with twelve digits.
  return parts(a) == parts(b) && std::abs(a.bound - b.bound) <= 1e-11 * std::abs(a.bound);
}

void require_to_hold_at_its_bound(const Limit& limit) {
  const Metric metric{.unit = limit.unit, .score = limit.bound};
  Result result{.id = {limit.pattern, limit.params, limit.mode.value_or(Mode::ss), limit.threads.value_or(1)},
                .primary = metric,
                .secondary = {{limit.metric, metric}}};
  require(apply_limits({limit}, {&result, 1}).empty() && exit_status_of(RunDocument{result}).code == 0,
          "a score may sit on its bound");
}

bool check_limits(std::string_view bytes) {
  const std::string path = file_holding(bytes);
  const auto limits = unless_refused(path, [&] { return read_limits(path); });
  if (!limits) return false;
  require_limits_read_back(*limits);
  for (const Limit& limit : *limits) require_to_hold_at_its_bound(limit);
  return true;
}

constexpr std::string_view every_form = R"(# a comment
@name=Vector.sum size=1000 <= 250 ns
Parser\..* alloc.count.norm<=0 #/op  # none
Queue.push @mode=thrpt @threads=4 ≥ 2e6 ops/s
"Map.find<int, int>" "a b"="\"\x0a" p0.99 < 10.5 µs
)";

}  // namespace

void require_limits_read_back(const std::vector<Limit>& limits) {
  std::ostringstream out;
  write_limits(out, limits);
  for (const std::string& saved : {out.str(), as_windows_text(out.str())}) {
    const std::vector<Limit> read = read_limits(file_holding(saved));
    require(std::equal(limits.begin(), limits.end(), read.begin(), read.end(), same_limit),
            "limits read back as they were written:\n" + out.str());
  }
}

Target limits_files() {
  return {
      "limits",
      check_limits,
      {std::string(every_form), as_windows_text(every_form), "a>=1", "\ufeffa\t<=\u00a01 KiB\rb > -1 B/s\r"},
      {"\"",
       "\\",
       "\\x",
       "\"\\xff\"",
       "\"\\xc2\\xa0\"",
       "\"\\x40mode\"",
       "#",
       "#/",
       "=",
       "<=",
       ">",
       "\n",
       "\r",
       ",",
       "@mode=ss",
       "@threads=",
       "1e308",
       "5e-324",
       "nan",
       "-0",
       "\u2264",
       "\u202f",
       "\U0001F642",
       "\xff"}};
}

}  // namespace benchrun::runner::fuzz
