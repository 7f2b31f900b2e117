#include "git/git.hpp"

#include <nlohmann/json.hpp>

#include "os/processes.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

bool is_hash(const std::string& text) {
  return text.size() >= 40 && text.find_first_not_of("0123456789abcdef") == std::string::npos &&
         text.find_first_not_of('0') != std::string::npos;
}

// Read from the commit itself, since a shallow clone hides them.
std::vector<std::string> parents_of(const Checkout& checkout, const Commit& commit) {
  std::vector<std::string> parents;
  for (const std::string& line : split(checkout.git({"cat-file", "commit", commit.hash}), '\n')) {
    if (line.empty()) break;
    if (line.starts_with("parent ")) parents.push_back(line.substr(7));
  }
  return parents;
}

std::string event_text(const char* pointer) {
  const auto event = nlohmann::json::parse(text_of_file(variable("GITHUB_EVENT_PATH")), nullptr, false);
  const nlohmann::json::json_pointer place(pointer);
  return event.is_object() && event.contains(place) && event[place].is_string()
             ? event[place].get<std::string>()
             : "";
}

// What a service says holds only for the commit that it started the job for.
std::optional<BaseCommit> from_service(const Checkout& checkout, const Commit& head) {
  std::vector<std::pair<std::string, const char*>> bases;
  if (variable("GITHUB_SHA") == head.hash) {
    const std::vector<std::string> parents = parents_of(checkout, head);
    const bool is_trial_merge = !variable("GITHUB_BASE_REF").empty() && parents.size() == 2 &&
                                variable("GITHUB_EVENT_NAME") != "pull_request_target" &&
                                event_text("/pull_request/head/sha") != head.hash;
    if (is_trial_merge) bases.emplace_back(parents.front(), "the target of the pull request");
    bases.emplace_back(event_text("/merge_group/base_sha"), "the target of the merge queue");
    if (event_text("/ref") == "refs/heads/" + event_text("/repository/default_branch"))
      bases.emplace_back(event_text("/before"), "the branch before the push");
  }
  if (variable("CI_COMMIT_SHA") == head.hash) {
    bases.emplace_back(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), "the target of the merge request");
    bases.emplace_back(variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"), "the base of the merge request");
    if (variable("CI_COMMIT_BRANCH") == variable("CI_DEFAULT_BRANCH"))
      bases.emplace_back(variable("CI_COMMIT_BEFORE_SHA"), "the branch before the push");
  }
  for (const auto& [hash, reason] : bases) {
    if (!is_hash(hash)) continue;
    if (const auto commit = checkout.find_or_fetch(hash, checkout.remote()))
      return BaseCommit{*commit, reason};
    throw InputError(fmt::format("the base, {}, is not in this clone\nTo fetch it: git fetch {}{} {}", reason,
                                 checkout.is_shallow() ? "--depth=1 " : "", shell_quoted(checkout.remote()),
                                 hash));
  }
  return std::nullopt;
}

std::vector<std::string> possible_targets(const Checkout& checkout, const std::string& remote_refs) {
  for (const std::string& name : {variable("GITHUB_BASE_REF"), event_text("/repository/default_branch"),
                                  variable("CI_DEFAULT_BRANCH")}) {
    if (!name.empty()) return {name};
  }
  std::vector<std::string> names{"main", "master", "trunk", "develop"};
  if (const auto name = checkout.ask({"config", "init.defaultBranch"})) names.push_back(*name);
  if (const auto ref = checkout.ask({"symbolic-ref", "--quiet", remote_refs + "HEAD"});
      ref && ref->starts_with(remote_refs))
    names.insert(names.begin(), ref->substr(remote_refs.size()));
  return names;
}

}  // namespace

BaseCommit find_base(const Checkout& checkout, const Commit& head) {
  if (auto base = from_service(checkout, head)) return *base;

  const std::string remote = checkout.remote();
  const std::string remote_refs = "refs/remotes/" + remote + "/";
  const std::string current = checkout.ask({"symbolic-ref", "--quiet", "HEAD"}).value_or("");
  const std::string mending = fmt::format(
      "To fetch what is missing: {}\nOr name the base with --against REV.", checkout.fetch_command());
  for (const std::string& name : possible_targets(checkout, remote_refs)) {
    const auto pushed = checkout.find(remote_refs + name);
    const auto local = checkout.find("refs/heads/" + name);
    if (!pushed && !local) continue;
    // Either may be ahead, and git picks the later base. On the branch itself, unpushed commits are the
    // change.
    std::vector<std::string> arguments{"merge-base", head.hash};
    if (pushed) arguments.push_back(pushed->hash);
    if (local && (!pushed || (current != "refs/heads/" + name && local->hash != head.hash)))
      arguments.push_back(local->hash);
    if (const auto hash = checkout.ask(arguments))
      return {checkout.commit(*hash), "the merge base with " + name};
    throw InputError(fmt::format("this clone has no commit that HEAD shares with {}\n{}", name, mending));
  }
  if (!checkout.ask({"remote", "get-url", remote}))
    throw InputError("cannot tell which branch is the default one; name the base with --against REV");
  throw InputError("this clone lacks the default branch\n" + mending);
}

}  // namespace benchrun::runner
