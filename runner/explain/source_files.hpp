#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace benchrun::runner::explain {

// Where one side was built from.
struct SourceFolders {
  std::string recorded;  // what debug information has in the place of the folder `actual`
  std::string actual;
  std::vector<std::string> roots;  // a path is shown relative to the first of these that holds it
};

// The source files that debug information names.
class SourceFiles {
 public:
  explicit SourceFiles(std::array<SourceFolders, 2> sides) : sides_(std::move(sides)) {}

  std::string shown_path(const std::string& recorded, std::size_t side) const;
  // Made of the line's text where the file can be read, so that it survives edits above the line.
  std::string line_key(const std::string& recorded, int line, std::size_t side);

 private:
  std::string actual_path(const std::string& recorded, std::size_t side) const;

  std::array<SourceFolders, 2> sides_;
  std::map<std::string, std::vector<std::string>> lines_;  // by actual path
};

}  // namespace benchrun::runner::explain
