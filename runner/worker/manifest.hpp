#pragma once

#include <benchrun/abi.h>

#include "base/error.hpp"
#include "model/run.hpp"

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

// Follows symbolic links, and drops the libraries that are no longer on disk.
void use_real_paths(std::vector<LibraryFacts>& libraries);

// Every function throws InputError, naming the fault, for a manifest that breaks the ABI's rules.
struct Manifest {
  const benchrun_plugin plugin;  // from read_plugin()
  const benchrun_host* const host;
  void* const library_handle;  // a program has none

  Catalog catalog() const;
  // The plugin or the program, and all libraries here, by the loader's names. Makes no system call.
  std::vector<LibraryFacts> loaded_files() const;
  Benchmark benchmark(std::string_view name) const;
  std::optional<Member> baseline() const;
};

benchrun_plugin read_plugin(const benchrun_plugin* pointer);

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
