#pragma once

#include <benchrun/benchrun.hpp>

#include <cstdint>
#include <random>
#include <vector>

// The state that gives `size`, and random numbers that are the same with every standard library.
class Keys {
 public:
  void setup(const benchrun::Params& params) {
    size_ = params.get<std::size_t>("size");
    if (size_ == 0) benchrun::fail("size must be at least 1");
  }

  std::size_t size() const { return size_; }
  std::uint32_t next() { return static_cast<std::uint32_t>(random_()); }

  // New numbers each time, so that the processor cannot learn the branches that they cause.
  std::vector<std::uint32_t> draw() {
    std::vector<std::uint32_t> keys(size_);
    for (std::uint32_t& key : keys) key = next();
    return keys;
  }

 private:
  std::size_t size_ = 0;
  std::mt19937 random_;
};

inline constexpr auto size_of_keys = [](Keys& keys) { return keys.size(); };
inline constexpr auto draw_keys = [](Keys& keys) { return keys.draw(); };

// Goes round a list that is too long for the processor to learn.
template <class T>
class Cycle {
 public:
  template <class Make>
  void fill(Make make) {
    for (std::size_t i = 0; i < length; ++i) items_.push_back(make());
  }

  const T& next() { return items_[position_++ % length]; }

 private:
  static constexpr std::size_t length = 65'536;
  std::vector<T> items_;
  std::size_t position_ = 0;
};
