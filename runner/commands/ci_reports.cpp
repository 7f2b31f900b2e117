#include "commands/revisions.hpp"

#include <nlohmann/json.hpp>

#include "analysis/checks.hpp"

namespace benchrun::runner {
namespace {

struct Blame {
  std::string subject;
  std::string text;
  std::string file;  // empty if it is not known, or no part of the checkout
  int line = 0;
  bool blocks = false;
};

std::vector<Blame> blames_of(const ComparisonDocument& document, const fs::path& project) {
  std::vector<Blame> blames;
  for (const Comparison& row : document.comparisons) {
    if (!document.is_gate || !is_worse(row)) continue;
    const CodePlace place = place_to_blame(row, document);
    const bool is_within = !place.file.empty() && !place.file.starts_with('/');
    blames.push_back({printable(subject_of(row)), printable(regression_text(row, document)),
                      is_within ? (project / place.file).lexically_normal() : "", place.line,
                      is_regression(row, document.criteria.fail_on) || row.verdict == Verdict::failed});
  }
  return blames;
}

void add_to_summary(const ComparisonDocument& document, const std::string& path, Log& log) {
  // GitHub drops a larger one whole.
  constexpr std::uintmax_t most_bytes = 1'000'000;
  std::ostringstream markdown;
  format_named("markdown")->write_comparison(markdown << '\n', document, {});
  std::string text = markdown.str();
  std::error_code no_file;
  const std::uintmax_t used = fs::file_size(path, no_file);
  if (const std::uintmax_t room = most_bytes - std::min(most_bytes, no_file ? 0 : used); text.size() > room)
    text = text.substr(0, text.rfind('\n', room)) + "\n\nThe rest is in the job's log.\n";
  if (!(std::ofstream(path, std::ios::app) << text << std::flush))
    log.alert("cannot write the job's summary to " + path);
}

// For a workflow command, in which these characters would end a value.
std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : text)
    safe +=
        special.find(letter) == std::string::npos ? std::string(1, letter) : fmt::format("%{:02X}", letter);
  return safe;
}

std::string annotations_of(std::vector<Blame> blames) {
  // GitHub shows no more of a step's.
  constexpr std::size_t most = 10;
  std::ranges::stable_sort(blames, std::greater(), &Blame::blocks);
  std::string lines;
  for (const Blame& blame : std::span(blames).first(std::min(most, blames.size()))) {
    const std::string place =
        blame.file.empty() ? "" : fmt::format("file={},line={},", escaped(blame.file, "%:,"), blame.line);
    lines += fmt::format("::{} {}title={}::{}\n", blame.blocks ? "error" : "warning", place,
                         escaped("benchrun: " + blame.subject, "%:,"), escaped(blame.text, "%"));
  }
  return lines;
}

nlohmann::json code_quality_of(const std::vector<Blame>& blames, const fs::path& project) {
  nlohmann::json findings = nlohmann::json::array();
  for (const Blame& blame : blames) {
    const std::string path = blame.file.empty() ? project.lexically_normal().string() : blame.file;
    findings.push_back(
        {{"description", blame.text},
         {"check_name", "benchrun"},
         {"fingerprint", fmt::format("{:016x}", stats::derive_seed(0, blame.subject, 0))},
         {"severity", blame.blocks ? "major" : "info"},
         {"location", {{"path", valid_utf8(path)}, {"lines", {{"begin", std::max(1, blame.line)}}}}}});
  }
  return findings;
}

}  // namespace

void report_error_to_ci(std::string_view error) {
  // Indented lines are shown as they are.
  std::ofstream(variable("GITHUB_STEP_SUMMARY"), std::ios::app) << fmt::format(
      "\n### Not checked\n\n    {}\n", fmt::join(printable_lines(error.substr(0, 20'000)), "\n    "));
}

void report_to_ci(const ComparisonDocument& document, const fs::path& project, const OutputChoices& output,
                  Log& log) try {
  if (const std::string summary = variable("GITHUB_STEP_SUMMARY"); !summary.empty())
    add_to_summary(document, summary, log);
  const std::vector<Blame> blames = blames_of(document, project);
  if (variable("GITHUB_ACTIONS") == "true") {
    log.hide_progress();
    const bool is_taken = std::ranges::any_of(output.result_files, is_stream);
    std::fputs(annotations_of(blames).c_str(), is_taken ? stderr : stdout);
    std::fflush(stdout);
  }
  if (variable("GITLAB_CI") == "true" && document.is_gate) {
    write_file(fs::path(variable("CI_PROJECT_DIR")) / "gl-code-quality-report.json",
               [&](std::ostream& out) { out << code_quality_of(blames, project).dump(2) << '\n'; });
  }
} catch (const InputError& error) {
  log.alert(error.what());
}

}  // namespace benchrun::runner
