// What programs print, and what people write into commits.
#include "exec/figures.hpp"
#include "options/requests.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

bool check_figures(std::string_view bytes) {
  const std::vector<Figure> figures = read_figures(bytes).figures;
  for (const Figure& figure : figures) {
    require(std::isfinite(figure.value) && figure.value >= 0 && figure.step >= 0, "a figure is an amount");
    require(!figure.label.empty() && !figure.unit.empty(), "a figure has a label and a unit");
  }
  return !figures.empty();
}

bool check_trailer(std::string_view bytes) {
  const auto found = unless_refused("PATTERN +N% REASON", [bytes] { return parse_acceptance(bytes); });
  require(!found ||
              (!found->pattern.empty() && !found->reason.empty() && found->bound >= 0 && found->bound < 1e8),
          "a trailer has a pattern, a bound and a reason");
  return found.has_value();
}

}  // namespace

Target printed_figures() {
  return {
      "printed_figures",
      check_figures,
      {"fill : 1.5 micros/op; 70.1 MB/s\nput: 1,200 ops in 1.0 s\n",
       "name, Min(us), Avg(us)\nsign, 20.1, 21\n",
       "| ns/op | op/s | err% | benchmark\n|--:|--:|--:|:--\n| 5.6 | 1,785.7 | 1.0% | `c`\n",
       "benchmark name   samples  iterations  estimated\n---\nfib  100  2  3.4 ms\n  17 us  16 us  18 us\n"},
      {"|", ",", "\t", "\n", "\r", "(", "[ms]", " per ", "/s", "µs", "1e999", "0", "GiB", "\x1b[1m", "`", "±",
       "====="}};
}

Target trailers() {
  return {"trailers",
          check_trailer,
          {"parse +15% checks bounds", " 'a b/8' +0.5% a fix, +3% more "},
          {"+", "%", "'", "\n", "999999999999", " "}};
}

}  // namespace benchrun::runner::fuzz
