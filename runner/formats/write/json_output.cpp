#include "formats/write/json_output.hpp"

#include <cmath>
#include <ostream>

#include "base/text_values.hpp"

namespace benchrun::runner {

OrderedJson json_real(double value) {
  return std::isfinite(value) ? OrderedJson(value) : OrderedJson(exact_text(value));
}

OrderedJson json_object(const std::map<std::string, OrderedJson>& members) {
  return OrderedJson::object_t(members.begin(), members.end());
}

void write_json_rows(std::ostream& out, const OrderedJson& document,
                     const std::function<void(const AddRow&)>& rows) {
  const auto dump = [](const OrderedJson& json) {
    return json.dump(2, ' ', false, OrderedJson::error_handler_t::replace);
  };
  const std::string text = dump(document);
  const std::size_t list_end = text.rfind(']');
  out << std::string_view(text).substr(0, list_end);
  const char* separator = "\n";
  rows([&](const OrderedJson& row) { out << std::exchange(separator, ",\n") << dump(row); });
  out << '\n' << text.substr(list_end) << '\n';
}

}  // namespace benchrun::runner
