#include "target.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "base/text.hpp"
#include "os/descriptor.hpp"

namespace benchrun::runner::fuzz {

void require(bool holds, std::string_view promise) {
  if (!holds) throw std::logic_error("broken promise: " + std::string(promise));
}

std::string file_holding(std::string_view bytes) {
  static const Descriptor file(memfd_create("input", MFD_CLOEXEC));
  require(ftruncate(file.get(), 0) == 0 && pwrite(file.get(), bytes.data(), bytes.size(), 0) == ssize(bytes),
          "the test can write its input");
  return "/proc/self/fd/" + std::to_string(file.get());
}

const std::filesystem::path& scratch_folder() {
  struct Folder {
    std::filesystem::path path;
    Folder() {
      std::string name = std::filesystem::temp_directory_path() / "benchrun-fuzz-XXXXXX";
      require(mkdtemp(name.data()) != nullptr, "the test can make a folder");
      path = name;
    }
    ~Folder() { std::filesystem::remove_all(path); }
  };
  static const Folder folder;
  return folder.path;
}

void save(const std::filesystem::path& path, std::string_view bytes) {
  // Some file systems write a file to disk at once if it replaces the contents of another.
  std::filesystem::remove(path);
  std::filesystem::create_directories(path.parent_path());
  require((std::ofstream(path, std::ios::binary) << bytes).good(), "the test can write its input");
}

std::vector<Target> all_targets() {
  return {time_values(),   parameters(),       fork_messages(),   result_files(), limits_files(),
          gbench_files(),  commit_documents(), explanations(),    patterns(),     project_files(),
          cmake_replies(), target_files(),     layout_files(),    instructions(), callgrind_output(),
          commands(),      hyperfine_files(),  printed_figures(), trailers(),     fingerprints()};
}

std::string as_windows_text(std::string_view text) {
  std::string bytes;
  const auto add = [&bytes](char32_t unit) {
    bytes += {static_cast<char>(unit & 0xFF), static_cast<char>(unit >> 8)};
  };
  add(0xFEFF);
  while (!text.empty()) {
    const char32_t code = take_character(text).code;
    if (code == '\n') add('\r');
    if (code > 0xFFFF) add(0xD800 + ((code - 0x10000) >> 10));
    add(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
  }
  return bytes;
}

}  // namespace benchrun::runner::fuzz
