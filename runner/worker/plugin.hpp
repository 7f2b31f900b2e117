#pragma once

#include "worker/manifest.hpp"

namespace benchrun::runner {

using UseManifest = std::function<void(Manifest&)>;
using OnError = std::function<void(const std::exception&)>;

// Loads a plugin for good, and calls `use` while its manifest is valid. `path` is absolute.
// Throws InputError if the plugin cannot be loaded or refuses to be.
void with_plugin(const std::string& path, const std::vector<std::string>& args,
                 const std::optional<std::vector<std::string>>& wanted, const UseManifest& use);

// The host that this process's own main() hands its manifest to, which then goes to `use`. It lives for good.
const benchrun_host& host_for_program(const std::string& path, const std::vector<std::string>& args,
                                      const std::optional<std::vector<std::string>>& wanted, UseManifest use,
                                      OnError on_error);

}  // namespace benchrun::runner
