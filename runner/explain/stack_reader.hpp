#pragma once

#include "explain/explain.hpp"
#include "explain/functions.hpp"

namespace benchrun::runner::explain {

// The files that have been opened, which the rows of a comparison share.
using CodeFiles = std::map<std::string, CodeFile>;

// Turns the addresses that were sampled into calls, and adds them to a profile.
class StackReader {
 public:
  // `original_of` gives the file that a file of a layout was made from.
  StackReader(Profile& profile, CodeFiles& files, SourceFiles& sources,
              std::function<std::string(const std::string&)> original_of)
      : profile_(profile), files_(files), sources_(sources), original_of_(std::move(original_of)) {}

  // While the fork's layout is still on disk.
  void add(const Samples& samples, std::size_t side, std::size_t pair) {
    for (const auto& [frames, weight] : samples.stacks) {
      SampledStack stack{.side = side, .pair = pair, .samples = static_cast<double>(weight)};
      const Place* caller = nullptr;
      const Place* innermost_without_lines = nullptr;
      for (const Frame& frame : frames) {
        const Place& place = place_of(frame, side);
        // A function that ends in a call has left the stack by then, but its caller's instruction names it.
        const Place* called = caller != nullptr && frame.file != kernel_name ? caller->callee : nullptr;
        if (called != nullptr && called->function != place.function && !called->calls.empty())
          stack.calls.push_back(called->calls.front());
        stack.calls.insert(stack.calls.end(), place.calls.begin(), place.calls.end());
        caller = &place;
        if (!place.calls.empty() && profile_.calls[place.calls.front()].origin <= Origin::header)
          innermost_without_lines = place.lacks == Place::lines ? &place : nullptr;
      }
      if (stack.calls.empty()) continue;
      samples_ += stack.samples;
      if (caller->lacks == Place::symbols) {
        without_symbols_[caller->file] += stack.samples;
      } else if (innermost_without_lines != nullptr) {
        without_lines_[innermost_without_lines->file] += stack.samples;
      }
      profile_.stacks.push_back(std::move(stack));
    }
  }

  // What could not be named, if it took much of the time.
  std::vector<std::string> missing() const {
    constexpr double least_share = 0.02;
    std::vector<std::string> missing;
    for (const auto& [file, samples] : without_symbols_) {
      if (samples >= least_share * samples_)
        missing.push_back(fmt::format("{} is stripped of symbols, so its functions count as one.", file));
    }
    for (const auto& [file, samples] : without_lines_) {
      if (samples >= least_share * samples_)
        missing.push_back(fmt::format(
            "{} has no debug information; build with -g1 for lines and inlined functions.", file));
    }
    return missing;
  }

 private:
  // One frame of a stack.
  struct Place {
    std::vector<std::uint32_t> calls;  // several where functions were inlined
    std::string function;              // the one with the symbol
    std::string file;
    const Place* callee = nullptr;  // the start of the function that it calls by name
    enum { nothing, lines, symbols } lacks = nothing;
  };

  CodeFile& open(const std::string& path) { return files_.try_emplace(path, path).first->second; }

  // A layout has no debug information, but it has the original's symbols, in the same order.
  const Place& place_of(const Frame& frame, std::size_t side) {
    const std::string original = frame.file.starts_with('/') ? original_of_(frame.file) : frame.file;
    if (original == frame.file) return linked_place(frame, side);
    const auto moved = open(frame.file).symbol_at(frame.address);
    const auto linked = moved ? open(original).symbol_numbered(moved->index) : std::nullopt;
    return linked_place({original, moved && linked ? linked->start + (frame.address - moved->start) : 0},
                        side);
  }

  const Place& linked_place(const Frame& frame, std::size_t side) {
    const auto [entry, is_new] = places_[side].try_emplace(frame);
    Place& place = entry->second;
    if (!is_new) return place;
    if (!frame.file.starts_with('/')) {
      add_call(place, {printable(frame.file), frame.file == kernel_name ? Origin::kernel : Origin::system});
      return place;
    }
    place.file = printable(fs::path(frame.file).filename().string());
    CodeFile& file = open(frame.file);
    const bool is_of_system = belongs_to_system(frame.file);
    const auto symbol = file.symbol_at(frame.address);
    if (!symbol) {
      // In a file with symbols, that is one of the linker's stubs, and counts for its caller.
      if (!file.is_stripped()) return place;
      place.lacks = Place::symbols;
      add_call(place, {"[" + place.file + "]", is_of_system ? Origin::system : Origin::own});
      return place;
    }
    place.function = plain_name(function_name(symbol->name));
    if (is_of_system) {
      add_call(place, {public_name(place.function), Origin::system});
      return place;
    }
    add_own_calls(place, frame, symbol->name, side);
    if (const auto callee = file.callee_before(frame.address + 1))
      place.callee = &linked_place({frame.file, callee->start}, side);
    return place;
  }

  void add_own_calls(Place& place, const Frame& frame, std::string_view symbol, std::size_t side) {
    std::vector<SourceFrame> sources = open(frame.file).source_at(frame.address);
    if (sources.empty()) {
      place.lacks = Place::lines;
      sources.emplace_back();
    }
    std::string outer;
    for (const SourceFrame& source : sources) {
      const bool inlined = !source.function.empty();
      Call call{.name = inlined ? plain_name(function_name(source.function)) : place.function,
                .inlined = inlined,
                .file = source.file};
      if (!inlined && is_harness_symbol(symbol)) {
        add_call(place, {outer = benchmark_name});
      } else if (is_harness_code(call.name, call.file)) {
        continue;
      } else if (is_system_code(call.name, call.file)) {
        add_call(place, {call.name, Origin::header, inlined});
      } else {
        // A lambda has no name of its own.
        if (call.name == "operator()" && !outer.empty()) call.name = outer;
        outer = call.name;
        call.file = sources_.shown_path(source.file, side);
        call.line = source.line;
        call.line_key = sources_.line_key(source.file, source.line, side);
        call.is_edited = side == 1 && sources_.is_new_line(source.file, source.line);
        add_call(place, std::move(call));
      }
    }
  }

  void add_call(Place& place, Call call) {
    place.calls.push_back(static_cast<std::uint32_t>(profile_.calls.size()));
    profile_.calls.push_back(std::move(call));
  }

  Profile& profile_;
  CodeFiles& files_;
  SourceFiles& sources_;
  std::function<std::string(const std::string&)> original_of_;
  std::array<std::map<Frame, Place>, 2> places_;
  std::map<std::string, double> without_lines_;  // samples, by file name
  std::map<std::string, double> without_symbols_;
  double samples_ = 0;
};

}  // namespace benchrun::runner::explain
