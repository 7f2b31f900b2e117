// A plugin written against the first ABI header, which lies beside it. Every runner must run it as it is, so
// neither file changes. It gives its own times, which makes its scores exact.
#include "abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  double call_ns;
  int open_iterations;
} Table;

typedef struct {
  double misses;
} Counts;

static void expect(benchrun_context* context, int condition, const char* what) {
  if (!condition) context->fail(context, what);
}

static void set_up_table(benchrun_context* context, void* instance) {
  ((Table*)instance)->call_ns = strtod(context->param(context, "cost"), NULL);
}

static void open_iteration(benchrun_context* context, void* instance) {
  expect(context, ++((Table*)instance)->open_iterations == 1, "an iteration began twice");
}

static void close_iteration(benchrun_context* context, void* instance) {
  expect(context, --((Table*)instance)->open_iterations == 0, "an iteration ended twice");
}

static void tear_down_table(benchrun_context* context, void* instance) {
  (void)instance;
  char label[200];
  const benchrun_run_info* run = context->run_info;
  snprintf(label, sizeof label, "%s mode=%u forks=%u warmup=%d measurement=%dx%dns threads=%u argument=%s",
           run->name, run->mode, run->forks, (int)run->warmup->count, (int)run->measurement->count,
           (int)run->measurement->time_ns, context->thread->count, context->host->args[0]);
  context->set_label(context, label);
}

static const benchrun_state table_state = {.size = sizeof(benchrun_state),
                                           .name = "Table",
                                           .instance_size = sizeof(Table),
                                           .instance_alignment = _Alignof(Table),
                                           .setup = set_up_table,
                                           .teardown = tear_down_table,
                                           .setup_iteration = open_iteration,
                                           .teardown_iteration = close_iteration,
                                           .scope = BENCHRUN_SCOPE_BENCHMARK};

static double get_misses(const benchrun_counter* self, const void* instance) {
  (void)self;
  return ((const Counts*)instance)->misses;
}

static void set_misses(const benchrun_counter* self, void* instance, double value) {
  (void)self;
  ((Counts*)instance)->misses = value;
}

static const benchrun_counter misses = {.size = sizeof(benchrun_counter),
                                        .name = "misses",
                                        .get = get_misses,
                                        .set = set_misses,
                                        .kind = BENCHRUN_COUNTER_OPERATIONS};

static void set_up_counts(benchrun_context* context, void* instance) {
  (void)instance;
  expect(context, ((Table*)context->state(context, &table_state))->call_ns > 0, "a dependency came late");
}

static const benchrun_state counts_state = {.size = sizeof(benchrun_state),
                                            .name = "Counts",
                                            .instance_size = sizeof(Counts),
                                            .instance_alignment = _Alignof(Counts),
                                            .dependencies = BENCHRUN_LIST(benchrun_state, &table_state),
                                            .counters = BENCHRUN_LIST(benchrun_counter, &misses),
                                            .setup = set_up_counts};

static void run_counted(benchrun_context* context, void* data) {
  (void)data;
  const Table* table = context->state(context, &table_state);
  Counts* counts = context->state(context, &counts_state);
  context->set_metric(context, "depth", "levels", BENCHRUN_METRIC_THREAD_MEAN, 3);
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    expect(context, calls <= 16, "a batch was too long");
    counts->misses += 2.0 * (double)calls;
    context->add_manual_time(context, table->call_ns * (double)calls);
  }
}

static void run_member(benchrun_context* context, void* data) {
  const double call_ns = *(const double*)data * (context->thread->member_index + 1);
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    context->add_manual_time(context, call_ns * (double)calls);
  }
}

static void run_until_stopped(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    context->start_clock(context);
    while (__atomic_load_n(context->stop_flag, __ATOMIC_RELAXED) == 0) {
    }
    context->stop_clock(context);
  }
}

static void run_skipped(benchrun_context* context, void* data) { context->skip(context, data); }

static void run_empty(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    for (uint64_t left = calls; left != 0; --left) __asm__ volatile("");
  }
}

static const benchrun_param cost = {.size = sizeof(benchrun_param),
                                    .name = "cost",
                                    .values = BENCHRUN_LIST(char, "1000", "5000"),
                                    .type = BENCHRUN_PARAM_INTEGER};

static const benchrun_setting two_threads = {
    .size = sizeof(benchrun_setting), .name = "threads", .value = "2"};

static const benchrun_benchmark counted = {
    .size = sizeof(benchrun_benchmark),
    .name = "First.counted",
    .run = run_counted,
    .states = BENCHRUN_LIST(benchrun_state, &table_state, &counts_state),
    .params = BENCHRUN_LIST(benchrun_param, &cost),
    .settings = BENCHRUN_LIST(benchrun_setting, &two_threads),
    .suite = "First",
    .max_batch_calls = 16,
    .flags = BENCHRUN_MANUAL_TIME};

static double member_ns = 1000;

static const benchrun_benchmark writer = {.size = sizeof(benchrun_benchmark),
                                          .name = "write",
                                          .run = run_member,
                                          .data = &member_ns,
                                          .flags = BENCHRUN_MANUAL_TIME};

static const benchrun_benchmark reader = {.size = sizeof(benchrun_benchmark),
                                          .name = "read",
                                          .run = run_member,
                                          .data = &member_ns,
                                          .member_threads = 3,
                                          .flags = BENCHRUN_MANUAL_TIME};

static const benchrun_benchmark group = {.size = sizeof(benchrun_benchmark),
                                         .name = "First.group",
                                         .members = BENCHRUN_LIST(benchrun_benchmark, &writer, &reader)};

static const benchrun_benchmark stopped = {.size = sizeof(benchrun_benchmark),
                                           .name = "First.stopped",
                                           .run = run_until_stopped,
                                           .flags = BENCHRUN_OWN_SPANS | BENCHRUN_POLLS_STOP_FLAG};

static const benchrun_benchmark skipped = {
    .size = sizeof(benchrun_benchmark), .name = "First.skipped", .run = run_skipped, .data = "not today"};

static const benchrun_benchmark hidden = {.size = sizeof(benchrun_benchmark),
                                          .name = "First.hidden",
                                          .run = run_empty,
                                          .suite = "First",
                                          .flags = BENCHRUN_WARMUP_ONLY};

static const benchrun_benchmark empty = {
    .size = sizeof(benchrun_benchmark), .name = "empty", .run = run_empty};

static const benchrun_build build = {.size = sizeof(benchrun_build),
                                     .compiler = "first 1.0",
                                     .optimized = BENCHRUN_OPTIMIZED_YES,
                                     .barrier_version = 7};

static const benchrun_plugin plugin = {
    .size = sizeof(benchrun_plugin),
    .abi_version = BENCHRUN_ABI_VERSION,
    .benchmarks = BENCHRUN_LIST(benchrun_benchmark, &counted, &group, &stopped, &skipped, &hidden),
    .build = &build,
    .baseline = &empty};

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  if (host->args[0] == NULL || host->extension(host, "unheard-of/1") != NULL) {
    host->fail(host, "give it an argument");
    return NULL;
  }
  if (strcmp(host->args[0], "served") != 0) return &plugin;
  const benchrun_plugin on_stack = plugin;
  host->serve(host, &on_stack);
  return NULL;
}
