#pragma once

#include "model/comparison.hpp"
#include "reach/file_difference.hpp"
#include "reach/source_files.hpp"

namespace benchrun::runner::reach {

// Instructions of one function, of which it is enough to know that any has run.
struct Trap {
  std::uint32_t part = no_part;
  bool is_change = true;  // otherwise it could only lead to one
  std::vector<Address> instructions;
  std::set<ChangedFunction*> functions;  // as the author knows them
};

// Past so many instructions, a function is named by its symbol, whatever was inlined into it.
inline constexpr std::size_t most_lookups = 100'000;

// A function of the author's, wherever its code has ended up.
struct Written {
  std::string name;
  std::string file;
  int first_line = 0;  // Clang does not give it
  std::set<int> lines;
  bool has_sources = false;  // a file of its own on each side
  bool is_edited = false;
};

// The outermost first, each with its line.
using Stack = std::vector<std::pair<Written*, int>>;

inline std::string last_part(const std::string& text, const char* separators) {
  return text.substr(text.find_last_of(separators) + 1);
}

// Up to the brace that ends it.
inline std::span<const std::string> definition_at(const std::vector<std::string>& lines, int first_line) {
  const auto first = lines.begin() + first_line - 1;
  auto end = first;
  for (std::ptrdiff_t depth = 0; end != lines.end();) {
    const std::string& line = *end++;
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
    if (depth <= 0 && line.find_first_of(";}") != std::string::npos) break;
  }
  return {first, end};
}

class Naming {
 public:
  Naming(FileDifference& difference, SourceFiles& sources) : sides_(difference.sides), sources_(sources) {
    for (const std::size_t side : {0, 1}) {
      for (const auto& [index, change] : sides_[side].functions) read(side, index, change);
    }
    for (const std::size_t side : {0, 1}) {
      for (auto& [key, written] : written_[side]) find_edit(side, written);
      for (const auto& [index, stacks] : stacks_[side]) {
        for (const auto& [offset, stack] : stacks) edited_[side][index].merge(edited_in(stack));
      }
    }
  }

  // The instructions of a changed function, by what they stand for.
  std::map<std::set<Written*>, std::vector<Address>> groups_of(std::size_t side, std::uint32_t index,
                                                               const Change& change) {
    const Part& part = part_of(side, index);
    const std::set<Written*>& edited = edited_[side][index];
    // It has not been edited, but has to call something else, or to keep other registers around the call.
    const bool only_adapts = !edited_[1 - side][change.other].empty() || adapts(side, index) ||
                             adapts(1 - side, change.other) || part.key.find("crtstuff") != std::string::npos;
    std::map<std::set<Written*>, std::vector<Address>> groups;
    for (const auto& [offset, stack] : stacks_[side][index]) {
      const auto cause = change.instructions.find(offset);
      if (!change.is_whole && cause == change.instructions.end()) continue;
      std::set<Written*> names = edited_in(stack);
      if (!change.is_whole &&
          (cause->second == Cause::possibly_data || is_line_number(side, index, change, offset))) {
        names.clear();
      } else if (names.empty() && !change.is_whole && !edited.empty()) {
        names = edited;
      } else if (edited.empty() && !only_adapts && !stack.empty()) {
        // A copy that only one side has, of a text that both have, is the compiler's doing.
        if (change.other != no_part || !stack.front().first->has_sources)
          names = {(change.is_whole ? stack.front() : stack.back()).first};
      }
      groups[names].push_back(part.start + offset);
    }
    return groups;
  }

 private:
  const Part& part_of(std::size_t side, std::uint32_t index) const {
    return sides_[side].parts->all()[index];
  }

  static std::set<Written*> edited_in(const Stack& stack) {
    std::set<Written*> edited;
    for (const auto& [written, line] : stack) {
      if (written->is_edited) edited.insert(written);
    }
    return edited;
  }

  void read(std::size_t side, std::uint32_t index, const Change& change) {
    const Part& part = part_of(side, index);
    const std::string symbol = plain_name(function_name(part.name));
    const bool is_in_full = lookups_[side] < most_lookups;
    Stack stack;
    for (std::uint64_t offset = 0; part.body != nullptr && offset < part.size; ++offset) {
      if (!part.body->instruction_starts[offset]) continue;
      if (is_in_full || offset == 0) stack = stack_at(side, part.start + offset, symbol);
      if (is_in_full || change.is_whole || change.instructions.contains(offset))
        stacks_[side][index][offset] = stack;
    }
  }

  Stack stack_at(std::size_t side, Address address, const std::string& symbol) {
    ++lookups_[side];
    std::vector<SourceFrame> frames = sides_[side].debug->source_at(address);
    if (frames.empty()) frames.emplace_back();
    Stack stack;
    for (const SourceFrame& frame : frames) {
      std::string name = frame.function.empty() ? symbol : plain_name(function_name(frame.function));
      const std::string& file = frame.first_line > 0 ? frame.declared_in : frame.file;
      if (name.empty() || is_harness_code(name, file) || is_system_code(name, file)) continue;
      if (name.starts_with("_GLOBAL__") || name.starts_with("__static_init") ||
          name.starts_with("__cxx_global"))
        name = "[static initialisers]";
      if (name == "operator()") name = stack.empty() ? "[lambda]" : stack.back().first->name;
      Written& written = written_[side][{file, frame.first_line, last_part(name, ":")}];
      if (name.size() > written.name.size())
        written = {name, file, frame.first_line, std::move(written.lines)};
      if (frame.line > 0) written.lines.insert(frame.line);
      paths_[side].try_emplace(last_part(file, "/"), file);
      stack.emplace_back(&written, frame.line);
    }
    return stack;
  }

  // It was edited if its text is nowhere in the other side's file.
  void find_edit(std::size_t side, Written& written) {
    const std::vector<std::string>& lines = sources_.lines_of(written.file, side);
    const auto namesake = paths_[1 - side].find(last_part(written.file, "/"));
    const bool is_shared =
        &lines == &sources_.lines_of(written.file, 1 - side) && namesake != paths_[1 - side].end();
    const std::vector<std::string>& others =
        sources_.lines_of(is_shared ? namesake->second : written.file, 1 - side);
    written.has_sources = !lines.empty() && &lines != &others;
    if (lines == others) return;
    for (const int line : written.first_line > 0 ? std::set{written.first_line} : written.lines) {
      if (line > std::ssize(lines) || written.is_edited) return;
      const auto text =
          written.first_line > 0 ? definition_at(lines, line) : std::span(lines).subspan(line - 1, 1);
      written.is_edited = std::search(others.begin(), others.end(), text.begin(), text.end()) == others.end();
    }
  }

  bool adapts(std::size_t side, std::uint32_t index) {
    return index != no_part && std::ranges::any_of(part_of(side, index).links, [&](const Part::Link& link) {
             return link.is_call && link.target != index && !edited_[side][link.target].empty();
           });
  }

  // Whether all that differs in an instruction is __LINE__.
  bool is_line_number(std::size_t side, std::uint32_t index, const Change& change, std::uint64_t offset) {
    constexpr int longest_statement = 200;
    const std::string_view own = sides_[side].parts->bytes_of(part_of(side, index)).substr(offset);
    const std::string_view other =
        sides_[1 - side].parts->bytes_of(part_of(1 - side, change.other)).substr(offset);
    const std::size_t at = std::ranges::mismatch(own, other).in1 - own.begin();
    if (change.instructions.at(offset) != Cause::bytes || at + 2 > own.size()) return false;
    const int before = binary::load<std::uint16_t>(other, at);
    const int now = binary::load<std::uint16_t>(own, at);
    const Stack& others = stacks_[1 - side][change.other][offset];
    const Stack& stack = stacks_[side][index][offset];
    for (std::size_t i = 0; i < std::min(stack.size(), others.size()); ++i) {
      if (stack[i].second - others[i].second == now - before &&
          std::abs(now - stack[i].second) < longest_statement)
        return true;
    }
    return false;
  }

  std::array<FileDifference::Side, 2>& sides_;
  SourceFiles& sources_;
  std::array<std::map<std::tuple<std::string, int, std::string>, Written>, 2> written_;
  std::array<std::map<std::string, std::string>, 2> paths_;  // by the file's name
  std::array<std::map<std::uint32_t, std::map<std::uint64_t, Stack>>, 2> stacks_;
  std::array<std::map<std::uint32_t, std::set<Written*>>, 2> edited_;
  std::array<std::size_t, 2> lookups_{};
};

// Finds what was edited behind the changed machine code, and adds it to `functions`, by side.
inline std::array<std::vector<Trap>, 2> traps_for_changes(
    FileDifference& difference, SourceFiles& sources,
    std::array<std::map<std::string, ChangedFunction>, 2>& functions) {
  Naming naming(difference, sources);
  std::array<std::vector<Trap>, 2> traps;
  for (const std::size_t side : {0, 1}) {
    for (const auto& [index, change] : difference.sides[side].functions) {
      for (auto& [names, instructions] : naming.groups_of(side, index, change)) {
        Trap& trap = traps[side].emplace_back(Trap{.part = index, .instructions = std::move(instructions)});
        for (const Written* written : names) {
          const int line = written->first_line > 0 || written->lines.empty() ? written->first_line
                                                                             : *written->lines.begin();
          const ChangedFunction found{shortened(written->name), sources.shown_path(written->file, side),
                                      line};
          trap.functions.insert(
              &functions[side]
                   .try_emplace(fmt::format("{}\n{:09}{}", found.file, line, found.name), found)
                   .first->second);
        }
      }
    }
  }
  return traps;
}

}  // namespace benchrun::runner::reach
