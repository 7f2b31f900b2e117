#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/result.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {

// A value that knows its place in the document, so that a refusal can name it. It may be absent.
// Asking for the wrong type, or for a required value that is absent, throws BadDocument.
class Field {
 public:
  Field(const nlohmann::json* value, std::string place) : value_(value), place_(std::move(place)) {}

  explicit operator bool() const;  // false where absent or null

  bool is_text() const;
  bool is_real() const;  // NaN and the infinities too

  Field operator[](const std::string& key) const;
  const Field& required() const;

  // Absent values give no calls, empty text, NaN, or the fallback.
  void for_each(const std::function<void(const Field&)>& visit) const;
  void for_each_member(const std::function<void(const std::string&, const Field&)>& visit) const;
  Field half(std::size_t index) const;  // of a list of two
  std::string text() const;
  std::string scalar_text() const;  // of a number or a boolean too
  double real() const;
  bool flag(bool fallback = false) const;
  std::int64_t whole(std::int64_t least, std::int64_t most, std::int64_t fallback = 0) const;

  [[noreturn]] void refuse(const std::string& complaint) const;

 private:
  Field item(std::size_t index) const;
  [[noreturn]] void refuse_as_not(const std::string& expected) const;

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
