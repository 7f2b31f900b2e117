#pragma once

#include "git/checkout.hpp"

namespace benchrun::runner {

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
