#include "build/build.hpp"

#include "build/build_systems.hpp"
#include "git/git.hpp"

namespace benchrun::runner {
namespace {

// Of a link, not of what it leads to. 0 for a folder, and -1 if there is no such file.
std::int64_t time_of(const fs::path& path) {
  struct stat facts {};
  if (lstat(path.c_str(), &facts) != 0) return -1;
  return S_ISDIR(facts.st_mode) ? 0 : facts.st_mtim.tv_sec * 1'000'000'000 + facts.st_mtim.tv_nsec;
}

// A folder that the user names may hold the user's files, now or later. So each build lists what it has made
// there, and the next removes just that.
class NamedFolder {
 public:
  explicit NamedFolder(fs::path folder) : folder_(std::move(folder)) {
    const bool has_list = fs::exists(list_file());
    is_usable_ = remove_listed();
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_)) others_.insert(entry);
    is_usable_ = has_list ? is_usable_ : others_.size() == others_.count(folder_ / ".gitignore");
  }

  ~NamedFolder() {
    if (!is_usable_) return;
    std::ofstream list(list_file());
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder_, error), end; !error && entry != end;
         entry.increment(error)) {
      if (others_.contains(*entry) || entry->path() == list_file()) {
        entry.disable_recursion_pending();
      } else {
        list << time_of(*entry) << ' ' << entry->path().lexically_relative(folder_) << '\n';
      }
    }
  }

  // Whether nothing is left in it that a build could take for its own.
  bool is_usable() const { return is_usable_; }

 private:
  fs::path list_file() const { return folder_ / ".benchrun-made"; }

  // A file that has changed since is no longer ours. Returns whether all are gone.
  bool remove_listed() const {
    std::vector<std::pair<std::int64_t, fs::path>> made;
    std::ifstream list(list_file());
    for (std::pair<std::int64_t, fs::path> file; list >> file.first >> file.second;) made.push_back(file);
    fs::remove(list_file());
    bool are_gone = true;
    for (auto file = made.rbegin(); file != made.rend(); ++file) {
      const fs::path path = folder_ / file->second;
      if (std::error_code ignored; time_of(path) == file->first) fs::remove(path, ignored);
      are_gone = are_gone && time_of(path) == -1;
    }
    return are_gone;
  }

  fs::path folder_;
  std::set<fs::path> others_;
  bool is_usable_ = false;
};

// A command builds among the user's files, where nothing may be removed. While this lives, what was compiled
// there looks older than any source, so that Make compiles it again.
class AgedProducts {
 public:
  explicit AgedProducts(const fs::path& source) {
    for (fs::recursive_directory_iterator entry(source, fs::directory_options::skip_permission_denied), end;
         entry != end; ++entry) {
      std::error_code error;
      // The user's other builds are left alone.
      if (entry->path().filename().string().starts_with('.') ||
          fs::exists(entry->path() / "CMakeCache.txt", error) ||
          fs::exists(entry->path() / "build.ninja", error)) {
        entry.disable_recursion_pending();
      } else if (is_compiled(*entry)) {
        const fs::file_time_type time = fs::last_write_time(*entry);
        const timespec long_ago[] = {{.tv_nsec = UTIME_OMIT}, {.tv_sec = 1}};
        if (utimensat(AT_FDCWD, entry->path().c_str(), long_ago, 0) == 0) times_.emplace(*entry, time);
      }
    }
  }

  ~AgedProducts() {
    for (const auto& [path, time] : times_) {
      if (std::error_code ignored; is_old(path)) fs::last_write_time(path, time, ignored);
    }
  }

  bool is_old(const fs::path& path) const { return times_.contains(path) && time_of(path) == 1'000'000'000; }

 private:
  std::map<fs::path, fs::file_time_type> times_;
};

Products build_in_place(const BuildJob& job, const fs::path& named) {
  std::optional<AgedProducts> earlier;
  if (!job.command.empty() || !fs::exists(fs::path(job.source) / "CMakeLists.txt"))
    earlier.emplace(job.source);
  Products products = build_from_nothing(job, open_object_cache({}), named);
  if (!products.unbuilt.names.empty()) throw BuildFailed(products.unbuilt.message);
  if (!products.programs.empty()) {
    throw NoBenchmarks(
        fmt::format("{} has a timer of its own, and no framework that benchrun can replace\n"
                    "To compare the figures that it prints, run this in the project:\n  benchrun gate",
                    products.programs.front().name));
  }
  std::erase_if(products.suites,
                [&earlier](const std::string& path) { return earlier && earlier->is_old(path); });
  if (products.empty()) throw NoBenchmarks("the command made no benchmarks; those that are there are older");
  return products;
}

}  // namespace

std::optional<fs::path> cmake_folder_in(const std::vector<std::string>& cmake_arguments) {
  for (const std::string& word : cmake_arguments) {
    if (word.starts_with("-S") && word.size() > 2) return word.substr(2);
  }
  return std::nullopt;
}

Products build_benchmarks(BuildJob job) try {
  if (!fs::is_directory(job.source)) throw InputError(fmt::format("there is no folder {}", job.source));
  job.source = fs::canonical(job.source);
  check_build_system(job);
  const bool uses_cache = job.build_dir.empty();
  const fs::path given = uses_cache ? project_cache(job.source) / "build" : fs::path(job.build_dir);
  make_build_folder(given);
  const fs::path folder = job.build_dir = fs::canonical(given);
  if (job.command.empty() && job.build_dir == job.source)
    throw InputError("--build-dir must not be the project's own folder");

  const auto lock = [&job] {
    return lock_folder(job.build_dir, [&job] {
      job.on_progress({.activity = "waiting for another build in " + job.build_dir});
    });
  };
  if (uses_cache) {
    const CacheEntry entry(folder, lock());
    Products products = build_in_place(job, folder);
    entry.record_size();
    trim_cache();
    return products;
  }
  const Descriptor outer_lock = lock();
  const NamedFolder named(folder);
  if (named.is_usable()) return build_in_place(job, folder);
  job.build_dir = folder / "benchrun-build";
  job.on_progress(
      {.activity = fmt::format("using {}, beside files that benchrun did not make", job.build_dir)});
  const CacheEntry entry(job.build_dir, lock());
  return build_in_place(job, folder);
} catch (const fs::filesystem_error& error) {
  throw_file_error(error);
}

}  // namespace benchrun::runner
