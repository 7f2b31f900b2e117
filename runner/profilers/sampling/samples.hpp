#pragma once

#include <sched.h>

#include "base/text.hpp"
#include "binary/code_file.hpp"

namespace benchrun::runner {

// Sampled stacks with their common callers shared. It never allocates after it is built, so signal handlers
// can add to it, and a long run needs no more room than a short one.
class CallTree {
 public:
  static constexpr std::uint32_t root = UINT32_MAX;

  struct Node {
    std::uintptr_t address = 0;  // 0 in a free slot
    std::uint32_t caller = root;
    std::uint32_t weight = 0;  // of the stacks that end here
  };

  // `slots` is a power of two.
  explicit CallTree(std::size_t slots) : nodes_(slots) {}

  // The innermost address comes first, and none is 0.
  void add(std::span<const std::uintptr_t> stack, std::uint32_t weight) {
    while (busy_.test_and_set(std::memory_order_acquire)) sched_yield();
    std::uint32_t node = root;
    std::size_t left = stack.size();
    while (left > 0 && descend(node, stack[left - 1])) --left;
    if (left == 0) {
      nodes_[node].weight += weight;
      ++samples;
      squared_weights += std::uint64_t{weight} * weight;
    } else {
      ++lost;
    }
    busy_.clear(std::memory_order_release);
  }

  const std::vector<Node>& nodes() const { return nodes_; }

  std::uint64_t samples = 0;
  std::uint64_t squared_weights = 0;
  std::uint64_t lost = 0;

 private:
  bool descend(std::uint32_t& node, std::uintptr_t address) {
    for (std::size_t slot = (address ^ std::uint64_t{node} << 20) * 0x9E3779B97F4A7C15U >> 32;; ++slot) {
      slot &= nodes_.size() - 1;
      if (nodes_[slot].address == 0) {
        if (used_ >= nodes_.size() / 8 * 7) return false;
        ++used_;
        nodes_[slot] = {address, node};
      }
      if (nodes_[slot].address == address && nodes_[slot].caller == node) {
        node = static_cast<std::uint32_t>(slot);
        return true;
      }
    }
  }

  std::vector<Node> nodes_;
  std::size_t used_ = 0;
  std::atomic_flag busy_;
};

// These stand in a CallTree where there is no address.
inline constexpr std::uintptr_t kernel_mark = 1;
inline constexpr std::uintptr_t truncated_mark = 2;
inline constexpr std::uintptr_t thread_mark = 3;  // below the frames of a thread that the benchmark started

inline constexpr std::string_view kernel_name = "[kernel]";

// A place in the code that is the same in every fork.
struct Frame {
  std::string file;           // a path, or a name in brackets
  std::uint64_t address = 0;  // as the file has it

  bool operator<(const Frame& other) const {
    return std::tie(address, file) < std::tie(other.address, other.file);
  }
};

// CPU time that was used while calls were being timed, and that no sample saw. In sampling periods.
struct Unsampled {
  double threads = 0;
  double children = 0;
};

// In the fork, with the plugin still loaded.
std::string encode_samples(const CallTree& tree, const Unsampled& unsampled = {});

// What the forks of one run sampled.
struct Samples {
  void add_fork(std::string_view encoded) {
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

  // A line for the top of a report.
  std::string summary() const {
    if (count == 0 && !blind_spot().empty())
      return "No samples: the work was done where sampling cannot see it.\n";
    if (count == 0)
      return "No samples: the timed calls used too little CPU time. Measure for longer, with -r or -i.\n";
    // Two standard errors of a share of one half, which is the least certain. Unequal weights widen it.
    const auto points =
        std::lround(std::ceil(100 * std::sqrt(squared_weights) / static_cast<double>(weight)));
    std::string text = fmt::format("{} samples of CPU time in timed calls; shares are good to about {}.\n",
                                   count, with_count(points, "point"));
    if (lost != 0)
      text += std::to_string(lost) + " more were lost, since there were too many different stacks.\n";
    return text;
  }

  // What took a real share of the CPU time and is missing from the stacks; empty if nothing did.
  std::string blind_spot() const {
    constexpr double least_share = 0.05;
    constexpr double fewest_periods = 10;
    const double all = static_cast<double>(weight) + unsampled.threads + unsampled.children;
    std::string text;
    for (const auto& [periods, place] :
         {std::pair{unsampled.children, "child processes, which are not sampled"},
          std::pair{unsampled.threads,
                    "threads that live too briefly to be sampled, or that block signals"}}) {
      if (periods < std::max(fewest_periods, least_share * all)) continue;
      text += (text.empty() ? "" : ", and ") + std::to_string(std::lround(100 * periods / all)) +
              "% of the CPU time was in " + place;
    }
    return text;
  }

  double percent(std::uint64_t part) const {
    return 100.0 * static_cast<double>(part) / static_cast<double>(weight);
  }

  std::map<std::vector<Frame>, std::uint64_t> stacks;  // the outermost frame first, with its weight
  std::uint64_t weight = 0;                            // in sampling periods
  std::uint64_t count = 0;
  std::uint64_t squared_weights = 0;
  std::uint64_t lost = 0;
  Unsampled unsampled;
  std::map<std::string, std::string> stamps;  // of each file when it was sampled; empty if they differ
};

// Changes when the file is replaced.
std::string stamp_of_file(const std::string& path);

// At most `count` entries, the largest weight first.
template <class Key, class Weight>
std::vector<std::pair<Key, Weight>> heaviest(const std::map<Key, Weight>& weights, std::size_t count) {
  std::vector<std::pair<Key, Weight>> sorted(weights.begin(), weights.end());
  std::ranges::stable_sort(sorted, [](const auto& a, const auto& b) { return a.second > b.second; });
  sorted.resize(std::min(count, sorted.size()));
  return sorted;
}

struct Place {
  // The function, and then those inlined at this place, each inside the last. Never empty.
  std::vector<std::string> functions;
  std::optional<std::uint64_t> function_start;
  std::string source;  // "file.cpp:12", or empty
};

inline std::string base_name(std::string_view path) { return printable(path.substr(path.rfind('/') + 1)); }

// Looks up sampled frames in their files. It reads only local files.
class Symbols {
 public:
  explicit Symbols(const Samples& samples) : samples_(samples) {}

  // False for a file that is gone, or is no longer the one that was sampled.
  bool can_read(const std::string& file) const {
    const std::string& stamp = samples_.stamps.at(file);
    return !stamp.empty() && stamp == stamp_of_file(file);
  }

  const Place& at(const Frame& frame) {
    const auto [entry, is_new] = places_.try_emplace(frame);
    Place& place = entry->second;
    if (!is_new) return place;
    place.functions = {frame.file.starts_with('/') ? "[" + base_name(frame.file) + "]"
                                                   : printable(frame.file)};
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

 private:
  const Samples& samples_;
  std::map<std::string, CodeFile> files_;
  std::map<Frame, Place> places_;
};

}  // namespace benchrun::runner
