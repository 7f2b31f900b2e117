#pragma once

#include <map>
#include <string>

namespace benchrun::runner {

// What a setup has left in its temporary folder, which all its copies share.
class FolderContents {
 public:
  explicit FolderContents(std::string folder);

  // Removes what has been added since. Returns the name of something that is changed or gone, or nothing.
  std::string restore() const;

 private:
  std::string folder_;
  std::map<std::string, std::string> stamps_;
};

}  // namespace benchrun::runner
