#include "worker/manifest.hpp"

#include <bit>
#include <set>

#include "worker/abi_reading.hpp"
#include "worker/libraries.hpp"

namespace benchrun::runner {
namespace {

constexpr std::uint32_t known_flags = BENCHRUN_OWN_SPANS | BENCHRUN_MANUAL_TIME | BENCHRUN_POLLS_STOP_FLAG |
                                      BENCHRUN_NO_UNTIMED_CALLS | BENCHRUN_WARMUP_ONLY;
constexpr std::size_t deepest_dependency = 256;

void require(bool condition, const std::string& fault) {
  if (!condition) throw InputError(fault);
}

void require_unique(std::set<std::string>& seen, const std::string& name, const char* what) {
  if (!seen.insert(name).second) throw InputError(std::string("two ") + what + " are named '" + name + "'");
}

template <class T>
bool holds(const std::vector<T>& items, const T& item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

benchrun_plugin read_plugin(const benchrun_plugin* pointer) {
  require(pointer != nullptr, "benchrun_manifest returned no manifest");
  require(pointer->abi_version == BENCHRUN_ABI_VERSION,
          "it was built for ABI version " + std::to_string(pointer->abi_version) +
              ", and this runner has version " + std::to_string(BENCHRUN_ABI_VERSION));
  const benchrun_plugin plugin = sized_copy(pointer, "the manifest");
  // The first ABI has no optional features, so any that is named is one that we lack.
  if (const auto features = listed(plugin.required_features); !features.empty()) {
    throw InputError("it requires the feature '" + bounded_text(features.front(), "a feature's name") +
                     "', which needs a newer benchrun");
  }
  return plugin;
}

StateType read_state(const benchrun_state* pointer) {
  StateType state{pointer, sized_copy(pointer, "a state"), {}};
  const benchrun_state& declared = state.declared;
  const std::string subject = "state '" + required_name(declared.name, "a state's name") + "'";
  require(declared.scope <= BENCHRUN_SCOPE_BENCHMARK, subject + " has an unknown scope");
  require(declared.instance_size <= std::size_t{1} << 46, subject + " has an absurd instance_size");
  require(
      std::popcount(declared.instance_alignment) <= 1 && declared.instance_alignment <= std::size_t{1} << 30,
      subject + " has an alignment that is not a power of two up to 1 GiB");
  for (const benchrun_counter* identity : listed(declared.counters)) {
    const benchrun_counter counter = sized_copy(identity, "a counter");
    const std::string name = required_name(counter.name, "a counter's name");
    require(counter.get != nullptr && counter.set != nullptr, "counter '" + name + "' lacks `get` or `set`");
    require(counter.kind <= BENCHRUN_COUNTER_EVENTS, "counter '" + name + "' has an unknown kind");
    state.counters.push_back({identity, counter});
  }
  return state;
}

std::vector<ParamInfo> read_params(const benchrun_benchmark& benchmark) {
  std::vector<ParamInfo> params;
  std::set<std::string> names;
  for (const benchrun_param* pointer : listed(benchmark.params)) {
    const benchrun_param declared = sized_copy(pointer, "a parameter");
    ParamInfo param{.name = required_name(declared.name, "a parameter's name")};
    require_unique(names, param.name, "parameters");
    require(declared.type <= BENCHRUN_PARAM_BOOLEAN, "parameter '" + param.name + "' has an unknown type");
    param.type = static_cast<ParamType>(declared.type);
    for (const char* value : listed(declared.values))
      param.values.push_back(bounded_text(value, "a parameter's value"));
    require(!param.values.empty(), "parameter '" + param.name + "' has no values");
    params.push_back(std::move(param));
  }
  return params;
}

NamedValues read_settings(const benchrun_benchmark& benchmark) {
  NamedValues settings;
  for (const benchrun_setting* pointer : listed(benchmark.settings)) {
    const benchrun_setting setting = sized_copy(pointer, "a setting");
    settings.emplace_back(required_name(setting.name, "a setting's name"),
                          setting.value != nullptr ? setting.value : "");
  }
  return settings;
}

// Members and counters both label secondary results.
void require_distinct_labels(const Benchmark& benchmark) {
  std::set<std::string> member_names;
  for (const MemberInfo& member : benchmark.info.members)
    require_unique(member_names, member.name, "members");
  for (const Member& member : benchmark.members) {
    std::set<std::string> labels = member_names;
    for (const StateType* state : member.states) {
      for (const CounterType& counter : state->counters) {
        require_unique(labels, counter.declared.name, "counters or members");
      }
    }
  }
}

}  // namespace

Manifest::Manifest(const benchrun_plugin* plugin, const benchrun_host* host, void* library_handle)
    : plugin_(read_plugin(plugin)), host_(host), library_handle_(library_handle) {}

Catalog Manifest::catalog() {
  Catalog catalog;
  catalog.plugin.path = host_->plugin_path;
  for (const LibraryFacts& library : loaded_libraries()) catalog.files.push_back({library});
  std::vector<LibraryFacts> libraries = loaded_libraries();
  use_real_paths(libraries);
  for (const LibraryFacts& library : libraries) {
    if (library.path == catalog.plugin.path) catalog.plugin.build_id = library.build_id;
  }
  catalog.inactive_allocator = inactive_allocator(library_handle_);
  if (plugin_.build != nullptr) {
    const benchrun_build build = sized_copy(plugin_.build, "the build facts");
    catalog.plugin.compiler = bounded_text(build.compiler, "the compiler's name");
    catalog.plugin.sanitizers = bounded_text(build.sanitizers, "the list of sanitizers");
    catalog.plugin.barrier_version = build.barrier_version;
    if (build.optimized != BENCHRUN_OPTIMIZED_UNKNOWN)
      catalog.plugin.optimized = build.optimized != BENCHRUN_OPTIMIZED_NO;
  }
  baseline();

  std::set<std::string> names;
  for (const benchrun_benchmark* pointer : listed(plugin_.benchmarks)) {
    catalog.benchmarks.push_back(read_benchmark(pointer).info);
    require_unique(names, catalog.benchmarks.back().name, "benchmarks");
  }
  return catalog;
}

Benchmark Manifest::benchmark(std::string_view name) {
  for (const benchrun_benchmark* pointer : listed(plugin_.benchmarks)) {
    if (pointer->name != nullptr && pointer->name == name) return read_benchmark(pointer);
  }
  throw InputError("the plugin declared '" + std::string(name) +
                   "' when it was listed, but not in this fork");
}

std::optional<Member> Manifest::baseline() {
  if (plugin_.baseline == nullptr) return std::nullopt;
  Member member = read_member(sized_copy(plugin_.baseline, "the baseline"));
  require(member.states.empty(), "the baseline has states");
  return member;
}

Benchmark Manifest::read_benchmark(const benchrun_benchmark* pointer) {
  const benchrun_benchmark declared = sized_copy(pointer, "a benchmark");
  Benchmark benchmark;
  BenchmarkInfo& info = benchmark.info;
  info.name = required_name(declared.name, "a benchmark's name");
  try {
    info.suite = bounded_text(declared.suite, "its suite's name");
    info.params = read_params(declared);
    info.settings = read_settings(declared);
    info.warmup_only = (declared.flags & BENCHRUN_WARMUP_ONLY) != 0;

    for (const benchrun_benchmark* member_pointer : listed(declared.members)) {
      const benchrun_benchmark member = sized_copy(member_pointer, "a member");
      require(declared.run == nullptr, "it has both `run` and members");
      require(member.member_threads <= bounds::threads, "a member has more than 4,096 threads");
      info.members.push_back({required_name(member.name, "a member's name"),
                              std::max(1, static_cast<int>(member.member_threads))});
      benchmark.members.push_back(read_member(member));
    }
    if (benchmark.members.empty()) benchmark.members.push_back(read_member(declared));
    require_distinct_labels(benchmark);
  } catch (const InputError& error) {
    throw InputError("benchmark '" + info.name + "': " + error.what());
  }

  for (const Member& member : benchmark.members) {
    info.manual_time = info.manual_time || member.has(BENCHRUN_MANUAL_TIME);
    info.polls_stop_flag = info.polls_stop_flag || member.has(BENCHRUN_POLLS_STOP_FLAG);
    for (const StateType* state : member.states) {
      if (holds(benchmark.states, state)) continue;
      benchmark.states.push_back(state);
      info.states.push_back(
          {state->declared.name, static_cast<Scope>(state->declared.scope), !state->counters.empty()});
    }
  }
  return benchmark;
}

Member Manifest::read_member(const benchrun_benchmark& declared) {
  require(declared.run != nullptr, "it has nothing to run");
  require((declared.flags & ~known_flags) == 0, "it has flags that need a newer benchrun");
  Member member{declared, {}};
  std::vector<const benchrun_state*> path;
  for (const benchrun_state* state : listed(declared.states)) reach_state(state, path, member.states);
  return member;
}

void Manifest::reach_state(const benchrun_state* pointer, std::vector<const benchrun_state*>& path,
                           std::vector<const StateType*>& reached) {
  auto known = states_.find(pointer);
  if (known == states_.end()) known = states_.emplace(pointer, read_state(pointer)).first;
  const StateType* state = &known->second;
  if (holds(reached, state)) return;
  if (holds(path, pointer))
    throw InputError(std::string("state '") + state->declared.name + "' depends on itself");
  require(path.size() < deepest_dependency, "its states depend on each other more than 256 deep");

  path.push_back(pointer);
  for (const benchrun_state* dependency : listed(state->declared.dependencies))
    reach_state(dependency, path, reached);
  path.pop_back();
  reached.push_back(state);
}

}  // namespace benchrun::runner
