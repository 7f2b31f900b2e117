#include <dlfcn.h>
#include <link.h>

#include "launch/process_launcher.hpp"
#include "worker/fork.hpp"

namespace benchrun::runner {
namespace {

constexpr std::int64_t no_timeout_ns = std::int64_t{1} << 60;

class DirectLink final : public HostLink {
 public:
  explicit DirectLink(const ForkRequest& request) : record(request) {}

  void enter(Phase phase, std::int64_t, std::string_view) override { phase_ = phase; }
  Phase phase() const override { return phase_; }
  void send(const ForkMessage& report) override {
    const std::scoped_lock lock(mutex_);
    record.add(report);
  }
  Direction await_direction() override { return std::nullopt; }

  ForkRecord record;

 private:
  std::atomic<Phase> phase_{Phase::load};
  std::mutex mutex_;
};

// What the plugin prints must not end up in a table or a result file on standard output.
class OutputToLog {
 public:
  OutputToLog() : kept_(checked(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "set standard output aside")) {
    dup2(STDERR_FILENO, STDOUT_FILENO);
  }
  ~OutputToLog() {
    std::fflush(stdout);
    dup2(kept_.get(), STDOUT_FILENO);
  }

 private:
  Descriptor kept_;
};

// A plugin that calls exit(0) must not make a run without results look like a success.
class ExitGuard {
 public:
  ExitGuard() {
    [[maybe_unused]] static const int registered = std::atexit(refuse_exit);
    guarded_ = getpid();
  }
  ~ExitGuard() { guarded_ = 0; }

 private:
  static void refuse_exit() {
    if (guarded_ != getpid()) return;
    std::fputs("benchrun: the plugin called exit(), which under -f 0 ends the whole run\n", stderr);
    std::fflush(nullptr);
    _exit(1);
  }

  static inline std::atomic<pid_t> guarded_{0};
};

void run_in_host(const std::string& path, const std::vector<std::string>& args,
                 const std::function<void(const UnforkedTrial&)>& use) {
  const OutputToLog redirection;
  const ExitGuard guard;
  // Loading may change directory too, and result files are named relative to ours.
  const FolderGuard ours;
  with_plugin(path, args, std::nullopt, [&](Manifest& manifest) {
    const FolderGuard its;
    ours.go_back();
    use([&](const ForkRequest& request, const Environment& environment) {
      const TrialEnvironment surroundings(request, environment);
      its.go_back();
      DirectLink link(request);
      run_request(request, manifest, link);
      return std::move(link.record.measurement);
    });
  });
}

// For code that the host cannot load: one process runs all its trials, or as many as end well.
void run_in_one_process(const std::string& path, const std::vector<std::string>& args, bool is_plugin,
                        const std::function<void(const UnforkedTrial&)>& use) {
  ProcessLauncher launcher;
  // The launcher learns from a listing how much static TLS to reserve.
  if (is_plugin) list_plugins(launcher, {{.path = path}}, args, {.ns = no_timeout_ns});
  const ForkRequest opening{
      .plugin_path = path, .args = args, .load_timeout_ns = no_timeout_ns, .runs_many = true};
  std::unique_ptr<Fork> process;
  use([&](const ForkRequest& request, const Environment&) {
    if (!process) process = launcher.start(opening, {});
    ForkMeasurement trial = process->run_next(request);
    if (!trial.summary) process.reset();
    return trial;
  });
  if (process) process->run_next({});
}

// Whether the host has another file loaded by that name, which a plugin would get in its place. The C++
// runtime is left out, since a later one serves for an earlier.
bool is_shadowed(const LoadedFile& file) {
  const fs::path path = file.library.path;
  if (!path.is_absolute() || path.filename() == "libstdc++.so.6" || path.filename() == "libgcc_s.so.1")
    return false;
  const auto* ours = static_cast<const link_map*>(dlopen(path.filename().c_str(), RTLD_NOLOAD | RTLD_LAZY));
  std::error_code ignored;
  return ours != nullptr && !fs::equivalent(ours->l_name, path, ignored);
}

}  // namespace

void with_plugin_in_host(const Catalog& catalog, const std::vector<std::string>& args,
                         const std::function<void(const UnforkedTrial&)>& use) {
  InterruptWatch::throw_if_interrupted();
  const std::string& path = catalog.plugin.path;
  if (kind_of_file(path) == TargetKind::program) return run_in_one_process(path, args, false, use);
  if (std::ranges::any_of(catalog.files, is_shadowed)) return run_in_one_process(path, args, true, use);
  try {
    run_in_host(path, args, use);
  } catch (const InputError& error) {
    if (!lacks_static_tls(error.what()) && std::strstr(error.what(), "not found (required by") == nullptr)
      throw;
    run_in_one_process(path, args, true, use);
  }
}

}  // namespace benchrun::runner
