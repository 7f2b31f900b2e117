#pragma once

#include <cstdint>
#include <functional>

namespace benchrun::runner {

// Calls `visit` for each page of this process that is in memory and may hold data. It allocates nothing.
// False if /proc cannot be read.
bool for_each_resident_data_page(const std::function<void(std::uintptr_t start, std::uintptr_t end)>& visit);

}  // namespace benchrun::runner
