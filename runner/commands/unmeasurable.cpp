#include "commands/revisions.hpp"

namespace benchrun::runner {
namespace {

Comparison failed_row(const std::string& name, bool is_on_both_sides, const std::string& note) {
  return {.id = {name},
          .verdict = Verdict::failed,
          .threshold = not_a_number,
          .note = note,
          .failed_side = is_on_both_sides ? "both" : "base",
          .fails_alike = is_on_both_sides};
}

std::set<fs::path> files_of(const Revision& revision) {
  std::set<fs::path> files;
  for (const fs::path suite : revision.products.suites) files.insert(suite.filename());
  for (const TimerProgram& program : revision.products.programs)
    files.insert(fs::path(program.file).filename());
  return files;
}

// Empty if it starts.
std::string fault_in_starting(Host& host, const std::string& path, const SideChoices& side) try {
  host.list_sides({{{path}, side.environment}});
  return {};
} catch (const InputError& error) {
  return error.what();
}

}  // namespace

std::vector<Comparison> unbuilt_rows(const Revision& base, const Revision& candidate) {
  const Unbuilt& before = base.products.unbuilt;
  const Unbuilt& after = candidate.products.unbuilt;
  std::vector<std::string> new_errors;
  std::ranges::set_difference(after.errors, before.errors, std::back_inserter(new_errors));
  new_errors.resize(std::min<std::size_t>(new_errors.size(), 3));
  if (!after.names.empty() && !(std::ranges::includes(before.names, after.names) && new_errors.empty() &&
                                std::ranges::includes(files_of(candidate), files_of(base))))
    throw BuildFailed(fmt::format(
        "the new side: {}{}",
        fmt::join(each_of(new_errors, [](const auto& error) { return error + "\n"; }), ""), after.message));
  std::vector<Comparison> rows;
  for (const std::string& name : before.names) {
    const bool is_on_both_sides = after.names.contains(name);
    rows.push_back(
        failed_row(name, is_on_both_sides,
                   fmt::format("it cannot be built on {}: {}", is_on_both_sides ? "either side" : "the base",
                               (is_on_both_sides ? after : before).first_error)));
  }
  return rows;
}

std::vector<Comparison> take_unloadable(Host& host, ComparisonChoices& sides) {
  std::vector<std::string>& base = sides.base.inputs.value();
  std::vector<std::string>& candidate = sides.candidate.inputs.value();
  std::vector<Comparison> rows;
  for (const std::string& path : std::vector(candidate)) {
    const std::string before = sides.base.sources.actual + path.substr(sides.candidate.sources.actual.size());
    if (candidate.size() == 1 || std::ranges::count(base, before) == 0) continue;
    const std::string fault = fault_in_starting(host, path, sides.candidate);
    if (fault.empty() || !are_alike(fault, fault_in_starting(host, before, sides.base))) continue;
    std::erase(base, before);
    std::erase(candidate, path);
    rows.push_back(failed_row(fs::path(path).filename(), true, "it starts on neither side: " + fault));
  }
  return rows;
}

}  // namespace benchrun::runner
