#include "formats/write/json_stream.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

#include "base/text_values.hpp"

namespace benchrun::runner {
namespace {

std::string one_line(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

bool fits_one_line(const OrderedJson& json) {
  if (!json.is_structured() || json.empty()) return true;
  const auto plain = [](const OrderedJson& item) { return !item.is_structured(); };
  return json.is_array() && std::all_of(json.begin(), json.end(), plain);
}

}  // namespace

OrderedJson json_real(double value) {
  return std::isfinite(value) ? OrderedJson(value) : OrderedJson(exact_text(value));
}

OrderedJson json_object(const std::map<std::string, OrderedJson>& members) {
  return OrderedJson::object_t(members.begin(), members.end());
}

void JsonStream::open(char opening, char closing) {
  begin_item();
  out_ << opening;
  closings_ += closing;
  container_is_empty_ = true;
}

void JsonStream::close() {
  const char closing = closings_.back();
  closings_.pop_back();
  if (!container_is_empty_) new_line();
  container_is_empty_ = false;
  out_ << closing;
  if (closings_.empty()) out_ << '\n';
}

JsonStream& JsonStream::key(const std::string& name) {
  begin_item();
  out_ << one_line(name) << ": ";
  after_key_ = true;
  return *this;
}

void JsonStream::value(const OrderedJson& json) {
  if (fits_one_line(json)) {
    begin_item();
    out_ << one_line(json);
  } else if (json.is_array()) {
    open_array();
    for (const OrderedJson& item : json) value(item);
    close();
  } else {
    open_object();
    members(json);
    close();
  }
}

void JsonStream::members(const OrderedJson& object) {
  for (const auto& [name, member] : object.get_ref<const OrderedJson::object_t&>()) key(name).value(member);
}

void JsonStream::begin_item() {
  if (std::exchange(after_key_, false) || closings_.empty()) return;
  if (!std::exchange(container_is_empty_, false)) out_ << ',';
  new_line();
}

void JsonStream::new_line() { out_ << '\n' << std::string(2 * closings_.size(), ' '); }

}  // namespace benchrun::runner
