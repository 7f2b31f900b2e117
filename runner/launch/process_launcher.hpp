#pragma once

#include "launch/launcher.hpp"
#include "os/cleaner.hpp"
#include "os/processes.hpp"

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
std::string helper_folder();

// What all forks of one invocation share.
class ProcessLauncher final : public Launcher {
 public:
  ProcessLauncher();

  std::unique_ptr<Fork> start(ForkRequest request, const Environment& environment) override;
  // As far as a shared temporary directory shows.
  bool has_rival() const override;

  void wrap_forks(std::vector<std::string> command, bool keep_timeouts);
  enum class Start {
    plugin,           // by the worker
    movable_program,  // at an address that the kernel chooses anew each time
    fixed_program
  };
  // Reads the file again whenever it has changed, so that no other executable is ever started.
  Start how_to_start(const std::string& path);
  // Makes later forks of plugins reserve more static TLS. False if that is as much as is reasonable already.
  bool reserve_more_static_tls();
  // A folder that is removed with all that it holds, even if the host is killed.
  const std::string& scratch() const { return cleaner_.scratch(); }

 private:
  friend class ProcessFork;

  std::vector<std::string> environment_for(const Environment& extra, const std::vector<std::string>& preload,
                                           const std::string& folder, bool for_program) const;
  // As LD_PRELOAD can name it.
  std::string preloadable(const std::string& library);

  std::string worker_ = helper_folder() + "/benchrun-worker";
  std::string worker_library_ = helper_folder() + "/libbenchrun-worker.so";
  std::map<std::string, std::pair<std::string, Start>> starts_;  // by path, with the file's stamp
  std::size_t static_tls_bytes_ = 0;
  std::vector<std::string> wrapper_;
  bool wrapped_timeouts_ = false;
  std::map<std::string, std::string> preload_links_;
  Cleaner cleaner_;
  InterruptWatch interrupts_;
  Descriptor no_input_;
  Descriptor presence_;
};

// Whether the loader's message says that a library needs more static TLS than the process has spare.
bool lacks_static_tls(std::string_view message);

struct FileToList {
  std::string path;
  Environment environment;
};

// Asks a worker what each plugin declares. Throws InputError for one that cannot be loaded.
std::vector<std::shared_ptr<const Catalog>> list_plugins(ProcessLauncher& launcher,
                                                         const std::vector<FileToList>& files,
                                                         const std::vector<std::string>& args,
                                                         TimeSpan timeout);

using UnforkedTrial = std::function<ForkMeasurement(const ForkRequest&, const Environment&)>;

// For -f 0: loads a plugin into the host, and gives `use` the means to run its trials there, with no
// isolation and no timeout. A program cannot be loaded, so its trials share one process of its own.
void with_plugin_in_host(const std::string& path, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use);

}  // namespace benchrun::runner
