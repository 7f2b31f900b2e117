// Google Benchmark's JSON, with one member on each line.
#pragma once

#include <string>
#include <vector>

#include "run.h"

namespace benchmark {
namespace benchrun_detail {

inline std::string json_text(const std::string& text) {
  std::string escaped = "\"";
  for (const char letter : text) {
    const std::size_t special = std::string("\"\\\b\f\n\r\t").find(letter);
    char code[8] = {letter};
    if (special != std::string::npos) {
      std::snprintf(code, sizeof code, "\\%c", "\"\\bfnrt"[special]);
    } else if (static_cast<unsigned char>(letter) < ' ') {
      std::snprintf(code, sizeof code, "\\u%04x", static_cast<unsigned>(static_cast<unsigned char>(letter)));
    }
    escaped += code;
  }
  return escaped += '"';
}

// Writes the members of one object.
class JsonMembers {
 public:
  JsonMembers(std::ostream& out, const char* indent) : out_(out), indent_(indent) {}

  std::ostream& begin(const std::string& key) {
    out_ << separator_ << indent_ << json_text(key) << ": ";
    separator_ = ",\n";
    return out_;
  }

  void text(const char* key, const std::string& value) { begin(key) << json_text(value); }
  void word(const char* key, const char* value) { text(key, value); }
  void whole(const char* key, std::int64_t value) { begin(key) << integer(value); }
  void truth(const char* key, bool value) { begin(key) << (value ? "true" : "false"); }

  // Told apart by their text, which -ffast-math cannot fold away.
  void real(const char* key, double value) {
    const std::string digits = decimal(value, Notation::scientific, 16);
    const char* const infinity = digits[0] == '-' ? "-Infinity" : "Infinity";
    begin(key) << (digits.back() == 'n' ? "NaN" : digits.back() == 'f' ? infinity : digits.c_str());
  }

 private:
  std::ostream& out_;
  const char* indent_;
  const char* separator_ = "";
};

inline void write_cpu(JsonMembers& json, const CPUInfo& cpu) {
  std::ostream& out = json.begin("caches") << "[\n";
  for (const CPUInfo::CacheInfo& cache : cpu.caches) {
    JsonMembers members(out << "      {\n", "        ");
    members.text("type", cache.type);
    members.whole("level", cache.level);
    members.whole("size", cache.size);
    members.whole("num_sharing", cache.num_sharing);
    out << (&cache == &cpu.caches.back() ? "\n      }\n" : "\n      },\n");
  }
  out << "    ]";
  json.begin("load_avg") << '[';
  for (const double& load : cpu.load_avg) out << decimal(load) << (&load == &cpu.load_avg.back() ? "" : ",");
  out << ']';
}

inline void write_identity(JsonMembers& json, const Run& run) {
  const bool is_aggregate = run.run_type == Run::RT_Aggregate;
  json.text("name", run.benchmark_name());
  json.whole("family_index", run.family_index);
  json.whole("per_family_instance_index", run.per_family_instance_index);
  json.text("run_name", run.run_name.str());
  json.word("run_type", is_aggregate ? "aggregate" : "iteration");
  json.whole("repetitions", run.repetitions);
  if (!is_aggregate) json.whole("repetition_index", run.repetition_index);
  json.whole("threads", run.threads);
  if (is_aggregate) {
    json.text("aggregate_name", run.aggregate_name);
    json.word("aggregate_unit", run.aggregate_unit == kTime ? "time" : "percentage");
  }
  if (run.skipped != internal::NotSkipped) {
    const bool is_error = run.skipped == internal::SkippedWithError;
    json.truth(is_error ? "error_occurred" : "skipped", true);
    json.text(is_error ? "error_message" : "skip_message", run.skip_message);
  }
}

inline void write_times(JsonMembers& json, const Run& run) {
  if (run.report_rms) return json.real("rms", cpu_figure(run));
  if (run.report_big_o) {
    json.real("cpu_coefficient", cpu_figure(run));
    json.real("real_coefficient", real_figure(run));
    json.word("big_o", curve_name(run.complexity));
  } else {
    json.whole("iterations", run.iterations);
    json.real("real_time", real_figure(run));
    json.real("cpu_time", cpu_figure(run));
  }
  json.word("time_unit", GetTimeUnitString(run.time_unit));
}

inline void write_memory(JsonMembers& json, const Run& run) {
  const MemoryManager::Result& memory = run.memory_result;
  if (memory.memory_iterations <= 0) return;
  json.real("allocs_per_iter", run.allocs_per_iter);
  json.whole("max_bytes_used", memory.max_bytes_used);
  if (memory.total_allocated_bytes != MemoryManager::TombstoneValue) {
    json.whole("total_allocated_bytes", memory.total_allocated_bytes);
  }
  if (memory.net_heap_growth != MemoryManager::TombstoneValue)
    json.whole("net_heap_growth", memory.net_heap_growth);
}

}  // namespace benchrun_detail

class JSONReporter : public BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    const CPUInfo& cpu = context.cpu_info;
    const SystemInfo::ASLR aslr = context.sys_info.ASLRStatus;
    benchrun_detail::JsonMembers json(GetOutputStream() << "{\n  \"context\": {\n", "    ");
    json.text("date", benchrun_detail::local_time());
    json.text("host_name", context.sys_info.name);
    if (Context::executable_name != nullptr) json.word("executable", Context::executable_name);
    json.whole("num_cpus", cpu.num_cpus);
    json.whole("mhz_per_cpu", __builtin_lround(cpu.cycles_per_second / 1e6));
    json.truth("cpu_scaling_enabled", cpu.scaling == CPUInfo::ENABLED);
    if (aslr != SystemInfo::ASLR::UNKNOWN) json.truth("aslr_enabled", aslr == SystemInfo::ASLR::ENABLED);
    benchrun_detail::write_cpu(json, cpu);
    json.text("library_version", GetBenchmarkVersion());
    json.word("library_build_type", "release");
    json.whole("json_schema_version", 1);
    for (const auto& entry : benchrun_detail::session().custom_context)
      json.text(entry.first.c_str(), entry.second);
    GetOutputStream() << "\n  },\n  \"benchmarks\": [\n";
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      benchrun_detail::JsonMembers json(GetOutputStream() << separator_ << "    {\n", "      ");
      separator_ = ",\n";
      benchrun_detail::write_identity(json, run);
      benchrun_detail::write_times(json, run);
      for (const auto& counter : run.counters) json.real(counter.first.c_str(), counter.second.value);
      benchrun_detail::write_memory(json, run);
      if (!run.report_label.empty()) json.text("label", run.report_label);
      GetOutputStream() << "\n    }";
    }
  }

  void Finalize() override { GetOutputStream() << "\n  ]\n}\n"; }

  void List(const std::vector<internal::BenchmarkInstance>& benchmarks) override {
    std::ostream& out = GetOutputStream() << "{\n  \"benchmarks\": [";
    for (const internal::BenchmarkInstance& listed : benchmarks) {
      out << "\n    {\n      \"name\": " << benchrun_detail::json_text(listed.name().str())
          << (&listed == &benchmarks.back() ? "\n    }" : "\n    },");
    }
    out << "\n  ]\n}\n";
  }

 private:
  const char* separator_ = "";
};

}  // namespace benchmark
