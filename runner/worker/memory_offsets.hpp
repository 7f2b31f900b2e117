#pragma once

#include <cstddef>
#include <cstdint>

// Where data lies within a page decides cache-line splits and aliasing. Address randomisation leaves that
// alone on the heap, so forks would all share one lucky or unlucky layout. These choose it from a seed, and
// choose it absolutely: two forks with one seed agree, however their paths and environments differ.
namespace benchrun::runner {

// The bytes to alloca at `frame`.
std::size_t stack_gap(std::uint64_t seed, const void* frame);

// Decides where the heap's next new block begins.
void shift_heap(std::uint64_t seed);

// Uses up the free blocks that loading has left, which differ with the length of the plugin's path.
void fill_heap_holes();

// Stands in for address randomisation where that is off: moves libraries and large blocks by whole pages.
void shift_mappings(std::uint64_t seed);

}  // namespace benchrun::runner
