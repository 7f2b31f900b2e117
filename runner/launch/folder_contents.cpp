#include "launch/folder_contents.hpp"

#include <filesystem>
#include <utility>

#include "launch/build_watch.hpp"
#include "launch/fork_cleaner.hpp"

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;

std::map<std::string, std::string> stamps_in(const std::string& folder) {
  std::map<std::string, std::string> stamps;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const std::string path = entry->path();
    stamps[path] = fs::is_regular_file(entry->symlink_status(ignored)) ? file_stamp({path}) : "";
  }
  return stamps;
}

}  // namespace

FolderContents::FolderContents(std::string folder)
    : folder_(std::move(folder)), stamps_(stamps_in(folder_)) {}

std::string FolderContents::restore() const {
  const std::map<std::string, std::string> now = stamps_in(folder_);
  for (const auto& [path, stamp] : stamps_) {
    const auto found = now.find(path);
    if (found == now.end() || found->second != stamp) return "$TMPDIR" + path.substr(folder_.size());
  }
  for (const auto& [path, stamp] : now) {
    if (!stamps_.contains(path)) ForkCleaner::remove_folder(path);
  }
  return {};
}

}  // namespace benchrun::runner
