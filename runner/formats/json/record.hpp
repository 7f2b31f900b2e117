#pragma once

#include <concepts>

#include "formats/read/json_input.hpp"

// Each type that is stored has one function `fields(const Record&, Type&)`, which lists its keys in the order
// of the file. The same call reads and writes. Unknown keys are ignored, so that later releases can add some.
namespace benchrun::runner {

using Json = nlohmann::ordered_json;

// In one step, since adding keys one by one takes quadratic time.
Json json_object(const std::map<std::string, Json>& members);

using AddRow = std::function<void(const Json&)>;

// `document` is an empty list, or an object whose last member is one. `rows` fills that list, so that only
// one row is ever in memory. Invalid UTF-8 is replaced.
void write_json_rows(std::ostream& out, const Json& document, const std::function<void(const AddRow&)>& rows);

// What a whole number in a file may be.
struct WholeRange {
  std::int64_t least = 0;
  std::int64_t most = INT_MAX;
};

// A place in a JSON document that is being read or written. What is absent from a file is read as empty or
// NaN; a flag or a whole number keeps its value. Writing changes no value.
class Record {
 public:
  // Not inline, since a copy for every key would be slow to compile.
  explicit Record(Field source);
  explicit Record(Json& target);
  Record(Record&&) = default;
  ~Record();

  bool reads() const { return target_ == nullptr; }
  const Field& source() const { return source_; }  // absent when writing
  Json& target() const { return *target_; }

  // When writing, it adds the key, and lasts until this record gets another.
  Record operator[](std::string_view key) const;

  // Whether the file has the key, or else whether it is to be written.
  bool holds(const char* key, bool is_written) const { return reads() ? bool(source_[key]) : is_written; }

  template <class Value>
  void operator()(std::string_view key, Value& value, WholeRange range = {}) const {
    if constexpr (std::integral<Value> && !std::same_as<Value, bool>)
      fields((*this)[key], value, range);
    else
      fields((*this)[key], value);
  }

  // A file that lacks the key is refused.
  template <class Value>
  void required(const char* key, Value& value, WholeRange range = {}) const {
    if (reads()) source_[key].required();
    (*this)(key, value, range);
  }

  // Not written if it is empty, NaN, null, false or a whole number that is 0.
  template <class Value>
  void if_set(const char* key, Value& value) const {
    if constexpr (std::floating_point<Value>) {
      if (reads() || !std::isnan(value)) (*this)(key, value);
    } else if constexpr (requires { value.empty(); }) {
      if (reads() || !value.empty()) (*this)(key, value);
    } else {
      if (reads() || value) (*this)(key, value);
    }
  }

  // `item_fields(const Record&, Item&)` serves each item.
  template <class Item, class ItemFields>
  void list(std::vector<Item>& items, const ItemFields& item_fields) const {
    for_each(items.size(), [&](const Record& item, std::size_t i) {
      item_fields(item, i < items.size() ? items[i] : items.emplace_back());
    });
  }

  std::pair<Record, Record> pair() const;

 private:
  void for_each(std::size_t written, const std::function<void(const Record&, std::size_t)>& visit) const;

  Field source_;
  Json* target_ = nullptr;
};

void fields(const Record& record, std::string& text);
void fields(const Record& record, bool& flag);
void fields(const Record& record, double& number);
void fields(const Record& record, std::array<double, 2>& interval);
void fields(const Record& record, NamedValues& values);  // read in the order of their names
void fields(const Record& record, std::int64_t& number, WholeRange range = {});

template <std::integral Whole>
void fields(const Record& record, Whole& number, WholeRange range = {}) {
  auto wide = static_cast<std::int64_t>(number);
  fields(record, wide, range);
  if (record.reads()) number = static_cast<Whole>(wide);
}

template <class Item>
void fields(const Record& record, std::vector<Item>& items) {
  record.list(items, [](const Record& each, Item& item) { fields(each, item); });
}

template <class Value>
void fields(const Record& record, std::optional<Value>& value) {
  if (record.source()) value.emplace();
  if (value) fields(record, *value);
}

// The value is changed only if it is made here.
template <class Value>
void fields(const Record& record, std::shared_ptr<const Value>& value) {
  if (record.source()) value = std::make_shared<Value>();
  if (value) fields(record, const_cast<Value&>(*value));
}

// An enumerator, by its name_of().
template <class Enum>
void named_field(const Record& record, Enum& value, std::optional<Enum> (*named)(std::string_view),
                 const char* choices) {
  std::string name(name_of(value));
  fields(record, name);
  if (!record.reads()) return;
  const std::optional<Enum> found = named(name);
  if (!found) record.source().refuse(std::string("must be ") + choices);
  value = *found;
}

template <class Value>
Value value_of(const Field& source) {
  Value value;
  fields(Record(source), value);
  return value;
}

template <class Value>
Json json_of(const Value& value) {
  Json json;
  fields(Record(json), const_cast<Value&>(value));
  return json;
}

}  // namespace benchrun::runner
