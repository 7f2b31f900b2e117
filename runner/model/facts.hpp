#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/identity.hpp"

// What was measured, where and when. Empty text and zero counts mean "not known".
namespace benchrun::runner {

struct LibraryFacts {
  std::string path;
  std::string build_id;  // hexadecimal

  bool operator==(const LibraryFacts&) const = default;
};

struct PluginFacts {
  std::string path;
  std::string build_id;
  std::string compiler;
  std::optional<bool> optimized;
  std::string sanitizers;
  std::uint32_t barrier_version = 0;
};

struct CacheFacts {
  std::string type;  // "Data", "Instruction" or "Unified"
  int level = 0;
  std::int64_t bytes = 0;
  int cpus = 0;  // that share it
};

struct HostFacts {
  std::string name;
  std::string cpu;
  std::string architecture;
  std::string kernel;
  std::string governor;
  int cpus = 0;                     // that the process may use
  std::optional<double> cpu_quota;  // in CPUs, where a control group sets one
  std::vector<CacheFacts> caches;
};

struct Shard {
  int index = 1;  // from 1
  int count = 1;

  bool operator==(const Shard&) const = default;
};

// What was chosen to be measured, in all shards together.
struct SelectionFacts {
  std::size_t runs = 0;
  std::string digest;  // of their identities

  bool operator==(const SelectionFacts&) const = default;
};

// One invocation of the runner.
struct InvocationFacts {
  std::string version;
  std::string time;        // of the start: ISO 8601, UTC
  std::uint64_t seed = 0;  // below 2^53, so that every JSON reader keeps it whole
  NamedValues tags;
  std::optional<Shard> shard;
  HostFacts host;
  SelectionFacts selection;
};

}  // namespace benchrun::runner
