#include "model/commits.hpp"

namespace benchrun::runner {

std::string to_text(const Commit& commit) {
  std::string text = commit.hash.substr(0, 8) + " " + commit.subject;
  // GitHub's runner obeys "##[command]" anywhere in a line of a log.
  for (std::size_t at = 0; (at = text.find("##[", at)) != std::string::npos;) text.insert(at + 2, 1, ' ');
  return text;
}

}  // namespace benchrun::runner
