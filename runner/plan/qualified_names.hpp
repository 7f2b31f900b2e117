#pragma once

#include <vector>

#include "model/document.hpp"
#include "plan/selection.hpp"

// A name that several files declare gets its file in front: "bench:Sort.small", or "x/bench:Sort.small" where
// the files are named alike.
namespace benchrun::runner {

Catalogs with_collisions_qualified(const Catalogs& catalogs);

// Where one side of a comparison qualifies a name, the same benchmark of the same file on the other side
// takes that name too.
void qualify_alike(std::vector<Listed>& base, std::vector<Listed>& candidate);
void qualify_alike(RunDocument& base, RunDocument& candidate);

}  // namespace benchrun::runner
