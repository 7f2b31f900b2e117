#pragma once

#include <cstddef>

#include "profilers/alloc/ledger.hpp"

#define BENCHRUN_INTERPOSED extern "C" [[gnu::visibility("default")]]

namespace benchrun::runner::alloc {

struct ThreadState {
  ThreadLedger ledger;
  std::uint64_t blocks_seen = 0;  // counted or not
  bool muted = false;             // inside a call that is already accounted for, or is our own
};

extern constinit thread_local ThreadState this_thread;

// Returns the block, which may be null.
void* note_allocated(void* block, std::size_t size);
void note_freeing(void* block);

// The start of the loaded file that holds an address, and of the one that holds the real malloc.
const void* file_of(const void* address);
const void* allocator_file();

const char* find_bypass();

}  // namespace benchrun::runner::alloc
