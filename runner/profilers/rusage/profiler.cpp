#include "profilers/counting/notes.hpp"
#include "profilers/kinds.hpp"

namespace benchrun::runner {
namespace {

class RusageProfiler final : public PlainProfiler {
 public:
  using PlainProfiler::PlainProfiler;

  std::unique_ptr<RunProfile> begin_run(const RunId&) const override {
    return std::make_unique<Notes>("rusage", "");
  }
};

}  // namespace

ProfilerKind rusage_kind() {
  return {.name = "rusage",
          .summary = "CPU time, page faults and context switches per operation, and peak memory",
          .output =
              "  rusage.cpu.norm                   ns/op  CPU time, with that of threads and children\n"
              "  rusage.user.norm                  ns/op  its part in user code\n"
              "  rusage.system.norm                ns/op  its part in the kernel\n"
              "  rusage.faults.minor.norm          #/op   page faults served from memory\n"
              "  rusage.faults.major.norm          #/op   page faults served from disk\n"
              "  rusage.switches.voluntary.norm    #/op   sleeps and waits\n"
              "  rusage.switches.involuntary.norm  #/op   preemptions\n"
              "  rusage.peak.rss                   MiB    the fork's largest size, fixtures included",
          .open = open_as<RusageProfiler>};
}

}  // namespace benchrun::runner
