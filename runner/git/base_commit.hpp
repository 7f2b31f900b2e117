#pragma once

#include "git/checkout.hpp"

namespace benchrun::runner {

struct BaseCommit {
  Commit commit;
  std::string reason;  // "the merge base with origin/main"
};

// What a change that ends in `head` should be held against: what the CI service says, or else the merge base
// with the default branch. Throws InputError, with the command that mends the clone.
BaseCommit find_base(const Checkout& checkout, const Commit& head);

}  // namespace benchrun::runner
