#include "worker/proc_files.hpp"

#include <dirent.h>

#include <cstdio>
#include <cstdlib>

namespace benchrun::runner {

void for_each_line(const char* path, const std::function<void(const char*)>& use) {
  std::FILE* file = std::fopen(path, "re");
  if (file == nullptr) return;
  char* line = nullptr;
  std::size_t room = 0;
  for (ssize_t length = 0; (length = getline(&line, &room, file)) > 0;) {
    if (line[length - 1] == '\n') line[length - 1] = '\0';
    use(line);
  }
  std::free(line);
  std::fclose(file);
}

void read_size(const char* line, std::string_view label, std::size_t& bytes) {
  if (std::string_view(line).starts_with(label))
    bytes = 1024 * std::strtoull(line + label.size(), nullptr, 10);
}

std::vector<int> numbers_in(const char* folder) {
  std::vector<int> numbers;
  DIR* entries = opendir(folder);
  if (entries == nullptr) return numbers;
  while (const dirent* entry = readdir(entries)) {
    if (entry->d_name[0] != '.') numbers.push_back(std::atoi(entry->d_name));
  }
  closedir(entries);
  return numbers;
}

}  // namespace benchrun::runner
