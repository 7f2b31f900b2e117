#include "formats/read/input_text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text_values.hpp"
#include "base/utf8.hpp"

namespace benchrun::runner {
namespace {

constexpr std::size_t piece_bytes = std::size_t{1} << 16;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

std::string size_text(std::size_t bytes) {
  for (const char* unit : {"bytes", "KiB", "MiB"}) {
    if (bytes % 1024 != 0) return fmt::format("{} {}", bytes, unit);
    bytes /= 1024;
  }
  return fmt::format("{} GiB", bytes);
}

}  // namespace

InputText::InputText(const std::string& path, std::size_t max_bytes)
    : path_(path), max_bytes_(max_bytes), file_(open(path.c_str(), O_RDONLY | O_NOCTTY | O_CLOEXEC)) {
  struct stat facts {};
  if (file_.get() < 0 || fstat(file_.get(), &facts) < 0) refuse(std::strerror(errno));
  if (S_ISREG(facts.st_mode)) check_size(facts.st_size);

  while (!at_end_ && undecoded_.size() < utf8::longest_sequence) read_more();
  // Without a mark, UTF-16 shows in the zero half of its first character.
  const bool two_bytes = undecoded_.size() >= 2;
  if (undecoded_.starts_with("\xFF\xFE") || (two_bytes && undecoded_[1] == 0)) {
    encoding_ = Encoding::utf16_little;
  } else if (undecoded_.starts_with("\xFE\xFF") || (two_bytes && undecoded_[0] == 0)) {
    encoding_ = Encoding::utf16_big;
  }
  sgetc();
  if (decoded_.starts_with(byte_order_mark)) gbump(byte_order_mark.size());
}

int InputText::underflow() {
  decoded_.clear();
  while (decoded_.empty() && !(at_end_ && undecoded_.empty())) {
    if (!at_end_ && undecoded_.size() < utf8::longest_sequence) read_more();
    std::string_view bytes = undecoded_;
    // A character may go on in the next piece.
    while (bytes.size() >= (at_end_ ? 1 : utf8::longest_sequence)) {
      encoding_ == Encoding::utf8 ? decode_utf8(bytes) : decode_utf16(bytes);
    }
    undecoded_.erase(0, undecoded_.size() - bytes.size());
  }
  if (decoded_.find('\0') != std::string::npos) refuse("it is not a text file");
  setg(decoded_.data(), decoded_.data(), decoded_.data() + decoded_.size());
  return decoded_.empty() ? traits_type::eof() : traits_type::to_int_type(decoded_.front());
}

void InputText::read_more() {
  const std::size_t kept = undecoded_.size();
  undecoded_.resize(kept + piece_bytes);
  ssize_t count = 0;
  while ((count = read(file_.get(), &undecoded_[kept], piece_bytes)) < 0) {
    if (errno != EINTR) refuse(std::strerror(errno));
  }
  undecoded_.resize(kept + count);
  at_end_ = count == 0;
  bytes_read_ += count;
  check_size(bytes_read_);
}

void InputText::decode_utf8(std::string_view& bytes) {
  const std::size_t ascii =
      std::find_if(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte >= 0x80; }) -
      bytes.begin();
  if (ascii == 0) {
    utf8::append(decoded_, utf8::take(bytes).code);
  } else {
    decoded_ += bytes.substr(0, ascii);
    bytes.remove_prefix(ascii);
  }
}

void InputText::decode_utf16(std::string_view& bytes) {
  const auto next_unit = [&]() -> char32_t {
    if (bytes.size() < 2) refuse("it ends in the middle of a UTF-16 character");
    const auto first = static_cast<unsigned char>(bytes[0]);
    const auto second = static_cast<unsigned char>(bytes[1]);
    bytes.remove_prefix(2);
    return encoding_ == Encoding::utf16_little ? second << 8 | first : first << 8 | second;
  };
  char32_t code = next_unit();
  if (code >= 0xD800 && code <= 0xDFFF) {
    const char32_t low = next_unit();
    if (code >= 0xDC00 || low < 0xDC00 || low > 0xDFFF) refuse("it is not a text file");
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  utf8::append(decoded_, code);
}

void InputText::check_size(std::size_t bytes) const {
  if (bytes > max_bytes_) refuse("it is larger than " + size_text(max_bytes_));
}

void InputText::refuse(const std::string& cause) const { refuse_file(path_, cause); }

std::string read_text_file(const std::string& path, std::size_t max_bytes) {
  InputText input(path, max_bytes);
  std::string text;
  for (int byte = input.sbumpc(); byte != EOF; byte = input.sbumpc()) text += static_cast<char>(byte);
  return text;
}

void refuse_file(const std::string& path, const std::string& cause) {
  throw InputError(printable("cannot read '" + path + "': " + cause));
}

}  // namespace benchrun::runner
