// Strings of `size` letters, and conversions between numbers and text.

#include <charconv>
#include <cstdio>
#include <functional>
#include <sstream>
#include <string>

#include "keys.hpp"

namespace {

struct Text {
  std::string letters;
  std::string equal;

  void setup(Keys& keys) {
    for (const std::uint32_t key : keys.draw()) letters += static_cast<char>('a' + key % 26);
    equal = letters;
  }
};

// Of one to ten digits.
struct Numbers {
  Cycle<std::uint32_t> values;
  Cycle<std::string> texts;
  char buffer[16] = {};

  void setup() {
    std::mt19937 random;
    values.fill([&random] {
      const auto shift = random() % 32;
      return static_cast<std::uint32_t>(random() >> shift);
    });
    texts.fill([this] { return std::to_string(values.next()); });
  }
};

}  // namespace

BENCHRUN_SUITE(Strings, suite) {
  suite.param("size", {12, 1000}).bytes(size_of_keys);

  suite.add("copy", [](Text& text) { return text.letters; });
  suite.add("equal", [](Text& text) { return text.letters == text.equal; });
  suite.add("hash", [](Text& text) { return std::hash<std::string>()(text.letters); });
  suite.add("findAbsent", [](Text& text) { return text.letters.find("needle"); });
  suite.add("appendLetters", [](Text& text) {
    std::string built;
    for (const char letter : text.letters) built += letter;
    return built;
  });
}

BENCHRUN_SUITE(Conversions, suite) {
  suite.add("toString", [](Numbers& numbers) { return std::to_string(numbers.values.next()); });
  suite.add("toChars", [](Numbers& numbers) {
    return std::to_chars(numbers.buffer, numbers.buffer + sizeof numbers.buffer, numbers.values.next()).ptr;
  });
  suite.add("snprintf", [](Numbers& numbers) {
    return std::snprintf(numbers.buffer, sizeof numbers.buffer, "%u", numbers.values.next());
  });
  suite.add("stringStream", [](Numbers& numbers) {
    std::ostringstream stream;
    stream << numbers.values.next();
    return stream.str();
  });
  suite.add("stoul", [](Numbers& numbers) { return std::stoul(numbers.texts.next()); });
  suite.add("fromChars", [](Numbers& numbers) {
    const std::string& text = numbers.texts.next();
    std::uint32_t value = 0;
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  });
}
