#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace benchrun::runner {

// In the order that rows are sorted.
enum class Mode { thrpt, avgt, sample, ss };

std::string_view name_of(Mode mode);
std::optional<Mode> mode_named(std::string_view name);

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
std::string to_text(const RunId& id);

// Equal exactly for equal identities, and the same on every machine: for maps, seeds and shards.
std::string key_of(const RunId& id);

}  // namespace benchrun::runner
