#include "formats/flame_graph.hpp"
#include "profilers/profiler.hpp"
#include "stats/sample.hpp"

namespace benchrun::runner {
namespace {

// Printable function names, the outermost first, with the stack's weight.
using NamedStacks = std::map<std::vector<std::string>, std::uint64_t>;

NamedStacks name_stacks(const Samples& samples) {
  Symbols symbols(samples);
  NamedStacks stacks;
  for (const auto& [frames, weight] : samples.stacks) {
    std::vector<std::string> names;
    for (const Frame& frame : frames) {
      for (const std::string& name : symbols.at(frame).functions) {
        const bool repeats_placeholder = name.starts_with('[') && !names.empty() && names.back() == name;
        if (!repeats_placeholder) names.push_back(name);
      }
    }
    stacks[names] += weight;
  }
  return stacks;
}

std::string hot_functions(const NamedStacks& stacks, const Samples& samples, std::size_t top) {
  std::map<std::string, std::uint64_t> self;
  std::map<std::string, std::uint64_t> total;
  for (const auto& [names, weight] : stacks) {
    self[names.back()] += weight;
    for (const std::string& name : std::set(names.begin(), names.end())) total[name] += weight;
  }
  std::string text = "\n  Self   Total  Function\n";
  for (const auto& [name, weight] : heaviest(self, top)) {
    text += fmt::format("{:5.1f}%  {:5.1f}%  {}\n", samples.percent(weight), samples.percent(total[name]),
                        shortened(name));
  }
  return text;
}

std::string hot_stacks(const NamedStacks& stacks, const Samples& samples, std::size_t top,
                       std::size_t lines) {
  NamedStacks tips;
  for (const auto& [names, weight] : stacks) {
    tips[{names.rbegin(), names.rbegin() + static_cast<long>(std::min(lines, names.size()))}] += weight;
  }
  std::string text = "\n Share  Stack\n";
  for (const auto& [names, weight] : heaviest(tips, top)) {
    text += fmt::format("{:5.1f}%  {}\n", samples.percent(weight), shortened(names.front()));
    for (std::size_t i = 1; i < names.size(); ++i)
      text += fmt::format("{:10}from {}\n", "", shortened(names[i]));
  }
  return text;
}

// "outer;inner 12" on each line, as flame graph tools read it.
void write_folded(std::ostream& out, const NamedStacks& stacks) {
  for (const auto& [names, weight] : stacks) {
    std::vector<std::string> frames = names;
    for (std::string& name : frames) std::replace(name.begin(), name.end(), ';', ',');
    out << fmt::format("{} {}\n", fmt::join(frames, ";"), weight);
  }
}

// Grey for what is no function; otherwise a warm colour that is the same wherever the name appears.
std::string colour_of(const std::string& name) {
  if (name.starts_with('[')) return "hsl(210,20%,82%)";
  const std::size_t hash = std::hash<std::string>()(name);
  return fmt::format("hsl({},85%,{}%)", 8 + hash % 42, 64 + hash / 42 % 12);
}

void write_flame_graph(std::ostream& out, const std::string& title, const NamedStacks& stacks) {
  TimedStacks weights;
  double total = 0;
  for (const auto& [names, weight] : stacks)
    total += weights[{names.begin(), names.end()}][0] = static_cast<double>(weight);
  const std::vector<CallNode> nodes = call_nodes(weights);
  const FlameGraph graph = draw_flames(nodes, 0, total, [&](std::size_t i) {
    const std::string& name = nodes[i].name;
    const std::string share = fmt::format(" ({:.1f}%)", 100 * nodes[i].base_ns / total);
    return FlameBox{without_template_arguments(name) + share, name + share, colour_of(name)};
  });
  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<svg xmlns="http://www.w3.org/2000/svg" width="1200" height="{0}" style="background:white">
<title>{1}</title>
<style>text{{font:12px monospace}} rect{{stroke:white}} svg:hover > rect{{stroke:black}}</style>
<text x="10" y="24" style="font:bold 15px sans-serif">{1}</text>
<svg x="10" y="40" width="1180">
{2}</svg>
</svg>
)",
                     graph.height + 50, markup_text(title), graph.svg);
}

// Safe in any folder and shell. The hash keeps apart runs whose names read the same afterwards.
std::string file_stem(const RunId& id) {
  constexpr std::size_t longest = 100;
  std::string stem;
  for (const char c : to_text(id)) {
    const bool plain = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    if (plain || (!stem.empty() && stem.back() != '-')) stem += plain ? c : '-';
  }
  return fmt::format("{}{:012x}", stem.substr(0, longest), stats::derive_seed(0, key_of(id), 0) >> 16);
}

std::string stack_report(const Samples& samples, const ProfilerChoice& choice, const RunId& id) {
  const NamedStacks stacks = name_stacks(samples);
  const std::size_t top = std::stoul(option_of(choice, "top"));
  std::string text = hot_functions(stacks, samples, top) +
                     hot_stacks(stacks, samples, top, std::stoul(option_of(choice, "lines")));
  const fs::path folder = option_of(choice, "dir");
  if (folder.empty()) return text;

  const std::string path = folder / file_stem(id);
  write_file(path + ".folded", [&](std::ostream& out) { write_folded(out, stacks); });
  write_file(path + ".svg",
             [&](std::ostream& out) { write_flame_graph(out, printable(to_text(id)), stacks); });
  return text + fmt::format("\nFlame graph:   {0}.svg\nFolded stacks: {0}.folded\n", printable(path));
}

struct Instruction {
  std::uint64_t address = 0;
  std::string text;
};

// Throws InputError if it cannot be run, or fails.
std::string run_objdump(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "objdump");
  HelperOutcome done;
  try {
    // With that variable, objdump may fetch debug information from the network.
    done =
        run_helper({.command = arguments, .variables = {{"DEBUGINFOD_URLS", ""}}, .stops_on_signal = false});
  } catch (const InputError& error) {
    throw InputError(fmt::format("cannot run objdump: {}; install binutils", error.what()));
  }
  if (done.status != 0) throw InputError("objdump failed: " + split(trimmed(done.errors), '\n').back());
  return done.output;
}

// `file` is an absolute path, and an instruction begins at `start`.
std::vector<Instruction> disassemble(const std::string& file, std::uint64_t start, std::uint64_t end,
                                     bool intel) {
  std::vector<std::string> arguments{"--disassemble",
                                     "--demangle",
                                     "--no-show-raw-insn",
                                     fmt::format("--start-address={:#x}", start),
                                     fmt::format("--stop-address={:#x}", end),
                                     file};
  if (intel) arguments.emplace_back("-Mintel");

  std::vector<Instruction> code;
  for (const std::string& padded : split(run_objdump(arguments), '\n')) {
    const std::string_view line = trimmed(padded);
    Instruction instruction;
    const auto [rest, error] =
        std::from_chars(line.data(), line.data() + line.size(), instruction.address, 16);
    if (error != std::errc() || *rest != ':') continue;
    instruction.text = trimmed(line.substr(rest + 1 - line.data()));
    std::replace(instruction.text.begin(), instruction.text.end(), '\t', ' ');
    code.push_back(std::move(instruction));
  }
  return code;
}

constexpr std::uint64_t widest_gap = 256;
constexpr std::uint64_t longest_instruction = 15;
constexpr double least_percent = 2;

// Sampled instructions that lie close together in one function.
struct Region {
  std::string file;
  const Place* place;
  std::map<std::uint64_t, std::uint64_t> weights;  // by address

  std::uint64_t first() const { return weights.begin()->first; }
  std::uint64_t last() const { return weights.rbegin()->first; }
};

std::vector<Region> find_regions(const Samples& samples, Symbols& symbols) {
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> by_file;
  for (const auto& [frames, weight] : samples.stacks)
    by_file[frames.back().file][frames.back().address] += weight;

  std::vector<Region> regions;
  for (const auto& [file, weights] : by_file) {
    for (const auto& [address, weight] : weights) {
      const Place& place = symbols.at({file, address});
      const bool continues = !regions.empty() && regions.back().file == file &&
                             regions.back().place->function_start == place.function_start &&
                             address - regions.back().last() <= widest_gap;
      if (!continues) regions.push_back({file, &place});
      regions.back().weights[address] = weight;
    }
  }
  return regions;
}

// A jump within the function needs only its address, not the function's name again.
std::string tidied(const std::string& text) {
  const std::size_t name = text.find(" <");
  const bool inside = name != std::string::npos && text.find("+0x", name) != std::string::npos;
  if (name == std::string::npos || inside) return printable(text.substr(0, name));
  return text.substr(0, name) + " <" + shortened(printable(text.substr(name + 2, text.size() - name - 3))) +
         ">";
}

std::string listing(const Region& region, const Samples& samples, Symbols& symbols,
                    const ProfilerChoice& choice) {
  const long margin = std::stol(option_of(choice, "margin"));
  const std::vector<Instruction> code =
      disassemble(region.file, region.place->function_start.value_or(region.first()),
                  region.last() + (margin + 1) * longest_instruction, option_of(choice, "intel") == "true");
  const auto index_of = [&code](std::uint64_t address) {
    return std::ranges::lower_bound(code, address, {}, &Instruction::address) - code.begin();
  };
  const long end = std::min(index_of(region.last()) + margin + 1, static_cast<long>(code.size()));

  std::string text;
  std::string source;
  for (long i = std::max(0L, index_of(region.first()) - margin); i < end; ++i) {
    const Place& place = symbols.at({region.file, code[i].address});
    if (place.function_start != region.place->function_start) break;
    const auto hit = region.weights.find(code[i].address);
    const std::string share =
        hit == region.weights.end() ? "" : fmt::format("{:.1f}%", samples.percent(hit->second));
    const std::string line = fmt::format("{:>6}  {:6x}  {}", share, code[i].address, tidied(code[i].text));
    const bool new_source = !place.source.empty() && place.source != source;
    text += new_source ? fmt::format("{:<60}  ; {}\n", line, place.source) : line + "\n";
    source = place.source;
  }
  return text;
}

std::string asm_report(const Samples& samples, const ProfilerChoice& choice) {
  Symbols symbols(samples);
  const std::vector<Region> regions = find_regions(samples, symbols);
  std::map<std::size_t, std::uint64_t> weights;
  for (std::size_t i = 0; i < regions.size(); ++i) {
    for (const auto& [address, weight] : regions[i].weights) weights[i] += weight;
  }

  std::string text;
  std::uint64_t rest = samples.weight;
  for (const auto& [index, weight] : heaviest(weights, std::stoul(option_of(choice, "top")))) {
    if (samples.percent(weight) < least_percent && !text.empty()) break;
    const Region& region = regions[index];
    text +=
        fmt::format("\n{:.1f}% in {}\n", samples.percent(weight), shortened(region.place->functions.front()));
    text += symbols.can_read(region.file) ? listing(region, samples, symbols, choice)
                                          : "        There is no file to read this code from.\n";
    rest -= weight;
  }
  return rest == 0 ? text : text + fmt::format("\n{:.1f}% elsewhere\n", samples.percent(rest));
}

class SampledRun final : public RunProfile {
 public:
  explicit SampledRun(ProfilerChoice choice) : choice_(std::move(choice)) {}

  void add_fork(std::string_view probe_bytes) override { samples_.add_fork(probe_bytes); }

  void finish(Result& result) override {
    const auto warn = [&](const std::string& cause, const char* advice) {
      result.warnings.push_back(
          {"profile-incomplete", fmt::format("-prof {}: {}\n{}", choice_.name, cause, advice)});
    };
    std::string report = samples_.summary();
    if (const std::string unseen = samples_.blind_spot(); !unseen.empty())
      warn(unseen, "The profile's shares are of the rest. -prof rusage gives the total.");
    // The scores are still to be saved, so nothing may escape.
    try {
      if (samples_.count != 0)
        report += choice_.name == "stack" ? stack_report(samples_, choice_, result.id)
                                          : asm_report(samples_, choice_);
    } catch (const std::exception& error) {
      warn(error.what(), "The scores are not affected. Remove the cause and run it again.");
    }
    result.profiles.emplace_back(choice_.name, report);
  }

 private:
  ProfilerChoice choice_;
  Samples samples_;
};

}  // namespace

void check_sampling(const ProfilerChoice& choice) {
  if (choice.name == "asm") {
#ifndef __x86_64__
    if (option_of(choice, "intel") == "true") throw InputError("Intel syntax is for x86-64 only");
#endif
    run_objdump({"--version"});
  } else if (const std::string& folder = option_of(choice, "dir"); !folder.empty()) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw InputError(fmt::format("cannot make the folder '{}': {}", folder, error.message()));
    check_writable(folder + "/stacks.svg");
  }
}

std::unique_ptr<RunProfile> begin_sampled_run(const ProfilerChoice& choice) {
  return std::make_unique<SampledRun>(choice);
}

}  // namespace benchrun::runner
