#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

namespace benchrun::runner {

using OrderedJson = nlohmann::ordered_json;

// A number, or one of JMH's words for what JSON has no number for: "NaN", "+INF" and "-INF".
OrderedJson json_real(double value);

// In one step, since adding keys one by one takes quadratic time.
OrderedJson json_object(const std::map<std::string, OrderedJson>& members);

using AddRow = std::function<void(const OrderedJson&)>;

// `document` is an empty list, or an object whose last member is one. `rows` fills that list, so that only
// one row is ever in memory. Invalid UTF-8 is replaced.
void write_json_rows(std::ostream& out, const OrderedJson& document,
                     const std::function<void(const AddRow&)>& rows);

}  // namespace benchrun::runner
