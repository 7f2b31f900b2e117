#pragma once

#include "model/run.hpp"

namespace benchrun::runner {

// The source files that debug information names.
class SourceFiles {
 public:
  explicit SourceFiles(std::array<SourceFolders, 2> sides) : sides_(std::move(sides)) {
    std::error_code ignored;
    for (SourceFolders& side : sides_) side.roots.push_back(fs::current_path(ignored));
  }

  std::string shown_path(const std::string& recorded, std::size_t side) const {
    const std::string path = actual_path(recorded, side);
    for (const std::string& root : sides_[side].roots) {
      if (path.starts_with(root + "/")) return printable(path.substr(root.size() + 1));
    }
    return printable(path);
  }

  // Trimmed. None where the file cannot be read.
  const std::vector<std::string>& lines_of(const std::string& recorded, std::size_t side) {
    constexpr std::uintmax_t largest_file = 32 << 20;
    const std::string path = actual_path(recorded, side);
    const auto [entry, is_new] = lines_.try_emplace(path);
    // Anything but a regular file has no size.
    if (std::error_code error; is_new && fs::file_size(path, error) <= largest_file) {
      std::ifstream file(path);
      for (std::string text; std::getline(file, text);) entry->second.emplace_back(trimmed(text));
    }
    return entry->second;
  }

  // Made of the line's text where the file can be read, so that it survives edits above the line.
  std::string line_key(const std::string& recorded, int line, std::size_t side) {
    const std::vector<std::string>& lines = lines_of(recorded, side);
    return line > 0 && line <= std::ssize(lines) ? ":" + lines[line - 1] : std::to_string(line);
  }

  // Whether the new side has the text of that line more often than the base.
  bool is_new_line(const std::string& recorded, int line) {
    const std::string text = line_key(recorded, line, 1).substr(1);
    return std::ranges::count(lines_of(recorded, 1), text) > std::ranges::count(lines_of(recorded, 0), text);
  }

 private:
  std::string actual_path(const std::string& recorded, std::size_t side) const {
    const SourceFolders& folders = sides_[side];
    if (folders.recorded.empty() || !recorded.starts_with(folders.recorded + "/")) return recorded;
    return folders.actual + recorded.substr(folders.recorded.size());
  }

  std::array<SourceFolders, 2> sides_;
  std::map<std::string, std::vector<std::string>> lines_;  // by actual path
};

}  // namespace benchrun::runner
