#include "by_hand/repetition.hpp"

#include <sys/prctl.h>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "os/processes.hpp"

namespace benchrun::runner {
namespace {

using nlohmann::json;

// A fork prints it when its main() has come to the benchmark.
constexpr std::string_view start_mark = "\036benchrun\036\n";

struct RepetitionRequest {
  std::map<std::string, std::string> values;
  std::vector<std::string> arguments;
  std::vector<std::string> events;

  double number(const std::string& name) const { return std::stod(values.at(name)); }
};

RepetitionRequest parse_repetition(const std::vector<std::string>& words) {
  RepetitionRequest request;
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    const std::string value = word.substr(word.find('=') + 1);
    if (name == "argument") {
      request.arguments.push_back(value);
    } else {
      request.values[name] = value;
    }
  }
  if (!request.values["events"].empty()) request.events = split(request.values["events"], ',');
  return request;
}

// Google Benchmark takes libpfm's names, such as BRANCH-MISSES.
std::string event_name(std::string_view given) {
  std::string name = lower_case(given);
  std::replace(name.begin(), name.end(), '_', '-');
  for (const std::string_view cache : {"L1-", "LLC-", "dTLB-", "iTLB-"}) {
    if (name.starts_with(lower_case(cache))) name.replace(0, cache.size(), cache);
  }
  return name;
}

std::string in_microseconds(double seconds) {
  return fmt::format("{:.0f}us", std::max(1.0, std::ceil(seconds * 1e6)));
}

std::vector<std::string> command_for(const RepetitionRequest& request) {
  std::vector<std::string> command = split("-f 1 -i 1 -to 1day -tu ns -v SILENT -rf json -rff -", ' ');
  command.insert(command.begin(), {fs::read_symlink("/proc/self/exe"), request.values.at("program")});
  const auto add = [&command](const char* option, const std::string& value) {
    command.insert(command.end(), {option, value});
  };
  const double seconds = request.number("seconds");
  const double warmup_seconds = request.number("warmup-seconds");
  if (request.number("iterations") > 0) {
    add("-wi", warmup_seconds > 0 ? "1" : "0");
  } else {
    // Google Benchmark's search for a count warms up even where no warmup was asked for.
    add("-wi", "1");
    add("-w", in_microseconds(std::max(warmup_seconds, seconds / 5)));
    add("-r", in_microseconds(seconds));
  }
  if (!request.events.empty()) {
    std::vector<std::string> names;
    for (const std::string& event : request.events) names.push_back(event_name(event));
    add("-prof", fmt::format("perfnorm:events={}", fmt::join(names, ",")));
  }
  command.emplace_back("--");
  command.insert(command.end(), request.arguments.begin(), request.arguments.end());
  return command;
}

void reply(std::string_view name, std::string_view value) { fmt::print("{}{}{}{}", name, '\0', value, '\0'); }

void reply_metric(std::string_view name, const json& metric) {
  const json& score = metric.at("score");
  const double value = score.is_number() ? score.get<double>() : std::stod(score.get<std::string>());
  reply("metric", fmt::format("{} {}", std::bit_cast<std::uint64_t>(value), name));
}

void reply_failure(const json& failure) {
  reply("failure", failure.at("message").get<std::string>());
  if (failure.contains("signal")) reply("signal", failure["signal"].dump());
  if (failure.contains("exitStatus")) reply("status", failure["exitStatus"].dump());
}

void reply_result(const json& result, const RepetitionRequest& request) {
  const json& facts = result.at("benchrun");
  if (facts.contains("failure")) return reply_failure(facts["failure"]);
  if (facts.contains("skipReason")) return reply("skip", facts["skipReason"].get<std::string>());
  reply("label", facts.value("label", ""));
  for (const json& warning : facts.at("warnings")) {
    const auto message = warning.at("message").get<std::string>();
    reply("warning", warning.at("id").get<std::string>() + ": " + first_line_of(message));
  }
  reply_metric("real_ns", result.at("primaryMetric"));
  const json& metrics = result.at("secondaryMetrics");
  for (const auto& [name, metric] : metrics.items()) reply_metric(name, metric);
  for (const std::string& event : request.events) {
    if (metrics.contains(event_name(event)))
      reply_metric("counter 0 1000:" + event, metrics[event_name(event)]);
  }
}

}  // namespace

int measure_gbench_repetition(const std::vector<std::string>& words) {
  // The runner that this process starts ends with it, and so with the program.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const RepetitionRequest request = parse_repetition(words);
  // The variable makes the program show that one benchmark, both when it is listed and in its fork.
  const HelperOutcome outcome =
      run_helper({.command = command_for(request),
                  .folder = request.values.at("folder"),
                  .variables = {{"BENCHRUN_GBENCH_REPETITION", request.values.at("repetition")}},
                  .stops_on_signal = false});

  const std::size_t mark = outcome.errors.rfind(start_mark);
  fmt::print(stderr, "{}", outcome.errors.substr(mark == std::string::npos ? 0 : mark + start_mark.size()));
  if (outcome.status > 1) {
    reply("refusal", "");
  } else {
    reply_result(json::parse(outcome.output).at(0), request);
  }
  return 0;
}

}  // namespace benchrun::runner
