#pragma once

#include <link.h>

#include "base/standard.hpp"

namespace benchrun::runner {

using ProgramHeaders = std::span<const ElfW(Phdr)>;

// Calls use(name, bias, headers) for the executable, whose name is empty, and then for each library in this
// process.
template <class Use>
void for_each_loaded_file(Use use) {
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* user) {
        (*static_cast<Use*>(user))(file->dlpi_name, file->dlpi_addr,
                                   ProgramHeaders(file->dlpi_phdr, file->dlpi_phnum));
        return 0;
      },
      &use);
}

}  // namespace benchrun::runner
