#pragma once

#include "base/standard.hpp"

namespace benchrun::runner::stats {

// Counts whole numbers by their top 10 bits: exact below 1024, and low by less than 1/512 above.
// Its size depends on the range of the values, never on their number.
class Histogram {
 public:
  void record(std::uint64_t value) {
    const int dropped_bits = std::max(0, static_cast<int>(std::bit_width(value)) - kept_bits);
    const std::uint64_t top = value >> dropped_bits;
    ++page(dropped_bits + top / page_size)[top % page_size];
  }

  void add(const Histogram& other) {
    for (std::size_t index = 0; index < pages_.size(); ++index) {
      const Page& counts = other.pages_[index];
      for (std::size_t slot = 0; slot < counts.size(); ++slot) page(index)[slot] += counts[slot];
    }
  }

  void clear() {
    for (Page& counts : pages_) std::ranges::fill(counts, 0);
  }

  // Ascending, without empty bins.
  std::vector<std::pair<double, std::uint64_t>> bins() const {
    std::vector<std::pair<double, std::uint64_t>> found;
    for (std::size_t index = 0; index < pages_.size(); ++index) {
      const Page& counts = pages_[index];
      for (std::size_t slot = 0; slot < counts.size(); ++slot) {
        if (counts[slot] == 0) continue;
        const std::uint64_t value = index == 0 ? slot : (counts.size() + slot) << (index - 1);
        found.emplace_back(static_cast<double>(value), counts[slot]);
      }
    }
    return found;
  }

 private:
  static constexpr int kept_bits = 10;
  static constexpr std::size_t page_size = std::size_t{1} << (kept_bits - 1);
  using Page = std::vector<std::uint64_t>;  // empty until a value falls into it

  Page& page(std::size_t index) {
    if (pages_[index].empty()) pages_[index].resize(page_size);
    return pages_[index];
  }

  // Page 0 holds 0 to 511; each later one holds an octave.
  std::array<Page, 64 - kept_bits + 2> pages_;
};

}  // namespace benchrun::runner::stats
