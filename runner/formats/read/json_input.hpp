#pragma once

#include <nlohmann/json.hpp>

#include "model/result.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {

inline std::string excerpt(std::string_view text, std::size_t most = 60) {
  return text.size() <= most ? std::string(text) : std::string(text.substr(0, most)) + "...";
}

// As JMH, Python and printf spell them.
inline std::optional<double> non_number(std::string_view word) {
  if (word == "NaN" || word == "-NaN" || word == "nan" || word == "-nan") return not_a_number;
  if (word == "+INF" || word == "Infinity" || word == "inf") return HUGE_VAL;
  if (word == "-INF" || word == "-Infinity" || word == "-inf") return -HUGE_VAL;
  return std::nullopt;
}

// A value that knows its place in the document, so that a refusal can name it. It may be absent.
// Asking for the wrong type, or for a required value that is absent, throws BadDocument.
class Field {
 public:
  Field(const nlohmann::json* value, std::string place) : value_(value), place_(std::move(place)) {}

  // False where absent or null.
  explicit operator bool() const { return value_ != nullptr && !value_->is_null(); }

  bool is_text() const { return *this && value_->is_string(); }

  // NaN and the infinities too.
  bool is_real() const { return is_text() ? non_number(text()).has_value() : *this && value_->is_number(); }

  Field operator[](const std::string& key) const {
    if (*this && !value_->is_object()) refuse_as_not("an object");
    return {*this && value_->contains(key) ? &value_->at(key) : nullptr, place_ + "." + excerpt(key)};
  }

  const Field& required() const {
    if (value_ == nullptr) refuse("is missing");
    return *this;
  }

  // Absent values give no calls, empty text, NaN, or the fallback.
  void for_each(const std::function<void(const Field&)>& visit) const {
    if (!*this) return;
    if (!value_->is_array()) refuse_as_not("a list");
    for (std::size_t i = 0; i < value_->size(); ++i) visit(item(i));
  }

  void for_each_member(const std::function<void(const std::string&, const Field&)>& visit) const {
    if (!*this) return;
    if (!value_->is_object()) refuse_as_not("an object");
    for (const auto& member : value_->get_ref<const nlohmann::json::object_t&>())
      visit(member.first, (*this)[member.first]);
  }

  // Of a list of two.
  Field half(std::size_t index) const {
    if (*this && (!value_->is_array() || value_->size() != 2)) refuse_as_not("a list of two");
    return *this ? item(index) : *this;
  }

  std::string text() const {
    if (*this && !is_text()) refuse_as_not("text");
    return *this ? value_->get<std::string>() : "";
  }

  // Of a number or a boolean too.
  std::string scalar_text() const {
    return *this && (value_->is_number() || value_->is_boolean()) ? value_->dump() : text();
  }

  double real() const {
    if (!*this) return not_a_number;
    if (value_->is_number()) return value_->get<double>();
    if (const auto special = non_number(is_text() ? text() : "")) return *special;
    refuse_as_not("a number");
  }

  bool flag(bool fallback = false) const {
    if (*this && !value_->is_boolean()) refuse_as_not("true or false");
    return *this ? value_->get<bool>() : fallback;
  }

  std::int64_t whole(std::int64_t least, std::int64_t most, std::int64_t fallback = 0) const {
    if (value_ == nullptr) return fallback;
    const long double number = value_->is_number() ? value_->get<long double>() : NAN;  // holds any 64 bits
    if (number >= least && number <= most && number == std::floor(number))
      return static_cast<std::int64_t>(number);
    refuse_as_not(fmt::format("a whole number from {} to {}", least, most));
  }

  [[noreturn]] void refuse(const std::string& complaint) const {
    throw BadDocument(place_ + " " + complaint);
  }

 private:
  Field item(std::size_t index) const {
    return {&(*value_)[index], place_ + "[" + std::to_string(index) + "]"};
  }

  [[noreturn]] void refuse_as_not(const std::string& expected) const {
    const std::string found = value_->is_array()    ? fmt::format("a list of {}", value_->size())
                              : value_->is_object() ? "an object"
                                                    : excerpt(value_->dump());
    refuse("must be " + expected + ", not " + found);
  }

  const nlohmann::json* value_;
  std::string place_;
};

inline constexpr const char* not_results = "it is JSON, but neither a list of results nor a comparison";

// Throws BadDocument for more runs than a file may hold.
void check_run_count(std::size_t count);

using FieldReader = std::function<void(const Field&)>;

// Parses a JSON array of objects, or one object. Each element of an array is handed over and dropped as
// soon as it ends, so a long file needs the memory of one element. A bare NaN or Infinity is read as a
// string.
void read_json(const NextPiece& next, const FieldReader& read_element, const FieldReader& read_lone_object);

// Google Benchmark's JSON, under the identities that the same source has in benchrun.
std::vector<Result> read_gbench(const Field& root);

// The file of hyperfine's --export-json. Each of its runs is a process, and so a fork.
std::vector<Result> read_hyperfine(const Field& root);

}  // namespace benchrun::runner
