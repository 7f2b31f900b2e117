// The registered benchmarks in the form of the C ABI.
#pragma once

#include <benchrun/build.h>
#include <regex.h>

#include <deque>
#include <map>
#include <set>

#include "registry.h"
#include "trial.h"

namespace benchmark {
namespace detail {

// A POSIX extended regular expression; a leading dash selects what does not match.
class Filter {
 public:
  explicit Filter(const std::string& text) : negated_(!text.empty() && text[0] == '-') {
    const std::string pattern = text == "all" ? "" : text.substr(negated_ ? 1 : 0);
    is_valid_ = regcomp(&expression_, pattern.c_str(), REG_EXTENDED | REG_NOSUB) == 0;
    if (!is_valid_) refuse("the benchmark filter is not a regular expression: " + text);
  }

  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  ~Filter() {
    if (is_valid_) regfree(&expression_);
  }

  bool selects(const std::string& name) const {
    return is_valid_ && (regexec(&expression_, name.c_str(), 0, nullptr, 0) == 0) != negated_;
  }

 private:
  regex_t expression_;
  bool negated_;
  bool is_valid_;
};

// Owns all that its benchrun_benchmark points to, so it never moves.
class Entry {
 public:
  Entry(std::string name, const Instance& instance)
      : name_(std::move(name)), instance_(instance), settings_(settings_of(instance)) {
    for (const auto& setting : settings_) {
      abi_settings_.push_back({sizeof(benchrun_setting), setting.first, setting.second.c_str()});
    }
    for (const benchrun_setting& setting : abi_settings_) setting_list_.push_back(&setting);
    setting_list_.push_back(nullptr);

    const Family& family = family_of(*instance.benchmark);
    abi_.size = sizeof abi_;
    abi_.name = name_.c_str();
    abi_.suite = abi_.name;  // alone in its suite: a mixed warmup would run the code around other loops
    abi_.run = run;
    abi_.data = this;
    abi_.settings = setting_list_.data();
    abi_.flags = BENCHRUN_NO_UNTIMED_CALLS;
    if (family.manual_time) abi_.flags |= BENCHRUN_MANUAL_TIME;
    if (family.iterations > 0) abi_.flags |= BENCHRUN_OWN_SPANS;
  }

  const benchrun_benchmark* abi() const { return &abi_; }

 private:
  static void run(benchrun_context* context, void* data) {
    Entry& entry = *static_cast<Entry*>(data);
    Trial(*context, entry.instance_, entry.crew_).run();
  }

  std::string name_;
  Instance instance_;
  Settings settings_;
  std::vector<benchrun_setting> abi_settings_;
  std::vector<const benchrun_setting*> setting_list_;
  benchrun_benchmark abi_{};
  Crew crew_;
};

class Manifest {
 public:
  Manifest(const char* const* wanted, const Filter& filter) {
    std::set<std::string> wanted_names;
    for (auto name = wanted; name != nullptr && *name != nullptr; ++name) wanted_names.insert(*name);
    for (const auto& benchmark : registry()) {
      if (family_of(*benchmark).name.rfind("DISABLED_", 0) == 0) continue;
      for (const Instance& instance : instances_of(*benchmark)) {
        const std::string name = make_unique_name(name_of(instance));
        if ((wanted != nullptr && wanted_names.count(name) == 0) || !filter.selects(name)) continue;
        entries_.emplace_back(name, instance);
        list_.push_back(entries_.back().abi());
      }
    }
    list_.push_back(nullptr);

    baseline_.size = sizeof baseline_;
    baseline_.name = "baseline";
    baseline_.run = run_empty_loop;

    // Counted apart from the C++ API's, since the loop is another.
    constexpr std::uint32_t barrier_version = 1001;
    static const benchrun_build build = BENCHRUN_THIS_BUILD(barrier_version);
    abi_.size = sizeof abi_;
    abi_.abi_version = BENCHRUN_ABI_VERSION;
    abi_.benchmarks = list_.data();
    abi_.build = &build;
    abi_.baseline = &baseline_;
  }

  const benchrun_plugin* abi() const { return &abi_; }
  std::size_t size() const { return entries_.size(); }

 private:
  // The instructions of an empty range-for, without the waiting: the runner calls it on one thread of many.
  static void run_empty_loop(benchrun_context* context, void*) {
    for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
      for (std::uint64_t left = calls; left != 0; --left) __asm__ __volatile__("");
    }
  }

  // Google Benchmark allows a name twice; here a name is an identity.
  std::string make_unique_name(const std::string& name) {
    const int use = ++uses_[name];
    if (use == 1) return name;
    std::string numbered = name + "#" + std::to_string(use);
    warn(name + " is registered again; that one is called " + numbered);
    return numbered;
  }

  benchrun_benchmark baseline_{};
  std::map<std::string, int> uses_;
  std::deque<Entry> entries_;
  std::vector<const benchrun_benchmark*> list_;
  benchrun_plugin abi_{};
};

}  // namespace detail
}  // namespace benchmark
