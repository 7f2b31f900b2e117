#pragma once

namespace benchrun::runner {

struct Style {
  bool colour = false;  // only the text format uses it
  // Units and digits suit each number, and throughput is a column. Scripts read the other form.
  bool readable = false;
  bool keeps_time_unit = false;  // even the default one, since -tu asked for it
};

}  // namespace benchrun::runner
