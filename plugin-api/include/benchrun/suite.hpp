// Declaring benchmarks.
#pragma once

#include <benchrun/abi.h>

#include <string_view>

#include <benchrun/detail/declaration.hpp>
#include <benchrun/settings.hpp>

namespace benchrun {

class Benchmark : public Settings<Benchmark> {
 public:
  explicit Benchmark(detail::Declaration& declared) : Settings(declared) {}
};

// Members that run side by side, on states that they can share.
class Group : public Settings<Group> {
 public:
  explicit Group(detail::Declaration& declared) : Settings(declared) {}

  template <class Body>
  Group& add(std::string_view name, int threads_per_group, Body body) {
    if (threads_per_group < 1) fail("a group's member needs at least one thread");
    if (!declared_.wanted) return *this;
    detail::Declaration& member = declared_.add_child(detail::keep(name));
    member.described.member_threads = static_cast<std::uint32_t>(threads_per_group);
    member.set_body(body);
    return *this;
  }

  template <auto Function>
  Group& add(std::string_view name, int threads_per_group) {
    return add(name, threads_per_group, detail::Direct<Function>{});
  }

  template <class State, auto Function>
  Group& add(std::string_view name, int threads_per_group) {
    return add(name, threads_per_group, detail::Direct<Function, detail::Types<State&>>{});
  }
};

class Suite : public Settings<Suite> {
 public:
  explicit Suite(detail::Declaration& declared) : Settings(declared) {}

  // The body is a lambda or other function object; all threads call the same copy of it.
  template <class Body>
  Benchmark& add(std::string_view name, Body body) {
    detail::Declaration& declared = declare(name);
    declared.set_body(body);
    return handle_of<Benchmark>(declared);
  }

  // A plain function, or a member function of a state: suite.add<&Numbers::sum>("sum").
  template <auto Function>
  Benchmark& add(std::string_view name) {
    return add(name, detail::Direct<Function>{});
  }

  // For an inherited member function, which by itself would name the base class as the state.
  template <class State, auto Function>
  Benchmark& add(std::string_view name) {
    return add(name, detail::Direct<Function, detail::Types<State&>>{});
  }

  Group& group(std::string_view name) { return handle_of<Group>(declare(name)); }

  // Code that -wm MIXED runs between this suite's benchmarks. It is never listed or measured.
  template <class Body>
  Suite& warmup_path(std::string_view name, Body body) {
    detail::Declaration& declared = declared_.add_child(detail::keep(declared_.described.name, &name));
    declared.described.flags = BENCHRUN_WARMUP_ONLY;
    declared.set_body(body);
    return *this;
  }

 private:
  bool is_wanted(std::string_view name) const {
    const char* const* wanted = detail::loading_host->wanted;
    if (wanted == nullptr) return true;
    const std::string_view suite = declared_.described.name;
    for (; *wanted != nullptr; ++wanted) {
      const std::string_view full = *wanted;
      if (full.size() == suite.size() + 1 + name.size() && full.substr(suite.size() + 1) == name &&
          full.substr(0, suite.size()) == suite) {
        return true;
      }
    }
    return false;
  }

  // A fork runs one benchmark of perhaps thousands, and should not pay for describing the rest.
  [[gnu::cold, gnu::noinline]] detail::Declaration& declare(std::string_view name) {
    if (name.empty() || name.find('\0') != std::string_view::npos) {
      fail("a benchmark's name is empty or holds a NUL character");
    }
    if (is_wanted(name)) return declared_.add_child(detail::keep(declared_.described.name, &name));
    return unwanted();
  }

  BENCHRUN_DETAIL_LOCAL static detail::Declaration& unwanted() {
    static detail::Declaration ignored;
    ignored.wanted = false;
    return ignored;
  }

  template <class Handle>
  BENCHRUN_DETAIL_LOCAL static Handle& handle_of(detail::Declaration& declared) {
    static Handle ignored(unwanted());
    if (!declared.wanted) return ignored;
    auto* handle = new Handle(declared);
    declared.handle = handle;
    return *handle;
  }
};

}  // namespace benchrun
