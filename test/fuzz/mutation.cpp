#include "mutation.hpp"

#include <algorithm>

namespace benchrun::runner::fuzz {
namespace {

// Bytes at random mostly break the syntax; a whole value swapped for another gets through to what lies
// behind.
void replace_value(std::string& input, std::size_t at, const std::string& word) {
  constexpr std::string_view delimiters = " \n,:=[]{}";
  std::size_t start = 0;
  std::size_t end = at;
  do {
    start = std::min(input.find_first_not_of(delimiters, end), input.size());
    end = std::min(input.find_first_of(delimiters, start), input.size());
  } while (end < input.size() && input[end] == ':');  // a key
  input.replace(start, end - start, word);
}

}  // namespace

void mutate(std::string& input, const std::vector<std::string>& words, stats::Random& random) {
  const std::size_t at = random.below(input.size() + 1);
  const std::size_t length = 1 + random.below(random.below(4) == 0 ? 200 : 4);
  const std::string& word = words[random.below(words.size())];
  switch (random.below(8)) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random.next()));
      break;
    case 1:
      input.erase(at, length);
      break;
    case 2:
      input.insert(at, input.substr(random.below(input.size() + 1), length));
      break;
    case 3:
      input.insert(at, word);
      break;
    case 4:
      input.replace(at, word.size(), word);
      break;
    default:
      const std::size_t boundary = input.find_last_of(" \n,=[", at);
      replace_value(input, boundary == std::string::npos ? 0 : boundary, word);
  }
}

}  // namespace benchrun::runner::fuzz
