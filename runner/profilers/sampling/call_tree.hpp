#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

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
      ++samples_;
      squared_weights_ += std::uint64_t{weight} * weight;
    } else {
      ++lost_;
    }
    busy_.clear(std::memory_order_release);
  }

  const std::vector<Node>& nodes() const { return nodes_; }
  std::uint64_t samples() const { return samples_; }
  std::uint64_t squared_weights() const { return squared_weights_; }
  std::uint64_t lost() const { return lost_; }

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
  std::uint64_t samples_ = 0;
  std::uint64_t squared_weights_ = 0;
  std::uint64_t lost_ = 0;
  std::atomic_flag busy_;
};

}  // namespace benchrun::runner
