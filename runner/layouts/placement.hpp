#pragma once

#include <list>

#include "binary/code_map.hpp"
#include "model/comparison.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner::layouts {

using binary::Chunk;

constexpr std::uint64_t page_size = 4096;

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

// Where the chunks of two builds of a file go. Chunks with one key share a slot that fits the larger, so
// nothing that differs between the builds displaces anything else. The chunks must outlive it.
class Placement {
 public:
  Placement(std::span<const Chunk> base, std::span<const Chunk> candidate, std::uint64_t seed)
      : sides_{base, candidate}, seed_(seed) {
    // In the base's order, which keeps neighbours together. A new chunk follows the one that it follows now.
    std::list<Slot> slots;
    std::unordered_map<std::string_view, std::list<Slot>::iterator> by_key;
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      auto next = slots.begin();
      for (const Chunk& chunk : sides_[side]) {
        const auto [entry, is_new] = by_key.try_emplace(chunk.key);
        if (is_new) entry->second = slots.insert(next, {.seed = stats::derive_seed(seed, chunk.key, 0)});
        entry->second->chunks[side] = &chunk;
        next = std::next(entry->second);
      }
    }
    slots_.assign(slots.begin(), slots.end());
    for (Slot& slot : slots_) slot.shifts[1] = best_shift(slot);
  }

  // Gives one edited chunk its offsets in the same order in every block, so that the judge can tell their
  // effect from noise. With two, some combinations would never come. False if no chunk's size differs.
  bool steady_an_edited_chunk() {
    const auto edited_size = [](const Slot& slot) -> std::uint64_t {
      const auto [base, candidate] = slot.chunks;
      return base != nullptr && candidate != nullptr && base->size != candidate->size ? candidate->size : 0;
    };
    const auto largest = std::ranges::max_element(slots_, {}, edited_size);
    if (largest == slots_.end() || edited_size(*largest) == 0) return false;
    largest->is_steady = true;
    return true;
  }

  // For each chunk of side 0 (the base) or 1, its distance from the start of a page.
  std::vector<std::uint64_t> offsets(std::size_t side, std::size_t layout) const {
    std::vector<std::uint64_t> offsets(sides_[side].size());
    std::uint64_t end = line * (1 + stats::derive_seed(seed_, "start", layout) % (page_size / line));
    for (const Slot& slot : slots_) {
      const std::size_t block = slot.is_steady ? 0 : layout / layouts_per_block;
      const std::uint64_t turn = stats::derive_seed(slot.seed, "turn", block) + layout;
      // Wider gaps would spread the code over more pages than it has when shipped.
      const std::uint64_t gap = line * (stats::derive_seed(slot.seed, "gap", layout) % 2);
      std::uint64_t start = round_up(end, line) + gap + step * (turn % layouts_per_block);
      const auto is_unfit = [&](std::size_t its) {
        return slot.chunks[its] != nullptr && is_unfit_at(*slot.chunks[its], start + slot.shifts[its]);
      };
      for (std::uint64_t tried = 0; tried < page_size && (is_unfit(0) || is_unfit(1)); tried += line)
        start += line;
      for (const std::size_t its : {0, 1}) {
        const Chunk* chunk = slot.chunks[its];
        if (chunk == nullptr) continue;
        const std::uint64_t offset = start + slot.shifts[its] + chunk->residue;
        end = std::max(end, offset + chunk->size);
        if (its == side) offsets[chunk - sides_[side].data()] = offset;
      }
    }
    return offsets;
  }

 private:
  static constexpr std::uint64_t line = 64;
  static constexpr std::uint64_t step = line / layouts_per_block;

  struct Slot {
    std::uint64_t seed = 0;
    std::array<const Chunk*, 2> chunks{};
    std::array<std::uint64_t, 2> shifts{};
    bool is_steady = false;
  };

  // An edit moves the loops within a function. Each side still gets every offset, but in the order in which
  // its loops straddle cache lines when the other's do, so that most of that luck cancels within each pair.
  static std::uint64_t best_shift(const Slot& slot) {
    const auto lines_at = [](const Chunk* chunk, std::uint64_t start) {
      std::uint64_t lines = 0;
      for (const auto& [first, last] : chunk->loops)
        lines += (start + chunk->residue + last) / line - (start + chunk->residue + first) / line;
      return lines;
    };
    std::array<std::uint64_t, layouts_per_block> likeness{};
    for (std::uint64_t start = 0; start < line && slot.chunks[0] != nullptr && slot.chunks[1] != nullptr;
         start += step) {
      for (std::size_t i = 0; i < likeness.size(); ++i)
        likeness[i] += lines_at(slot.chunks[0], start) * lines_at(slot.chunks[1], start + i * step);
    }
    return step * (std::ranges::max_element(likeness) - likeness.begin());
  }

  static bool is_unfit_at(const Chunk& chunk, std::uint64_t start) {
    return std::any_of(
        chunk.unfit_for_page_end.begin(), chunk.unfit_for_page_end.end(),
        [&](std::uint64_t offset) { return (start + chunk.residue + offset) % page_size >= page_size - 8; });
  }

  std::array<std::span<const Chunk>, 2> sides_;
  std::uint64_t seed_;
  std::vector<Slot> slots_;
};

}  // namespace benchrun::runner::layouts
