#include <poll.h>
#include <sys/syscall.h>

#include "launch/process_launcher.hpp"
#include "os/host_lock.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

constexpr std::int64_t millisecond = 1'000'000;
// After one thread has failed, the others may be stuck waiting for it.
constexpr std::int64_t grace_ns = 2000 * millisecond;
constexpr std::size_t tail_bytes = 4096;
constexpr std::size_t chunk_bytes = 65536;

std::string deadlock_message(Phase phase) {
  const bool is_in_calls =
      phase == Phase::warmup || phase == Phase::measurement || phase == Phase::other_warmup;
  return std::string("all its threads are asleep, and none is left to wake them") +
         (is_in_calls
              ? ". When an iteration ends, a call may wait for a thread that has stopped: end such waits on "
                "Control::stopping(), and wake them with control.on_stop(...) in the state's setup"
              : "");
}

void add_program(SpawnRequest& spawning, const ForkRequest& request) {
  spawning.command.push_back(request.plugin_path);
  spawning.command.insert(spawning.command.end(), request.args.begin(), request.args.end());
  spawning.environment.push_back(
      fmt::format("{}={} {}", descriptors_variable, spawning.inherited[0], spawning.inherited[1]));
  if (!spawning.fixed_addresses) return;

  // The locals of main() lie below the path, the arguments and the environment. Were it left to their
  // lengths, one side of a comparison would have the same luck of alignment in every pair.
  constexpr std::size_t period = 4096;
  std::size_t bytes = request.plugin_path.size();
  for (const auto* texts : {&spawning.command, &spawning.environment}) {
    for (const std::string& text : *texts) bytes += text.size() + 1;
  }
  const std::size_t padding = (stats::derive_seed(request.seed, "main", 0) - bytes) % period;
  spawning.environment.push_back(fmt::format("{}={:x<{}}", padding_variable, "", padding));
}

std::map<std::string, std::string> stamps_in(const std::string& folder) {
  std::map<std::string, std::string> stamps;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code ignored;
    const std::string path = entry->path();
    stamps[path] = fs::is_regular_file(entry->symlink_status(ignored)) ? file_stamp({path}) : "";
  }
  return stamps;
}

// Removes what has been added to a folder since `before`. Returns the name of something that is changed or
// gone, or nothing.
std::string restore_folder(const std::string& folder, const std::map<std::string, std::string>& before) {
  const std::map<std::string, std::string> now = stamps_in(folder);
  for (const auto& [path, stamp] : before) {
    const auto found = now.find(path);
    if (found == now.end() || found->second != stamp) return "$TMPDIR" + path.substr(folder.size());
  }
  for (const auto& [path, stamp] : now) {
    if (!before.contains(path)) Cleaner::remove_folder(path);
  }
  return {};
}

bool is_own_child(pid_t process) {
  siginfo_t ignored{};
  return process > 0 && waitid(P_PID, process, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

// One process: the worker with a plugin, or a program.
class ProcessFork final : public Fork {
 public:
  // It gets its process from start(), or from its original's copy().
  ProcessFork(ProcessLauncher& launcher, const ForkRequest& request, bool is_program)
      : launcher_(launcher),
        record_(request),
        timeout_ns_(request.load_timeout_ns),
        is_program_(is_program),
        is_shared_original_(request.is_shared_original()) {}

  void start(ForkRequest request, const Environment& environment, bool is_movable_program) {
    InterruptWatch::throw_if_interrupted();
    wrapped_ = request.trial && !launcher_.wrapper_.empty() && request.emulator.empty();
    timed_ = !request.runs_many && (!wrapped_ || launcher_.wrapped_timeouts_);
    for (const std::string& library : environment.preload)
      request.preload.push_back(preloadable(library, launcher_.scratch()));
    const Descriptor shared_file = share_request(request);

    const Descriptor its_socket = open_socket();
    SpawnRequest spawning{.inherited = {its_socket.get(), shared_file.get()}};
    // Both sides of a pair get one layout, from their seed, so that its luck cancels.
    // But at one address they would share branch predictions, and the second would learn from the first one's
    // inputs. The worker moves a plugin, and only a layout or the kernel can move a program.
    spawning.fixed_addresses = request.directed && (request.is_in_layout || !is_movable_program);
    Descriptor its_output;
    if (wrapped_) {
      spawning.command = launcher_.wrapper_;
      spawning.takes_terminal = has_terminal_ = tcgetpgrp(STDIN_FILENO) == getpgrp();
    } else {
      spawning.command = request.emulator;
      its_output = open_output();
      spawning.input = launcher_.no_input_.get();
      spawning.output = spawning.errors = its_output.get();
    }
    folder_ = launcher_.cleaner_.make_folder();
    spawning.folder = environment.folder;
    spawning.environment = launcher_.environment_for(environment, request.preload, folder_, is_program_);
    if (is_program_) {
      add_program(spawning, request);
    } else {
      spawning.command.insert(spawning.command.end(), {launcher_.worker_, std::to_string(its_socket.get()),
                                                       std::to_string(shared_file.get())});
    }

    watch(spawn(spawning));
  }

  ~ProcessFork() override {
    end_process();
    if (!folder_.empty()) launcher_.cleaner_.give_back(folder_);
  }

  const WindowReading* next_reading() override {
    while (!has_reading() && is_at_work()) wait_for_news();
    return has_reading() ? &record_.measurement.windows[readings_taken_++] : nullptr;
  }

  bool has_news_within(double ns) override {
    const std::int64_t start_ns = coarse_now_ns();
    for (double left_ns = ns; !has_reading() && is_at_work();
         left_ns = ns - static_cast<double>(coarse_now_ns() - start_ns)) {
      if (left_ns <= 0) return false;
      wait_for_news(static_cast<std::int64_t>(std::min(left_ns / millisecond + 1, 1000.0)));
    }
    return true;
  }

  ForkRecord finish() override {
    while (process_ != 0) wait_for_news();
    // With the terminal handed over, Ctrl-C reaches only the fork.
    if (has_terminal_ && WIFSIGNALED(wait_status_) && WTERMSIG(wait_status_) == SIGINT)
      throw Interrupted{SIGINT};

    ForkMeasurement& measurement = record_.measurement;
    measurement.setup_ns =
        static_cast<double>(std::max<std::int64_t>(status_->first_window_ns, start_ns_) - start_ns_);
    if (auto death = cause_of_death(); death && !measurement.failure && !measurement.skip_reason) {
      const std::string subject = StatusPage::read(status_->subject);
      const Phase phase = status_->phase;
      if (!subject.empty())
        death->message.insert(
            0, fmt::format("while {} {}: ", phase == Phase::load ? "reading" : "warming up", subject));
      death->phase = name_of(phase);
      measurement.failure = std::move(death);
    }
    if (std::string change = change_to_originals(); !change.empty() && !measurement.failure)
      measurement.failure = Failure{std::move(change), "teardown"};
    return std::move(record_);
  }

  void direct(const Direction& direction) override {
    if (process_ == 0) return;
    // Waiting for its turn is no fault of the fork's.
    status_->deadline_ns = coarse_now_ns() + timeout_ns_;
    tell(direction);
    if (std::exchange(frozen_, false)) kill(-process_, SIGCONT);
  }

  bool freeze() override {
    if (process_ == 0) return true;
    if (!can_freeze_) can_freeze_ = survives_stopping(process_);
    if (*can_freeze_ && !std::exchange(frozen_, true)) stop_group(process_);
    return *can_freeze_;
  }

  bool is_running() const override {
    // On a busy machine, the worker's first thread may still be on its way to wait.
    return std::ranges::any_of(with_descendants(process_),
                               [this](pid_t process) { return has_runnable_thread(process, process_); });
  }

  bool has_background_work(std::size_t own_threads) const override {
    return threads_of(process_).size() > own_threads || with_descendants(process_).size() > 1;
  }

  std::optional<std::string> await_setup() override {
    std::optional<CopyReport> report = await_copy_report();
    if (!report || !is_at_work()) return std::nullopt;
    if (report->obstacle.empty() && has_daemon(process_, folder_))
      return "it has started a process in the background, which copies would share";
    left_by_setup_ = stamps_in(folder_);
    if (!report->obstacle.empty()) return std::move(report->obstacle);
    // Its copies print elsewhere.
    for (int chunk = 0; chunk < 64 && read_output();) ++chunk;
    launcher_.cleaner_.set_idle(process_, true);
    return change_to_originals();
  }

  Copy copy(const ForkRequest& request) override {
    InterruptWatch::throw_if_interrupted();
    const auto turn = HostLock::wait_for<std::unique_lock>(copying_);
    if (const std::string changed = is_shared_original_ ? "" : restore_folder(folder_, left_by_setup_);
        !changed.empty())
      return {.obstacle = "a copy has changed or removed " + changed + ", which the next would need"};

    auto made = std::make_unique<ProcessFork>(launcher_, request, is_program_);
    if (is_shared_original_) {
      made->shared_original_ = this;
      made->folder_ = launcher_.cleaner_.make_folder();
      // What the original has left must be found through $TMPDIR too.
      std::error_code error;
      for (const fs::path& left : fs::directory_iterator(folder_, error))
        checked(symlink(left.c_str(), (made->folder_ / left.filename()).c_str()), "link to a temporary file");
    }
    ForkRequest own = request;
    own.folder = made->folder_;
    const Descriptor shared_file = made->share_request(own);
    const Descriptor its_socket = made->open_socket();
    const Descriptor its_output = made->open_output();
    made->status_->phase = Phase::setup;
    status_->deadline_ns = coarse_now_ns() + timeout_ns_;
    // Or the copy could be taken for a stray before it is watched.
    launcher_.cleaner_.set_idle(process_, false);
    send_copy_order(socket_.get(), std::array{its_socket.get(), shared_file.get(), its_output.get()});

    const std::optional<CopyReport> report = await_copy_report();
    if (!report || process_ == 0) return {.obstacle = "its set-up process has ended"};
    if (!report->obstacle.empty()) return {.obstacle = report->obstacle};
    if (!is_own_child(report->copy)) return {.obstacle = "this system does not let benchrun adopt a copy"};
    made->watch(report->copy);
    launcher_.cleaner_.set_idle(process_, true);
    return {.fork = std::move(made)};
  }

  void go_on() override {
    launcher_.cleaner_.set_idle(process_, false);
    status_->deadline_ns = coarse_now_ns() + timeout_ns_;
    send_copy_order(socket_.get(), std::nullopt);
  }

  ForkMeasurement run_next(const ForkRequest& request) override {
    record_ = ForkRecord(request);
    std::string frame;
    encode(request, frame);
    // A long request may have to wait for a program that is still printing as it starts.
    for (std::string_view rest = frame; !rest.empty() && process_ != 0;) {
      const ssize_t sent = send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
      if (sent > 0) rest.remove_prefix(static_cast<std::size_t>(sent));
      if (sent < 0) wait_for_news();
    }
    while (is_at_work()) wait_for_news();
    if (record_.measurement.summary) return std::move(record_.measurement);
    // After a skip the worker tears down, and waits for a request.
    tell(ForkRequest{});
    return finish().measurement;
  }

 private:
  bool is_at_work() const { return process_ != 0 && !record_.complete(); }
  bool has_reading() const { return readings_taken_ < record_.measurement.windows.size(); }

  // For a short message. If this fails the fork has died, which the next wait finds.
  void tell(const auto& message) const {
    std::string frame;
    encode(message, frame);
    send(socket_.get(), frame.data(), frame.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  Descriptor share_request(const ForkRequest& request) {
    Descriptor file(checked(memfd_create("benchrun-fork", MFD_CLOEXEC), "make shared memory"));
    std::string contents(sizeof(StatusPage), '\0');
    encode(request, contents);
    for (std::string_view rest = contents; !rest.empty();) {
      rest.remove_prefix(checked(write(file.get(), rest.data(), rest.size()), "fill shared memory"));
    }
    void* memory = mmap(nullptr, sizeof(StatusPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
    checked(memory == MAP_FAILED ? -1 : 0, "map shared memory");
    status_.reset(new (memory) StatusPage, [](StatusPage* page) { munmap(page, sizeof *page); });
    status_->deadline_ns = coarse_now_ns() + timeout_ns_;
    status_->allowance_ns = timeout_ns_;
    return file;
  }

  // This and the next return the fork's end.
  Descriptor open_socket() {
    SocketPair link;
    socket_ = std::move(link.ours);
    return std::move(link.theirs);
  }

  Descriptor open_output() {
    Pipe output;
    output_ = std::move(output.reading);
    fcntl(output_.get(), F_SETFL, O_NONBLOCK);
    return std::move(output.writing);
  }

  void watch(pid_t process) {
    process_ = process;
    launcher_.cleaner_.watch(process_);
    // glibc 2.36 declares pidfd_open without C linkage. Where the kernel lacks it, we poll.
    exit_notice_ = Descriptor(static_cast<int>(syscall(SYS_pidfd_open, process_, 0)));
  }

  std::optional<CopyReport> await_copy_report() {
    while (!record_.copy_report && is_at_work()) wait_for_news();
    return std::exchange(record_.copy_report, std::nullopt);
  }

  std::string change_to_originals() const {
    for (const ProcessFork* original = shared_original_; original != nullptr;
         original = original->shared_original_) {
      if (stamps_in(original->folder_) != original->left_by_setup_)
        return "the temporary files that all copies share have changed";
    }
    return {};
  }

  void wait_for_news(std::int64_t patience_ms = 1000) {
    const auto remaining_ns = [&] {
      const std::int64_t deadline = std::max<std::int64_t>(0, status_->deadline_ns);
      return std::min(deadline, grace_ends_ns_.value_or(deadline)) - coarse_now_ns();
    };
    const std::int64_t longest_ms = std::min<std::int64_t>(patience_ms, exit_notice_ ? 1000
                                                                        : socket_    ? 50
                                                                                     : 1);
    const std::int64_t wait_ms =
        timed_ ? std::clamp<std::int64_t>(remaining_ns() / millisecond + 1, 0, longest_ms) : longest_ms;

    pollfd watched[] = {{socket_.get(), POLLIN, 0},
                        {output_.get(), POLLIN, 0},
                        {exit_notice_.get(), POLLIN, 0},
                        {InterruptWatch::descriptor(), POLLIN, 0}};
    const int ready = [&] {
      const HostLock waiting = HostLock::released();
      return poll(watched, std::size(watched), static_cast<int>(wait_ms));
    }();
    InterruptWatch::throw_if_interrupted();
    if (ready == 0 && launcher_.on_tick && !wrapped_) {
      const HostLock turn = HostLock::held();
      launcher_.on_tick();
    }
    const bool reported = watched[0].revents != 0 && read_reports();
    if (watched[1].revents != 0) read_output();

    const bool exited = exit_notice_ ? watched[2].revents != 0 : has_exited(process_);
    if (!exited && !reported && timed_ && remaining_ns() <= 0 && killed_for_.empty()) {
      killed_for_ = fmt::format("timed out after {:g} s", static_cast<double>(status_->allowance_ns) / 1e9);
    }
    if (ready == 0 && timed_ && !wrapped_ && killed_for_.empty() &&
        deadlock_.is_stuck(process_, coarse_now_ns()))
      killed_for_ = deadlock_message(status_->phase);
    if (!exited && killed_for_.empty()) return;
    end_process();
    // Bounded, in case a process that we may not kill still writes.
    for (int chunk = 0; chunk < 64 && (read_reports() || read_output());) ++chunk;
  }

  bool read_reports() {
    if (!socket_) return false;
    char bytes[chunk_bytes];
    const ssize_t received = recv(socket_.get(), bytes, sizeof bytes, MSG_DONTWAIT);
    if (received == 0 || (received < 0 && errno != EAGAIN && errno != EINTR)) socket_ = {};
    if (received <= 0) return false;
    try {
      reports_.feed({bytes, static_cast<std::size_t>(received)});
      for (ForkMessage report; reports_.next(report);) record_.add(std::exchange(report, {}));
    } catch (const ProtocolError&) {
      killed_for_ = "the plugin wrote to the descriptor that its fork reports on";
      socket_ = {};
    }
    if (record_.measurement.failure && !grace_ends_ns_) grace_ends_ns_ = coarse_now_ns() + grace_ns;
    return true;
  }

  bool read_output() {
    if (!output_) return false;
    char bytes[chunk_bytes];
    const ssize_t received = read(output_.get(), bytes, sizeof bytes);
    if (received == 0) output_ = {};
    if (received <= 0) return false;
    const std::string_view text(bytes, static_cast<std::size_t>(received));
    std::string& tail = record_.measurement.output_tail;
    tail += text.substr(text.size() - std::min(text.size(), tail_bytes));
    tail.erase(0, tail.size() - std::min(tail.size(), tail_bytes));
    const HostLock turn = HostLock::held();
    // The listing has shown what loading prints, and a primer's own forks show the rest.
    if (launcher_.on_output && !is_shared_original_) launcher_.on_output(text);
    return true;
  }

  void end_process() {
    if (process_ == 0) return;
    const HostLock turn = HostLock::held();
    wait_status_ = launcher_.cleaner_.end(std::exchange(process_, 0));
    if (has_terminal_) give_terminal_to(getpgrp());
  }

  std::optional<Failure> cause_of_death() const {
    if (!killed_for_.empty()) return Failure{killed_for_};
    if (std::string last_words = StatusPage::read(status_->last_words); !last_words.empty())
      return Failure{last_words};
    if (WIFSIGNALED(wait_status_))
      return Failure{.message = "killed by " + describe_signal(WTERMSIG(wait_status_)),
                     .signal = WTERMSIG(wait_status_)};
    const int status = WEXITSTATUS(wait_status_);
    Failure exit{.message = fmt::format("exited with status {}", status), .exit_status = status};
    if (record_.complete()) return status == 0 ? std::nullopt : std::optional(exit);
    if (!is_program_ || status_->phase > Phase::load || !StatusPage::read(status_->subject).empty()) {
      exit.message += " before it had finished";
    } else if (status_->phase == Phase::start) {
      exit.message += " before it had started";
    } else {
      exit.message += " before its main() called benchrun_main() or RunSpecifiedBenchmarks()";
    }
    return exit;
  }

  ProcessLauncher& launcher_;
  ForkRecord record_;
  std::int64_t timeout_ns_;
  bool is_program_;
  bool is_shared_original_;
  bool wrapped_ = false;
  bool timed_ = true;
  const ProcessFork* shared_original_ = nullptr;  // of a copy
  std::mutex copying_;
  bool has_terminal_ = false;
  bool frozen_ = false;
  std::optional<bool> can_freeze_;
  std::shared_ptr<StatusPage> status_;
  std::int64_t start_ns_ = coarse_now_ns();
  std::string folder_;  // empty for a copy that keeps its original's
  // The stamps of what is in the folder, which all copies share.
  std::map<std::string, std::string> left_by_setup_;
  Descriptor socket_;
  Descriptor output_;
  Descriptor exit_notice_;
  FrameReader reports_;
  std::size_t readings_taken_ = 0;
  pid_t process_ = 0;  // 0 once it has been reaped
  int wait_status_ = 0;
  std::optional<std::int64_t> grace_ends_ns_;
  DeadlockWatch deadlock_;
  std::string killed_for_;
};

std::unique_ptr<Fork> ProcessLauncher::start(ForkRequest request, const Environment& environment) {
  const Start how = how_to_start(request.plugin_path);
  auto fork = std::make_unique<ProcessFork>(*this, request, how != Start::plugin);
  fork->start(std::move(request), environment, how == Start::movable_program);
  return fork;
}

}  // namespace benchrun::runner
