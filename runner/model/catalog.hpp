#pragma once

#include "model/result.hpp"

// What a plugin declares. The enumerators have the values of their counterparts in the ABI.
namespace benchrun::runner {

enum class Scope { thread, group, benchmark };
enum class ParamType { text, integer, real, boolean };

struct StateInfo {
  std::string name;
  Scope scope = Scope::thread;
  bool has_counters = false;
};

struct ParamInfo {
  std::string name;
  std::vector<std::string> values;
  ParamType type = ParamType::text;
};

struct MemberInfo {
  std::string name;
  int threads = 1;  // in each group
};

struct BenchmarkInfo {
  std::string name;
  std::string suite;
  std::vector<ParamInfo> params;
  NamedValues settings;
  std::vector<MemberInfo> members;  // empty unless it is a group
  std::vector<StateInfo> states;    // all that it reaches
  bool warmup_only = false;
  bool manual_time = false;
  bool polls_stop_flag = false;
};

struct LoadedFile {
  LibraryFacts library;  // by the loader's name for it, which may be a symbolic link
  std::string stamp;     // changes when the file does
};

struct Catalog {
  PluginFacts plugin;
  std::vector<LoadedFile> files;   // the plugin, and every library that was loaded with it
  std::string inactive_allocator;  // a library that the plugin links for malloc, but that does not serve it
  std::vector<BenchmarkInfo> benchmarks;
  NamedValues tags;

  // These are the host's to fill in.
  bool has_fixed_address = false;  // a program whose code lies at one address in every process
  double listing_ns = 0;
  NamedValues declared_names;  // sorted; of the benchmarks whose names the host has qualified

  // The name by which the file itself knows a benchmark.
  std::string declared_name(const std::string& name) const {
    const auto found =
        std::lower_bound(declared_names.begin(), declared_names.end(), std::pair(name, std::string()));
    return found != declared_names.end() && found->first == name ? found->second : name;
  }
};

}  // namespace benchrun::runner
