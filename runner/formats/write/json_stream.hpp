#pragma once

#include <iosfwd>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace benchrun::runner {

using OrderedJson = nlohmann::ordered_json;

// A number, or one of JMH's words for what JSON has no number for: "NaN", "+INF" and "-INF".
OrderedJson json_real(double value);

// In one step, since adding keys one by one takes quadratic time.
OrderedJson json_object(const std::map<std::string, OrderedJson>& members);

// Writes an indented document piece by piece, so that only one piece is ever in memory.
// Invalid UTF-8 is replaced, and a list of plain values stays on one line.
class JsonStream {
 public:
  explicit JsonStream(std::ostream& out) : out_(out) {}

  void open_array() { open('[', ']'); }
  void open_object() { open('{', '}'); }
  void close();

  JsonStream& key(const std::string& name);
  void value(const OrderedJson& json);
  void members(const OrderedJson& object);

 private:
  void open(char opening, char closing);
  void begin_item();
  void new_line();

  std::ostream& out_;
  std::string closings_;
  bool container_is_empty_ = true;
  bool after_key_ = false;
};

}  // namespace benchrun::runner
