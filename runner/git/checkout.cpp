#include "git/git.hpp"

#include "base/error.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {
namespace {

bool is_ci_job() { return !variable("GITHUB_SHA").empty() || !variable("CI_COMMIT_SHA").empty(); }

// With an empty `git_folder`, git looks for it.
HelperOutcome run_git(const std::string& git_folder, const std::string& top,
                      const std::vector<std::string>& arguments, const std::string& index = "") {
  HelperRequest request{
      .command = {"git", "-C", top},
      .variables = {{"GIT_OPTIONAL_LOCKS", "0"}, {"GIT_TERMINAL_PROMPT", "0"}, {"GIT_LFS_SKIP_SMUDGE", "0"}}};
  std::vector<std::string>& command = request.command;
  for (const char* setting : {"core.hooksPath=/dev/null", "core.splitIndex=false", "index.sparse=false",
                              "core.fsmonitor=", "log.showSignature=false", "maintenance.auto=false"})
    command.insert(command.end(), {"-c", setting});
  if (is_ci_job()) {
    // A container often runs as another user than the one who cloned.
    command.insert(command.end(), {"-c", "safe.directory=*"});
  } else {
    // A partial clone would otherwise fetch what it lacks.
    request.variables.emplace_back("GIT_ALLOW_PROTOCOL", "none");
  }
  if (!git_folder.empty()) command.insert(command.end(), {"--git-dir=" + git_folder, "--work-tree=" + top});
  command.insert(command.end(), arguments.begin(), arguments.end());
  if (!index.empty()) request.variables.emplace_back("GIT_INDEX_FILE", index);
  HelperOutcome outcome = run_helper(request);
  if (outcome.output.ends_with('\n')) outcome.output.pop_back();
  return outcome;
}

Commit commit_in(const std::string& line) {
  const std::size_t space = std::min(line.find(' '), line.size());
  return {line.substr(0, space), std::string(trimmed(line.substr(space)))};
}

}  // namespace

Checkout::Checkout(const fs::path& folder) {
  // A git hook gets these, and they would turn the git commands of a build on the user's repository.
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"})
    unsetenv(name);
  const HelperOutcome outcome = run_git("", folder, {"rev-parse", "--show-toplevel", "--absolute-git-dir"});
  if (outcome.status != 0)
    throw InputError(
        fmt::format("cannot use {} as a git checkout:\n{}", folder.string(), trimmed(outcome.errors)));
  const std::size_t second = outcome.output.find("\n/");
  top_ = fs::canonical(outcome.output.substr(0, second));
  git_folder_ = outcome.output.substr(second + 1);
}

std::string Checkout::git(const std::vector<std::string>& arguments, const std::string& index) const {
  HelperOutcome outcome = run_git(git_folder_, top_, arguments, index);
  if (outcome.status != 0)
    throw InputError(
        fmt::format("git failed in {}:\n{}", top_.string(), trimmed(outcome.errors.substr(0, 2000))));
  return std::move(outcome.output);
}

std::optional<std::string> Checkout::ask(const std::vector<std::string>& arguments) const {
  HelperOutcome outcome = run_git(git_folder_, top_, arguments);
  return outcome.status == 0 ? std::optional(std::move(outcome.output)) : std::nullopt;
}

std::vector<std::string> Checkout::entries(const std::vector<std::string>& arguments, bool may_fail) const {
  std::vector<std::string> found = split(may_fail ? ask(arguments).value_or("") : git(arguments), '\0');
  std::erase(found, "");
  return found;
}

std::optional<Commit> Checkout::find(const std::string& revision) const {
  const auto object = ask({"rev-parse", "--verify", "--quiet", "--end-of-options", revision});
  const auto line = object && !object->starts_with('^')
                        ? ask({"log", "-1", "--format=%H %s", *object + "^{commit}", "--"})
                        : std::nullopt;
  return line ? std::optional(commit_in(*line)) : std::nullopt;
}

Commit Checkout::commit(const std::string& revision) const {
  if (const auto found = find(revision)) return *found;
  if (const auto found = find("refs/remotes/" + remote() + "/" + revision)) return *found;
  std::string message = fmt::format("there is no revision '{}' in {}", revision, top_.string());
  if (is_shallow()) message += "\nThe clone is shallow. To fetch the rest: " + fetch_command();
  throw InputError(message);
}

std::optional<Commit> Checkout::find_or_fetch(const std::string& hash, const std::string& from) const {
  if (auto found = find(hash); found || !is_ci_job()) return found;
  std::vector<std::string> command{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"};
  if (is_shallow()) command.emplace_back("--depth=1");
  command.insert(command.end(), {"--", from, hash});
  ask(command);
  return find(hash);
}

CommitRange Checkout::range(const std::string& text) const {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || dots == 0 || text.find("...") != std::string::npos)
    throw InputError(fmt::format("expected a range such as v1.0..HEAD, not '{}'", text));
  const Commit first = commit(text.substr(0, dots));
  const Commit last = commit(dots + 2 == text.size() ? "HEAD" : text.substr(dots + 2));
  if (first.hash == last.hash)
    throw InputError(fmt::format("both ends of '{}' are {}", text, to_text(first)));
  const auto shared = ask({"merge-base", first.hash, last.hash});
  if (!shared || shared == last.hash) {
    throw InputError(
        fmt::format("{} is not an ancestor of {}, nor on a branch beside it{}", to_text(first), to_text(last),
                    is_shallow() ? "\nThe clone is shallow. To fetch the rest: " + fetch_command() : ""));
  }
  CommitRange range{{first}};
  const std::string lines =
      git({"log", "--first-parent", "--reverse", "--format=%H %s", first.hash + ".." + last.hash, "--"});
  for (const std::string& line : split(lines, '\n')) range.commits.push_back(commit_in(line));
  // From a release branch, merged or not, the way leads back to its start. Without that commit, the one after
  // it would get the blame for all that sets the branches apart.
  if (auto start = find(range.commits[1].hash + "^"); start && start->hash != first.hash) {
    start->subject = fmt::format("(the start of {:.8}'s branch) {}", first.hash, start->subject);
    range.commits.insert(range.commits.begin() + 1, *start);
    range.leaves_branch = true;
    const std::string later = git({"rev-list", "--ancestry-path", first.hash + ".." + last.hash, "--"});
    const auto merge = std::ranges::find_if(
        range.commits, [&later](const Commit& each) { return later.find(each.hash) != std::string::npos; });
    if (merge != range.commits.end()) range.merge = merge - range.commits.begin();
  }
  return range;
}

bool Checkout::is_shallow() const { return ask({"rev-parse", "--is-shallow-repository"}) == "true"; }

std::string Checkout::remote() const {
  const std::vector<std::string> names = split(git({"remote"}), '\n');
  const bool has_origin = std::find(names.begin(), names.end(), "origin") != names.end();
  return has_origin || names.empty() || names.front().empty() ? "origin" : names.front();
}

std::string Checkout::fetch_command() const {
  const std::string name = remote();
  return fmt::format("git fetch {}{} {}", is_shallow() ? "--unshallow " : "", shell_quoted(name),
                     shell_quoted("+refs/heads/*:refs/remotes/" + name + "/*"));
}

}  // namespace benchrun::runner
