#include "launch/plugin_files.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "os/descriptor.hpp"

extern "C" const ElfW(Ehdr) __ehdr_start;  // the linker's name for this program's own header

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;

// The loader calls a foreign library "not found" and dies of SIGBUS on a truncated one, so look first.
std::string fault_of(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat facts {};
  if (!file || fstat(file.get(), &facts) != 0) return std::strerror(errno);
  if (!S_ISREG(facts.st_mode)) return "it is not a regular file";

  ElfW(Ehdr) header{};
  const ssize_t header_bytes = pread(file.get(), &header, sizeof header, 0);
  if (facts.st_size == 0) return "the file is empty";
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return "it is not a shared library";
  constexpr const char* truncated = "the file is truncated";
  if (header_bytes != sizeof header) return truncated;
  if (header.e_machine != __ehdr_start.e_machine ||
      header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS]) {
    return "it was built for another kind of processor";
  }
  if (header.e_type != ET_DYN) return "it is not a shared library; link it with -shared -fPIC";

  const auto size = static_cast<std::uint64_t>(facts.st_size);
  const auto within_file = [size](std::uint64_t offset, std::uint64_t bytes) {
    return offset <= size && bytes <= size - offset;
  };
  if (!within_file(header.e_shoff, std::uint64_t{header.e_shnum} * header.e_shentsize)) return truncated;
  for (std::size_t i = 0; i < header.e_phnum; ++i) {
    ElfW(Phdr) segment{};
    const auto offset = static_cast<off_t>(header.e_phoff + i * sizeof segment);
    if (pread(file.get(), &segment, sizeof segment, offset) != sizeof segment) return truncated;
    if (segment.p_type == PT_LOAD && !within_file(segment.p_offset, segment.p_filesz)) return truncated;
  }
  return {};
}

std::vector<std::string> plugins_in(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().extension() == ".so") paths.push_back(entry->path());
  }
  if (error) throw InputError(fmt::format("cannot read the folder {}: {}", folder, error.message()));
  if (paths.empty()) throw InputError(fmt::format("there is no .so file in the folder {}", folder));
  std::sort(paths.begin(), paths.end());
  return paths;
}

}  // namespace

std::vector<std::string> find_plugins(const std::vector<std::string>& inputs) {
  std::vector<std::string> plugins;
  for (const std::string& input : inputs) {
    std::error_code ignored;
    for (const std::string& path :
         fs::is_directory(input, ignored) ? plugins_in(input) : std::vector{input}) {
      if (const std::string fault = fault_of(path); !fault.empty()) {
        throw InputError(fmt::format("cannot load {}: {}", path, fault));
      }
      std::string real = fs::canonical(path);
      if (std::find(plugins.begin(), plugins.end(), real) == plugins.end())
        plugins.push_back(std::move(real));
    }
  }
  return plugins;
}

bool is_library(const std::string& path) {
  // Opening a named pipe would take its writer's one reader.
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return false;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  char magic[SELFMAG];
  return read(file.get(), magic, SELFMAG) == SELFMAG && std::memcmp(magic, ELFMAG, SELFMAG) == 0;
}

}  // namespace benchrun::runner
