#pragma once

#include "explain/stack_reader.hpp"
#include "measure/host.hpp"
#include "measure/layouts.hpp"
#include "model/comparison.hpp"
#include "model/explanation.hpp"

namespace benchrun::runner::explain {

// What the explanations of one comparison share.
struct Tools {
  Host& host;
  Layouts& layouts;
  SourceFiles sources;
  CodeFiles files;
};

// Profiles both sides of a match, until `end_ns` on the launcher's clock at the latest. `score` is its row
// for the score, and `changed` its worst row. What fails is named in the result; only Interrupted is thrown.
Explanation explain_match(Tools& tools, const Match& match, const Comparison& score,
                          const Comparison& changed, double end_ns);

}  // namespace benchrun::runner::explain
