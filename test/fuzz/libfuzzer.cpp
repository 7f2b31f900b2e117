// fuzzer --target=NAME [--seeds=FOLDER] [libFuzzer's arguments]. libFuzzer passes over options with two
// dashes.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>

#include "mutation.hpp"
#include "target.hpp"

namespace {

using namespace benchrun::runner;

fuzz::Target target;

std::string option(std::span<char*> arguments, std::string_view prefix) {
  for (const std::string_view argument : arguments) {
    if (argument.starts_with(prefix)) return std::string(argument.substr(prefix.size()));
  }
  return "";
}

fuzz::Target target_named(const std::string& name) {
  std::string names;
  for (const fuzz::Target& known : fuzz::all_targets()) {
    if (known.name == name) return known;
    names += " " + known.name;
  }
  std::fprintf(stderr, "--target= takes one of:%s\n", names.c_str());
  std::exit(2);
}

}  // namespace

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t most);

int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::span<char*> arguments(*argv, *argc);
  target = target_named(option(arguments, "--target="));
  const std::string folder = option(arguments, "--seeds=");
  for (std::size_t i = 0; !folder.empty() && i < target.seeds.size(); ++i) {
    std::ofstream(folder + "/seed-" + std::to_string(i), std::ios::binary) << target.seeds[i];
  }
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed) {
  stats::Random random(seed);
  if (random.below(2) == 0) return LLVMFuzzerMutate(data, size, most);
  std::string input(data, data + size);
  fuzz::mutate(input, target.words, random);
  return input.copy(reinterpret_cast<char*>(data), most);
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  target.check({reinterpret_cast<const char*>(data), size});
  return 0;
}

}  // extern "C"
