#include "worker/state_table.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <stdexcept>

namespace benchrun::runner {
namespace {

// Two cache lines, because processors fetch them in pairs.
constexpr std::size_t padding = 128;

Scope scope_of(const StateType& type, const ScopeOverrides& overrides) {
  auto scope = static_cast<Scope>(type.declared.scope);
  for (const auto& [name, chosen] : overrides) {
    if (name == type.declared.name) scope = chosen;
  }
  return scope;
}

}  // namespace

void StateInstance::allocate(const benchrun_state& type) {
  const std::size_t alignment = std::max(padding, type.instance_alignment);
  const std::size_t size = alignment + (type.instance_size + padding + alignment - 1) / alignment * alignment;
  block.reset(std::aligned_alloc(alignment, size));
  if (!block) throw std::runtime_error(std::string("out of memory for state '") + type.name + "'");
  memory = static_cast<char*>(block.get()) + alignment;
  std::memset(memory, 0, type.instance_size);
}

std::vector<StateRow> lay_out_states(const Benchmark& benchmark,
                                     const std::vector<benchrun_thread_info>& assignments,
                                     const ScopeOverrides& overrides) {
  std::vector<StateRow> rows;
  for (const StateType* type : benchmark.states) {
    const Scope scope = scope_of(*type, overrides);
    StateRow row{type, scope != Scope::thread, std::vector<StateInstance*>(assignments.size()), {}};
    std::map<std::uint32_t, StateInstance*> by_sharers;
    for (const benchrun_thread_info& assignment : assignments) {
      const auto& used = benchmark.members[assignment.member_index].states;
      if (std::find(used.begin(), used.end(), type) == used.end()) continue;
      const std::uint32_t sharers = scope == Scope::thread  ? assignment.index
                                    : scope == Scope::group ? assignment.group_index
                                                            : 0;
      StateInstance*& instance = by_sharers[sharers];
      if (instance == nullptr) {
        instance = row.instances.emplace_back(std::make_unique<StateInstance>()).get();
        instance->owner = assignment.index;
      }
      row.by_thread[assignment.index] = instance;
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace benchrun::runner
