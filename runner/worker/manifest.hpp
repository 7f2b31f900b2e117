#pragma once

#include <benchrun/abi.h>

#include "base/error.hpp"
#include "model/bounds.hpp"
#include "model/catalog.hpp"

// Checked copies of what a plugin declares, with the members that an older plugin lacks set to zero.
namespace benchrun::runner {

// Lists and texts can be shared, so a small manifest can unfold into one that fits in no memory.
class ReadingBudget {
 public:
  static constexpr std::size_t short_list = bounds::threads;
  static constexpr std::size_t long_list = 10 * bounds::runs;

  template <class Item>
  std::span<const Item* const> listed(const Item* const* list, const char* what,
                                      std::size_t most = short_list) {
    std::size_t length = 0;
    while (list != nullptr && list[length] != nullptr) {
      if (++length > most) refuse_count(most, what);
    }
    spend_on_entries(length);
    return {list, length};
  }

  std::string counted(std::string text) {
    spend(text.size());
    return text;
  }

  void spend_on_entries(std::size_t count) { spend(count * sizeof(std::string)); }

  [[noreturn]] static void refuse_count(std::size_t most, const char* what) {
    throw InputError("it has more than " + std::to_string(most) + " " + what);
  }

 private:
  void spend(std::size_t bytes) {
    if (bytes > left_) throw InputError("the manifest unfolds to more than 256 MiB");
    left_ -= bytes;
  }

  std::size_t left_ = std::size_t{256} << 20;
};

struct CounterType {
  const benchrun_counter* identity;
  benchrun_counter declared;
};

struct StateType {
  const benchrun_state* identity;
  benchrun_state declared;
  std::vector<CounterType> counters;
};

struct Member {
  benchrun_benchmark declared;
  std::vector<const StateType*> states;  // all that it reaches, dependencies first

  bool has(std::uint32_t flag) const { return (declared.flags & flag) != 0; }
};

struct Benchmark {
  BenchmarkInfo info;
  std::vector<Member> members;           // an ordinary benchmark is its own only member
  std::vector<const StateType*> states;  // of all members, dependencies first
};

// Follows symbolic links, and drops the libraries that are no longer on disk.
void use_real_paths(std::vector<LibraryFacts>& libraries);

// Every member throws InputError, naming the fault, for a manifest that breaks the ABI's rules.
class Manifest {
 public:
  // A program has no `library_handle`.
  Manifest(const benchrun_plugin* plugin, const benchrun_host* host, void* library_handle);

  Catalog catalog();
  // The plugin or the program, and all libraries in this process, by the loader's names. Makes no system
  // call.
  std::vector<LibraryFacts> loaded_files() const;
  Benchmark benchmark(std::string_view name);
  std::optional<Member> baseline();
  void* library_handle() const { return library_handle_; }
  const benchrun_host* host() const { return host_; }

 private:
  using Visits = std::map<const benchrun_state*, bool>;

  std::span<const benchrun_benchmark* const> benchmarks();
  Benchmark read_benchmark(const benchrun_benchmark* pointer);
  Member read_member(const benchrun_benchmark& declared);
  void reach_state(const benchrun_state* pointer, std::size_t depth, Visits& finished,
                   std::vector<const StateType*>& reached);

  benchrun_plugin plugin_;
  const benchrun_host* host_;
  void* library_handle_;
  std::map<const benchrun_state*, StateType> states_;
  ReadingBudget budget_;
};

}  // namespace benchrun::runner
