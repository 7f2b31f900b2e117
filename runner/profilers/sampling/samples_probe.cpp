// Samples travel as fields that each end in a zero byte: the counts, the files, and then for each stack its
// weight, its depth and a file's index and an address for each frame, the innermost first.
#include "profilers/sampling/samples.hpp"

#include <link.h>
#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstdlib>

#include "model/text.hpp"

namespace benchrun::runner {
namespace {

struct Segment {
  std::string file;
  std::uintptr_t bias, start, end;
};

// The last one holds every address.
std::vector<Segment> code_segments() {
  std::vector<Segment> segments{{std::string(kernel_name), kernel_mark, kernel_mark, kernel_mark + 1},
                                {"[truncated]", truncated_mark, truncated_mark, truncated_mark + 1}};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* list) {
        char path[PATH_MAX];
        const std::string name =
            realpath(file->dlpi_name, path) != nullptr ? path : "[" + std::string(file->dlpi_name) + "]";
        for (const auto& header : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          if (header.p_type != PT_LOAD || (header.p_flags & PF_X) == 0) continue;
          const std::uintptr_t start = file->dlpi_addr + header.p_vaddr;
          static_cast<std::vector<Segment>*>(list)->push_back(
              {name, file->dlpi_addr, start, start + header.p_memsz});
        }
        return 0;
      },
      &segments);
  segments.push_back({"[unknown]", 0, 0, UINTPTR_MAX});
  return segments;
}

void put(std::string& out, const std::string& text) { out.append(text.c_str(), text.size() + 1); }
void put(std::string& out, std::uint64_t number) { put(out, std::to_string(number)); }

}  // namespace

std::string stamp_of_file(const std::string& path) {
  struct stat facts {};
  if (!path.starts_with('/') || stat(path.c_str(), &facts) != 0) return {};
  return std::to_string(facts.st_size) + " " + std::to_string(facts.st_mtim.tv_sec) + " " +
         std::to_string(facts.st_mtim.tv_nsec);
}

std::string encode_samples(const CallTree& tree) {
  const std::vector<Segment> segments = code_segments();
  std::string out;
  put(out, tree.samples());
  put(out, tree.squared_weights());
  put(out, tree.lost());
  put(out, segments.size());
  for (const Segment& segment : segments) {
    put(out, segment.file);
    put(out, stamp_of_file(segment.file));
  }
  for (const CallTree::Node& leaf : tree.nodes()) {
    if (leaf.weight == 0) continue;
    std::vector<std::uintptr_t> stack{leaf.address};
    for (auto node = leaf.caller; node != CallTree::root; node = tree.nodes()[node].caller) {
      stack.push_back(tree.nodes()[node].address);
    }
    put(out, leaf.weight);
    put(out, stack.size());
    for (const std::uintptr_t address : stack) {
      const auto segment = std::find_if(segments.begin(), segments.end() - 1, [address](const Segment& code) {
        return address >= code.start && address < code.end;
      });
      put(out, segment - segments.begin());
      put(out, address - segment->bias);
    }
  }
  return out;
}

void Samples::add_fork(std::string_view encoded) {
  const std::vector<std::string> fields = split(encoded, '\0');
  std::size_t next = 0;
  const auto number = [&] { return std::stoull(fields.at(next++)); };
  count += number();
  squared_weights += number();
  lost += number();
  std::vector<std::string> files;
  for (auto left = number(); left > 0; --left) {
    files.push_back(fields.at(next++));
    const std::string& stamp = fields.at(next++);
    std::string& known = stamps.try_emplace(files.back(), stamp).first->second;
    if (known != stamp) known.clear();
  }
  while (next + 1 < fields.size()) {
    const std::uint64_t stack_weight = number();
    std::vector<Frame> stack;
    for (auto left = number(); left > 0; --left) stack.push_back({files.at(number()), number()});
    std::reverse(stack.begin(), stack.end());
    stacks[stack] += stack_weight;
    weight += stack_weight;
  }
}

std::string Samples::summary() const {
  if (count == 0)
    return "No samples: the timed calls used too little CPU time. Measure for longer, with -r or -i.\n";
  // Two standard errors of a share of one half, which is the least certain. Unequal weights widen it.
  const auto points = std::lround(std::ceil(100 * std::sqrt(squared_weights) / static_cast<double>(weight)));
  std::string text = std::to_string(count) +
                     " samples of CPU time in timed calls; shares are good to about " +
                     std::to_string(points) + (points == 1 ? " point.\n" : " points.\n");
  if (lost != 0)
    text += std::to_string(lost) + " more were lost, since there were too many different stacks.\n";
  return text;
}

}  // namespace benchrun::runner
