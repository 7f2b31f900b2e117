#pragma once

#include "profilers/kinds.hpp"
#include "profilers/perfnorm/events.hpp"
#include "profilers/sampling/samples.hpp"

// What stack and asm have in common in the host.
namespace benchrun::runner {

// A prime, so that it keeps step with nothing periodic in the benchmark.
inline constexpr ProfilerOption frequency_option{
    "frequency", "1999", "Samples per second of CPU time", ProfilerOption::Type::number, 1000, 20'000};

// ForkMessage makes the text, from at least one sample.
template <std::string (*ForkMessage)(const Samples&, const ProfilerChoice&, const RunId&)>
class SamplingProfiler : public PlainProfiler {
 public:
  using PlainProfiler::PlainProfiler;

  std::string limitation() const override {
    const std::string failure = OpenEvent(find_event("task-clock").value()).failure();
    return failure.empty() ? "" : "samples only on the kernel's tick: " + failure;
  }

  bool gives_metrics() const override { return false; }

  std::unique_ptr<RunProfile> begin_run(const RunId&) const override {
    return std::make_unique<Profile>(choice());
  }

 private:
  class Profile final : public RunProfile {
   public:
    explicit Profile(ProfilerChoice choice) : choice_(std::move(choice)) {}

    void add_fork(std::string_view probe_bytes) override { samples_.add_fork(probe_bytes); }

    void finish(Result& result) override {
      std::string report = samples_.summary();
      if (const std::string unseen = samples_.blind_spot(); !unseen.empty()) {
        result.warnings.push_back(
            {"profile-incomplete",
             "-prof " + choice_.name + ": " + unseen +
                 "\nThe profile's shares are of the rest. -prof rusage gives the total."});
      }
      // The scores are still to be saved, so nothing may escape.
      try {
        if (samples_.count != 0) report += ForkMessage(samples_, choice_, result.id);
      } catch (const std::exception& error) {
        result.warnings.push_back(
            {"profile-incomplete", "-prof " + choice_.name + ": " + error.what() +
                                       "\nThe scores are not affected. Remove the cause and run it again."});
      }
      result.profiles.emplace_back(choice_.name, report);
    }

   private:
    ProfilerChoice choice_;
    Samples samples_;
  };
};

}  // namespace benchrun::runner
