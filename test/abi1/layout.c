// The offsets, sizes and numbers that built plugins rely on, on both 64-bit targets. Only add to this file.
// A test compiles it against today's header, which then takes the place of the first one.
#include "abi.h"

#define AT(type, member, offset, bytes)                                                       \
  _Static_assert(offsetof(type, member) == (offset) && sizeof(((type*)0)->member) == (bytes), \
                 #type "." #member " has moved")
#define WORD(type, member, offset) AT(type, member, offset, 8)
#define HALF(type, member, offset) AT(type, member, offset, 4)
#define IS(name, value) _Static_assert((name) == (value), #name " has changed")

WORD(benchrun_setting, size, 0);
WORD(benchrun_setting, name, 8);
WORD(benchrun_setting, value, 16);

WORD(benchrun_param, size, 0);
WORD(benchrun_param, name, 8);
WORD(benchrun_param, values, 16);
HALF(benchrun_param, type, 24);

WORD(benchrun_counter, size, 0);
WORD(benchrun_counter, name, 8);
WORD(benchrun_counter, get, 16);
WORD(benchrun_counter, set, 24);
WORD(benchrun_counter, data, 32);
HALF(benchrun_counter, kind, 40);

WORD(benchrun_state, size, 0);
WORD(benchrun_state, name, 8);
WORD(benchrun_state, instance_size, 16);
WORD(benchrun_state, instance_alignment, 24);
WORD(benchrun_state, dependencies, 32);
WORD(benchrun_state, counters, 40);
WORD(benchrun_state, setup, 48);
WORD(benchrun_state, teardown, 56);
WORD(benchrun_state, setup_iteration, 64);
WORD(benchrun_state, teardown_iteration, 72);
WORD(benchrun_state, data, 80);
HALF(benchrun_state, scope, 88);

WORD(benchrun_benchmark, size, 0);
WORD(benchrun_benchmark, name, 8);
WORD(benchrun_benchmark, run, 16);
WORD(benchrun_benchmark, data, 24);
WORD(benchrun_benchmark, states, 32);
WORD(benchrun_benchmark, params, 40);
WORD(benchrun_benchmark, settings, 48);
WORD(benchrun_benchmark, suite, 56);
WORD(benchrun_benchmark, members, 64);
WORD(benchrun_benchmark, max_batch_calls, 72);
WORD(benchrun_benchmark, max_batch_ns, 80);
HALF(benchrun_benchmark, member_threads, 88);
HALF(benchrun_benchmark, flags, 92);

WORD(benchrun_build, size, 0);
WORD(benchrun_build, compiler, 8);
WORD(benchrun_build, sanitizers, 16);
HALF(benchrun_build, optimized, 24);
HALF(benchrun_build, barrier_version, 28);

WORD(benchrun_plugin, size, 0);
HALF(benchrun_plugin, abi_version, 8);
WORD(benchrun_plugin, benchmarks, 16);
WORD(benchrun_plugin, build, 24);
WORD(benchrun_plugin, baseline, 32);
WORD(benchrun_plugin, required_features, 40);
WORD(benchrun_plugin, extension, 48);

WORD(benchrun_thread_info, size, 0);
HALF(benchrun_thread_info, index, 8);
HALF(benchrun_thread_info, count, 12);
HALF(benchrun_thread_info, group_index, 16);
HALF(benchrun_thread_info, group_count, 20);
HALF(benchrun_thread_info, index_in_group, 24);
HALF(benchrun_thread_info, count_in_group, 28);
HALF(benchrun_thread_info, member_index, 32);
HALF(benchrun_thread_info, member_count, 36);
HALF(benchrun_thread_info, index_in_member, 40);
HALF(benchrun_thread_info, count_in_member, 44);

WORD(benchrun_iteration_settings, size, 0);
WORD(benchrun_iteration_settings, count, 8);
WORD(benchrun_iteration_settings, time_ns, 16);
WORD(benchrun_iteration_settings, batch_size, 24);

WORD(benchrun_run_info, size, 0);
WORD(benchrun_run_info, name, 8);
WORD(benchrun_run_info, warmup, 16);
WORD(benchrun_run_info, measurement, 24);
WORD(benchrun_run_info, seed, 32);
WORD(benchrun_run_info, ops_per_invocation, 40);
WORD(benchrun_run_info, timeout_ns, 48);
WORD(benchrun_run_info, time_unit_ns, 56);
HALF(benchrun_run_info, mode, 64);
HALF(benchrun_run_info, forks, 68);
HALF(benchrun_run_info, warmup_forks, 72);
HALF(benchrun_run_info, sync_iterations, 76);

WORD(benchrun_context, size, 0);
WORD(benchrun_context, next_batch, 8);
WORD(benchrun_context, start_clock, 16);
WORD(benchrun_context, stop_clock, 24);
WORD(benchrun_context, add_manual_time, 32);
WORD(benchrun_context, state, 40);
WORD(benchrun_context, param, 48);
WORD(benchrun_context, fail, 56);
WORD(benchrun_context, skip, 64);
WORD(benchrun_context, set_metric, 72);
WORD(benchrun_context, set_label, 80);
WORD(benchrun_context, stop_flag, 88);
WORD(benchrun_context, thread, 96);
WORD(benchrun_context, run_info, 104);
WORD(benchrun_context, host, 112);
HALF(benchrun_context, batch_flags, 120);
HALF(benchrun_context, iteration_index, 124);

WORD(benchrun_host, size, 0);
HALF(benchrun_host, abi_version, 8);
WORD(benchrun_host, plugin_path, 16);
WORD(benchrun_host, args, 24);
WORD(benchrun_host, wanted, 32);
WORD(benchrun_host, fail, 40);
WORD(benchrun_host, serve, 48);
WORD(benchrun_host, extension, 56);

IS(BENCHRUN_ABI_VERSION, 1);
IS(BENCHRUN_PARAM_TEXT, 0);
IS(BENCHRUN_PARAM_INTEGER, 1);
IS(BENCHRUN_PARAM_REAL, 2);
IS(BENCHRUN_PARAM_BOOLEAN, 3);
IS(BENCHRUN_COUNTER_OPERATIONS, 0);
IS(BENCHRUN_COUNTER_EVENTS, 1);
IS(BENCHRUN_SCOPE_THREAD, 0);
IS(BENCHRUN_SCOPE_GROUP, 1);
IS(BENCHRUN_SCOPE_BENCHMARK, 2);
IS(BENCHRUN_OWN_SPANS, 1);
IS(BENCHRUN_MANUAL_TIME, 2);
IS(BENCHRUN_POLLS_STOP_FLAG, 4);
IS(BENCHRUN_NO_UNTIMED_CALLS, 8);
IS(BENCHRUN_WARMUP_ONLY, 16);
IS(BENCHRUN_OPTIMIZED_UNKNOWN, 0);
IS(BENCHRUN_OPTIMIZED_NO, 1);
IS(BENCHRUN_OPTIMIZED_YES, 2);
IS(BENCHRUN_MODE_THRPT, 0);
IS(BENCHRUN_MODE_AVGT, 1);
IS(BENCHRUN_MODE_SAMPLE, 2);
IS(BENCHRUN_MODE_SS, 3);
IS(BENCHRUN_BATCH_UNTIMED, 1);
IS(BENCHRUN_BATCH_WARMUP, 2);
IS(BENCHRUN_BATCH_UNTIL_STOP, 4);
IS(BENCHRUN_METRIC_RATE, 0);
IS(BENCHRUN_METRIC_INVERSE_RATE, 1);
IS(BENCHRUN_METRIC_THREAD_SUM, 2);
IS(BENCHRUN_METRIC_THREAD_MEAN, 3);
