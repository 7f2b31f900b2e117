#include <algorithm>

#include "analysis/merge.hpp"
#include "analysis/recompute.hpp"
#include "formats/formats.hpp"
#include "formats/read_results.hpp"
#include "in_folder.hpp"
#include "random_results.hpp"

namespace benchrun::runner {
namespace {

using ResultFiles = InFolder;
using Results = std::vector<Result>;

std::string rendered(const Format& format, const ResultFile& file) {
  std::ostringstream out;
  if (const auto* results = std::get_if<Results>(&file)) {
    format.write_results(out, *results, {});
  } else if (format.write_comparison != nullptr) {
    format.write_comparison(out, std::get<ComparisonReport>(file), {});
  }
  return out.str();
}

std::string as_json(const ResultFile& file) { return rendered(*format_named("json"), file); }

ResultFile random_file(RandomResults& random) {
  return random.below(3) > 0 ? ResultFile(random.results()) : random.report();
}

// Bytes at random mostly break the syntax; a swapped value gets through to the checks behind it.
void mutate(std::string& text, RandomResults& random) {
  static constexpr std::array values{
      "null", "-1",   "0",    "1e308",   "1e999",      "0.5",     "18446744073709551615", "[]", "[[]]",
      "{}",   "true", "\"\"", "\"NaN\"", "\"sample\"", "\"\xff\""};
  const std::size_t at = random.below(text.size());
  const std::size_t colon = text.find("\": ", at);
  const std::size_t end = text.find(",\n", colon);
  const int kind = random.below(8);
  if (kind == 0) {
    text[at] = static_cast<char>(random.below(256));
  } else if (kind == 1) {
    text.erase(at + 1, random.below(200));
  } else if (kind == 2 && end != std::string::npos) {
    text.insert(colon, "x");
  } else if (end != std::string::npos) {
    text.replace(colon + 3, end - colon - 3, values[random.below(values.size())]);
  }
}

TEST_F(ResultFiles, ReadBackAsTheyWereWritten) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    RandomResults random(seed);
    const ResultFile written = random_file(random);
    ResultFile read = read_result_file(save("file", as_json(written)));
    if (auto* results = std::get_if<Results>(&read)) {
      for (std::size_t i = 0; i < results->size(); ++i) {
        (*results)[i].primary.count = std::get<Results>(written).at(i).primary.count;  // not in the file
      }
    }
    // The other formats would show a member that both the writer and the reader forgot.
    for (const Format& format : all_formats()) {
      ASSERT_EQ(rendered(format, read), rendered(format, written)) << format.name << ", seed " << seed;
    }
  }
}

TEST_F(ResultFiles, AreRefusedOrFullyUsableWhenDamaged) {
  int refused = 0;
  constexpr int trials = 3000;
  for (std::uint64_t seed = 0; seed < trials; ++seed) {
    RandomResults random(seed);
    std::string text = as_json(random_file(random));
    for (int count = 1 + random.below(3); count > 0; --count) mutate(text, random);
    ResultFile file;
    try {
      file = read_result_file(save("file", text));
    } catch (const InputError&) {
      ++refused;
      continue;
    }
    if (auto* results = std::get_if<Results>(&file)) {
      std::for_each(results->begin(), results->end(), recompute_primary);
      file = merge_results({{"file", *results}}).results;
    } else {
      file = merge_comparisons({{"file", std::get<ComparisonReport>(file)}}).report;
    }
    for (const Format& format : all_formats()) rendered(format, file);
    ASSERT_EQ(rendered(*format_named("text"), file).find('\x1b'), std::string::npos) << "seed " << seed;
    ASSERT_NO_THROW(read_result_file(save("file", as_json(file)))) << "seed " << seed;
  }
  EXPECT_GT(refused, trials / 10);
  EXPECT_LT(refused, trials - trials / 10);
}

TEST_F(ResultFiles, ReplaceInvalidBytesWithoutRepeatingAKey) {
  Result result{.id = {"a\xff", {{"\xfe", "1"}, {"\xff", "2"}}}};
  result.secondary["\xfe"] = result.secondary["\xff"] = {};
  const ResultFile read = read_result_file(save("file", as_json(Results{result})));
  EXPECT_EQ(std::get<Results>(read).at(0).id.name, "a\uFFFD");
  for (const Format& format : all_formats()) {
    EXPECT_EQ(rendered(format, Results{result}).find_first_of("\xfe\xff"), std::string::npos) << format.name;
  }
}

}  // namespace
}  // namespace benchrun::runner
