#include "model/explanation.hpp"

#include <climits>

#include "formats/read/parts.hpp"

namespace benchrun::runner {
namespace {

FunctionChange read_function(const Field& field) {
  return {.name = field["name"].text(),
          .change = field["change"].real(),
          .base_ns = field["baseNs"].real(),
          .new_ns = field["newNs"].real(),
          .file = field["file"].text(),
          .line = static_cast<int>(field["line"].whole(0, INT_MAX)),
          .callee = field["callee"].text(),
          .caller = field["caller"].text(),
          .inlined = field["inlined"].flag().value_or(false),
          .note = field["note"].text()};
}

MeasureChange read_measure(const Field& field) {
  return {field["name"].text(), field["unit"].text(), field["base"].real(), field["new"].real(),
          field["moved"].flag().value_or(false)};
}

}  // namespace

std::shared_ptr<const Explanation> read_explanation(const Field& row) {
  const Field field = row["explanation"];
  if (!field) {
    const std::string reason = row["notExplained"].text();
    return reason.empty() ? nullptr : std::make_shared<Explanation>(Explanation{.why_omitted = reason});
  }
  std::int64_t deepest = 0;
  const auto read_node = [&deepest](const Field& node) {
    const std::int64_t depth = node["depth"].whole(0, deepest);
    deepest = depth + 1;
    return CallNode{node["name"].text(), static_cast<std::size_t>(depth), node["baseNs"].real(),
                    node["newNs"].real()};
  };
  return std::make_shared<Explanation>(
      Explanation{.sentence = field["sentence"].text(),
                  .functions = field["functions"].list(read_function),
                  .measures = field["measures"].list(read_measure),
                  .calls = field["calls"].list(read_node),
                  .missing = field["missing"].list([](const Field& text) { return text.text(); }),
                  .samples = static_cast<std::uint64_t>(field["samples"].whole(0, INT_MAX))});
}

}  // namespace benchrun::runner
