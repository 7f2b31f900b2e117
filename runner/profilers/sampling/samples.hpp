#pragma once

#include <sched.h>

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
  void add_fork(std::string_view encoded);
  // A line for the top of a report.
  std::string summary() const;
  // What took a real share of the CPU time and is missing from the stacks; empty if nothing did.
  std::string blind_spot() const;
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

// Looks up sampled frames in their files. It reads only local files.
class Symbols {
 public:
  explicit Symbols(const Samples& samples) : samples_(samples) {}

  // False for a file that is gone, or is no longer the one that was sampled.
  bool can_read(const std::string& file) const;
  const Place& at(const Frame& frame);

 private:
  const Samples& samples_;
  std::map<std::string, CodeFile> files_;
  std::map<Frame, Place> places_;
};

}  // namespace benchrun::runner
