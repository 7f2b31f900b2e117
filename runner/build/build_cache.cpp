#include "build/build_cache.hpp"

#include <poll.h>
#include <sys/file.h>

#include <boost/crc.hpp>

#include "base/text.hpp"
#include "os/processes.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

// Only a folder with this file is ever removed. It holds the folder's size.
constexpr const char* mark_name = "benchrun-cache-entry";
constexpr std::uint32_t default_megabytes = 10'000;

fs::path cache_root() {
  if (const fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute()) return cache / "benchrun";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache/benchrun";
  throw InputError("there is no folder to build in: set HOME or XDG_CACHE_HOME, or pass --build-dir");
}

struct Marked {
  fs::path folder;
  fs::file_time_type used;
  std::uintmax_t bytes = 0;
};

// Other processes add and remove entries meanwhile, so nothing here is an error.
std::vector<Marked> oldest_first(const fs::path& only_project) {
  std::error_code error;
  std::vector<fs::path> projects{only_project};
  if (only_project.empty()) projects.assign(fs::directory_iterator(cache_root(), error), {});
  std::vector<Marked> entries;
  for (const fs::path& project : projects) {
    for (const fs::directory_entry& each : fs::directory_iterator(project, error)) {
      Marked entry{each.path(), fs::last_write_time(each.path() / mark_name, error)};
      if (error || each.is_symlink(error)) continue;
      std::ifstream(each.path() / mark_name) >> entry.bytes;
      entries.push_back(std::move(entry));
    }
  }
  std::ranges::sort(entries, {}, &Marked::used);
  return entries;
}

// Empty if another process has it, or it is gone.
Descriptor try_lock_folder(const fs::path& folder, int kind = LOCK_EX) {
  const std::string action = "lock " + folder.string();
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || flock(lock.get(), kind | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK && errno != ENOENT) checked(-1, action.c_str());
    return {};
  }
  // Whoever had it before may have removed it.
  struct stat locked {};
  struct stat named {};
  const bool is_there = fstat(lock.get(), &locked) == 0 && stat(folder.c_str(), &named) == 0;
  return is_there && locked.st_ino == named.st_ino ? std::move(lock) : Descriptor();
}

bool is_ours(const fs::path& folder) {
  const auto only_hides_it = [](const fs::path& part) {
    return part.filename() == ".gitignore" && text_of_file(part) == "*\n";
  };
  std::error_code ignored;
  const fs::file_status status = fs::symlink_status(folder);
  if (!fs::is_directory(status)) return !fs::exists(status);
  return std::ranges::all_of(fs::directory_iterator(folder, ignored), only_hides_it) ||
         fs::exists(folder / mark_name);
}

std::uintmax_t size_of(const fs::path& folder) {
  std::uintmax_t bytes = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator each(folder, error), end; !error && each != end;
       each.increment(error)) {
    struct stat facts {};
    if (lstat(each->path().c_str(), &facts) == 0 && S_ISREG(facts.st_mode)) bytes += facts.st_size;
  }
  return bytes;
}

// The mark stays, so that what an interruption leaves is still removed later.
void empty_entry(const fs::path& folder) {
  // Some builds make folders that cannot be written.
  for (const fs::directory_entry& part : fs::recursive_directory_iterator(folder)) {
    std::error_code ignored;
    if (!part.is_symlink() && part.is_directory())
      fs::permissions(part, fs::perms::owner_all, fs::perm_options::add, ignored);
  }
  for (const fs::directory_entry& part : fs::directory_iterator(folder)) {
    if (part.path().filename() != mark_name) fs::remove_all(part);
  }
}

// Returns its size.
std::uintmax_t remove_if_unused(const fs::path& folder) {
  const Descriptor lock = try_lock_folder(folder);
  if (!lock) return 0;
  const std::uintmax_t bytes = size_of(folder);
  empty_entry(folder);
  fs::remove_all(folder);
  return bytes;
}

// Half of the cache is for entries, and half for objects.
std::uintmax_t half_the_megabytes() {
  const std::string text = variable("BENCHRUN_CACHE_MB");
  const auto megabytes = text.empty() ? default_megabytes : as_number<std::uint32_t>(text);
  if (!megabytes)
    throw InputError(fmt::format("BENCHRUN_CACHE_MB: expected a whole number of megabytes, not '{}'", text));
  return *megabytes / 2;
}

}  // namespace

fs::path project_cache(const fs::path& source) {
  boost::crc_32_type checksum;
  checksum.process_bytes(source.c_str(), source.native().size());
  // Build tools and their users' scripts stumble over most other characters.
  std::string name = source.filename().string().substr(0, 40);
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '-';
  }
  return cache_root() / fmt::format("{}-{:08x}", name, checksum.checksum());
}

void make_build_folder(const fs::path& folder) {
  if (fs::create_directories(folder)) std::ofstream(folder / ".gitignore") << "*\n";
}

Descriptor lock_folder(const fs::path& folder, const std::function<void()>& on_wait) {
  for (bool has_waited = false;; has_waited = true) {
    make_build_folder(folder);
    if (Descriptor lock = try_lock_folder(folder)) return lock;
    if (!has_waited) on_wait();
    pollfd signals{InterruptWatch::descriptor(), POLLIN, 0};
    poll(&signals, 1, 100);
    InterruptWatch::throw_if_interrupted();
  }
}

CacheEntry::CacheEntry(fs::path folder, Descriptor lock)
    : folder_(std::move(folder)), lock_(std::move(lock)) {
  if (!is_ours(folder_))
    throw InputError(
        fmt::format("cannot build in {}: it holds files that benchrun did not make", folder_.string()));
  std::ofstream(folder_ / mark_name) << "0\n";
  empty_entry(folder_);
  std::ofstream(folder_ / ".gitignore") << "*\n";
}

CacheEntry::~CacheEntry() {
  if (!lock_) return;
  record_size();
  // Closing would not do: a process that the build left may have inherited the lock.
  flock(lock_.get(), LOCK_UN);
}

void CacheEntry::pass_lock_to_children(bool passes) const {
  fcntl(lock_.get(), F_SETFD, passes ? 0 : FD_CLOEXEC);
}

fs::path CacheEntry::record_size() const {
  std::ofstream(folder_ / mark_name) << size_of(folder_) << '\n';
  return folder_ / mark_name;
}

CacheEntry take_entry(const fs::path& project) {
  for (int number = 0; number < 100; ++number) {
    const fs::path folder = project / fmt::format("tree-{:02}", number);
    if (!is_ours(folder)) continue;
    fs::create_directory(folder);
    if (Descriptor lock = try_lock_folder(folder)) return {folder, std::move(lock)};
  }
  throw InputError("too many builds are in use at once in " + project.string());
}

ObjectCache open_object_cache(const fs::path& project) {
  ObjectCache cache{.megabytes = half_the_megabytes()};
  try {
    cache.folder = (project.empty() ? cache_root() / "shared" : project) / ".benchrun-objects";
    make_build_folder(cache.folder);
    cache.lock = try_lock_folder(cache.folder, LOCK_SH);
  } catch (const std::runtime_error&) {
    return {};  // a build in a folder of the user's choice needs no home folder
  }
  // To ccache, a size of 0 means no limit.
  if (!cache.lock || !(std::ofstream(cache.folder / mark_name) << "0\n") || cache.megabytes == 0) return {};
  return cache;
}

void trim_cache() {
  const std::uintmax_t limit = half_the_megabytes() * 1'000'000;
  const std::vector<Marked> entries = oldest_first({});
  std::uintmax_t total = 0;
  for (const Marked& entry : entries) total += entry.bytes;
  for (const Marked& entry : entries) {
    if (total > limit && remove_if_unused(entry.folder) != 0) total -= entry.bytes;
  }
}

std::uintmax_t clear_cache(const fs::path& project) {
  std::uintmax_t removed = 0;
  for (const Marked& entry : oldest_first(project)) removed += remove_if_unused(entry.folder);
  return removed;
}

void throw_file_error(const fs::filesystem_error& error) {
  const fs::path& path = error.path2().empty() ? error.path1() : error.path2();
  throw InputError(fmt::format("cannot use {}{}: {}",
                               path == error.path1() ? "" : error.path1().string() + " for ", path.string(),
                               error.code().message()));
}

}  // namespace benchrun::runner
