#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "plan/comparison_plan.hpp"

namespace benchrun::runner {

// The layouts of the builds in a comparison. Unit tests put a fake behind it.
class Layouts {
 public:
  virtual ~Layouts() = default;

  // Why the match can only be measured as it was linked; empty if it has layouts.
  virtual std::string obstacle(const Match& match) = 0;
  // The files to start for the base and the new side, valid until the next call. Throws InputError.
  virtual std::array<std::string, 2> files(const Match& match, std::size_t layout) = 0;
  // The file that one of a layout was made from; any other as it is.
  virtual LibraryFacts original_of(const Match& match, const LibraryFacts& file) = 0;

  // Whether the sides' code lies at different addresses in the files as linked.
  virtual bool has_moved(const Match& match) = 0;
  // Whether static data lies differently, which layouts do not vary.
  virtual bool has_shifted_data(const Match& match) = 0;
  // Names code that has moved, and that layouts leave where it is; empty if there is none.
  virtual std::string left_in_place(const Match& match) = 0;
};

}  // namespace benchrun::runner
