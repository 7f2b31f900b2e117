#include "formats/json/record.hpp"

namespace benchrun::runner {

Record::Record(Field source) : source_(std::move(source)) {}
Record::Record(Json& target) : source_(nullptr, ""), target_(&target) {}
Record::~Record() = default;

Record Record::operator[](std::string_view key) const {
  const std::string name(key);
  return reads() ? Record(source_[name]) : Record((*target_)[name]);
}

std::pair<Record, Record> Record::pair() const {
  if (reads()) return {Record(source_.half(0)), Record(source_.half(1))};
  *target_ = Json::array_t(2);
  return {Record(target_->front()), Record(target_->back())};
}

void Record::for_each(std::size_t written,
                      const std::function<void(const Record&, std::size_t)>& visit) const {
  std::size_t index = 0;
  if (reads()) return source_.for_each([&](const Field& item) { visit(Record(item), index++); });
  *target_ = Json::array_t(written);
  for (Json& item : target_->get_ref<Json::array_t&>()) visit(Record(item), index++);
}

template <class Value, class Written>
static void transfer(const Record& record, Value& value, Value read, const Written& written) {
  if (record.reads())
    value = std::move(read);
  else
    record.target() = written;
}

void fields(const Record& record, std::string& text) { transfer(record, text, record.source().text(), text); }
void fields(const Record& record, bool& flag) { transfer(record, flag, record.source().flag(flag), flag); }

// JMH has words for what JSON has no number for: "NaN", "+INF" and "-INF".
void fields(const Record& record, double& number) {
  transfer(record, number, record.source().real(),
           std::isfinite(number) ? Json(number) : Json(exact_text(number)));
}

void fields(const Record& record, std::int64_t& number, WholeRange range) {
  transfer(record, number, record.source().whole(range.least, range.most, number), number);
}

void fields(const Record& record, std::array<double, 2>& interval) {
  const auto [low, high] = record.pair();
  fields(low, interval[0]);
  fields(high, interval[1]);
}

void fields(const Record& record, NamedValues& values) {
  if (record.reads()) {
    return record.source().for_each_member([&values](const std::string& name, const Field& value) {
      values.emplace_back(name, value.scalar_text());
    });
  }
  std::map<std::string, Json> members;
  for (const auto& [name, value] : values) members[valid_utf8(name)] = value;
  record.target() = json_object(members);
}

Json json_object(const std::map<std::string, Json>& members) {
  return Json::object_t(members.begin(), members.end());
}

void write_json_rows(std::ostream& out, const Json& document,
                     const std::function<void(const AddRow&)>& rows) {
  const auto dump = [](const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); };
  const std::string text = dump(document);
  const std::size_t list_end = text.rfind(']');
  out << std::string_view(text).substr(0, list_end);
  const char* separator = "\n";
  rows([&](const Json& row) { out << std::exchange(separator, ",\n") << dump(row); });
  out << '\n' << text.substr(list_end) << '\n';
}

}  // namespace benchrun::runner
