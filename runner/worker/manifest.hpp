#pragma once

#include <benchrun/abi.h>
#include <dlfcn.h>

#include <boost/algorithm/hex.hpp>

#include "base/error.hpp"
#include "model/bounds.hpp"
#include "model/run.hpp"
#include "os/loaded_files.hpp"

// Checked copies of what a plugin declares, with the members that an older plugin lacks set to zero.
namespace benchrun::runner {

struct CounterType {
  const benchrun_counter* identity;
  benchrun_counter declared;
};

struct StateType {
  const benchrun_state* identity;
  benchrun_state declared;
  std::vector<CounterType> counters;
};

using StateTypes = std::vector<std::shared_ptr<const StateType>>;

struct Member {
  benchrun_benchmark declared;
  StateTypes states;  // all that it reaches, dependencies first

  bool has(std::uint32_t flag) const { return (declared.flags & flag) != 0; }
};

struct Benchmark {
  BenchmarkInfo info;
  std::vector<Member> members;  // an ordinary benchmark is its own only member
  StateTypes states;            // of all members, dependencies first
};

inline constexpr std::uint32_t known_flags = BENCHRUN_OWN_SPANS | BENCHRUN_MANUAL_TIME |
                                             BENCHRUN_POLLS_STOP_FLAG | BENCHRUN_NO_UNTIMED_CALLS |
                                             BENCHRUN_WARMUP_ONLY | BENCHRUN_EQUAL_CALLS;
inline constexpr std::size_t deepest_dependency = 256;
inline constexpr std::size_t short_list = bounds::threads;
inline constexpr std::size_t long_list = 10 * bounds::runs;
inline constexpr std::size_t entry_bytes = sizeof(std::string);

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

inline std::string bounded_text(const char* text, const char* what) {
  if (text == nullptr) return {};
  if (strnlen(text, bounds::name_bytes + 1) > bounds::name_bytes) {
    throw InputError(std::string(what) + " is longer than 4 KiB: " + std::string(text, 40) + "...");
  }
  return text;
}

inline std::string required_name(const char* text, const char* what) {
  if (text == nullptr || *text == '\0') throw InputError(std::string(what) + " is missing");
  return bounded_text(text, what);
}

inline void require(bool condition, const std::string& fault) {
  if (!condition) throw InputError(fault);
}

inline void require_at_most(std::size_t most, std::size_t count, const char* what) {
  if (count > most) throw InputError("it has more than " + std::to_string(most) + " " + what);
}

inline void require_unique(std::set<std::string>& seen, const std::string& name, const char* what) {
  if (!seen.insert(name).second) throw InputError(std::string("two ") + what + " are named '" + name + "'");
}

// Lists and texts can be shared, so a small manifest can unfold into one that fits in no memory. All that one
// reader reads comes out of one budget.
class Reader {
 public:
  template <class Item>
  std::span<const Item* const> listed(const Item* const* list, const char* what,
                                      std::size_t most = short_list) {
    std::size_t length = 0;
    while (list != nullptr && list[length] != nullptr) require_at_most(most, ++length, what);
    spend(length * entry_bytes);
    return {list, length};
  }

  std::string counted(std::string text) {
    spend(text.size());
    return text;
  }

  void spend(std::size_t bytes) {
    if (bytes > left_) throw InputError("the manifest unfolds to more than 256 MiB");
    left_ -= bytes;
  }

  // Each is read, and paid for, only once.
  std::map<const benchrun_state*, std::shared_ptr<const StateType>> states;

 private:
  std::size_t left_ = std::size_t{256} << 20;
};

inline StateType read_state(const benchrun_state* pointer, Reader& reader) {
  StateType state{pointer, sized_copy(pointer, "a state"), {}};
  const benchrun_state& declared = state.declared;
  const std::string subject = "state '" + required_name(declared.name, "a state's name") + "'";
  require(declared.scope <= BENCHRUN_SCOPE_BENCHMARK, subject + " has an unknown scope");
  require(declared.instance_size <= std::size_t{1} << 46, subject + " has an absurd instance_size");
  require(
      std::popcount(declared.instance_alignment) <= 1 && declared.instance_alignment <= std::size_t{1} << 30,
      subject + " has an alignment that is not a power of two up to 1 GiB");
  for (const benchrun_counter* identity : reader.listed(declared.counters, "counters in a state")) {
    const benchrun_counter counter = sized_copy(identity, "a counter");
    const std::string name = required_name(counter.name, "a counter's name");
    require(counter.get != nullptr && counter.set != nullptr, "counter '" + name + "' lacks `get` or `set`");
    require(counter.kind <= BENCHRUN_COUNTER_EVENTS, "counter '" + name + "' has an unknown kind");
    state.counters.push_back({identity, counter});
  }
  return state;
}

inline std::vector<ParamInfo> read_params(const benchrun_benchmark& benchmark, Reader& reader) {
  std::vector<ParamInfo> params;
  std::set<std::string> names;
  for (const benchrun_param* pointer : reader.listed(benchmark.params, "parameters")) {
    const benchrun_param declared = sized_copy(pointer, "a parameter");
    ParamInfo param{.name = reader.counted(required_name(declared.name, "a parameter's name"))};
    require_unique(names, param.name, "parameters");
    require(declared.type <= BENCHRUN_PARAM_BOOLEAN, "parameter '" + param.name + "' has an unknown type");
    param.type = static_cast<ParamType>(declared.type);
    for (const char* value : reader.listed(declared.values, "values of a parameter", long_list))
      param.values.push_back(reader.counted(bounded_text(value, "a parameter's value")));
    require(!param.values.empty(), "parameter '" + param.name + "' has no values");
    params.push_back(std::move(param));
  }
  return params;
}

inline NamedValues read_settings(const benchrun_benchmark& benchmark, Reader& reader) {
  NamedValues settings;
  for (const benchrun_setting* pointer : reader.listed(benchmark.settings, "settings")) {
    const benchrun_setting setting = sized_copy(pointer, "a setting");
    settings.emplace_back(reader.counted(required_name(setting.name, "a setting's name")),
                          reader.counted(setting.value != nullptr ? setting.value : ""));
  }
  return settings;
}

inline bool speaks_for_a_loop(const benchrun_benchmark& declared) {
  return (declared.flags & ~BENCHRUN_WARMUP_ONLY) != 0 || declared.max_batch_calls != 0 ||
         declared.max_batch_ns != 0 || (declared.states != nullptr && *declared.states != nullptr);
}

// Members and counters both label secondary results.
inline void require_distinct_labels(const Benchmark& benchmark, Reader& reader) {
  std::set<std::string> member_names;
  for (const MemberInfo& member : benchmark.info.members)
    require_unique(member_names, member.name, "members");
  for (const Member& member : benchmark.members) {
    std::set<std::string> labels;
    for (const auto& state : member.states) {
      reader.spend(state->counters.size() * entry_bytes);
      for (const CounterType& counter : state->counters) {
        const std::string name = reader.counted(counter.declared.name);
        if (member_names.contains(name)) labels.insert(name);
        require_unique(labels, name, "counters or members");
      }
    }
  }
}

inline void reach_state(const benchrun_state* pointer, std::size_t depth,
                        std::map<const benchrun_state*, bool>& finished, StateTypes& reached,
                        Reader& reader) {
  auto& state = reader.states[pointer];
  if (!state) state = std::make_shared<StateType>(read_state(pointer, reader));
  const auto [visit, is_first] = finished.try_emplace(pointer, false);
  if (visit->second) return;
  if (!is_first) throw InputError(std::string("state '") + state->declared.name + "' depends on itself");
  require(depth < deepest_dependency, "its states depend on each other more than 256 deep");
  require_at_most(short_list, finished.size(), "states");

  for (const benchrun_state* dependency : reader.listed(state->declared.dependencies, "states"))
    reach_state(dependency, depth + 1, finished, reached, reader);
  visit->second = true;
  reached.push_back(state);
}

inline Member read_member(const benchrun_benchmark& declared, Reader& reader) {
  require(declared.run != nullptr, "it has nothing to run");
  require((declared.flags & ~known_flags) == 0, "it has flags that need a newer benchrun");
  Member member{declared, {}};
  std::map<const benchrun_state*, bool> finished;
  for (const benchrun_state* state : reader.listed(declared.states, "states"))
    reach_state(state, 0, finished, member.states, reader);
  return member;
}

inline Benchmark read_benchmark(const benchrun_benchmark* pointer, Reader& reader) {
  const benchrun_benchmark declared = sized_copy(pointer, "a benchmark");
  Benchmark benchmark;
  BenchmarkInfo& info = benchmark.info;
  info.name = reader.counted(required_name(declared.name, "a benchmark's name"));
  try {
    info.suite = reader.counted(bounded_text(declared.suite, "its suite's name"));
    info.params = read_params(declared, reader);
    info.settings = read_settings(declared, reader);
    info.warmup_only = (declared.flags & BENCHRUN_WARMUP_ONLY) != 0;

    for (const benchrun_benchmark* member_pointer : reader.listed(declared.members, "members")) {
      const benchrun_benchmark member = sized_copy(member_pointer, "a member");
      require(declared.run == nullptr, "it has both `run` and members");
      require(member.member_threads <= bounds::threads, "a member has more than 4,096 threads");
      info.members.push_back({reader.counted(required_name(member.name, "a member's name")),
                              std::max(1, static_cast<int>(member.member_threads))});
      benchmark.members.push_back(read_member(member, reader));
    }
    const bool is_group = !benchmark.members.empty();
    if (!is_group) benchmark.members.push_back(read_member(declared, reader));
    require_distinct_labels(benchmark, reader);
    require(!is_group || !speaks_for_a_loop(declared),
            "states, flags and limits on batches go on a group's members, not on the group");
  } catch (const InputError& error) {
    throw InputError("benchmark '" + info.name + "': " + error.what());
  }

  std::set<const StateType*> seen;
  for (const Member& member : benchmark.members) {
    info.manual_time = info.manual_time || member.has(BENCHRUN_MANUAL_TIME);
    info.polls_stop_flag = info.polls_stop_flag || member.has(BENCHRUN_POLLS_STOP_FLAG);
    for (const auto& state : member.states) {
      if (!seen.insert(state.get()).second) continue;
      benchmark.states.push_back(state);
      info.states.push_back({reader.counted(state->declared.name), static_cast<Scope>(state->declared.scope),
                             !state->counters.empty()});
    }
  }
  return benchmark;
}

inline std::string build_id_of(std::uintptr_t bias, ProgramHeaders headers) {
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

inline std::string library_holding(void* symbol) {
  Dl_info place{};
  return symbol != nullptr && dladdr(symbol, &place) != 0 ? place.dli_fname : "";
}

// The library that gives the plugin its malloc, if that is neither libc nor the allocator in use.
inline std::string inactive_allocator(void* plugin_handle) {
  std::string linked = library_holding(dlsym(plugin_handle, "malloc"));
  const bool is_libc = linked == library_holding(dlsym(RTLD_DEFAULT, "__libc_start_main"));
  const bool is_active = linked == library_holding(dlsym(RTLD_DEFAULT, "malloc"));
  return is_libc || is_active ? "" : linked;
}

// Follows symbolic links, and drops the libraries that are no longer on disk.
inline void use_real_paths(std::vector<LibraryFacts>& libraries) {
  for (LibraryFacts& library : libraries) {
    char path[PATH_MAX];
    library.path = realpath(library.path.c_str(), path) != nullptr ? path : "";
  }
  std::erase_if(libraries, [](const LibraryFacts& library) { return library.path.empty(); });
}

// Every function throws InputError, naming the fault, for a manifest that breaks the ABI's rules.
struct Manifest {
  const benchrun_plugin plugin;  // from read_plugin()
  const benchrun_host* const host;
  void* const library_handle;  // a program has none

  Catalog catalog() const {
    Catalog catalog;
    catalog.plugin.path = host->plugin_path;
    std::vector<LibraryFacts> libraries = loaded_files();
    for (const LibraryFacts& library : libraries) catalog.files.push_back({library});
    use_real_paths(libraries);
    for (const LibraryFacts& library : libraries) {
      if (library.path == catalog.plugin.path) catalog.plugin.build_id = library.build_id;
    }
    if (library_handle != nullptr) catalog.inactive_allocator = inactive_allocator(library_handle);
    if (plugin.build != nullptr) {
      const benchrun_build build = sized_copy(plugin.build, "the build facts");
      catalog.plugin.compiler = bounded_text(build.compiler, "the compiler's name");
      catalog.plugin.sanitizers = bounded_text(build.sanitizers, "the list of sanitizers");
      catalog.plugin.barrier_version = build.barrier_version;
      if (build.optimized != BENCHRUN_OPTIMIZED_UNKNOWN)
        catalog.plugin.optimized = build.optimized != BENCHRUN_OPTIMIZED_NO;
    }
    baseline();
    Reader reader;
    for (const benchrun_setting* pointer : reader.listed(plugin.tags, "tags")) {
      const benchrun_setting tag = sized_copy(pointer, "a tag");
      const char* const value = tag.value != nullptr ? tag.value : "";
      catalog.tags.emplace_back(bounded_text(tag.name, "a tag's name"),
                                std::string(value, strnlen(value, bounds::name_bytes)));
    }

    std::set<std::string> names;
    for (const benchrun_benchmark* pointer : reader.listed(plugin.benchmarks, "benchmarks", long_list)) {
      catalog.benchmarks.push_back(read_benchmark(pointer, reader).info);
      require_unique(names, catalog.benchmarks.back().name, "benchmarks");
    }
    return catalog;
  }

  // The plugin or the program, and all libraries here, by the loader's names. Makes no system call.
  std::vector<LibraryFacts> loaded_files() const {
    std::vector<LibraryFacts> libraries;
    for_each_loaded_file([&](const char* name, std::uintptr_t bias, ProgramHeaders headers) {
      libraries.push_back({name, build_id_of(bias, headers)});
    });
    // The loader has no name for the executable.
    libraries.front().path = library_handle == nullptr ? host->plugin_path : "";
    std::erase_if(libraries,
                  [](const LibraryFacts& library) { return library.path.find('/') == std::string::npos; });
    return libraries;
  }

  Benchmark benchmark(std::string_view name) const {
    Reader reader;
    for (const benchrun_benchmark* pointer : reader.listed(plugin.benchmarks, "benchmarks", long_list)) {
      if (pointer->name != nullptr && pointer->name == name) return read_benchmark(pointer, reader);
    }
    throw InputError("the plugin declared '" + std::string(name) +
                     "' when it was listed, but not in this fork");
  }

  std::optional<Member> baseline() const {
    if (plugin.baseline == nullptr) return std::nullopt;
    try {
      Reader reader;
      Member member = read_member(sized_copy(plugin.baseline, "a benchmark"), reader);
      require(member.states.empty(), "it has states");
      return member;
    } catch (const InputError& error) {
      throw InputError(std::string("the baseline: ") + error.what());
    }
  }
};

inline benchrun_plugin read_plugin(const benchrun_plugin* pointer) {
  require(pointer != nullptr, "benchrun_manifest returned no manifest");
  require(pointer->abi_version == BENCHRUN_ABI_VERSION,
          "it was built for ABI version " + std::to_string(pointer->abi_version) +
              ", and this runner has version " + std::to_string(BENCHRUN_ABI_VERSION));
  const benchrun_plugin plugin = sized_copy(pointer, "the manifest");
  Reader reader;
  for (const char* feature : reader.listed(plugin.required_features, "required features")) {
    const std::string name = bounded_text(feature, "a feature's name");
    require(name == BENCHRUN_FEATURE_ON_STOP,
            "it requires the feature '" + name + "', which needs a newer benchrun");
  }
  return plugin;
}

using UseManifest = std::function<void(Manifest&)>;
using OnError = std::function<void(const std::exception&)>;

// Loads a plugin for good, and calls `use` while its manifest is valid. `path` is absolute.
// Throws InputError if the plugin cannot be loaded or refuses to be.
void with_plugin(const std::string& path, const std::vector<std::string>& args,
                 const std::optional<std::vector<std::string>>& wanted, const UseManifest& use);

// The host that this process's own main() hands its manifest to, which then goes to `use`. It lives for good.
const benchrun_host& host_for_program(const std::string& path, const std::vector<std::string>& args,
                                      const std::optional<std::vector<std::string>>& wanted, UseManifest use,
                                      OnError on_error);

}  // namespace benchrun::runner
