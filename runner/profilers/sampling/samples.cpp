#include "profilers/sampling/samples.hpp"

#include "base/text.hpp"

namespace benchrun::runner {
namespace {

std::string base_name(std::string_view path) { return printable(path.substr(path.rfind('/') + 1)); }

}  // namespace

void Samples::add_fork(std::string_view encoded) {
  const std::vector<std::string> fields = split(encoded, '\0');
  std::size_t next = 0;
  const auto number = [&] { return std::stoull(fields.at(next++)); };
  count += number();
  squared_weights += number();
  lost += number();
  unsampled.threads += static_cast<double>(number());
  unsampled.children += static_cast<double>(number());
  std::vector<std::string> files;
  for (auto left = number(); left > 0; --left) {
    files.push_back(fields.at(next++));
    const std::string& stamp = fields.at(next++);
    std::string& known = stamps.try_emplace(files.back(), stamp).first->second;
    if (known != stamp) known.clear();
  }
  while (next + 1 < fields.size()) {
    const std::uint64_t stack_weight = number();
    std::vector<Frame> stack;
    for (auto left = number(); left > 0; --left) stack.push_back({files.at(number()), number()});
    std::reverse(stack.begin(), stack.end());
    stacks[stack] += stack_weight;
    weight += stack_weight;
  }
}

std::string Samples::blind_spot() const {
  constexpr double least_share = 0.05;
  constexpr double fewest_periods = 10;
  const double all = static_cast<double>(weight) + unsampled.threads + unsampled.children;
  std::string text;
  for (const auto& [periods, place] :
       {std::pair{unsampled.children, "child processes, which are not sampled"},
        std::pair{unsampled.threads, "threads that live too briefly to be sampled, or that block signals"}}) {
    if (periods < std::max(fewest_periods, least_share * all)) continue;
    text += (text.empty() ? "" : ", and ") + std::to_string(std::lround(100 * periods / all)) +
            "% of the CPU time was in " + place;
  }
  return text;
}

std::string Samples::summary() const {
  if (count == 0 && !blind_spot().empty())
    return "No samples: the work was done where sampling cannot see it.\n";
  if (count == 0)
    return "No samples: the timed calls used too little CPU time. Measure for longer, with -r or -i.\n";
  // Two standard errors of a share of one half, which is the least certain. Unequal weights widen it.
  const auto points = std::lround(std::ceil(100 * std::sqrt(squared_weights) / static_cast<double>(weight)));
  std::string text = fmt::format("{} samples of CPU time in timed calls; shares are good to about {}.\n",
                                 count, with_count(points, "point"));
  if (lost != 0)
    text += std::to_string(lost) + " more were lost, since there were too many different stacks.\n";
  return text;
}

bool Symbols::can_read(const std::string& file) const {
  const std::string& stamp = samples_.stamps.at(file);
  return !stamp.empty() && stamp == stamp_of_file(file);
}

const Place& Symbols::at(const Frame& frame) {
  const auto [entry, is_new] = places_.try_emplace(frame);
  Place& place = entry->second;
  if (!is_new) return place;
  place.functions = {frame.file.starts_with('/') ? "[" + base_name(frame.file) + "]" : printable(frame.file)};
  if (!can_read(frame.file)) return place;

  CodeFile& file = files_.try_emplace(frame.file, frame.file).first->second;
  if (const auto symbol = file.symbol_at(frame.address)) {
    place.functions = {readable_name(symbol->name)};
    place.function_start = symbol->start;
  }
  const std::vector<SourceFrame> sources = file.source_at(frame.address);
  for (const SourceFrame& source : sources) {
    if (source.function.empty()) continue;
    const bool is_harness = source.declared_in.find("benchrun/detail/") != std::string::npos;
    place.functions.push_back(is_harness ? std::string(benchmark_name) : readable_name(source.function));
  }
  if (!sources.empty() && sources.back().line > 0)
    place.source = base_name(sources.back().file) + ":" + std::to_string(sources.back().line);
  return place;
}

}  // namespace benchrun::runner
