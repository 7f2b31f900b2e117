#pragma once

#include "base/standard.hpp"

namespace benchrun::runner {

// In the order that rows are sorted.
enum class Mode { thrpt, avgt, sample, ss };

inline constexpr std::array<std::string_view, 4> mode_names{"thrpt", "avgt", "sample", "ss"};

inline std::string_view name_of(Mode mode) { return mode_names.at(static_cast<std::size_t>(mode)); }

inline std::optional<Mode> mode_named(std::string_view name) {
  for (std::size_t i = 0; i < mode_names.size(); ++i) {
    if (mode_names[i] == name) return static_cast<Mode>(i);
  }
  return std::nullopt;
}

using NamedValues = std::vector<std::pair<std::string, std::string>>;

// The identity of a run, everywhere: in plans, result files and comparisons.
struct RunId {
  std::string name;
  NamedValues params;  // sorted by name
  Mode mode = Mode::avgt;
  int threads = 1;

  bool operator==(const RunId&) const = default;
};

// "Vector.sum size=10 (avgt, 2 threads)", for messages.
inline std::string to_text(const RunId& id) {
  std::string text = id.name;
  for (const auto& [name, value] : id.params) text += " " + name + "=" + value;
  text += " (";
  text += name_of(id.mode);
  if (id.threads != 1) text += ", " + std::to_string(id.threads) + " threads";
  return text + ")";
}

// Equal exactly for equal identities, and the same on every machine: for maps, seeds and shards.
inline std::string key_of(const RunId& id) {
  std::string key;
  const auto add = [&key](std::string_view part) { (key += std::to_string(part.size()) + ":") += part; };
  add(id.name);
  add(name_of(id.mode));
  add(std::to_string(id.threads));
  for (const auto& [name, value] : id.params) {
    add(name);
    add(value);
  }
  return key;
}

// Google Benchmark writes a benchmark's arguments into its name. Here they are read back, to act as
// parameters. The name is all that result files have, so it is all that is asked.

struct NameParts {
  std::string family;     // the name without its arguments
  NamedValues arguments;  // in the order of the name
};

// "BM_Copy/8/align:4/real_time/threads:2" gives "BM_Copy/real_time", and arg0=8, align=4 and threads=2.
NameParts name_parts(std::string_view name);

// The run with its family's name, and its arguments among its parameters. A "threads:N" that only repeats the
// run's number of threads is dropped. For grouping and matching: it is no identity.
RunId in_family(const RunId& id);

// The same, for matching with `other`: if the two have as many arguments, but none of one name, it takes the
// other's names for them.
RunId in_family_like(const RunId& id, const RunId& other);

}  // namespace benchrun::runner
