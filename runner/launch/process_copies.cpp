// The part of ProcessFork that copies an original.
#include <fcntl.h>
#include <sys/wait.h>

#include <algorithm>

#include "launch/process_fork.hpp"
#include "os/processes.hpp"
#include "protocol/copy_order.hpp"

namespace benchrun::runner {
namespace {

bool is_own_child(pid_t process) {
  siginfo_t ignored{};
  return process > 0 && waitid(P_PID, process, &ignored, WEXITED | WNOHANG | WNOWAIT) == 0;
}

}  // namespace

// A copy keeps its original's temporary folder, and prints into the same pipe.
ProcessFork::ProcessFork(const ProcessFork& original, const ForkRequest& request)
    : launcher_(original.launcher_),
      record_(request),
      timeout_ns_(original.timeout_ns_),
      start_(original.start_),
      is_program_(original.is_program_),
      wrapped_(false),
      timed_(true) {
  if (original.output_)
    output_ = Descriptor(checked(fcntl(original.output_.get(), F_DUPFD_CLOEXEC, 0), "copy a descriptor"));
}

std::optional<CopyReport> ProcessFork::await_copy_report() {
  while (!record_.copy_report && process_ != 0 && !record_.complete()) wait_for_news();
  return std::exchange(record_.copy_report, std::nullopt);
}

std::optional<std::string> ProcessFork::await_setup() {
  std::optional<CopyReport> report = await_copy_report();
  if (!report || record_.complete()) return std::nullopt;
  // A daemon is no longer the original's child, but ours.
  const std::vector<pid_t> children = own_children();
  const auto is_its_daemon = [this](pid_t child) { return child != process_ && has_folder(child, folder_); };
  if (report->obstacle.empty() && std::any_of(children.begin(), children.end(), is_its_daemon))
    return "it has started a process in the background, which copies would share";
  left_by_setup_.emplace(folder_);
  return std::move(report->obstacle);
}

void ProcessFork::go_on() {
  status_->deadline_ns = coarse_now_ns() + timeout_ns_;
  send_copy_order(socket_.get(), std::nullopt);
}

Fork::Copy ProcessFork::copy(const ForkRequest& request) {
  InterruptWatch::throw_if_interrupted();
  if (const std::string changed = left_by_setup_->restore(); !changed.empty())
    return {.obstacle = "a copy has changed or removed " + changed + ", which the next would need"};

  std::unique_ptr<ProcessFork> made(new ProcessFork(*this, request));
  const Descriptor shared_file = made->share_request(request);
  const Descriptor its_socket = made->open_socket();
  made->status_->phase = Phase::setup;
  status_->deadline_ns = coarse_now_ns() + timeout_ns_;
  send_copy_order(socket_.get(), std::array{its_socket.get(), shared_file.get()});

  const std::optional<CopyReport> report = await_copy_report();
  if (!report) return {.obstacle = "its set-up process has ended"};
  if (!report->obstacle.empty()) return {.obstacle = report->obstacle};
  if (!is_own_child(report->copy)) return {.obstacle = "this system does not let benchrun adopt a copy"};
  made->watch(report->copy);
  return {.fork = std::move(made)};
}

}  // namespace benchrun::runner
