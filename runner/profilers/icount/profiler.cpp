#include "profilers/icount/callgrind.hpp"
#include "profilers/kinds.hpp"

namespace benchrun::runner {
namespace {

class IcountProfiler final : public PlainProfiler {
 public:
  IcountProfiler(const ProfilerChoice& choice, const std::string& helper_folder)
      : PlainProfiler(choice, helper_folder) {
    check_valgrind();
  }

  bool counts_instructions() const override { return true; }
};

}  // namespace

ProfilerKind icount_kind() {
  return {
      .name = "icount",
      .summary = "Instructions per operation, in total and by function, counted by Valgrind",
      .output =
          "  icount.norm  #/op  instructions in user code, on all threads\n"
          "A report under the table lists the functions. Counting has forks of its own, so scores are not\n"
          "affected.",
      .options = {{"top", "10", "Functions to list", ProfilerOption::Type::number, 1, 10'000}},
      .open = open_as<IcountProfiler>};
}

}  // namespace benchrun::runner
