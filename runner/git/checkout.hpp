#pragma once

#include "model/comparison.hpp"

// Asks git about a checkout. Outside a CI job, nothing here changes one or uses the network. Failures are
// InputErrors.
namespace benchrun::runner {

class Checkout {
 public:
  // The one that holds this folder.
  explicit Checkout(const fs::path& folder);
  Checkout(fs::path git_folder, fs::path top) : git_folder_(std::move(git_folder)), top_(std::move(top)) {}

  const fs::path& git_folder() const { return git_folder_; }
  const fs::path& top() const { return top_; }

  // Standard output without its last line end. `index` takes the place of the checkout's own.
  std::string git(const std::vector<std::string>& arguments, const std::string& index = "") const;
  // Nothing if git fails.
  std::optional<std::string> ask(const std::vector<std::string>& arguments) const;
  // For a command with -z. None if git fails and `may_fail` is set.
  std::vector<std::string> entries(const std::vector<std::string>& arguments, bool may_fail = false) const;

  std::optional<Commit> find(const std::string& revision) const;
  // A branch that only the remote has will do. The error says how to fetch a revision that is missing.
  Commit commit(const std::string& revision) const;
  // Fetches only in a CI job, whose clone is made for it and thrown away.
  std::optional<Commit> find_or_fetch(const std::string& hash, const std::string& from) const;

  // Of "FIRST..LAST": FIRST, then the first parents of LAST that come after it. LAST defaults to HEAD.
  CommitRange range(const std::string& text) const;

  bool is_shallow() const;
  std::string remote() const;
  // The command that brings in all branches with their history.
  std::string fetch_command() const;

 private:
  fs::path git_folder_;
  fs::path top_;
};

}  // namespace benchrun::runner
