#include "worker/manifest.hpp"

#include <dlfcn.h>

#include <bit>
#include <boost/algorithm/hex.hpp>

#include "os/loaded_files.hpp"

namespace benchrun::runner {
namespace {

constexpr std::uint32_t known_flags = BENCHRUN_OWN_SPANS | BENCHRUN_MANUAL_TIME | BENCHRUN_POLLS_STOP_FLAG |
                                      BENCHRUN_NO_UNTIMED_CALLS | BENCHRUN_WARMUP_ONLY | BENCHRUN_EQUAL_CALLS;
constexpr std::size_t deepest_dependency = 256;

// These read the ABI's sized structs and names without trusting them.
template <class Struct>
Struct sized_copy(const Struct* source, const char* what) {
  constexpr std::size_t absurd_size = 65536;
  if (source->size <= sizeof source->size || source->size > absurd_size) {
    throw InputError(std::string("the `size` of ") + what + " is " + std::to_string(source->size) +
                     "; set it to sizeof the struct");
  }
  Struct copy{};
  std::memcpy(&copy, source, std::min(source->size, sizeof copy));
  return copy;
}

std::string bounded_text(const char* text, const char* what) {
  if (text == nullptr) return {};
  if (strnlen(text, bounds::name_bytes + 1) > bounds::name_bytes) {
    throw InputError(std::string(what) + " is longer than 4 KiB: " + std::string(text, 40) + "...");
  }
  return text;
}

std::string required_name(const char* text, const char* what) {
  if (text == nullptr || *text == '\0') throw InputError(std::string(what) + " is missing");
  return bounded_text(text, what);
}

void require(bool condition, const std::string& fault) {
  if (!condition) throw InputError(fault);
}

void require_unique(std::set<std::string>& seen, const std::string& name, const char* what) {
  if (!seen.insert(name).second) throw InputError(std::string("two ") + what + " are named '" + name + "'");
}

benchrun_plugin read_plugin(const benchrun_plugin* pointer) {
  require(pointer != nullptr, "benchrun_manifest returned no manifest");
  require(pointer->abi_version == BENCHRUN_ABI_VERSION,
          "it was built for ABI version " + std::to_string(pointer->abi_version) +
              ", and this runner has version " + std::to_string(BENCHRUN_ABI_VERSION));
  const benchrun_plugin plugin = sized_copy(pointer, "the manifest");
  ReadingBudget budget;
  for (const char* feature : budget.listed(plugin.required_features, "required features")) {
    const std::string name = bounded_text(feature, "a feature's name");
    require(name == BENCHRUN_FEATURE_ON_STOP,
            "it requires the feature '" + name + "', which needs a newer benchrun");
  }
  return plugin;
}

StateType read_state(const benchrun_state* pointer, ReadingBudget& budget) {
  StateType state{pointer, sized_copy(pointer, "a state"), {}};
  const benchrun_state& declared = state.declared;
  const std::string subject = "state '" + required_name(declared.name, "a state's name") + "'";
  require(declared.scope <= BENCHRUN_SCOPE_BENCHMARK, subject + " has an unknown scope");
  require(declared.instance_size <= std::size_t{1} << 46, subject + " has an absurd instance_size");
  require(
      std::popcount(declared.instance_alignment) <= 1 && declared.instance_alignment <= std::size_t{1} << 30,
      subject + " has an alignment that is not a power of two up to 1 GiB");
  for (const benchrun_counter* identity : budget.listed(declared.counters, "counters in a state")) {
    const benchrun_counter counter = sized_copy(identity, "a counter");
    const std::string name = required_name(counter.name, "a counter's name");
    require(counter.get != nullptr && counter.set != nullptr, "counter '" + name + "' lacks `get` or `set`");
    require(counter.kind <= BENCHRUN_COUNTER_EVENTS, "counter '" + name + "' has an unknown kind");
    state.counters.push_back({identity, counter});
  }
  return state;
}

std::vector<ParamInfo> read_params(const benchrun_benchmark& benchmark, ReadingBudget& budget) {
  std::vector<ParamInfo> params;
  std::set<std::string> names;
  for (const benchrun_param* pointer : budget.listed(benchmark.params, "parameters")) {
    const benchrun_param declared = sized_copy(pointer, "a parameter");
    ParamInfo param{.name = budget.counted(required_name(declared.name, "a parameter's name"))};
    require_unique(names, param.name, "parameters");
    require(declared.type <= BENCHRUN_PARAM_BOOLEAN, "parameter '" + param.name + "' has an unknown type");
    param.type = static_cast<ParamType>(declared.type);
    for (const char* value :
         budget.listed(declared.values, "values of a parameter", ReadingBudget::long_list))
      param.values.push_back(budget.counted(bounded_text(value, "a parameter's value")));
    require(!param.values.empty(), "parameter '" + param.name + "' has no values");
    params.push_back(std::move(param));
  }
  return params;
}

NamedValues read_settings(const benchrun_benchmark& benchmark, ReadingBudget& budget) {
  NamedValues settings;
  for (const benchrun_setting* pointer : budget.listed(benchmark.settings, "settings")) {
    const benchrun_setting setting = sized_copy(pointer, "a setting");
    settings.emplace_back(budget.counted(required_name(setting.name, "a setting's name")),
                          budget.counted(setting.value != nullptr ? setting.value : ""));
  }
  return settings;
}

bool speaks_for_a_loop(const benchrun_benchmark& declared) {
  return (declared.flags & ~BENCHRUN_WARMUP_ONLY) != 0 || declared.max_batch_calls != 0 ||
         declared.max_batch_ns != 0 || (declared.states != nullptr && *declared.states != nullptr);
}

// Members and counters both label secondary results.
void require_distinct_labels(const Benchmark& benchmark, ReadingBudget& budget) {
  std::set<std::string> member_names;
  for (const MemberInfo& member : benchmark.info.members)
    require_unique(member_names, member.name, "members");
  for (const Member& member : benchmark.members) {
    std::set<std::string> labels;
    for (const StateType* state : member.states) {
      budget.spend_on_entries(state->counters.size());
      for (const CounterType& counter : state->counters) {
        const std::string name = budget.counted(counter.declared.name);
        if (member_names.contains(name)) labels.insert(name);
        require_unique(labels, name, "counters or members");
      }
    }
  }
}

std::string build_id_of(std::uintptr_t bias, ProgramHeaders headers) {
  for (const auto& segment : headers) {
    if (segment.p_type != PT_NOTE) continue;
    // Whatever the segment's alignment says: mold joins notes of both kinds, and those of 8 need no padding.
    const auto aligned = [](std::size_t size) { return (size + 3) / 4 * 4; };
    std::string_view notes(reinterpret_cast<const char*>(bias + segment.p_vaddr), segment.p_memsz);
    for (ElfW(Nhdr) note; notes.size() >= sizeof note;) {
      std::memcpy(&note, notes.data(), sizeof note);
      const std::size_t content = aligned(sizeof note + note.n_namesz);
      const std::size_t end = aligned(content + note.n_descsz);
      if (end > notes.size()) break;
      if (note.n_type == NT_GNU_BUILD_ID && notes.substr(sizeof note).starts_with("GNU")) {
        return boost::algorithm::hex_lower(std::string(notes.substr(content, note.n_descsz)));
      }
      notes.remove_prefix(end);
    }
  }
  return {};
}

std::string library_holding(void* symbol) {
  Dl_info place{};
  return symbol != nullptr && dladdr(symbol, &place) != 0 ? place.dli_fname : "";
}

// The library that gives the plugin its malloc, if that is neither libc nor the allocator in use.
std::string inactive_allocator(void* plugin_handle) {
  std::string linked = library_holding(dlsym(plugin_handle, "malloc"));
  const bool is_libc = linked == library_holding(dlsym(RTLD_DEFAULT, "__libc_start_main"));
  const bool is_active = linked == library_holding(dlsym(RTLD_DEFAULT, "malloc"));
  return is_libc || is_active ? "" : linked;
}

}  // namespace

void use_real_paths(std::vector<LibraryFacts>& libraries) {
  for (LibraryFacts& library : libraries) {
    char path[PATH_MAX];
    library.path = realpath(library.path.c_str(), path) != nullptr ? path : "";
  }
  std::erase_if(libraries, [](const LibraryFacts& library) { return library.path.empty(); });
}

Manifest::Manifest(const benchrun_plugin* plugin, const benchrun_host* host, void* library_handle)
    : plugin_(read_plugin(plugin)), host_(host), library_handle_(library_handle) {}

std::vector<LibraryFacts> Manifest::loaded_files() const {
  std::vector<LibraryFacts> libraries;
  for_each_loaded_file([&](const char* name, std::uintptr_t bias, ProgramHeaders headers) {
    libraries.push_back({name, build_id_of(bias, headers)});
  });
  // The loader has no name for the executable.
  libraries.front().path = library_handle_ == nullptr ? host_->plugin_path : "";
  std::erase_if(libraries,
                [](const LibraryFacts& library) { return library.path.find('/') == std::string::npos; });
  return libraries;
}

Catalog Manifest::catalog() {
  Catalog catalog;
  catalog.plugin.path = host_->plugin_path;
  std::vector<LibraryFacts> libraries = loaded_files();
  for (const LibraryFacts& library : libraries) catalog.files.push_back({library});
  use_real_paths(libraries);
  for (const LibraryFacts& library : libraries) {
    if (library.path == catalog.plugin.path) catalog.plugin.build_id = library.build_id;
  }
  if (library_handle_ != nullptr) catalog.inactive_allocator = inactive_allocator(library_handle_);
  if (plugin_.build != nullptr) {
    const benchrun_build build = sized_copy(plugin_.build, "the build facts");
    catalog.plugin.compiler = bounded_text(build.compiler, "the compiler's name");
    catalog.plugin.sanitizers = bounded_text(build.sanitizers, "the list of sanitizers");
    catalog.plugin.barrier_version = build.barrier_version;
    if (build.optimized != BENCHRUN_OPTIMIZED_UNKNOWN)
      catalog.plugin.optimized = build.optimized != BENCHRUN_OPTIMIZED_NO;
  }
  baseline();
  for (const benchrun_setting* pointer : budget_.listed(plugin_.tags, "tags")) {
    const benchrun_setting tag = sized_copy(pointer, "a tag");
    const char* const value = tag.value != nullptr ? tag.value : "";
    catalog.tags.emplace_back(bounded_text(tag.name, "a tag's name"),
                              std::string(value, strnlen(value, bounds::name_bytes)));
  }

  std::set<std::string> names;
  for (const benchrun_benchmark* pointer : benchmarks()) {
    catalog.benchmarks.push_back(read_benchmark(pointer).info);
    require_unique(names, catalog.benchmarks.back().name, "benchmarks");
  }
  return catalog;
}

Benchmark Manifest::benchmark(std::string_view name) {
  budget_ = {};
  for (const benchrun_benchmark* pointer : benchmarks()) {
    if (pointer->name != nullptr && pointer->name == name) return read_benchmark(pointer);
  }
  throw InputError("the plugin declared '" + std::string(name) +
                   "' when it was listed, but not in this fork");
}

std::optional<Member> Manifest::baseline() {
  if (plugin_.baseline == nullptr) return std::nullopt;
  try {
    Member member = read_member(sized_copy(plugin_.baseline, "a benchmark"));
    require(member.states.empty(), "it has states");
    return member;
  } catch (const InputError& error) {
    throw InputError(std::string("the baseline: ") + error.what());
  }
}

std::span<const benchrun_benchmark* const> Manifest::benchmarks() {
  return budget_.listed(plugin_.benchmarks, "benchmarks", ReadingBudget::long_list);
}

Benchmark Manifest::read_benchmark(const benchrun_benchmark* pointer) {
  const benchrun_benchmark declared = sized_copy(pointer, "a benchmark");
  Benchmark benchmark;
  BenchmarkInfo& info = benchmark.info;
  info.name = budget_.counted(required_name(declared.name, "a benchmark's name"));
  try {
    info.suite = budget_.counted(bounded_text(declared.suite, "its suite's name"));
    info.params = read_params(declared, budget_);
    info.settings = read_settings(declared, budget_);
    info.warmup_only = (declared.flags & BENCHRUN_WARMUP_ONLY) != 0;

    for (const benchrun_benchmark* member_pointer : budget_.listed(declared.members, "members")) {
      const benchrun_benchmark member = sized_copy(member_pointer, "a member");
      require(declared.run == nullptr, "it has both `run` and members");
      require(member.member_threads <= bounds::threads, "a member has more than 4,096 threads");
      info.members.push_back({budget_.counted(required_name(member.name, "a member's name")),
                              std::max(1, static_cast<int>(member.member_threads))});
      benchmark.members.push_back(read_member(member));
    }
    const bool is_group = !benchmark.members.empty();
    if (!is_group) benchmark.members.push_back(read_member(declared));
    require_distinct_labels(benchmark, budget_);
    require(!is_group || !speaks_for_a_loop(declared),
            "states, flags and limits on batches go on a group's members, not on the group");
  } catch (const InputError& error) {
    throw InputError("benchmark '" + info.name + "': " + error.what());
  }

  std::set<const StateType*> seen;
  for (const Member& member : benchmark.members) {
    info.manual_time = info.manual_time || member.has(BENCHRUN_MANUAL_TIME);
    info.polls_stop_flag = info.polls_stop_flag || member.has(BENCHRUN_POLLS_STOP_FLAG);
    for (const StateType* state : member.states) {
      if (!seen.insert(state).second) continue;
      benchmark.states.push_back(state);
      info.states.push_back({budget_.counted(state->declared.name), static_cast<Scope>(state->declared.scope),
                             !state->counters.empty()});
    }
  }
  return benchmark;
}

Member Manifest::read_member(const benchrun_benchmark& declared) {
  require(declared.run != nullptr, "it has nothing to run");
  require((declared.flags & ~known_flags) == 0, "it has flags that need a newer benchrun");
  Member member{declared, {}};
  Visits finished;
  for (const benchrun_state* state : budget_.listed(declared.states, "states"))
    reach_state(state, 0, finished, member.states);
  return member;
}

void Manifest::reach_state(const benchrun_state* pointer, std::size_t depth, Visits& finished,
                           std::vector<const StateType*>& reached) {
  auto known = states_.find(pointer);
  if (known == states_.end()) known = states_.emplace(pointer, read_state(pointer, budget_)).first;
  const StateType* state = &known->second;
  const auto [visit, is_first] = finished.try_emplace(pointer, false);
  if (visit->second) return;
  if (!is_first) throw InputError(std::string("state '") + state->declared.name + "' depends on itself");
  require(depth < deepest_dependency, "its states depend on each other more than 256 deep");
  if (finished.size() > ReadingBudget::short_list)
    ReadingBudget::refuse_count(ReadingBudget::short_list, "states");

  for (const benchrun_state* dependency : budget_.listed(state->declared.dependencies, "states"))
    reach_state(dependency, depth + 1, finished, reached);
  visit->second = true;
  reached.push_back(state);
}

}  // namespace benchrun::runner
