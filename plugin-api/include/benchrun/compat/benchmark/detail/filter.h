// --benchmark_filter: a POSIX extended regular expression. A leading dash selects what does not match.
#pragma once

#include <string>

#include "libc.h"

namespace benchmark {
namespace benchrun_detail {

class Filter {
 public:
  explicit Filter(const std::string& text) : negated_(!text.empty() && text[0] == '-') {
    const char* const pattern = text == "all" ? "" : text.c_str() + (negated_ ? 1 : 0);
    is_valid_ = libc::compile_regex(&expression_, pattern, libc::extended_without_groups) == 0;
  }

  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  ~Filter() {
    if (is_valid_) libc::free_regex(&expression_);
  }

  bool is_valid() const { return is_valid_; }

  bool selects(const std::string& name) const {
    return is_valid_ && (libc::match_regex(&expression_, name.c_str(), 0, nullptr, 0) == 0) != negated_;
  }

 private:
  libc::Regex expression_;
  bool negated_;
  bool is_valid_;
};

}  // namespace benchrun_detail
}  // namespace benchmark
