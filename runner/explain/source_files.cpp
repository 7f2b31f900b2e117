#include "explain/source_files.hpp"

#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "base/text_values.hpp"

namespace benchrun::runner::explain {

std::string SourceFiles::actual_path(const std::string& recorded, std::size_t side) const {
  const SourceFolders& folders = sides_[side];
  if (folders.recorded.empty() || !recorded.starts_with(folders.recorded + "/")) return recorded;
  return folders.actual + recorded.substr(folders.recorded.size());
}

std::string SourceFiles::shown_path(const std::string& recorded, std::size_t side) const {
  const std::string path = actual_path(recorded, side);
  for (const std::string& root : sides_[side].roots) {
    if (path.starts_with(root + "/")) return printable(path.substr(root.size() + 1));
  }
  return printable(path);
}

std::string SourceFiles::line_key(const std::string& recorded, int line, std::size_t side) {
  constexpr std::uintmax_t largest_file = 32 << 20;
  const std::string path = actual_path(recorded, side);
  const auto [entry, is_new] = lines_.try_emplace(path);
  std::vector<std::string>& lines = entry->second;
  // Anything but a regular file has no size.
  if (std::error_code error; is_new && std::filesystem::file_size(path, error) <= largest_file) {
    std::ifstream file(path);
    for (std::string text; std::getline(file, text);) lines.emplace_back(trimmed(text));
  }
  return line > 0 && static_cast<std::size_t>(line) <= lines.size() ? ":" + lines[line - 1]
                                                                    : std::to_string(line);
}

}  // namespace benchrun::runner::explain
