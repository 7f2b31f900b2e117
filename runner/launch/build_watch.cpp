#include "launch/build_watch.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

namespace benchrun::runner {
namespace {

std::optional<std::string> changed_on_disk(const Catalog& catalog) {
  for (const LoadedFile& file : catalog.files) {
    if (file_stamp(file.library) != file.stamp) return file.library.path;
  }
  return std::nullopt;
}

}  // namespace

std::string file_stamp(const LibraryFacts& library) {
  struct stat facts {};
  if (stat(library.path.c_str(), &facts) != 0) return {};
  // `cp -p` can keep all but the time of the last status change. A mere new hard link moves that too, so it
  // counts only where no build id can tell.
  const timespec time = library.build_id.empty() ? facts.st_ctim : facts.st_mtim;
  return fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, time.tv_sec, time.tv_nsec);
}

bool BuildWatch::distrust_if_replaced(const Run& run, ForkMeasurement& fork) {
  std::optional<std::string> path = changed_on_disk(*run.catalog);
  if (!path && fork.summary) path = other_build_among(fork.summary->libraries, run);
  if (path) fork = {.failure = Failure{*path + " was replaced or removed during the run", "load"}};
  return path.has_value();
}

std::optional<std::string> BuildWatch::other_build_among(const std::vector<LibraryFacts>& loaded,
                                                         const Run& run) {
  const std::vector<LoadedFile>& files = run.catalog->files;
  std::vector<LibraryFacts>& earlier = unlisted_[&run];
  std::vector<LibraryFacts> unlisted;
  for (const LibraryFacts& library : loaded) {
    const auto is_other_build = [&library](const LibraryFacts& known) {
      return known.path == library.path && known.build_id != library.build_id;
    };
    const auto listed = std::find_if(files.begin(), files.end(), [&library](const LoadedFile& file) {
      return file.library.path == library.path;
    });
    if (listed == files.end()) unlisted.push_back(library);
    if (listed == files.end() ? std::any_of(earlier.begin(), earlier.end(), is_other_build)
                              : is_other_build(listed->library)) {
      return library.path;
    }
  }
  earlier = std::move(unlisted);
  return std::nullopt;
}

}  // namespace benchrun::runner
