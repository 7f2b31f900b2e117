#pragma once

#include "formats/json/record.hpp"
#include "model/bounds.hpp"
#include "model/comparison.hpp"

// The lists of keys that more than one file uses.
namespace benchrun::runner {

void fields(const Record& record, RunId& id);
void fields(const Record& record, Result& result);
void fields(const Record& record, ComparisonDocument& report);

// Refuses a file that is too new.
inline void format_version_field(const Record& record) {
  // It rises only when an older reader would misread a file; new keys do not raise it.
  constexpr int newest = 1;
  int version = newest;
  record.required("formatVersion", version, {.least = 1});
  if (version > newest) {
    record.source()["formatVersion"].refuse(
        fmt::format("is {}, but this benchrun reads up to {}; use a newer benchrun", version, newest));
  }
}

inline void fields(const Record& record, Warning& warning) {
  record.required("id", warning.id);
  record("message", warning.message);
}

inline void fields(const Record& record, Criteria& criteria) {
  record("strict", criteria.strict);
  record("failOnError", criteria.fail_on_error);
}

inline void fields(const Record& record, AppliedLimit& limit) {
  if (record.source()["atLeast"]) limit.is_upper = false;
  record("place", limit.place);
  record(limit.is_upper ? "atMost" : "atLeast", limit.bound);
  record("unit", limit.unit);
  record.if_set("metric", limit.metric);
  record.if_set("mismatch", limit.mismatch);
}

inline void fields(const Record& record, PluginFacts& plugin) {
  record("path", plugin.path);
  record("buildId", plugin.build_id);
  record("compiler", plugin.compiler);
  record.if_set("optimized", plugin.optimized);
  record("sanitizers", plugin.sanitizers);
  record("barrierVersion", plugin.barrier_version, {0, UINT32_MAX});
}

inline void fields(const Record& record, CacheFacts& cache, const char* cpus_key = "cpus") {
  record("type", cache.type);
  record("level", cache.level);
  record("size", cache.bytes, {INT64_MIN, INT64_MAX});
  record(cpus_key, cache.cpus);
}

inline void fields(const Record& record, HostFacts& host) {
  record("name", host.name);
  record("cpu", host.cpu);
  record("architecture", host.architecture);
  record("kernel", host.kernel);
  record("governor", host.governor);
  record("cpus", host.cpus);
  record.if_set("cpuQuota", host.cpu_quota);
  record.if_set("caches", host.caches);
}

inline void fields(const Record& record, Shard& shard) {
  const std::int64_t count = record.source()["count"].whole(1, bounds::runs, bounds::runs);
  record.required("index", shard.index, {1, count});
  record.required("count", shard.count, {1, count});
}

inline void fields(const Record& record, InvocationFacts& facts) {
  record("version", facts.version);
  record("time", facts.time);
  record("seed", facts.seed, {0, INT64_MAX});
  record("tags", facts.tags);
  record.if_set("shard", facts.shard);
  record("host", facts.host);
  if (!record.holds("selection", !facts.selection.digest.empty())) return;
  record["selection"]("runs", facts.selection.runs, {0, bounds::runs});
  record["selection"]("digest", facts.selection.digest);
}

// Null without a version.
inline void fields(const Record& record, std::shared_ptr<const InvocationFacts>& facts) {
  if (record.holds("version", true)) fields<InvocationFacts>(record, facts);
}

}  // namespace benchrun::runner
