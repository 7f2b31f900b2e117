/* The contract between a benchmark plugin and the benchrun runner. C11, and valid C++11.
 *
 * A plugin is a shared library that exports one function, benchrun_manifest().
 * A trial is all iterations of one benchmark in one process. A batch is the calls that next_batch asks for.
 *
 * Rules for the whole header:
 *  - A struct with a `size` member grows only at its end. Its writer sets `size` to sizeof the struct; its
 *    reader treats members past `size` as zero. Zero or NULL always means "absent".
 *  - A `reserved` member is zero. It fills what would be padding, where `size` could not show a new member.
 *  - A list is a NULL-terminated array of pointers. A NULL list is empty.
 *  - Text is NUL-terminated UTF-8.
 *  - The plugin owns the manifest and all that it points to. That data does not change, and stays valid
 *    until the process ends (or until `serve` returns). The runner never frees it.
 *  - The runner owns benchrun_host, benchrun_context and all that they point to, and copies any text that
 *    is passed to their functions before it returns.
 *  - No exception or longjmp may cross this boundary. Report a failure with `fail`.
 */
#ifndef BENCHRUN_ABI_H
#define BENCHRUN_ABI_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Additions keep this number; a plugin that depends on one names it in `required_features`. */
#define BENCHRUN_ABI_VERSION 1

/* For `required_features`. */
#define BENCHRUN_FEATURE_ON_STOP "on-stop"

#define BENCHRUN_EXPORT __attribute__((visibility("default")))

/* In C, at file scope: .params = BENCHRUN_LIST(benchrun_param, &size, &order) */
#define BENCHRUN_LIST(type, ...) ((const type* const[]){__VA_ARGS__, NULL})

typedef struct benchrun_context benchrun_context;
typedef struct benchrun_host benchrun_host;

/* ---- What a plugin declares ---------------------------------------------------------------------------- */

/* A default for one setting. `name` is one of these long options, and `value` is written as on the command
 * line: mode, forks, warmup-forks, iterations, time, batch-size, warmup-iterations, warmup-time,
 * warmup-batch-size, ops-per-invocation, threads, thread-groups, sync-iterations, timeout, time-unit, env,
 * preload, threshold, unsliced; and from release 1.1 baseline, cold and setups. A setting that is not listed
 * is not set; a later entry replaces an earlier one, except that env and preload add up. */
typedef struct benchrun_setting {
  size_t size;
  const char* name;
  const char* value;
} benchrun_setting;

/* The runner refuses values that do not fit the type before it measures anything. */
enum { BENCHRUN_PARAM_TEXT, BENCHRUN_PARAM_INTEGER, BENCHRUN_PARAM_REAL, BENCHRUN_PARAM_BOOLEAN };

typedef struct benchrun_param {
  size_t size;
  const char* name;
  const char* const* values; /* list of defaults; at least one */
  uint32_t type;             /* BENCHRUN_PARAM_* */
  uint32_t reserved;
} benchrun_param;

enum {
  BENCHRUN_COUNTER_OPERATIONS, /* scored like the benchmark itself: per time, or time per count */
  BENCHRUN_COUNTER_EVENTS      /* the plain count, summed over threads, iterations and forks */
};

/* A number inside a thread state. The runner zeroes it when timing starts, takes back what untimed calls
 * add, and reads it after the iteration's teardown. Both functions run on the state's thread, untimed. */
typedef struct benchrun_counter {
  size_t size;
  const char* name;
  double (*get)(const struct benchrun_counter* self, const void* instance);
  void (*set)(const struct benchrun_counter* self, void* instance, double value);
  void* data;    /* for the plugin's own use */
  uint32_t kind; /* BENCHRUN_COUNTER_* */
  uint32_t reserved;
} benchrun_counter;

enum { BENCHRUN_SCOPE_THREAD, BENCHRUN_SCOPE_GROUP, BENCHRUN_SCOPE_BENCHMARK };

/* Runs untimed, on the first thread that uses the instance, while no other thread uses it. */
typedef void (*benchrun_fixture)(benchrun_context* context, void* instance);

/* A type of state; its address is its identity. There is one instance per scope, in memory that the runner
 * owns: zeroed, padded against false sharing, and valid from `setup` until `teardown` has returned.
 * Dependencies are set up first and torn down last. After a failure no further fixture runs; after a skip,
 * only `teardown` does. */
typedef struct benchrun_state {
  size_t size;
  const char* name; /* for messages and --scope */
  size_t instance_size;
  size_t instance_alignment;                        /* a power of two; at least 128 is always given */
  const struct benchrun_state* const* dependencies; /* list of states that the fixtures look up */
  const benchrun_counter* const* counters;          /* list; thread scope only */
  benchrun_fixture setup;                           /* once per trial */
  benchrun_fixture teardown;
  benchrun_fixture setup_iteration; /* around every iteration, warmup included */
  benchrun_fixture teardown_iteration;
  void* data;     /* for the plugin's own use */
  uint32_t scope; /* BENCHRUN_SCOPE_* */
  uint32_t reserved;
} benchrun_state;

enum {
  /* Batches start with the clock stopped; the benchmark calls start_clock and stop_clock. */
  BENCHRUN_OWN_SPANS = 1 << 0,
  /* The score is made of the time given to add_manual_time, not of the runner's clock. */
  BENCHRUN_MANUAL_TIME = 1 << 1,
  /* The body polls `stop_flag`: a timer raises it at the deadline, and batches hold one call. */
  BENCHRUN_POLLS_STOP_FLAG = 1 << 2,
  /* Threads that start early or finish early wait, instead of making untimed calls. */
  BENCHRUN_NO_UNTIMED_CALLS = 1 << 3,
  /* Never listed or measured: an extra path for the mixed warmup of its suite. */
  BENCHRUN_WARMUP_ONLY = 1 << 4,
  /* All threads make the same number of calls, none of them untimed, so a call may wait for its counterpart
   * on another thread. Every member of a group must have it, and none BENCHRUN_POLLS_STOP_FLAG. */
  BENCHRUN_EQUAL_CALLS = 1 << 5
};

/* One benchmark, a thread group, or a member of a group. It has either `run` or `members`.
 * A group leaves states, limits on batches, and all flags but BENCHRUN_WARMUP_ONLY to its members. */
typedef struct benchrun_benchmark {
  size_t size;
  const char* name; /* the full name, unique in the plugin; for a member, its label within the group */

  /* The timed loop. Called on each thread of a trial, after the `setup` of its states:
   *
   *     uint64_t calls = 0;
   *     while ((calls = context->next_batch(context, calls)) != 0)
   *       for (uint64_t i = 0; i < calls; ++i) work();
   *
   * Mixed warmup calls it many times on the same states, so it should not allocate. */
  void (*run)(benchrun_context* context, void* data);
  void* data;                          /* passed to `run`; shared by all threads */
  const benchrun_state* const* states; /* list of states that `run` looks up */

  const benchrun_param* const* params;             /* list; not read on a member */
  const benchrun_setting* const* settings;         /* list; not read on a member */
  const char* suite;                               /* benchmarks of one suite share a mixed warmup */
  const struct benchrun_benchmark* const* members; /* list; makes this a thread group */

  uint64_t max_batch_calls; /* upper limit on the calls in a batch */
  uint64_t max_batch_ns;    /* aim for batches no longer than this, untimed parts included */
  uint32_t member_threads;  /* on a member: its threads in each group; 0 means 1 */
  uint32_t flags;           /* BENCHRUN_OWN_SPANS and its neighbours; unknown bits are refused */
} benchrun_benchmark;

enum { BENCHRUN_OPTIMIZED_UNKNOWN, BENCHRUN_OPTIMIZED_NO, BENCHRUN_OPTIMIZED_YES };

typedef struct benchrun_build {
  size_t size;
  const char* compiler;     /* name and version */
  const char* sanitizers;   /* comma-separated: "address", "thread", ... */
  uint32_t optimized;       /* BENCHRUN_OPTIMIZED_* */
  uint32_t barrier_version; /* changes when the plugin's loop or optimiser barriers change their cost */
} benchrun_build;

typedef struct benchrun_plugin {
  size_t size;
  uint32_t abi_version;                        /* BENCHRUN_ABI_VERSION; this member and `size` never move */
  const benchrun_benchmark* const* benchmarks; /* list */
  const benchrun_build* build;
  /* An empty body in the same loop as the others, without states. Scores are held against it.
   * It runs on one thread alone, between iterations, whatever `thread` says. */
  const benchrun_benchmark* baseline;
  /* List of features and extension ids. A runner that lacks one refuses the plugin by its name. */
  const char* const* required_features;
  /* Returns the plugin's side of an extension, or NULL for an unknown id. Called on the main thread. */
  const void* (*extension)(const char* id);
  /* List of names and values that results record beside those of --tag. A value is cut at 4 KiB. */
  const benchrun_setting* const* tags;
} benchrun_plugin;

/* ---- What the runner provides while a trial runs ------------------------------------------------------- */

/* Indices start at 0. An ordinary benchmark is a group of one member with one thread. */
typedef struct benchrun_thread_info {
  size_t size;
  uint32_t index, count;                     /* this thread among all threads */
  uint32_t group_index, group_count;         /* its group among all groups */
  uint32_t index_in_group, count_in_group;   /* this thread within its group */
  uint32_t member_index, member_count;       /* its member among the group's members */
  uint32_t index_in_member, count_in_member; /* this thread among that member's threads in the group */
} benchrun_thread_info;

typedef struct benchrun_iteration_settings {
  size_t size;
  uint64_t count;
  uint64_t time_ns;    /* 0 where an iteration has no set length: single shots, --smoke, compare */
  uint64_t batch_size; /* -bs: the calls that make one operation; unrelated to next_batch */
} benchrun_iteration_settings;

enum { BENCHRUN_MODE_THRPT, BENCHRUN_MODE_AVGT, BENCHRUN_MODE_SAMPLE, BENCHRUN_MODE_SS };

/* The settings in force, after the command line was applied. */
typedef struct benchrun_run_info {
  size_t size;
  const char* name;
  const benchrun_iteration_settings* warmup;
  const benchrun_iteration_settings* measurement;
  uint64_t seed; /* differs between forks; repeats under --seed; equal on both sides of a compared pair */
  uint64_t ops_per_invocation;
  uint64_t timeout_ns;
  uint64_t time_unit_ns;
  uint32_t mode; /* BENCHRUN_MODE_* */
  uint32_t forks, warmup_forks;
  uint32_t sync_iterations; /* 0 or 1 */
  /* From release 1.1. With 1, batches hold one call, and the runner empties the data caches, untimed, each
   * time before the clock starts. */
  uint32_t cold;
  uint32_t reserved;
} benchrun_run_info;

enum {
  BENCHRUN_BATCH_UNTIMED = 1 << 0, /* keeps the other threads company; counts for nothing */
  BENCHRUN_BATCH_WARMUP = 1 << 1,  /* part of a warmup iteration */
  /* With BENCHRUN_POLLS_STOP_FLAG: `run` may go on calling until the flag is raised, which costs less. */
  BENCHRUN_BATCH_UNTIL_STOP = 1 << 2
};

enum {
  BENCHRUN_METRIC_RATE,         /* value is an amount per call; shown per second, over all threads */
  BENCHRUN_METRIC_INVERSE_RATE, /* the same value; shown as seconds per unit of the amount */
  BENCHRUN_METRIC_THREAD_SUM,   /* shown as it is, summed over the threads that set it */
  BENCHRUN_METRIC_THREAD_MEAN   /* shown as it is, averaged over the threads that set it */
};

/* One per thread, valid for the whole trial. Use it only on that thread, inside `run` or a fixture; `fail`,
 * `skip` and `stop_flag` may be used from any thread. */
struct benchrun_context {
  size_t size;

  /* Ends the current batch and returns the number of calls to make next; 0 tells `run` to return.
   * `calls_made` is 0 the first time, and then the calls really made: at least 1, and it may differ from the
   * number asked for. Iteration fixtures run, and threads wait for each other, inside this function.
   * Only `run` may call this function and the next three. */
  uint64_t (*next_batch)(benchrun_context* self, uint64_t calls_made);
  /* Within a batch. Starting a running clock or stopping a stopped one does nothing. */
  void (*start_clock)(benchrun_context* self);
  void (*stop_clock)(benchrun_context* self);
  /* Within a batch, with BENCHRUN_MANUAL_TIME, at least once per iteration. Finite and not negative. */
  void (*add_manual_time)(benchrun_context* self, double nanoseconds);

  /* This thread's instance of a state in the caller's `states` or `dependencies`. */
  void* (*state)(benchrun_context* self, const benchrun_state* type);
  /* A parameter's value, valid for the trial; NULL if the benchmark does not declare it. */
  const char* (*param)(benchrun_context* self, const char* name);

  /* End the trial; the first call wins. Both return, and next_batch then returns 0 on every thread. */
  void (*fail)(benchrun_context* self, const char* message);
  void (*skip)(benchrun_context* self, const char* reason);

  /* A secondary result that holds for the whole trial, or a note shown beside the score. The last value
   * set on a thread counts. Call them outside batches: they allocate. `kind` is BENCHRUN_METRIC_*. */
  void (*set_metric)(benchrun_context* self, const char* name, const char* unit, uint32_t kind, double value);
  void (*set_label)(benchrun_context* self, const char* text);

  /* Nonzero once the iteration should end. Read it with __atomic_load_n(flag, __ATOMIC_RELAXED). */
  const uint32_t* stop_flag;
  const benchrun_thread_info* thread;
  const benchrun_run_info* run_info;
  const benchrun_host* host;

  /* Updated by next_batch, before it runs iteration fixtures. Ignore unknown bits. */
  uint32_t batch_flags;     /* BENCHRUN_BATCH_* */
  uint32_t iteration_index; /* from 0, in warmup and again in measurement */

  /* From release 1.1, with the feature BENCHRUN_FEATURE_ON_STOP. Lets calls that sleep be woken. Call it in
   * a state's `setup`, for a benchmark with BENCHRUN_POLLS_STOP_FLAG.
   * `wake` runs on a thread of the runner's once `stop_flag` is raised, and again every 10 ms, for up to a
   * second, until all calls have returned. If it ran, `resume` (which may be NULL) then runs once, while no
   * call is made, and before the iteration's teardown. In a comparison this happens for every slice.
   * Both get this context, of which they may use `fail` and `skip`, and `data`. */
  void (*on_stop)(benchrun_context* self, benchrun_fixture wake, benchrun_fixture resume, void* data);
};

/* ---- Loading ------------------------------------------------------------------------------------------- */

/* Valid until the process ends. Call its functions on the main thread, inside benchrun_manifest();
 * `extension` works anywhere. */
struct benchrun_host {
  size_t size;
  uint32_t abi_version;
  const char* plugin_path;
  const char* const* args; /* list: what follows `--` on the command line; never NULL */
  /* A hint: the list of benchmarks that this process will run. The manifest may leave the others out.
   * NULL asks for all. */
  const char* const* wanted;

  /* Refuses to load, with a reason. benchrun_manifest() then returns NULL. */
  void (*fail)(const benchrun_host* self, const char* message);
  /* For a manifest that lives on the stack: does all of this process's work with it, then returns. Call it
   * at most once. The value that benchrun_manifest() returns is then ignored. */
  void (*serve)(const benchrun_host* self, const benchrun_plugin* plugin);
  /* Returns the runner's side of an extension, or NULL for an unknown id. Ids end in a revision: "name/1". */
  const void* (*extension)(const benchrun_host* self, const char* id);
};

/* Called once per process, on the main thread. It must describe the same benchmarks in every process. */
BENCHRUN_EXPORT const benchrun_plugin* benchrun_manifest(const benchrun_host* host);

#ifdef __cplusplus
}
#endif

#endif
