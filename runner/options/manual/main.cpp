// Runs during the build: benchrun-manual KIND FILE
#include <iostream>

#include "options/manual/manual.hpp"

int main(int argc, char** argv) {
  using namespace benchrun::runner;
  const std::map<std::string_view, std::string (*)()> writers{
      {"man", man_page}, {"bash", bash_completion}, {"zsh", zsh_completion}, {"fish", fish_completion}};
  if (argc != 3 || !writers.contains(argv[1])) {
    std::cerr << "usage: benchrun-manual man|bash|zsh|fish FILE\n";
    return 2;
  }
  if (std::ofstream(argv[2]) << writers.at(argv[1])() << std::flush) return 0;
  std::cerr << "cannot write " << argv[2] << "\n";
  return 1;
}
