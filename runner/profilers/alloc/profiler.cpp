#include <unistd.h>

#include "base/error.hpp"
#include "profilers/counting/notes.hpp"
#include "profilers/kinds.hpp"

namespace benchrun::runner {
namespace {

class AllocProfiler final : public PlainProfiler {
 public:
  AllocProfiler(const ProfilerChoice& choice, const std::string& helper_folder)
      : PlainProfiler(choice, helper_folder), library_(helper_folder + "/libbenchrun-alloc.so") {
    if (access(library_.c_str(), R_OK) != 0)
      throw InputError(library_ + " is missing; install benchrun again");
  }

  std::vector<std::string> preload() const override { return {library_}; }
  std::unique_ptr<RunProfile> begin_run(const RunId&) const override {
    return std::make_unique<Notes>("alloc", "");
  }

 private:
  std::string library_;
};

}  // namespace

ProfilerKind alloc_kind() {
  return {.name = "alloc",
          .alias = "gc",
          .summary = "Heap allocations and bytes per operation",
          .output =
              "  alloc.count.norm  #/op   allocations\n"
              "  alloc.rate.norm   B/op   bytes asked for\n"
              "  alloc.rate        MiB/s  the same, per timed second\n"
              "  alloc.peak.live   B      the most that timed calls held at once",
          .options = {{"peak", "true", "Track alloc.peak.live; threads contend for its counter",
                       ProfilerOption::Type::boolean}},
          .open = open_as<AllocProfiler>};
}

}  // namespace benchrun::runner
