#pragma once

#include "build/build.hpp"
#include "build/build_cache.hpp"
#include "git/git.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {

// What debug information has in the place of a revision's entry, as in drop-in/compile.sh.
inline constexpr const char* recorded_revision_folder = "/benchrun-revision";

// A revision that is built in the cache. It stays there, unchanged, while this lives.
struct Revision {
  CacheEntry entry;
  std::string folder;  // the project's, in the revision's own copy of the sources
  std::string build_dir;
  Variables variables;  // that its programs need, in the place of this process's
  Products products;
  BuildPeriod period;
  std::string why_none;  // set if it has no benchmarks

  fs::path sources() const { return entry.folder() / "src"; }
};

using EditCopy = std::function<void(const fs::path& copy)>;

// Builds a commit, or else the working tree. `job.source` is the project's folder in the checkout, and
// `job.build_dir` takes the place of the cache. `edit` may change the copy of the sources first. Throws
// BuildFailed, InputError and Interrupted.
Revision build_revision(const Checkout& checkout, const CheckoutPaths& paths,
                        const std::optional<Commit>& commit, BuildJob job, const EditCopy& edit = {});

}  // namespace benchrun::runner
