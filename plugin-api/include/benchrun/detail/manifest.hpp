// Gathers the suites of all source files into the plugin's manifest.
#pragma once

#include <benchrun/abi.h>
#include <benchrun/build.h>

#include <benchrun/suite.hpp>

namespace benchrun::detail {

// Declaring waits until the runner asks, when all static objects exist and a failure can be reported.
struct SuiteEntry {
  BENCHRUN_DETAIL_LOCAL static inline SuiteEntry* first = nullptr;
  BENCHRUN_DETAIL_LOCAL static inline SuiteEntry* last = nullptr;

  void (*declare)(Suite&);
  benchrun_build build;  // of the file that holds the suite
  Declaration declared;
  SuiteEntry* next = nullptr;

  SuiteEntry(const char* name, void (*declare_suite)(Suite&), const benchrun_build& its_build) noexcept
      : declare(declare_suite), build(its_build) {
    declared.described.name = name;
    (last != nullptr ? last->next : first) = this;
    last = this;
  }
};

struct EmptyBody {
  void operator()() const {}
};

[[gnu::cold]] inline void fill_manifest(benchrun_context*, void* manifest) {
  auto& plugin = *static_cast<benchrun_plugin*>(manifest);
  List<benchrun_benchmark> benchmarks;
  for (SuiteEntry* entry = SuiteEntry::first; entry != nullptr; entry = entry->next) {
    Suite suite(entry->declared);
    entry->declare(suite);
    for (Declaration* child = entry->declared.first_child; child != nullptr; child = child->next_sibling) {
      benchmarks.push(child->finish(entry->declared));
    }
    // One badly built file is enough to earn the plugin a warning.
    const bool suspect = entry->build.optimized == BENCHRUN_OPTIMIZED_NO || *entry->build.sanitizers != '\0';
    if (plugin.build == nullptr || suspect) plugin.build = &entry->build;
  }
  plugin.benchmarks = benchmarks.begin();

  auto* baseline = new Declaration;
  EmptyBody empty;
  baseline->described.name = "baseline";
  baseline->set_body(empty);
  plugin.baseline = baseline->finish(Declaration{});
}

}  // namespace benchrun::detail

extern "C" [[gnu::used]] inline const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  auto* plugin = new benchrun_plugin{};
  plugin->size = sizeof *plugin;
  plugin->abi_version = BENCHRUN_ABI_VERSION;
  benchrun::detail::loading_host = host;
  return benchrun::detail::run_guarded(nullptr, benchrun::detail::fill_manifest, plugin) ? plugin : nullptr;
}
