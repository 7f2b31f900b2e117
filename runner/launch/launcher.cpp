#include "launch/launcher.hpp"

namespace benchrun::runner {

ForkRecord::ForkRecord(const ForkRequest& request) {
  if (!request.trial) return;
  threads_ = request.trial->id.threads;
  members_ = request.trial->distribution.size();
}

void ForkRecord::add(ForkMessage report) {
  // The first outcome is the cause; what follows it is fallout.
  if (complete()) return;
  bool fits = true;
  if (auto* window = std::get_if<WindowReading>(&report)) {
    fits = window->threads.size() == threads_ &&
           (window->histograms.empty() || window->histograms.size() == members_) &&
           std::ranges::all_of(window->threads,
                               [this](const ThreadReading& thread) { return thread.member < members_; });
    if (fits) measurement.windows.push_back(std::move(*window));
  } else if (auto* summary = std::get_if<TrialSummary>(&report)) {
    fits = std::ranges::all_of(summary->metrics,
                               [this](const DeclaredMetric& metric) { return metric.thread < threads_; });
    if (fits) measurement.summary = std::move(*summary);
  } else if (auto* listed = std::get_if<Catalog>(&report)) {
    catalog = std::move(*listed);
  } else if (auto* of_copy = std::get_if<CopyReport>(&report)) {
    copy_report = std::move(*of_copy);
  } else if (auto& ending = std::get<EarlyEnd>(report); ending.skipped) {
    measurement.skip_reason = std::move(ending.message);
  } else {
    // The ABI carries only a text, so built plugins tag it: error_prefix in <benchmark/state.h>.
    constexpr std::string_view tag = "SkipWithError: ";
    measurement.failure = Failure{ending.message, ending.phase};
    if (ending.message.starts_with(tag)) measurement.failure->skip_error = ending.message.substr(tag.size());
  }
  if (!fits) throw ProtocolError("a report does not fit its request");
}

std::string file_stamp(const LibraryFacts& library) {
  struct stat facts {};
  if (stat(library.path.c_str(), &facts) != 0) return {};
  // `cp -p` can keep all but the time of the last status change. A mere new hard link moves that too, so it
  // counts only where no build id can tell.
  const timespec time = library.build_id.empty() ? facts.st_ctim : facts.st_mtim;
  return fmt::format("{} {} {}.{}", facts.st_ino, facts.st_size, time.tv_sec, time.tv_nsec);
}

}  // namespace benchrun::runner
