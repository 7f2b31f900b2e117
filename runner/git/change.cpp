#include "git/git.hpp"

#include "model/pattern.hpp"

namespace benchrun::runner {

std::vector<ChangedFile> changed_files(const Checkout& checkout, const Commit& from,
                                       const std::optional<Commit>& to) {
  using Kind = ChangedFile::Kind;
  std::vector<std::string> arguments{"diff",          "-z",     "--name-status", "--no-renames",
                                     "--no-relative", from.hash};
  if (to) arguments.push_back(to->hash);
  arguments.emplace_back("--");
  const std::vector<std::string> entries = checkout.entries(arguments);
  std::vector<ChangedFile> files;
  for (std::size_t i = 0; i + 1 < entries.size(); i += 2)
    files.push_back({entries[i + 1], entries[i] == "A"   ? Kind::added
                                     : entries[i] == "D" ? Kind::removed
                                                         : Kind::edited});
  if (to) return files;
  for (std::string& path : checkout.entries({"ls-files", "-z", "--others", "--exclude-standard"}))
    files.push_back({std::move(path), Kind::added});
  return files;
}

NamedValues accept_trailers(const Checkout& checkout, const std::string& from, const std::string& to) {
  // A line that starts with a space continues the one before.
  static const Regex trailer(
      R"((?i)^[ \t*-]*Benchrun-Accept[ \t]*:(.*(?:\n[ \t]+(?![ \t*-]*Benchrun-Accept)\S.*)*))");
  static const Regex line_break(R"(\s*\n\s*)");
  NamedValues values;
  for (const std::string& message :
       checkout.entries({"log", "-z", "--no-show-signature", "--format=%H%n%B", "-i",
                         "--grep=Benchrun-Accept", from + ".." + to, "--"})) {
    for (const Regex::Match& match : trailer.all_in(message))
      values.emplace_back(message.substr(0, 8), line_break.replaced_in(match[1], " "));
  }
  return values;
}

}  // namespace benchrun::runner
