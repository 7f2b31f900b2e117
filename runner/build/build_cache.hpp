#pragma once

#include "os/descriptor.hpp"

#include "base/standard.hpp"

// The cache holds a folder for each project, and in it entries: a build, or a revision with its build.
// Nothing in an entry is used twice; only compiled objects are, which ccache keeps by their contents. These
// functions throw InputError and fs::filesystem_error.
namespace benchrun::runner {

// The folder in the cache for the project at this real path. The cache is $XDG_CACHE_HOME/benchrun, or
// ~/.cache/benchrun.
fs::path project_cache(const fs::path& source);

// A folder that this makes hides itself from git.
void make_build_folder(const fs::path& folder);

// Keeps other benchrun processes out while the result lives. Calls `on_wait` once if one is there already.
Descriptor lock_folder(const fs::path& folder, const std::function<void()>& on_wait);

// A locked folder that benchrun has made, and so may remove.
class CacheEntry {
 public:
  // Empties it. Refuses a folder that holds somebody else's files.
  CacheEntry(fs::path folder, Descriptor lock);
  CacheEntry(CacheEntry&&) = default;
  // Records its size, and that it was used now.
  ~CacheEntry();

  const fs::path& folder() const { return folder_; }

  // If this process is killed, compilers that it leaves behind then keep the entry locked until they end.
  void pass_lock_to_children(bool passes) const;
  // Returns the file that holds it.
  fs::path record_size() const;

 private:
  fs::path folder_;
  Descriptor lock_;
};

// An entry of `project` for a revision. All have names of one length, since paths that are compiled in move
// code and data.
CacheEntry take_entry(const fs::path& project);

// Where ccache may keep its objects while this lives. The folder is empty if there is no such place.
struct ObjectCache {
  fs::path folder;
  std::uintmax_t megabytes = 0;
  Descriptor lock;
};

// That of a project with a cache of its own, or with an empty path the one that all share.
ObjectCache open_object_cache(const fs::path& project);

// Removes unused entries, those unused for longest first, until the cache is within its size.
void trim_cache();

// Removes what is unused in one project's folder, or with an empty path in all. Returns its size.
std::uintmax_t clear_cache(const fs::path& project = {});

[[noreturn]] void throw_file_error(const fs::filesystem_error& error);

}  // namespace benchrun::runner
