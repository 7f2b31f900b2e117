// A program written against the headers of release 1.1, which lie beside it. Every runner must run it as it
// is, so none of these files changes. It gives its own times, which makes its scores exact.
#include <benchrun/program.h>
#include <stdatomic.h>
#include <string.h>

static double call_ns = 0;
static atomic_int woken = 0;
static atomic_int resumed = 0;

static void run_timed(benchrun_context* context, void* data) {
  (void)data;
  context->set_label(context, context->run_info->cold ? "flushed" : "kept");
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;)
    context->add_manual_time(context, call_ns * (double)calls);
}

static void wake(benchrun_context* context, void* data) {
  (void)context;
  atomic_store((atomic_int*)data, 1);
}

static void resume(benchrun_context* context, void* data) {
  (void)context;
  atomic_store((atomic_int*)data, 0);
  ++resumed;
}

static void set_up_waiting(benchrun_context* context, void* instance) {
  (void)instance;
  context->on_stop(context, wake, resume, &woken);
}

static void tear_down_waiting(benchrun_context* context, void* instance) {
  (void)instance;
  context->set_label(context, resumed > 0 ? "resumed" : "never resumed");
}

static void run_until_woken(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    while (atomic_load(&woken) == 0) {
    }
    context->add_manual_time(context, call_ns * (double)calls);
  }
}

static const benchrun_state waiting = {.size = sizeof(benchrun_state),
                                       .name = "Waiting",
                                       .instance_size = 1,
                                       .instance_alignment = 1,
                                       .setup = set_up_waiting,
                                       .teardown = tear_down_waiting};

static const benchrun_setting cold = {.size = sizeof(benchrun_setting), .name = "cold", .value = "true"};

static const benchrun_benchmark warm_calls = {.size = sizeof(benchrun_benchmark),
                                              .name = "Program.warm",
                                              .run = run_timed,
                                              .flags = BENCHRUN_MANUAL_TIME};

static const benchrun_benchmark cold_calls = {.size = sizeof(benchrun_benchmark),
                                              .name = "Program.cold",
                                              .run = run_timed,
                                              .settings = BENCHRUN_LIST(benchrun_setting, &cold),
                                              .flags = BENCHRUN_MANUAL_TIME};

static const benchrun_benchmark waits = {.size = sizeof(benchrun_benchmark),
                                         .name = "Program.waits",
                                         .run = run_until_woken,
                                         .states = BENCHRUN_LIST(benchrun_state, &waiting),
                                         .flags = BENCHRUN_MANUAL_TIME | BENCHRUN_POLLS_STOP_FLAG};

static const benchrun_plugin plugin = {
    .size = sizeof(benchrun_plugin),
    .abi_version = BENCHRUN_ABI_VERSION,
    .required_features = BENCHRUN_LIST(char, BENCHRUN_FEATURE_ON_STOP),
    .benchmarks = BENCHRUN_LIST(benchrun_benchmark, &warm_calls, &cold_calls, &waits)};

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  (void)host;
  return &plugin;
}

int main(int argc, char** argv) {
  call_ns = strstr(argv[0], "slow") != NULL ? 1500 : 1000;
  return benchrun_main(argc, argv);
}
