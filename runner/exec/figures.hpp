#pragma once

#include "model/pattern.hpp"

// Reads the figures that a program with a timer of its own prints. See docs/printed-figures.md.
namespace benchrun::runner {

struct Figure {
  std::string label;
  std::string heading;  // the last line of other text above it
  std::string unit;     // without a prefix, where it is known: "ns", "ns/op", "B/s"
  double value = 0;
  double step = 0;  // of its last digit

  // As opposed to a cost of one operation, or a rate. It means nothing without the amount of work.
  bool is_plain_time() const { return unit == "ns"; }
};

struct Printed {
  std::vector<Figure> figures;
  std::set<std::size_t> patterns_met;
  std::size_t rest = 0;  // a hash of the other lines that hold a number
};

// For --figure. Throws InputError.
Regex figure_pattern(const std::string& expression);

// The lines that none of `patterns` matches are searched for the usual forms. Throws InputError.
Printed read_figures(std::string_view output, const std::vector<Regex>& patterns = {});

}  // namespace benchrun::runner
