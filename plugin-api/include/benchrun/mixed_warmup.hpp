// Warmup for code that production never runs alone.
#pragma once

#include <cstddef>
#include <cstdint>

#include <benchrun/detail/guard.hpp>
#include <benchrun/detail/signature.hpp>

namespace benchrun {

// For a fixture: calls every path once per pass, in an order shuffled anew each pass from the fork's seed.
// It allocates nothing. Let the paths work on scratch objects, not on what will be measured.
template <class... Path>
void mixed_warmup(std::uint64_t passes, Path&&... paths) {
  constexpr std::size_t count = sizeof...(Path);
  static_assert(count > 0, "benchrun: mixed_warmup needs at least one path");
  const detail::Guard* guard = detail::active_guard;
  std::uint64_t random = guard != nullptr && guard->context != nullptr ? guard->context->run_info->seed : 0;

  std::size_t order[count] = {};
  for (; passes != 0; --passes) {
    for (std::size_t filled = 0; filled < count; ++filled) {
      random = random * 6364136223846793005U + 1442695040888963407U;
      const auto place = static_cast<std::size_t>((random >> 32) * (filled + 1) >> 32);
      order[filled] = order[place];
      order[place] = filled;
    }
    for (const std::size_t chosen : order) {
      std::size_t index = 0;
      ((index++ == chosen ? detail::call_and_consume(paths) : void()), ...);
    }
  }
}

}  // namespace benchrun
