#include "formats/read/json_input.hpp"

#include <istream>

#include "formats/gbench_keys.hpp"

namespace benchrun::runner {
namespace {

// Google Benchmark and Python write NaN and Infinity bare, which is not JSON. This puts them in quotes.
class QuotedNonNumbers : public std::streambuf {
 public:
  explicit QuotedNonNumbers(const NextPiece& next) : next_(next) {}

  std::string_view piece() const { return text_; }

 private:
  int underflow() override {
    text_.clear();
    for (std::string_view piece; text_.empty() && !(piece = next_()).empty();) {
      for (const char c : piece) add(c);
    }
    if (text_.empty()) end_word();
    setg(text_.data(), text_.data(), text_.data() + text_.size());
    return text_.empty() ? traits_type::eof() : traits_type::to_int_type(text_.front());
  }

  void add(char c) {
    if (!in_string_ && (c == '-' || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z')) && word_.size() < 16) {
      word_ += c;
      return;
    }
    if (!word_.empty()) end_word();
    text_ += c;
    if (c == '"' && !escaped_) in_string_ = !in_string_;
    escaped_ = c == '\\' && !escaped_;
  }

  void end_word() {
    text_ += non_number(word_) ? '"' + word_ + '"' : word_;
    word_.clear();
  }

  const NextPiece& next_;
  std::string text_;
  std::string word_;
  bool in_string_ = false;
  bool escaped_ = false;
};

// The library's own callback parser takes quadratic time over long lists of objects.
class Builder : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit Builder(const FieldReader& read_element) : read_element_(read_element) {}
  ~Builder() override { clear_recursively(root_); }

  const nlohmann::json& root() const { return root_; }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t&) override { return false; }
  bool start_object(std::size_t) override { return open(nlohmann::json::object()); }
  bool start_array(std::size_t) override { return open(nlohmann::json::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    // Google Benchmark lets a counter be named like one of its own keys.
    if (open_.size() > 1 && is_gbench() && open_.back()->contains(name)) name.insert(0, counter_prefix);
    const auto [member, is_new] = open_.back()->emplace(name, nullptr);
    if (!is_new) throw BadDocument(fmt::format("the key \"{}\" appears twice{}", excerpt(name), where()));
    member_ = &*member;
    return true;
  }

  bool parse_error(std::size_t, const std::string&, const nlohmann::json::exception& error) override {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);  // the library's error number
    throw BadDocument("it is not valid JSON: " + excerpt(message, 240));
  }

 private:
  // The library's destructor allocates, which would end the process once memory has run out.
  static void clear_recursively(nlohmann::json& json) {
    if (!json.is_structured()) return;
    for (nlohmann::json& child : json) clear_recursively(child);
    json.clear();
  }

  bool is_gbench() const { return root_.contains("context") || root_.contains("benchmarks"); }

  std::string where() const { return root_.is_array() ? fmt::format(" in [{}]", elements_) : ""; }

  nlohmann::json& place(nlohmann::json value) {
    if (open_.empty()) return root_ = std::move(value);
    if (open_.back()->is_object()) return *member_ = std::move(value);
    // A comparison is held whole, so its lists of runs are counted as they grow.
    if (open_.size() == 2 && root_.is_object() && !is_gbench()) check_run_count(open_.back()->size() + 1);
    return open_.back()->emplace_back(std::move(value));
  }

  bool add(nlohmann::json value) {
    if (open_.size() == 1 && root_.is_array()) throw BadDocument(not_results);
    place(std::move(value));
    return true;
  }

  bool open(nlohmann::json container) {
    if (std::ssize(open_) == bounds::result_file_depth)
      throw BadDocument(fmt::format("it is nested deeper than {} levels{}", open_.size(), where()));
    open_.push_back(&place(std::move(container)));
    return true;
  }

  bool close() {
    open_.pop_back();
    if (open_.size() == 1 && root_.is_array()) {
      read_element_(Field(&root_.back(), fmt::format("[{}]", elements_++)));
      clear_recursively(root_);
    }
    return true;
  }

  const FieldReader& read_element_;
  nlohmann::json root_;
  std::vector<nlohmann::json*> open_;
  nlohmann::json* member_ = nullptr;
  std::size_t elements_ = 0;
};

// What tools write in place of JSON, known by its headings.
void refuse_other_formats(std::string_view start) {
  constexpr std::array<const char*, 3> known[] = {
      {"name,iterations,real_time", "Google Benchmark's CSV", "--benchmark_out_format=json"},
      {"CPU   Iterations", "Google Benchmark's table", "--benchmark_out=FILE --benchmark_out_format=json"},
      {"command,", "hyperfine's CSV", "--export-json"},
      {"\"Benchmark\"", "the CSV of benchrun or JMH", "-rf json"}};
  if (trimmed(start).find_first_of("[{") == 0) return;
  for (const auto& [heading, format, option] : known) {
    if (start.find(heading) != std::string_view::npos)
      throw BadDocument(
          fmt::format("it is {}, and only JSON is read; save the results with {}", format, option));
  }
}

}  // namespace

void check_run_count(std::size_t count) {
  if (count > bounds::runs) throw BadDocument(fmt::format("it holds more than {} runs", bounds::runs));
}

void read_json(const NextPiece& next, const FieldReader& read_element, const FieldReader& read_lone_object) {
  QuotedNonNumbers text(next);
  if (text.sgetc() == EOF) throw BadDocument("it is empty");
  refuse_other_formats(text.piece());
  std::istream in(&text);
  Builder builder(read_element);
  nlohmann::json::sax_parse(in, &builder);
  if (!builder.root().is_structured()) throw BadDocument(not_results);
  if (builder.root().is_object()) read_lone_object(Field(&builder.root(), ""));
}

}  // namespace benchrun::runner
