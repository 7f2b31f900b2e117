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

}  // namespace benchrun::runner
