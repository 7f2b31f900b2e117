// A plugin is a shared library with one C function, so any language that can export one will do. It then
// writes the timed loop and the barriers itself. Without a barrier, the work is deleted, as in lesson 07.
//
//     benchrun 38_plain_c.so
//     => consumed[length=10000] > 5 * consumed[length=100]
//     => discarded warns at-baseline

#include <benchrun/abi.h>
#include <benchrun/build.h>

#include <stdlib.h>
#include <string.h>

// The value must be computed, and memory must be read again afterwards.
#define CONSUME(value) __asm__ volatile("" : : "r"(value) : "memory")

typedef struct {
  char* letters;
} Text;

static void make_text(benchrun_context* context, void* instance) {
  Text* text = instance;
  const long length = strtol(context->param(context, "length"), NULL, 10);
  text->letters = length < 0 ? NULL : calloc((size_t)length + 1, 1);
  if (text->letters == NULL) {
    context->fail(context, "cannot make a text of that length");
    return;
  }
  memset(text->letters, 'x', (size_t)length);
}

static void free_text(benchrun_context* context, void* instance) {
  (void)context;
  free(((Text*)instance)->letters);
}

static const benchrun_state text_state = {.size = sizeof(benchrun_state),
                                          .name = "Text",
                                          .instance_size = sizeof(Text),
                                          .instance_alignment = _Alignof(Text),
                                          .setup = make_text,
                                          .teardown = free_text};

static void run_consumed(benchrun_context* context, void* data) {
  (void)data;
  const Text* text = context->state(context, &text_state);
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    for (uint64_t left = calls; left != 0; --left) CONSUME(strlen(text->letters));
  }
}

static void run_discarded(benchrun_context* context, void* data) {
  (void)data;
  const Text* text = context->state(context, &text_state);
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    for (uint64_t left = calls; left != 0; --left) {
      const size_t unused = strlen(text->letters);
      (void)unused;
      CONSUME(left);
    }
  }
}

static void run_empty(benchrun_context* context, void* data) {
  (void)data;
  for (uint64_t calls = 0; (calls = context->next_batch(context, calls)) != 0;) {
    for (uint64_t left = calls; left != 0; --left) CONSUME(left);
  }
}

static const benchrun_param length_param = {.size = sizeof(benchrun_param),
                                            .name = "length",
                                            .values = BENCHRUN_LIST(char, "100", "10000"),
                                            .type = BENCHRUN_PARAM_INTEGER};

static const benchrun_benchmark consumed = {.size = sizeof(benchrun_benchmark),
                                            .name = "PlainC.consumed",
                                            .run = run_consumed,
                                            .states = BENCHRUN_LIST(benchrun_state, &text_state),
                                            .params = BENCHRUN_LIST(benchrun_param, &length_param)};

static const benchrun_benchmark discarded = {.size = sizeof(benchrun_benchmark),
                                             .name = "PlainC.discarded",
                                             .run = run_discarded,
                                             .states = BENCHRUN_LIST(benchrun_state, &text_state),
                                             .params = BENCHRUN_LIST(benchrun_param, &length_param)};

// Optional: the runner holds scores against it, for the at-baseline warning.
static const benchrun_benchmark empty = {
    .size = sizeof(benchrun_benchmark), .name = "empty", .run = run_empty};

static const benchrun_build build = BENCHRUN_THIS_BUILD(0);

static const benchrun_plugin plugin = {.size = sizeof(benchrun_plugin),
                                       .abi_version = BENCHRUN_ABI_VERSION,
                                       .benchmarks = BENCHRUN_LIST(benchrun_benchmark, &discarded, &consumed),
                                       .build = &build,
                                       .baseline = &empty};

const benchrun_plugin* benchrun_manifest(const benchrun_host* host) {
  (void)host;
  return &plugin;
}
