// Stand-ins for the code and data that the lessons measure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

// Turns consecutive numbers into ones that look random.
[[gnu::always_inline]] inline std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 31)) * 0x9E3779B97F4A7C15U + 1;
  x = (x ^ (x >> 29)) * 0xD6E8FEB86659FD93U;
  return x ^ (x >> 32);
}

// A few nanoseconds of arithmetic that the compiler sees through, as it does most small functions.
[[gnu::always_inline]] inline std::uint64_t digest(std::uint64_t x) {
  return scramble(scramble(scramble(scramble(x))));
}

inline std::vector<std::uint32_t> random_numbers(std::size_t count, std::uint64_t seed = 0) {
  std::vector<std::uint32_t> numbers(count);
  for (std::uint32_t& number : numbers) number = static_cast<std::uint32_t>(scramble(seed++));
  return numbers;
}

inline std::uint64_t sum(const std::vector<std::uint32_t>& numbers) {
  std::uint64_t total = 0;
  for (const std::uint32_t number : numbers) total += number;
  return total;
}

template <class T>
void shuffle(std::vector<T>& items, std::uint64_t seed = 0) {
  for (std::size_t left = items.size(); left > 1; --left) {
    std::swap(items[left - 1], items[scramble(seed + left) % left]);
  }
}
