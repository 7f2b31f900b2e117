#pragma once

#include <cstddef>
#include <streambuf>
#include <string>
#include <string_view>

#include "os/descriptor.hpp"

namespace benchrun::runner {

// A text file as people save it, read piece by piece as UTF-8 with no byte-order mark. It may be UTF-8 or
// UTF-16; a byte that is not valid UTF-8 is taken as Latin-1. Line ends are left as they are.
// Throws InputError for a file that cannot be read, is larger than `max_bytes`, or is not text.
class InputText : public std::streambuf {
 public:
  InputText(const std::string& path, std::size_t max_bytes);

 private:
  enum class Encoding { utf8, utf16_little, utf16_big };

  int underflow() override;
  void read_more();
  void decode_utf8(std::string_view& bytes);
  void decode_utf16(std::string_view& bytes);
  void check_size(std::size_t bytes) const;
  [[noreturn]] void refuse(const std::string& cause) const;

  std::string path_;
  std::size_t max_bytes_;
  std::size_t bytes_read_ = 0;
  bool at_end_ = false;
  Encoding encoding_ = Encoding::utf8;
  std::string undecoded_;
  std::string decoded_;
  Descriptor file_;
};

// The whole of an InputText.
std::string read_text_file(const std::string& path, std::size_t max_bytes);

// Throws the InputError "cannot read 'path': cause".
[[noreturn]] void refuse_file(const std::string& path, const std::string& cause);

}  // namespace benchrun::runner
