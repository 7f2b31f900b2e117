#include "commands/weaker_check.hpp"

#include "analysis/warnings.hpp"
#include "model/pattern.hpp"
#include "plan/plan.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t most_named = 10;

// Without comments, and each with the section that it is in.
std::set<std::string> settings_in(const std::string& text) {
  static const Regex comment(R"((^|\s)#.*|^\s*;.*|\r|\xEF\xBB\xBF)");
  static const Regex equals(R"([ \t]*=[ \t]*)");
  std::set<std::string> lines;
  std::string section;
  for (const std::string& whole : split(comment.replaced_in(text, ""), '\n')) {
    const std::string line(trimmed(whole));
    if (line.starts_with('[')) {
      section = line + " ";
    } else if (!line.empty()) {
      const Regex::Match first = equals.first_in(line);
      lines.insert(section + (first.empty()
                                  ? line
                                  : line.substr(0, first[0].data() - line.data()) + " = " + first[0].end()));
    }
  }
  return lines;
}

std::vector<std::string> only_in(const std::set<std::string>& lines, const std::set<std::string>& others) {
  std::vector<std::string> rest;
  std::ranges::set_difference(lines, others, std::back_inserter(rest));
  return rest;
}

std::string some_of(std::vector<std::string> items) {
  const std::size_t more = items.size() - std::min(items.size(), most_named);
  items.resize(items.size() - more);
  return fmt::format("{}{}", fmt::join(items, "; "), more == 0 ? "" : fmt::format("; and {} more", more));
}

}  // namespace

WeakerCheck::WeakerCheck(const Checkout& checkout, const RevisionChoices& choices, const Commit& base,
                         const std::optional<Commit>& revision, const std::vector<ChangedFile>& files) {
  static const Regex of_ci(R"(^\.github/workflows/|^\.gitlab-ci\.yml$)");
  const auto within = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path)).lexically_relative(checkout.top());
  };
  std::set<std::string> paths{within(fs::path(choices.build.project) / "benchrun.ini")};
  if (const auto& limits = choices.compare.checks.limits_file) paths.insert(within(*limits));
  for (const ChangedFile& file : files) {
    if (of_ci.is_in(file.path)) paths.insert(file.path);
  }
  for (const std::string& path : paths) {
    const std::optional<std::string> text = checkout.ask({"show", base.hash + ":" + path});
    const bool is_no_part = !text && std::ranges::count(files, path, &ChangedFile::path) == 0;
    if (is_no_part || (of_ci.is_in(path) && text.value_or("").find("benchrun") == std::string::npos))
      continue;
    const std::set<std::string> before = settings_in(text.value_or(""));
    // The settings that apply are the working tree's, whichever revision is measured.
    const std::set<std::string> after = settings_in(
        revision && of_ci.is_in(path) ? checkout.ask({"show", revision->hash + ":" + path}).value_or("")
                                      : text_of_file(checkout.top() / path));
    if (const auto gone = only_in(before, after); !gone.empty())
      changes_.push_back(path + " no longer has: " + some_of(gone));
    const std::vector<std::string> added = only_in(after, before);
    if (!added.empty()) changes_.push_back(path + " now has: " + some_of(added));
    for (const std::string& exclude : choices.compare.selection.excludes) {
      const auto sets_it = [&](const std::string& line) {
        return line.find("exclude") < line.find(exclude) && line.find(exclude) != std::string::npos;
      };
      if (std::ranges::any_of(added, sets_it)) new_excludes_.push_back(exclude);
    }
  }
}

void WeakerCheck::add_to(ComparisonDocument& document) const {
  std::vector<std::string> changes = changes_;
  std::vector<std::string> excluded, skipped, removed;
  for (const std::string& name :
       document.declared && !new_excludes_.empty() ? *document.declared : std::set<std::string>()) {
    if (!select_names({name}, {}, new_excludes_).front()) excluded.push_back(name);
  }
  for (const Comparison& row : document.comparisons) {
    if (row.is_newly_skipped) skipped.push_back(to_text(row.id));
  }
  removed.reserve(document.removed.size());
  for (const RunId& id : document.removed) removed.push_back(to_text(id));
  for (const auto& [what, rows] :
       {std::pair("excluded", &excluded), {"newly skipped", &skipped}, {"removed", &removed}}) {
    if (!rows->empty()) changes.push_back(fmt::format("{}: {}", what, some_of(*rows)));
  }
  for (const std::string& change : changes)
    add_warning(document.warnings, warning_id::weaker_check,
                "{}\nThe change alters the check that judges it. Review that too.", change);
}

}  // namespace benchrun::runner
