#include "formats/table/parts.hpp"

namespace benchrun::runner {
namespace {

constexpr std::array<std::string_view, 5> times{"ps", "ns", "µs", "ms", "s"};
constexpr std::array<std::string_view, 6> prefixes{"", "k", "M", "G", "T", "P"};

// How often to divide by 1,000. What would round to 1,000 moves up too.
std::size_t thousands_in(double value, std::size_t most) {
  std::size_t steps = 0;
  for (value = std::abs(value); value >= 999.5 && steps < most; value /= 1000) ++steps;
  return steps;
}

double thousand_to(std::size_t power) { return std::pow(1000.0, static_cast<double>(power)); }

ShownUnit time_to_suit(double value, TimeUnit unit, std::string_view per) {
  const auto unit_ns = static_cast<double>(nanoseconds_in(unit));
  const double ns = std::abs(value) * unit_ns;
  // People know 0.31 ns better than 310 ps.
  const std::size_t step = ns > 0 && ns < 0.1 ? 0 : 1 + thousands_in(ns, times.size() - 2);
  return {thousand_to(step) / 1000 / unit_ns,
          std::string(times[step]) + (per == "/op" ? "" : printable(per))};
}

std::string times_text(double factor) {
  if (!std::isfinite(factor)) return "∞×";
  return digits_text(factor, factor < 1.995 ? 3 : 2) + "×";
}

}  // namespace

std::string digits_text(double value, int digits) {
  if (!std::isfinite(value)) return exact_text(value);
  if (value == 0) return "0";
  if (std::abs(value) < 1e-6 || std::abs(value) >= 1e15) return fmt::format("{:.{}g}", value, digits);
  // The exponent after rounding, since 9.996 has become 10.0.
  const std::string rounded = fmt::format("{:.{}e}", value, digits - 1);
  const int exponent = std::stoi(rounded.substr(rounded.find('e') + 1));
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

ShownUnit unit_to_suit(double value, std::string_view unit, bool keep_time_unit) {
  const std::string_view what = unit.substr(0, unit.find('/'));
  std::string_view per = unit.substr(what.size());
  const std::optional<TimeUnit> time = time_unit_named(what);
  if (!std::isfinite(value) || (keep_time_unit && (time || what == "ops"))) return {1, printable(unit)};
  if (time) return time_to_suit(value, *time, per);

  double divisor = 1;
  if (const auto period = what == "ops" && !per.empty() ? time_unit_named(per.substr(1)) : std::nullopt) {
    divisor = static_cast<double>(nanoseconds_in(*period)) / 1e9;
    per = "/s";
  }
  // A unit that is not ours may have a prefix already.
  const bool is_count = what == "ops" || what == "items" || what == "#";
  const std::size_t step = is_count || what == "B" ? thousands_in(value / divisor, prefixes.size() - 1) : 0;
  std::string name(prefixes[step]);
  if (what != "#") name += (is_count && step > 0 ? " " : "") + printable(what);
  return {divisor * thousand_to(step), name + printable(per)};
}

std::string quantity_text(double value, const ShownUnit& unit, int digits) {
  if (std::isnan(value)) return "";
  const double scaled = value / unit.divisor;
  // A count of 3 is not 3.00.
  const bool is_whole_count = unit.name.empty() && scaled == std::round(scaled) && std::abs(scaled) < 1000;
  return digits_text(scaled, is_whole_count ? 1 : digits) + (unit.name.empty() ? "" : " ") + unit.name;
}

bool is_chosen_time_unit(std::string_view unit) { return unit != "ns/op" && unit != "ops/s"; }

std::string factor_text(double ratio, bool is_time) {
  if (std::isnan(ratio)) return "";
  if (ratio >= 1) return times_text(ratio) + (is_time ? " slower" : " worse");
  return times_text(1 / ratio) + (is_time ? " faster" : " better");
}

std::string factor_interval_text(double ratio, const std::array<double, 2>& ends, bool is_time) {
  const auto [low, high] = ends;
  if (std::isnan(low) || std::isnan(high)) return "";
  if (ratio >= 1 && low >= 1) return fmt::format("[{}, {}]", times_text(low), times_text(high));
  if (ratio < 1 && high < 1) return fmt::format("[{}, {}]", times_text(1 / high), times_text(1 / low));
  return fmt::format("[{}, {}]", factor_text(low, is_time), factor_text(high, is_time));
}

bool is_large_change(double ratio) {
  return std::isfinite(ratio) && ratio > 0 && (ratio >= 2 || ratio <= 0.5);
}

std::string time_text(double ns) { return quantity_text(ns, unit_to_suit(ns, "ns/op", false)); }

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const double whole = std::round(seconds);
  if (whole < 60) return fmt::format("{:.0f} s", whole);
  if (whole < 3600) return fmt::format("{:.0f} min {:.0f} s", std::floor(whole / 60), std::fmod(whole, 60));
  return fmt::format("{:.0f} hr {:.0f} min", std::floor(whole / 3600),
                     std::floor(std::fmod(whole, 3600) / 60));
}

}  // namespace benchrun::runner
