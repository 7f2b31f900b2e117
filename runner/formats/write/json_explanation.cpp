#include "formats/write/json_explanation.hpp"

#include "model/explanation.hpp"

namespace benchrun::runner {
namespace {

OrderedJson json_of(const FunctionChange& function) {
  OrderedJson json{{"name", function.name},
                   {"change", json_real(function.change)},
                   {"baseNs", json_real(function.base_ns)},
                   {"newNs", json_real(function.new_ns)}};
  if (!function.file.empty()) json.update({{"file", function.file}, {"line", function.line}});
  if (!function.callee.empty()) json["callee"] = function.callee;
  if (!function.caller.empty()) json.update({{"caller", function.caller}, {"inlined", function.inlined}});
  if (!function.note.empty()) json["note"] = function.note;
  return json;
}

OrderedJson json_of(const MeasureChange& measure) {
  return {{"name", measure.name},
          {"unit", measure.unit},
          {"base", json_real(measure.base)},
          {"new", json_real(measure.candidate)},
          {"moved", measure.moved}};
}

OrderedJson json_of(const CallNode& node) {
  return {{"name", node.name},
          {"depth", node.depth},
          {"baseNs", json_real(node.base_ns)},
          {"newNs", json_real(node.new_ns)}};
}

template <class Item>
OrderedJson list_of(const std::vector<Item>& items) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : items) list.push_back(json_of(item));
  return list;
}

}  // namespace

void add_keys(OrderedJson& row, const Explanation& explanation) {
  if (!explanation.why_omitted.empty()) {
    row["notExplained"] = explanation.why_omitted;
    return;
  }
  row["explanation"] = {{"sentence", explanation.sentence},
                        {"functions", list_of(explanation.functions)},
                        {"measures", list_of(explanation.measures)},
                        {"missing", explanation.missing},
                        {"samples", explanation.samples},
                        {"calls", list_of(explanation.calls)}};
}

}  // namespace benchrun::runner
