#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "base/error.hpp"

namespace benchrun::runner {

// A test with an empty folder of its own.
class InFolder : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(folder_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

  std::string save(const std::string& name, const std::string& bytes) const {
    std::filesystem::remove(path(name));  // truncating would make ext4 write the file out
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  std::string load(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(path(name), std::ios::binary).rdbuf();
    return bytes.str();
  }

  std::ptrdiff_t files() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::string folder_ = testing::TempDir() + "benchrun-test-XXXXXX";
};

template <typename Action>
testing::AssertionResult refuses(const Action& action, const std::string& cause) {
  try {
    action();
  } catch (const InputError& error) {
    const std::string message = error.what();
    return testing::AssertionResult(message.find(cause) != std::string::npos) << message;
  }
  return testing::AssertionFailure() << "nothing was refused";
}

}  // namespace benchrun::runner
