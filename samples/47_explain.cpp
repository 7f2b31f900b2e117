// A verdict says that something is slower. --explain says where, and what kind of cost it is.
//
//     benchrun compare 47_explain.so --base Words.viewed --new Words.copied --explain
//
// The sentence names the allocation, and the first function is `is_listed_copy`, with a line of its own. The
// time is spent in the allocator, but the function to mend is yours. `hash_of` takes most of the time on both
// sides, and would lead a plain profile. Here it is left out, or marked as having no more instructions.
//
//     benchrun compare 47_explain.so --base Grid.rows --new Grid.columns --explain -rff explained.html
//
// Here the same number of instructions takes longer, in `sum_cells`. A count of instructions alone would
// have passed this change. Open explained.html for the flame graphs. The build adds -g1 to this lesson,
// which gives lines and inlined functions and changes no code.

#include <benchrun/benchrun.hpp>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lesson {

[[gnu::noinline]] std::uint64_t hash_of(std::string_view word) {
  std::uint64_t hash = 0;
  for (const char letter : word) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return hash;
}

[[gnu::noinline]] bool is_listed(std::string_view word) { return hash_of(word) % 64 == 0; }

[[gnu::noinline]] bool is_listed_copy(std::string_view word) {
  const std::string key(word);
  return hash_of(key) % 64 == 0;
}

struct Word {
  std::string text = "a word too long to be kept inside a string";
};

constexpr std::size_t side = 1024;

[[gnu::noinline]] std::uint64_t sum_cells(const int* cells, std::size_t outer_step, std::size_t inner_step) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < side; ++j)
      sum = benchrun::opaque(sum + cells[i * outer_step + j * inner_step]);
  }
  return sum;
}

struct Grid {
  std::vector<int> cells = std::vector<int>(side * side, 1);

  std::uint64_t sum(std::size_t outer_step, std::size_t inner_step) const {
    return sum_cells(cells.data(), benchrun::opaque(outer_step), benchrun::opaque(inner_step));
  }
};

}  // namespace lesson

BENCHRUN_SUITE(Words, suite) {
  suite.add("viewed", [](lesson::Word& word) { return lesson::is_listed(word.text); });
  suite.add("copied", [](lesson::Word& word) { return lesson::is_listed_copy(word.text); });
}

BENCHRUN_SUITE(Grid, suite) {
  suite.add("rows", [](lesson::Grid& grid) { return grid.sum(lesson::side, 1); });
  suite.add("columns", [](lesson::Grid& grid) { return grid.sum(1, lesson::side); });
}
