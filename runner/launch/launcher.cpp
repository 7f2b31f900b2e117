#include "launch/launcher.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <filesystem>

#include "launch/spawn.hpp"
#include "launch/strays.hpp"

namespace benchrun::runner {
namespace {

namespace fs = std::filesystem;

// Every benchrun holds a shared lock on this one byte of the temporary directory, which needs no file.
struct flock presence_lock(short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = 0x62656e63, .l_len = 1};
}

std::string find_worker() {
  std::string worker = helper_folder() + "/benchrun-worker";
  checked(access(worker.c_str(), X_OK), ("use " + worker + ", which belongs to this installation").c_str());
  return worker;
}

}  // namespace

std::string helper_folder() {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) throw InputError("cannot read /proc/self/exe: " + error.message());
  return program.parent_path().parent_path() / "libexec/benchrun";
}

Launcher::Launcher()
    : on_output([](std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); }),
      worker_(find_worker()),
      no_input_(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null")),
      presence_(open(temporary_directory().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  struct flock lock = presence_lock(F_RDLCK);
  fcntl(presence_.get(), F_OFD_SETLK, &lock);
}

bool Launcher::has_rival() const {
  struct flock lock = presence_lock(F_WRLCK);
  return fcntl(presence_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

void Launcher::wrap_forks(std::vector<std::string> command, bool keep_timeouts) {
  if (!command.empty()) command.front() = find_program(command.front());
  wrapper_ = std::move(command);
  wrapped_timeouts_ = keep_timeouts;
}

std::string Launcher::preloadable(const std::string& library) {
  // A bare name that is no file here is left to the loader's search.
  std::error_code error;
  std::string path = fs::exists(library, error) ? fs::absolute(library).string() : library;
  constexpr const char* separators = " :";
  if (path.find_first_of(separators) == std::string::npos) return path;

  std::string& link = preload_links_[path];
  if (link.empty()) {
    link = fmt::format("{}/preload-{}.so", janitor_.scratch(), preload_links_.size());
    if (!fs::exists(path, error) || link.find_first_of(separators) != std::string::npos) {
      throw InputError("cannot preload '" + library + "': it is missing, or TMPDIR holds a space or a colon");
    }
    checked(symlink(path.c_str(), link.c_str()), "link to a library to preload");
  }
  return link;
}

std::vector<std::string> Launcher::environment_for(const Environment& extra,
                                                   const std::vector<std::string>& preload,
                                                   const std::string& folder) const {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) variables.emplace_back(*variable);
  const auto replace = [&variables](const std::string& name, const std::string& value, bool keep_old) {
    const std::string prefix = name + "=";
    for (std::string& variable : variables) {
      if (!variable.starts_with(prefix)) continue;
      variable = prefix + value + (keep_old ? ":" + variable.substr(prefix.size()) : "");
      return;
    }
    variables.push_back(prefix + value);
  };
  replace("TMPDIR", folder, false);
  replace(folder_variable, folder, false);
  for (const auto& [name, value] : extra.variables) replace(name, value, false);
  if (!preload.empty()) replace("LD_PRELOAD", fmt::format("{}", fmt::join(preload, ":")), true);
  return variables;
}

}  // namespace benchrun::runner
