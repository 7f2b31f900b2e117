#include "analysis/scores.hpp"

namespace benchrun::runner {
namespace {

struct Quantity {
  std::string kind;
  double scale = 1;
};

Quantity simple_quantity(std::string_view text) {
  if (const auto time = time_unit_spelt(text)) return {"time", static_cast<double>(nanoseconds_in(*time))};
  const std::string word = lower_case(text);
  if (word == "op" || word == "ops" || word == "#" || word.empty()) return {"count"};
  if (word == "b" || word == "byte" || word == "bytes") return {"bytes"};
  for (const std::size_t power : {1, 2, 3, 4}) {
    const std::string prefix(1, " kmgt"[power]);
    if (word == prefix + "b" || word == prefix + "ib")
      return {"bytes", std::pow(word.size() == 2 ? 1000 : 1024, power)};
  }
  return {word};
}

Quantity quantity_of(std::string_view unit) {
  const std::size_t slash = unit.find('/');
  Quantity quantity = simple_quantity(trimmed(unit.substr(0, slash)));
  if (slash == std::string_view::npos) return quantity;
  const Quantity divisor = simple_quantity(trimmed(unit.substr(slash + 1)));
  // People leave out "/op".
  if (divisor.kind == "count") return quantity;
  return {quantity.kind + "/" + divisor.kind, quantity.scale / divisor.scale};
}

}  // namespace

std::optional<double> convert_unit(double value, std::string_view from, std::string_view to) {
  if (from == to) return value;
  const Quantity source = quantity_of(from);
  const Quantity target = quantity_of(to);
  if (source.kind != target.kind) return std::nullopt;
  return source.scale == target.scale ? value : value * source.scale / target.scale;
}

double in_unit(double value, std::string_view from, std::string_view to) {
  return convert_unit(value, from, to).value_or(not_a_number);
}

double time_per_op(const Result& result, double score, std::string_view unit) {
  const auto rate = convert_unit(score, result.primary.unit, "ops/s");
  return rate ? in_unit(1e9 * result.id.threads / *rate, "ns", unit)
              : in_unit(score, result.primary.unit, unit);
}

Better better_in(std::string_view unit) {
  const std::string kind = quantity_of(unit).kind;
  return kind.ends_with("/time") || kind == "insns/clk" ? Better::higher : Better::lower;
}

void infer_meaning(std::string_view label, Metric& metric) {
  // Bytes allocated per second is a rate, and still a cost.
  metric.better = label.find("alloc.") != std::string_view::npos ? Better::lower : better_in(metric.unit);

  // A sum has no error, and an interval of no width. So has a maximum, which the raw data tell apart.
  double sum = 0;
  for (const auto& fork : metric.raw) sum = std::accumulate(fork.begin(), fork.end(), sum);
  const bool may_be_sum = metric.confidence[0] == metric.score || label == "gc.count" || label == "gc.time";
  metric.is_total = !label.empty() && std::isnan(metric.error) && may_be_sum &&
                    std::abs(sum - metric.score) <= 1e-6 * std::abs(sum);
}

}  // namespace benchrun::runner
