// What has been said about a suite, a benchmark or a member, and how it becomes the ABI's description.
#pragma once

#include <benchrun/abi.h>

#include <cstring>
#include <string_view>
#include <type_traits>

#include <benchrun/detail/loop.hpp>
#include <benchrun/detail/param_text.hpp>
#include <benchrun/detail/storage.hpp>

namespace benchrun::detail {

struct Amount {
  double (*evaluate)(benchrun_context*, void* source) = nullptr;
  void* source = nullptr;
  List<benchrun_state> states;
};

template <class Source, class... A>
double evaluate_amount([[maybe_unused]] benchrun_context* context, Source& source, Types<A...>) {
  if constexpr (std::is_arithmetic_v<Source>) {
    return static_cast<double>(source);
  } else {
    return [&source](auto&&... arguments) {
      return static_cast<double>(source(arguments...));
    }(supply<A>(context)...);
  }
}

struct Declaration {
  enum AmountKind { bytes, items };

  bool wanted = true;  // false where this process will not run it; nothing is then recorded
  benchrun_benchmark described{};
  List<benchrun_setting> settings;
  List<benchrun_param> params;
  List<benchrun_state> states;
  List<benchrun_benchmark> members;
  Amount amounts[2];
  benchrun_fixture loop = nullptr;
  void* body = nullptr;
  void* handle = nullptr;  // what the user holds; kept so that leak checkers can reach it
  Declaration* first_child = nullptr;
  Declaration* last_child = nullptr;
  Declaration* next_sibling = nullptr;

  [[gnu::cold, gnu::noinline]] void add_setting(const char* name, const char* value) {
    settings.push(new benchrun_setting{sizeof(benchrun_setting), name, value});
  }

  template <class Range>
  [[gnu::cold]] void add_param(std::string_view name, const Range& range) {
    if (!wanted) return;
    List<char> values;
    std::uint32_t type = BENCHRUN_PARAM_TEXT;
    for (const auto& value : range) {
      values.push(keep_value(value));
      type = param_type<Bare<decltype(value)>>();
    }
    params.push(new benchrun_param{sizeof(benchrun_param), keep(name), values.begin(), type, 0});
  }

  template <class Source>
  void set_amount(AmountKind kind, Source& source) {
    static_assert(std::is_arithmetic_v<Source> || Signature<Source>::known,
                  "benchrun: an amount is a number, or a callable whose arguments are not auto");
    if (!wanted) return;
    amounts[kind] = {[](benchrun_context* context, void* kept) {
                       return evaluate_amount(context, *static_cast<Source*>(kept), ArgumentsOf<Source>{});
                     },
                     new Source(static_cast<Source&&>(source)),
                     {}};
    check_arguments<Types<>>(ArgumentsOf<Source>{});
    list_states(amounts[kind].states, ArgumentsOf<Source>{});
  }

  template <class Body>
  void set_body(Body& given) {
    if (!wanted) return;
    check_arguments<Types<>>(typename Loop<Body>::Arguments{});
    check_for_namesakes<Body>(StatesOf<typename Loop<Body>::Arguments>{});
    loop = Loop<Body>::run;
    body = new Body(static_cast<Body&&>(given));
    described.flags |= Loop<Body>::flags;
    described.max_batch_calls = Loop<Body>::max_batch_calls;
    described.max_batch_ns = Loop<Body>::max_batch_ns;
    list_states(states, typename Loop<Body>::Arguments{});
  }

  [[gnu::cold, gnu::noinline]] Declaration& add_child(const char* name) {
    auto* child = new Declaration;
    child->described.name = name;
    (last_child != nullptr ? last_child->next_sibling : first_child) = child;
    return *(last_child = child);
  }

  // Takes what `outer` says and this does not, and completes the description.
  [[gnu::cold, gnu::noinline]] const benchrun_benchmark* finish(const Declaration& outer) {
    List<benchrun_setting> all_settings;
    for (const benchrun_setting* setting : outer.settings) all_settings.push(setting);
    for (const benchrun_setting* setting : settings) all_settings.push(setting);
    for (const benchrun_param* param : outer.params) {
      if (!declares_param(param->name)) params.push(param);
    }
    for (const AmountKind kind : {bytes, items}) {
      if (amounts[kind].evaluate == nullptr) amounts[kind] = outer.amounts[kind];
      for (const benchrun_state* state : amounts[kind].states) states.push(state);
    }
    for (Declaration* member = first_child; member != nullptr; member = member->next_sibling) {
      members.push(member->finish(*this));
    }
    described.size = sizeof described;
    described.run = loop != nullptr ? guarded_entry<run> : nullptr;
    described.data = this;
    described.states = loop != nullptr ? states.begin() : nullptr;
    described.params = params.begin();
    described.settings = all_settings.begin();
    described.suite = outer.described.name;
    described.members = members.begin();
    return &described;
  }

 private:
  bool declares_param(const char* name) const {
    for (const benchrun_param* param : params) {
      if (std::strcmp(param->name, name) == 0) return true;
    }
    return false;
  }

  void report(benchrun_context* context, AmountKind kind, const char* label, const char* unit) const {
    const Amount& amount = amounts[kind];
    if (amount.evaluate == nullptr) return;
    const auto operations = static_cast<double>(context->run_info->ops_per_invocation);
    const double per_call = amount.evaluate(context, amount.source) * operations;
    context->set_metric(context, label, unit, BENCHRUN_METRIC_RATE, per_call);
  }

  static void run(benchrun_context* context, void* data) {
    const auto& self = *static_cast<const Declaration*>(data);
    self.report(context, bytes, "bytes", "B/s");
    self.report(context, items, "items", "items/s");
    self.loop(context, self.body);
  }
};

}  // namespace benchrun::detail
