// A plugin shares its fork's descriptors, so the host may be sent anything.
#include <algorithm>
#include <cstring>
#include <sstream>

#include "analysis/scores.hpp"
#include "formats/formats.hpp"
#include "launch/launcher.hpp"
#include "protocol/messages.hpp"
#include "target.hpp"

namespace benchrun::runner::fuzz {
namespace {

using namespace std::string_literals;

template <class Message>
std::string frames_of(const std::vector<Message>& messages) {
  std::string frames;
  for (const Message& message : messages) encode(message, frames);
  return frames;
}

// The messages before the first fault.
template <class Message>
std::vector<Message> decoded(std::string_view bytes, std::size_t piece) {
  std::vector<Message> messages;
  FrameReader reader;
  try {
    for (std::size_t at = 0; at < bytes.size(); at += piece) {
      reader.feed(bytes.substr(at, piece));
      for (Message message; reader.next(message);) messages.push_back(message);
    }
  } catch (const ProtocolError&) {
  }
  return messages;
}

template <class Message>
bool reads_whole(std::string_view bytes) {
  const std::string again = frames_of(decoded<Message>(bytes, bytes.size()));
  require(bytes.starts_with(again), "only what the writer would write is read");
  require(frames_of(decoded<Message>(bytes, 1 + bytes.size() % 61)) == again, "the cuts make no difference");
  return again.size() == bytes.size();
}

// With each frame's length made true, so that a change of size gets past the header.
std::string reframed(std::string bytes) {
  const std::string mark = frames_of<Direction>({{}}).substr(0, 4);
  const std::size_t header = mark.size() + sizeof(std::uint32_t);
  for (std::size_t at = 0, end = 0; at + header <= bytes.size(); at = end) {
    end = std::min(bytes.find(mark, at + header), bytes.size());
    const auto length = static_cast<std::uint32_t>(end - at - header);
    std::memcpy(&bytes[at + mark.size()], &length, sizeof length);
  }
  return bytes;
}

Catalog one_group() {
  return {.plugin = {.path = "p.so", .optimized = true},
          .benchmarks = {{.name = "S.group",
                          .params = {{"n", {"1", ""}, ParamType::real}},
                          .settings = {{"forks", "2"}},
                          .members = {{"read"}, {"write"}},
                          .states = {{"State", Scope::group}}}}};
}

TrialSpec trial_of_group() {
  return {.id = {"S.group", {{"n", "1"}}, Mode::avgt, 2}, .distribution = {1, 1}};
}

// Whatever the record lets through must be fit to score and to write.
void take_as_host(const std::vector<ForkMessage>& reports) {
  static const auto catalog = std::make_shared<const Catalog>(one_group());
  const Run run{trial_of_group(), catalog, catalog->benchmarks.data()};
  ForkRecord record({.trial = run.trial});
  try {
    for (const ForkMessage& report : reports) record.add(report);
  } catch (const ProtocolError&) {
    return;
  }
  ResultBuilder tally(run, nullptr);
  tally.add_fork(1, record.measurement);
  if (!tally.has_outcome()) return;
  const Result result = tally.result();
  std::ostringstream out;
  for (const char* format : {"text", "json"}) format_named(format)->write_results(out, {&result, 1}, {});
}

bool is_read(std::string_view bytes) {
  return reads_whole<ForkMessage>(bytes) || reads_whole<ForkRequest>(bytes) || reads_whole<Direction>(bytes);
}

bool check_messages(std::string_view bytes) {
  const bool accepted = is_read(bytes);
  const std::string mended = reframed(std::string(bytes));
  if (mended != bytes) is_read(mended);
  take_as_host(decoded<ForkMessage>(mended, mended.size()));
  return accepted;
}

std::vector<std::string> message_seeds() {
  const ThreadReading reader{.calls = 7, .ns = 2.5, .counters = {{"hits", CounterKind::operations, 3}}};
  const ThreadReading writer{.member = 1, .calls = 2, .ns = 90, .spans = 1, .wall_ns = 100, .cpu_ns = 95};
  const WindowReading timed{.threads = {reader, writer}, .probes = {{"rss", "MiB", ProbeKind::max, 4}}};
  const WindowReading sampled{.threads = {reader, writer}, .histograms = {{{1.0, 2}, {8.0, 5}}, {{45.0, 2}}}};
  const TrialSummary summary{.metrics = {{1, "bytes", "B/s", MetricKind::rate, 64}},
                             .label = "note",
                             .profiles = {{"stack", "\0\xff"s}},
                             .libraries = {{"libc.so.6", "ab12"}}};
  return {
      frames_of<ForkMessage>({one_group()}),
      frames_of<ForkMessage>({WindowReading{.warmup = true, .threads = {reader, writer}}, timed, summary}),
      frames_of<ForkMessage>({sampled, sampled, summary}),
      frames_of<ForkMessage>({timed, EarlyEnd{false, "no such table", "setup"}}),
      frames_of<ForkRequest>(
          {{.plugin_path = "p.so", .args = {"-x"}, .trial = trial_of_group(), .cpus = {0}}}),
      frames_of<Direction>({Window{.calls = 100}, std::nullopt})};
}

}  // namespace

Target fork_messages() {
  // Counts, and the high ends of a NaN, an infinity and the largest double.
  return {"messages",
          check_messages,
          message_seeds(),
          {"\0"s, "\1", "\2", "\0\0\0\0"s, "\1\0\0\0"s, "\xff\xff\xff\xff", "\xf8\x7f",
           "\0\0\0\0\0\0\xf0\x7f"s, "\xef\x7f"}};
}

}  // namespace benchrun::runner::fuzz
