#pragma once

#include "git/checkout.hpp"

// What lies between two revisions. Failures are InputErrors.
namespace benchrun::runner {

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

}  // namespace benchrun::runner
