// Benchmarks in the form of the C ABI.
#pragma once

#include <benchrun/abi.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "trial.h"

namespace benchmark {
namespace benchrun_detail {

// Owns all that its benchrun_benchmark points to, so it never moves.
class Entry {
 public:
  Entry(std::string name, const Instance& instance, bool by_hand)
      : name_(std::move(name)), instance_(instance), by_hand_(by_hand) {
    add_settings();
    abi_.size = sizeof abi_;
    abi_.name = name_.c_str();
    abi_.suite = abi_.name;  // alone in its suite: a mixed warmup would run the code around other loops
    abi_.run = run;
    abi_.data = this;
    abi_.settings = setting_list_;
    abi_.flags = BENCHRUN_EQUAL_CALLS;
    if (instance.family().manual_time) abi_.flags |= BENCHRUN_MANUAL_TIME;
    if (instance.iterations > 0) abi_.flags |= BENCHRUN_OWN_SPANS;
  }

  const benchrun_benchmark* abi() const { return &abi_; }

 private:
  static void run(benchrun_context* context, void* data) {
    Entry& entry = *static_cast<Entry*>(data);
    Trial(*context, entry.instance_, entry.sync_, entry.by_hand_).run();
  }

  void add_settings() {
    const Family& family = instance_.family();
    const TimeUnit unit = instance_.benchmark->GetTimeUnit();
    if (family.has_unit || unit != kNanosecond) set_word("time-unit", GetTimeUnitString(unit));
    if (instance_.threads > 0) set_number("threads", instance_.threads);
    if (family.repetitions > 0) set_number("forks", family.repetitions);
    if (instance_.iterations > 0) {
      // One shot of n calls, scored per call.
      set_word("mode", "ss");
      set_number("batch-size", instance_.iterations);
      set_number("warmup-batch-size", instance_.iterations);
      set_number("ops-per-invocation", instance_.iterations);
      return;
    }
    if (family.min_time > 0) spread("iterations", "time", family.min_time);
    if (family.min_warmup_time > 0) spread("warmup-iterations", "warmup-time", family.min_warmup_time);
  }

  // A fork is a repetition, so it spends the time that one repetition would.
  void spread(const char* count, const char* length, double seconds) {
    const int iterations = 5;
    set_number(count, iterations);
    set_number(length, static_cast<std::int64_t>(__builtin_ceil(seconds * 1e6 / iterations)), "us");
  }

  void set_number(const char* name, std::int64_t value, const char* unit = "") {
    char* const text = numbers_[setting_count_];
    std::snprintf(text, sizeof numbers_[0], "%lld%s", static_cast<long long>(value), unit);
    set_word(name, text);
  }

  void set_word(const char* name, const char* value) {
    settings_[setting_count_] = {sizeof(benchrun_setting), name, value};
    setting_list_[setting_count_] = &settings_[setting_count_];
    ++setting_count_;
  }

  static constexpr std::size_t most_settings = 7;

  std::string name_;
  Instance instance_;
  bool by_hand_;
  char numbers_[most_settings][24];
  benchrun_setting settings_[most_settings];
  const benchrun_setting* setting_list_[most_settings + 1] = {};
  std::size_t setting_count_ = 0;
  benchrun_benchmark abi_{};
  ThreadSync sync_;
};

class Manifest {
 public:
  void add(const std::string& name, const Instance& instance, bool by_hand) {
    entries_.push_back(internal::make_unique<Entry>(name, instance, by_hand));
  }

  std::size_t size() const { return entries_.size(); }

  // Returns when the runner has done all of this process's work.
  void serve(const benchrun_host& host, const benchrun_build& build) const {
    std::vector<const benchrun_benchmark*> benchmarks(entries_.size() + 1);
    for (std::size_t i = 0; i < entries_.size(); ++i) benchmarks[i] = entries_[i]->abi();

    const auto& context = session().custom_context;
    std::vector<benchrun_setting> tags(context.size());
    std::vector<const benchrun_setting*> tag_list(context.size() + 1);
    std::size_t tag = 0;
    for (const auto& entry : context) {
      tags[tag] = {sizeof(benchrun_setting), entry.first.c_str(), entry.second.c_str()};
      tag_list[tag] = &tags[tag];
      ++tag;
    }

    benchrun_benchmark baseline{};
    baseline.size = sizeof baseline;
    baseline.name = "baseline";
    baseline.run = run_empty_loop;

    benchrun_plugin plugin{};
    plugin.size = sizeof plugin;
    plugin.abi_version = BENCHRUN_ABI_VERSION;
    plugin.benchmarks = benchmarks.data();
    plugin.build = &build;
    plugin.baseline = &baseline;
    plugin.tags = tag_list.data();
    host.serve(&host, &plugin);
  }

 private:
  // The instructions of an empty range-for, without the waiting: the runner calls it on one thread of many.
  static void run_empty_loop(benchrun_context* context, void*) {
    for (std::uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
      // GCC 14 would do two turns in one, which it does for no real body.
#pragma GCC unroll 1
      for (std::uint64_t left = calls; left != 0; --left) __asm__ __volatile__("");
    }
  }

  std::vector<std::unique_ptr<Entry>> entries_;
};

}  // namespace benchrun_detail
}  // namespace benchmark
