#pragma once

#include "git/git.hpp"
#include "options/requests.hpp"

namespace benchrun::runner {

// What a change does to the check that judges it.
class WeakerCheck {
 public:
  // Reads the settings, the limits and the CI's own files on both sides.
  WeakerCheck(const Checkout& checkout, const RevisionChoices& choices, const Commit& base,
              const std::optional<Commit>& revision, const std::vector<ChangedFile>& files);

  // Adds a warning for each of those that differs, and for the rows that are no longer measured.
  void add_to(ComparisonDocument& document) const;

 private:
  std::vector<std::string> changes_;
  std::vector<std::string> new_excludes_;
};

}  // namespace benchrun::runner
