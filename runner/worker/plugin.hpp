#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worker/manifest.hpp"

namespace benchrun::runner {

// Loads a plugin for good, and calls `use` while its manifest is valid. `path` is absolute.
// Throws InputError if the plugin cannot be loaded or refuses to be.
void with_plugin(const std::string& path, const std::vector<std::string>& args,
                 const std::optional<std::vector<std::string>>& wanted,
                 const std::function<void(Manifest&)>& use);

}  // namespace benchrun::runner
