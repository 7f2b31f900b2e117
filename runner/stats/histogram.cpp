#include "stats/histogram.hpp"

#include <algorithm>
#include <bit>

namespace benchrun::runner::stats {

Histogram::Page& Histogram::page(std::size_t index) {
  if (!pages_[index]) pages_[index] = std::make_unique<Page>();
  return *pages_[index];
}

void Histogram::record(std::uint64_t value) {
  const int dropped_bits = std::max(0, static_cast<int>(std::bit_width(value)) - kept_bits);
  const std::uint64_t top = value >> dropped_bits;
  constexpr std::size_t page_size = std::tuple_size_v<Page>;
  ++page(dropped_bits + top / page_size)[top % page_size];
}

void Histogram::add(const Histogram& other) {
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    if (!other.pages_[index]) continue;
    Page& counts = page(index);
    for (std::size_t slot = 0; slot < counts.size(); ++slot) counts[slot] += (*other.pages_[index])[slot];
  }
}

void Histogram::clear() {
  for (const auto& counts : pages_) {
    if (counts) counts->fill(0);
  }
}

std::vector<std::pair<double, std::uint64_t>> Histogram::bins() const {
  std::vector<std::pair<double, std::uint64_t>> found;
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    if (!pages_[index]) continue;
    const Page& counts = *pages_[index];
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      if (counts[slot] == 0) continue;
      const std::uint64_t value = index == 0 ? slot : (counts.size() + slot) << (index - 1);
      found.emplace_back(static_cast<double>(value), counts[slot]);
    }
  }
  return found;
}

}  // namespace benchrun::runner::stats
