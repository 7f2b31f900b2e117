#include <fmt/format.h>

#include <climits>

#include "formats/json_keys.hpp"
#include "formats/read/parts.hpp"
#include "model/bounds.hpp"

namespace benchrun::runner {
namespace {

// Sorted by name.
NamedValues read_named_values(const Field& field) {
  NamedValues values;
  field.for_each_member([&values](const std::string& name, const Field& value) {
    values.emplace_back(name, value.scalar_text());
  });
  return values;
}

HostFacts read_host_facts(const Field& field) {
  HostFacts host{.name = field["name"].text(),
                 .cpu = field["cpu"].text(),
                 .architecture = field["architecture"].text(),
                 .kernel = field["kernel"].text(),
                 .governor = field["governor"].text(),
                 .cpus = static_cast<int>(field["cpus"].whole(0, INT_MAX))};
  host.caches = field["caches"].list([](const Field& cache) { return read_cache(cache, "cpus"); });
  if (const Field quota = field["cpuQuota"]) host.cpu_quota = quota.real();
  return host;
}

}  // namespace

void check_format_version(const Field& version) {
  const std::int64_t found = version.required().whole(1, INT_MAX);
  if (found > format_version) {
    version.refuse(
        fmt::format("is {}, but this benchrun reads up to {}; use a newer benchrun", found, format_version));
  }
}

RunId read_run_id(const Field& field) {
  const Field name = field["benchmark"];
  RunId id{.name = name.required().text(), .params = read_named_values(field["params"])};
  if (id.name.empty()) name.refuse("is empty");
  if (id.name.size() > bounds::name_bytes)
    name.refuse(fmt::format("is longer than {} bytes", bounds::name_bytes));
  for (const auto& param : id.params) {
    if (param.first.size() > bounds::name_bytes)
      field["params"].refuse(fmt::format("has a name longer than {} bytes", bounds::name_bytes));
  }
  const Field mode = field["mode"];
  const auto known_mode = mode_named(mode.required().text());
  if (!known_mode) mode.refuse("must be thrpt, avgt, sample or ss");
  id.mode = *known_mode;
  id.threads = static_cast<int>(field["threads"].whole(1, bounds::threads, 1));
  return id;
}

CacheFacts read_cache(const Field& field, const char* cpus_key) {
  return {field["type"].text(), static_cast<int>(field["level"].whole(0, INT_MAX)),
          field["size"].whole(INT64_MIN, INT64_MAX), static_cast<int>(field[cpus_key].whole(0, INT_MAX))};
}

Warning read_warning(const Field& field) { return {field["id"].required().text(), field["message"].text()}; }

Criteria read_criteria(const Field& field) {
  return {field["strict"].flag().value_or(false), field["failOnError"].flag().value_or(false)};
}

AppliedLimit read_applied_limit(const Field& field) {
  const bool is_upper = !field["atLeast"];
  return {
      field["place"].text(), field["metric"].text(),  is_upper, field[is_upper ? "atMost" : "atLeast"].real(),
      field["unit"].text(),  field["mismatch"].text()};
}

PluginFacts read_plugin_facts(const Field& field) {
  return {.path = field["path"].text(),
          .build_id = field["buildId"].text(),
          .compiler = field["compiler"].text(),
          .optimized = field["optimized"].flag(),
          .sanitizers = field["sanitizers"].text(),
          .barrier_version = static_cast<std::uint32_t>(field["barrierVersion"].whole(0, UINT32_MAX))};
}

std::shared_ptr<const InvocationFacts> read_invocation_facts(const Field& field) {
  if (!field["version"]) return nullptr;
  InvocationFacts facts{
      .version = field["version"].text(),
      .time = field["time"].text(),
      .seed = static_cast<std::uint64_t>(field["seed"].whole(0, INT64_MAX)),
      .tags = read_named_values(field["tags"]),
      .host = read_host_facts(field["host"]),
      .selection = {static_cast<std::size_t>(field["selection"]["runs"].whole(0, bounds::runs)),
                    field["selection"]["digest"].text()}};
  if (const Field shard = field["shard"]) {
    const auto count = static_cast<int>(shard["count"].required().whole(1, bounds::runs));
    facts.shard = Shard{static_cast<int>(shard["index"].required().whole(1, count)), count};
  }
  return std::make_shared<const InvocationFacts>(std::move(facts));
}

}  // namespace benchrun::runner
