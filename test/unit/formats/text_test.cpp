#include <cmath>

#include "base/text.hpp"
#include "formats/formats.hpp"
#include "in_folder.hpp"
#include "os/text_file.hpp"

namespace benchrun::runner {
namespace {

using namespace std::string_literals;

TEST(ScoreText, NeverHidesAValue) {
  EXPECT_EQ(score_text(101951.4856), "101951.486");
  EXPECT_EQ(score_text(0), "0.000");
  EXPECT_EQ(score_text(0.0012345), "0.00123");
  EXPECT_EQ(score_text(-3.2e-7), "-3.20e-07");
  EXPECT_EQ(score_text(1e300), "1.00e+300");
  EXPECT_EQ(score_text(-HUGE_VAL), "-INF");
  EXPECT_EQ(score_text(NAN), "NaN");
}

TEST(ErrorText, IsZeroOnlyWhenTheErrorIs) {
  EXPECT_EQ(error_text(1e-9, 5), "0.001");
  EXPECT_EQ(error_text(0, 5), "0.000");
  EXPECT_EQ(error_text(1e-9, 2e-8), "1.00e-09");
  EXPECT_EQ(error_text(NAN, 5), "");
}

TEST(Printable, ShowsWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\n\x1b[2J\0\x7f"s), "a\\n\\x1b[2J\\x00\\x7f");
  EXPECT_EQ(printable("\xc2\x9b \xe2\x80\xa8"), "\\u009b \\u2028");
  EXPECT_EQ(printable("\xff \xc0\xaf \xed\xa0\x80 \xe6\x97"), "\\xff \\xc0\\xaf \\xed\\xa0\\x80 \\xe6\\x97");
  EXPECT_EQ(printable("µs 日本 🙂 a\\b"), "µs 日本 🙂 a\\b");
}

TEST(Utf8, ABadByteCostsNoOtherCharacter) {
  EXPECT_EQ(valid_utf8("\xe6z\xf0\x9f µ🙂\xc2"), "\uFFFDz\uFFFD\uFFFD µ🙂\uFFFD");
}

TEST(Utf8, MeasuresCellsAndNotBytes) {
  EXPECT_EQ(display_width("±e\u0301"), 2U);
  EXPECT_EQ(display_width("日本"), 4U);
}

TEST(Formats, AreFoundByNameOrExtensionInAnyCase) {
  EXPECT_EQ(format_named("JSON")->name, "json");
  EXPECT_EQ(format_for_path("out/A.Md")->name, "markdown");
  EXPECT_EQ(format_for_path("a.scsv")->name, "scsv");
  EXPECT_EQ(format_for_path("a.gbench.json")->name, "gbench");
  EXPECT_EQ(format_for_path("gbench.json")->name, "json");
  EXPECT_EQ(format_for_path("a.json/results"), nullptr);
  EXPECT_EQ(format_for_path("json"), nullptr);
  EXPECT_EQ(format_named("js"), nullptr);
}

TEST(TextFormat, UsesColourOnlyWhenAsked) {
  const std::vector results{Result{.id = {"a"}, .failure = Failure{"crashed"}}};
  for (const bool colour : {false, true}) {
    std::ostringstream out;
    format_named("text")->write_results(out, results, {colour});
    EXPECT_EQ(out.str().find("\x1b[31ma ") != std::string::npos, colour);
    EXPECT_EQ(out.str().find('\x1b') != std::string::npos, colour);
  }
}

using TextFile = InFolder;

TEST_F(TextFile, Utf16NeedsAByteOrderMark) {
  for (const std::string& bytes : {"1µ"s, "\ufeff1µ"s, "\xff\xfe\x31\0\xb5\0"s, "\xfe\xff\0\x31\0\xb5"s}) {
    EXPECT_EQ(read_text_file(save("file", bytes), 100), "1µ");
  }
  EXPECT_EQ(read_text_file(save("file", ""), 100), "");
  EXPECT_EQ(read_text_file(save("file", "\xff\xfe"), 100), "");
  EXPECT_TRUE(refuses([&] { read_text_file(save("file", "1\0\xb5\0"s), 9); }, "not a text file in UTF-8"));
}

TEST_F(TextFile, KeepsCharactersThatStraddleTwoReads) {
  std::string narrow;
  std::string wide = "\xff\xfe";
  for (int i = 0; i < 50'000; ++i) {
    narrow += "🙂日";
    wide += "\x3d\xd8\x42\xde\xe5\x65";
  }
  EXPECT_TRUE(read_text_file(save("file", narrow), 1 << 20) == narrow);
  EXPECT_TRUE(read_text_file(save("file", wide), 1 << 20) == narrow);
}

TEST_F(TextFile, RefusesWithTheCause) {
  EXPECT_TRUE(refuses([&] { read_text_file(path("absent"), 9); }, "absent': No such file"));
  EXPECT_TRUE(refuses([&] { read_text_file(path(""), 9); }, "Is a directory"));
  EXPECT_TRUE(refuses([&] { read_text_file("/dev/zero", 1 << 20); }, "not a text file"));
  EXPECT_TRUE(refuses([&] { read_text_file(save("file", std::string(2 << 20, 'x')), 1 << 20); },
                      "larger than 1 MiB"));
  EXPECT_TRUE(refuses([&] { read_text_file(save("file", "\xff\xfex"), 9); }, "byte 3 is not valid UTF-16"));
  EXPECT_TRUE(refuses([&] { read_text_file(save("file", "\xff\xfexx\x01\xdcxx"), 9); },
                      "byte 5 is not valid UTF-16"));
}

}  // namespace
}  // namespace benchrun::runner
