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

struct BaseCommit {
  Commit commit;
  std::string reason;  // "the merge base with origin/main"
};

// What a change that ends in `head` should be held against: what the CI service says, or else the merge base
// with the default branch. Throws InputError, with the command that mends the clone.
BaseCommit find_base(const Checkout& checkout, const Commit& head);

// What lies between two revisions. Failures are InputErrors.

struct ChangedFile {
  enum class Kind { added, edited, removed };

  std::string path;  // from the top of the checkout
  Kind kind = Kind::edited;
};

// Without `to`, up to the working tree with its untracked files.
std::vector<ChangedFile> changed_files(const Checkout& checkout, const Commit& from,
                                       const std::optional<Commit>& to);

// The values of the lines "Benchrun-Accept: ..." in the commits that `to` has and `from` lacks, each with the
// hash of its commit. They count anywhere in a message, since a squash leaves them in the middle.
NamedValues accept_trailers(const Checkout& checkout, const std::string& from, const std::string& to);

// Finds the absolute paths in a text that lead into a checkout, also by a link, and makes them lead into
// `copy` instead.
class CheckoutPaths {
 public:
  explicit CheckoutPaths(const Checkout& checkout);

  std::string moved(const std::string& text, const fs::path& copy) const { return move(text, copy, false); }

  // Leaves those that are no part of a revision, such as tools and data that git ignores.
  std::string sources_moved(const std::string& text, const fs::path& copy) const {
    return move(text, copy, true);
  }

 private:
  std::string move(const std::string& text, const fs::path& copy, bool only_sources) const;

  fs::path top_;
  std::set<std::string> tracked_;  // files, and the folders above them
};

// Makes the new folder `copy` a checkout of a commit, or else a copy of the working tree, with submodules and
// with a .git of its own. Paths in its links and text files lead into it, not into the original.
// Returns lines that say what had to be left out.
std::string copy_sources(const Checkout& checkout, const CheckoutPaths& paths,
                         const std::optional<Commit>& commit, const fs::path& copy);

// Whether it is an object file, a library or a program.
bool is_compiled(const fs::path& path);

}  // namespace benchrun::runner
