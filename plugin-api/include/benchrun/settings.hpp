// The chainable setters of suites, benchmarks and groups. Each is named after its long option, and the
// command line overrides it. The runner checks the values before it measures anything.
#pragma once

#include <benchrun/abi.h>

#include <chrono>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include <benchrun/arguments.hpp>
#include <benchrun/detail/declaration.hpp>

namespace benchrun {

enum class TimeUnit { ns, us, ms, s, min, hr };
enum class Threads { max, halfmax };

// A std::chrono duration, or text such as "200ms".
class Time {
 public:
  template <class Count, class Period>
  Time(std::chrono::duration<Count, Period> duration) {
    long long amount = std::chrono::round<std::chrono::nanoseconds>(duration).count();
    const char* const units[] = {"ns", "us", "ms", "s"};
    int unit = 0;
    for (; unit < 3 && amount % 1000 == 0; ++unit) amount /= 1000;
    std::snprintf(text_, sizeof text_, "%lld%s", amount, units[unit]);
  }
  Time(const char* text) { std::snprintf(text_, sizeof text_, "%s", text); }

  const char* text() const { return text_; }

 private:
  char text_[64];
};

template <class Self>
class Settings {
 public:
  Self& mode(std::initializer_list<Mode> modes) {
    const char* const names[] = {"thrpt,", "avgt,", "sample,", "ss,"};
    std::string list;
    for (const Mode mode : modes) list += mode == Mode::all ? "all," : names[static_cast<int>(mode)];
    return set("mode", std::string_view(list).substr(0, list.size() - 1));
  }
  template <class... More>
  Self& mode(Mode first, More... more) {
    return mode({first, more...});
  }

  Self& forks(long long count) { return set("forks", count); }
  Self& warmup_forks(long long count) { return set("warmup-forks", count); }
  // For costly setup: sets up this many times, and copies each set-up process into several forks.
  Self& setups(long long count) { return set("setups", count); }
  Self& iterations(long long count) { return set("iterations", count); }
  Self& time(Time length) { return set("time", length.text()); }
  Self& batch_size(long long calls) { return set("batch-size", calls); }
  Self& warmup_iterations(long long count) { return set("warmup-iterations", count); }
  Self& warmup_time(Time length) { return set("warmup-time", length.text()); }
  Self& warmup_batch_size(long long calls) { return set("warmup-batch-size", calls); }
  Self& ops_per_invocation(long long count) { return set("ops-per-invocation", count); }
  // Each call starts with cold data caches.
  Self& cold(bool on = true) { return set("cold", on); }
  Self& threads(long long count) { return set("threads", count); }
  // One run for each count.
  Self& threads(std::initializer_list<int> counts) {
    std::string list;
    for (const int count : counts) list += std::to_string(count) + ',';
    return set("threads", std::string_view(list).substr(0, list.size() - 1));
  }
  Self& threads(Threads count) { return set("threads", count == Threads::max ? "max" : "halfmax"); }
  Self& sync_iterations(bool on) { return set("sync-iterations", on); }
  Self& timeout(Time length) { return set("timeout", length.text()); }
  Self& time_unit(TimeUnit unit) {
    const char* const names[] = {"ns", "us", "ms", "s", "min", "hr"};
    return set("time-unit", names[static_cast<int>(unit)]);
  }

  // The fork's environment.
  Self& env(std::string_view name, std::string_view value) {
    return set("env", (std::string(name) += '=') += value);
  }
  Self& preload(std::string_view library) { return set("preload", library); }

  // Adds ratios to what the pattern selects in the suite, as --baseline does. On a benchmark, and without a
  // pattern, it makes that benchmark the baseline of its suite.
  Self& baseline(std::string_view pattern = "") { return set("baseline", pattern); }

  // For `benchrun compare`: the change that matters, in percent, and whether two processes may hold this
  // benchmark at once.
  Self& threshold(double percent) { return set("threshold", percent); }
  Self& unsliced(bool on = true) { return set("unsliced", on); }

  // One run for each value, and for each combination with other parameters.
  template <class T>
  Self& param(std::string_view name, std::initializer_list<T> values) {
    return param<std::initializer_list<T>>(name, values);
  }
  template <class Range>
  Self& param(std::string_view name, const Range& values) {
    static_assert(!std::is_convertible_v<const Range&, std::string_view>,
                  "benchrun: give a parameter's values as a list, in braces");
    declared_.add_param(name, values);
    return self();
  }

  // What one operation handles, reported per second: a call handles this times its ops_per_invocation,
  // whatever the batch size. On a group, the calls of every member count. A number, or a callable that takes
  // arguments by type and is asked once, after the states' setup.
  template <class Amount>
  Self& bytes(Amount per_operation) {
    declared_.set_amount(detail::Declaration::bytes, per_operation);
    return self();
  }
  template <class Amount>
  Self& items(Amount per_operation) {
    declared_.set_amount(detail::Declaration::items, per_operation);
    return self();
  }

  Settings(const Settings&) = delete;
  Settings& operator=(const Settings&) = delete;

 protected:
  explicit Settings(detail::Declaration& declared) : declared_(declared) {}

  detail::Declaration& declared_;

 private:
  Self& self() { return static_cast<Self&>(*this); }

  template <class Value>
  Self& set(const char* name, const Value& value) {
    if (declared_.wanted) declared_.add_setting(name, detail::keep_value(value));
    return self();
  }
};

}  // namespace benchrun
