#pragma once

#include <memory>
#include <string>
#include <vector>

#include "launch/launcher.hpp"
#include "model/catalog.hpp"
#include "model/measurement.hpp"

namespace benchrun::runner {

// Asks a worker what each plugin declares. Throws InputError for one that cannot be loaded.
std::vector<std::shared_ptr<const Catalog>> list_plugins(Launcher& launcher,
                                                         const std::vector<std::string>& inputs,
                                                         const std::vector<std::string>& args,
                                                         const Environment& environment, TimeSpan timeout);

// Fails a fork that may have loaded other code than was listed, so that two builds never share a score.
void distrust_if_replaced(const Catalog& catalog, ForkMeasurement& measurement);

}  // namespace benchrun::runner
