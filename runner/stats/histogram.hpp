#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

namespace benchrun::runner::stats {

// Counts whole numbers by their top 10 bits: exact below 1024, and low by less than 1/512 above.
// Its size depends on the range of the values, never on their number.
class Histogram {
 public:
  void record(std::uint64_t value);
  void add(const Histogram& other);
  void clear();

  // Ascending, without empty bins.
  std::vector<std::pair<double, std::uint64_t>> bins() const;

 private:
  static constexpr int kept_bits = 10;
  using Page = std::array<std::uint64_t, std::size_t{1} << (kept_bits - 1)>;

  Page& page(std::size_t index);

  // Page 0 holds 0 to 511; each later one holds an octave.
  std::array<std::unique_ptr<Page>, 64 - kept_bits + 2> pages_;
};

}  // namespace benchrun::runner::stats
