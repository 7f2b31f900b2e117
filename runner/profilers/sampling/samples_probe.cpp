// Samples travel as fields that each end in a zero byte: the counts, the files, and then for each stack its
// weight, its depth and a file's index and an address for each frame, the innermost first.
#include "profilers/sampling/samples.hpp"

#include "os/loaded_files.hpp"

namespace benchrun::runner {
namespace {

struct Segment {
  std::string file;
  std::uintptr_t bias, start, end;
};

// The last one holds every address.
std::vector<Segment> code_segments() {
  std::vector<Segment> segments{{std::string(kernel_name), kernel_mark, kernel_mark, kernel_mark + 1},
                                {"[truncated]", truncated_mark, truncated_mark, truncated_mark + 1},
                                {"[thread]", thread_mark, thread_mark, thread_mark + 1}};
  for_each_loaded_file([&](const char* given, std::uintptr_t bias, ProgramHeaders headers) {
    char path[PATH_MAX];
    const std::string name = realpath(*given != '\0' ? given : "/proc/self/exe", path) != nullptr
                                 ? path
                                 : "[" + std::string(given) + "]";
    for (const auto& header : headers) {
      if (header.p_type == PT_LOAD && (header.p_flags & PF_X) != 0)
        segments.push_back({name, bias, bias + header.p_vaddr, bias + header.p_vaddr + header.p_memsz});
    }
  });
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

std::string encode_samples(const CallTree& tree, const Unsampled& unsampled) {
  const std::vector<Segment> segments = code_segments();
  std::string out;
  for (const std::uint64_t count : {tree.samples, tree.squared_weights, tree.lost}) put(out, count);
  for (const double periods : {unsampled.threads, unsampled.children})
    put(out, static_cast<std::uint64_t>(periods));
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

}  // namespace benchrun::runner
