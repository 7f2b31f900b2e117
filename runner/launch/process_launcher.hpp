#pragma once

#include <sys/personality.h>

#include "launch/launcher.hpp"
#include "os/cleaner.hpp"

namespace benchrun::runner {

// What a file is, learnt by reading it. Nothing here runs or loads a file.

enum class TargetKind { none, plugin, program };

struct TargetFile {
  TargetKind kind = TargetKind::none;
  std::string fault;  // why it cannot be started; a whole shared library has none, whatever it exports
  bool is_position_independent = false;
  bool is_damaged = false;  // empty or truncated, so it may have been ours
  std::string soname;
  std::vector<std::string> needed;  // the libraries that it links
};

TargetFile inspect_target(const std::string& path);

inline TargetKind kind_of_file(const std::string& path) { return inspect_target(path).kind; }

// Throws InputError, with advice that fits the file, unless it is worth starting a fork for.
void require_startable(const std::string& path);

// The real paths of the plugins and programs that were given, or that lie in the folders given, each once.
// Throws InputError for a file that is missing, or is no whole library or program for this machine.
std::vector<std::string> find_plugins(const std::vector<std::string>& inputs);

// The real paths of all plugins and programs under a folder, sorted. Passes over hidden folders, links to
// folders, CMakeFiles, and libraries that another of them links.
std::vector<std::string> targets_under(const std::string& folder);

// Whether a word of the command line that could be a pattern is plainly a path: of a program that was not
// given already, of an executable in some folder, or of a folder from `./`, `../` or `/`.
bool is_further_input(const std::string& word, const std::vector<std::string>& earlier);

// The folder of the worker and its libraries, found relative to this program.
inline std::string helper_folder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "libexec/benchrun";
}

// As LD_PRELOAD can name it, if need be by a link in `scratch`.
inline std::string preloadable(const std::string& library, const std::string& scratch) {
  // A bare name that is no file here is left to the loader's search.
  std::error_code error;
  std::string path = fs::exists(library, error) ? fs::absolute(library).string() : library;
  constexpr const char* separators = " :";
  if (path.find_first_of(separators) == std::string::npos) return path;

  std::string link = fmt::format("{}/preload-{:x}.so", scratch, std::hash<std::string>()(path));
  if (!fs::exists(path, error) || link.find_first_of(separators) != std::string::npos)
    throw InputError("cannot preload '" + library + "': it is missing, or TMPDIR holds a space or a colon");
  if (!fs::is_symlink(link)) checked(symlink(path.c_str(), link.c_str()), "link to a library to preload");
  return link;
}

// Every benchrun holds a shared lock on this one byte of the temporary directory, which needs no file.
inline struct flock presence_lock(short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = 0x62656e63, .l_len = 1};
}

inline bool randomises_addresses() {
  int level = 1;
  std::ifstream("/proc/sys/kernel/randomize_va_space") >> level;
  return level != 0 && (personality(0xffffffff) & ADDR_NO_RANDOMIZE) == 0;
}

// After so long, the next file is loaded beside it.
inline constexpr double slow_listing_ns = 0.5e9;

struct Listing {
  std::string stamp;
  double start_ns = 0;
  std::unique_ptr<Fork> fork;
};

inline std::string load_fault(const ForkMeasurement& listing) {
  std::string fault = listing.failure ? listing.failure->message : "it listed nothing";
  const auto says = [&fault](const char* words) { return fault.find(words) != std::string::npos; };
  const std::string remedy =
      "it was built with AddressSanitizer, whose runtime must load first; add --preload ";
  // GCC's runtime cannot throw unless the C++ library is there when it starts; Clang's links that itself.
  if (listing.output_tail.find("ASan runtime does not come first") != std::string::npos)
    return remedy + R"sh("$(g++ -print-file-name=libasan.so)" --preload libstdc++.so.6)sh";
  if (says("undefined symbol: __asan") || says("libclang_rt.asan"))
    return remedy + R"sh("$(clang -print-file-name=libclang_rt.asan-$(uname -m).so)")sh";
  return fault;
}

// What all forks of one invocation share.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher()
      : no_input_(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open /dev/null")),
        presence_(open(temporary_directory().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
    checked(access(worker_.c_str(), X_OK),
            ("use " + worker_ + ", which belongs to this installation").c_str());
    struct flock lock = presence_lock(F_RDLCK);
    fcntl(presence_.get(), F_OFD_SETLK, &lock);
    on_output = [](std::string_view bytes) { std::fwrite(bytes.data(), 1, bytes.size(), stderr); };
  }

  std::unique_ptr<Fork> start(ForkRequest request, const Environment& environment) override;

  // As far as a shared temporary directory shows.
  bool has_rival() const override {
    struct flock lock = presence_lock(F_WRLCK);
    return fcntl(presence_.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  }

  void wrap_forks(std::vector<std::string> command, bool keep_timeouts) {
    if (!command.empty()) command.front() = find_program(command.front());
    wrapper_ = std::move(command);
    wrapped_timeouts_ = keep_timeouts;
  }

  enum class Start {
    plugin,           // by the worker
    movable_program,  // at an address that the kernel chooses anew each time
    fixed_program
  };

  // Reads the file again whenever it has changed, so that no other executable is ever started.
  Start how_to_start(const std::string& path) {
    auto& [stamp, start] = starts_[path];
    if (std::string now = file_stamp({path}); now != stamp) {
      const TargetFile file = inspect_target(path);
      stamp = std::move(now);
      if (file.kind != TargetKind::program || !file.fault.empty()) return start = Start::plugin;
      start = file.is_position_independent && randomises_addresses() ? Start::movable_program
                                                                     : Start::fixed_program;
    }
    return start;
  }

  // Makes later forks of plugins reserve more static TLS. False if that is as much as is reasonable already.
  // Every thread pays for the reserve out of its stack, so it grows only as far as a plugin needs.
  bool reserve_more_static_tls() {
    constexpr std::size_t least = 4096;
    constexpr std::size_t most = std::size_t{64} << 20;
    if (static_tls_bytes_ >= most) return false;
    static_tls_bytes_ = std::max(least, 2 * static_tls_bytes_);
    return true;
  }

  // A folder that is removed with all that it holds, even if the host is killed.
  const std::string& scratch() const { return cleaner_.scratch(); }

 private:
  friend class ProcessFork;

  std::vector<std::string> environment_for(const Environment& extra, const std::vector<std::string>& preload,
                                           const std::string& folder, bool for_program) const {
    NamedValues variables{{"TMPDIR", folder}, {folder_variable, folder}};
    variables.insert(variables.end(), extra.variables.begin(), extra.variables.end());
    const auto put_first = [&](const char* list, const std::string& items) {
      const char* others = std::getenv(list);
      for (const auto& [name, value] : extra.variables) others = name == list ? value.c_str() : others;
      variables.emplace_back(list, others != nullptr ? items + ":" + others : items);
    };
    if (!preload.empty()) put_first("LD_PRELOAD", fmt::to_string(fmt::join(preload, ":")));
    if (for_program) {
      variables.emplace_back(worker_variable, worker_library_);
    } else if (static_tls_bytes_ != 0) {
      put_first("GLIBC_TUNABLES", fmt::format("glibc.rtld.optional_static_tls={}", static_tls_bytes_));
    }
    return environment_with(variables);
  }

  std::string worker_ = helper_folder() + "/benchrun-worker";
  std::string worker_library_ = helper_folder() + "/libbenchrun-worker.so";
  std::map<std::string, std::pair<std::string, Start>> starts_;  // by path, with the file's stamp
  std::size_t static_tls_bytes_ = 0;
  std::vector<std::string> wrapper_;
  bool wrapped_timeouts_ = false;
  Cleaner cleaner_;
  InterruptWatch interrupts_;
  Descriptor no_input_;
  Descriptor presence_;
};

// Whether the loader's message says that a library needs more static TLS than the process has spare.
inline bool lacks_static_tls(std::string_view message) {
  return message.ends_with("cannot allocate memory in static TLS block");
}

struct FileToList {
  std::string path;
  Environment environment;
};

// Asks a worker what each plugin declares. Throws InputError for one that cannot be loaded.
inline std::vector<std::shared_ptr<const Catalog>> list_plugins(ProcessLauncher& launcher,
                                                                const std::vector<FileToList>& files,
                                                                const std::vector<std::string>& args,
                                                                TimeSpan timeout) {
  const auto start = [&](std::size_t index) {
    const FileToList& file = files[index];
    return Listing{file_stamp({file.path}), launcher.now_ns(),
                   launcher.start({.plugin_path = file.path, .args = args, .load_timeout_ns = timeout.ns},
                                  file.environment)};
  };
  std::vector<std::shared_ptr<const Catalog>> catalogs;
  Listing next;
  for (std::size_t index = 0; index < files.size(); ++index) {
    const std::string& path = files[index].path;
    const bool is_second = next.fork != nullptr;
    Listing own = is_second ? std::exchange(next, {}) : start(index);
    if (!is_second && index + 1 < files.size() && !own.fork->has_news_within(slow_listing_ns))
      next = start(index + 1);
    ForkRecord listing = own.fork->finish();
    // Two at once may want the same port or file.
    if (!listing.catalog && (is_second || next.fork)) {
      if (next.fork) std::exchange(next, {}).fork->finish();
      own = start(index);
      listing = own.fork->finish();
    }
    while (listing.measurement.failure && lacks_static_tls(listing.measurement.failure->message) &&
           launcher.reserve_more_static_tls()) {
      own = start(index);
      listing = own.fork->finish();
    }
    if (file_stamp({path}) != own.stamp)
      throw InputError(fmt::format("cannot load {}: it changed while it was being listed", path));
    if (!listing.catalog)
      throw InputError(fmt::format("cannot load {}: {}", path, load_fault(listing.measurement)));
    listing.catalog->listing_ns = launcher.now_ns() - own.start_ns;
    listing.catalog->has_fixed_address = launcher.how_to_start(path) == ProcessLauncher::Start::fixed_program;
    for (LoadedFile& file : listing.catalog->files) file.stamp = file_stamp(file.library);
    catalogs.push_back(std::make_shared<const Catalog>(std::move(*listing.catalog)));
  }
  return catalogs;
}

using UnforkedTrial = std::function<ForkMeasurement(const ForkRequest&, const Environment&)>;

// For -f 0: loads a plugin into the host, and gives `use` the means to run its trials there, with no
// isolation and no timeout. A program, or a plugin that the host cannot load as a fork would, runs all
// its trials in one process of its own.
void with_plugin_in_host(const Catalog& catalog, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use);

}  // namespace benchrun::runner
