// The rows that hal_bench lacks. Run it in this folder.
//   kernel_bench matmul        the tiled product, from WGSL and from SPIR-V
//   kernel_bench cold SALT     one executable of 64 kernels that nothing has compiled before
//   kernel_bench load SALT     21 pipelines, one at a time; with HALYARD_CACHE_DIR, run it twice
//   kernel_bench phases        where a one-shot chain's time goes
//   kernel_bench scale         what ten times the dispatches, kernels and code cost, and live buffers
//   kernel_bench ordering      what ten times the commands and ranges cost to order
#include "host.h"
#include "measure.h"

enum { KERNELS = 64, RUNS = 21, CHAIN = 1000 };

static iree_hal_executable_t* prepare(const char* format, iree_const_byte_span_t data, uint32_t salt) {
  iree_hal_executable_cache_t* cache = NULL;
  OK(iree_hal_executable_cache_create(device, IREE_SV("default"), iree_loop_null(), &cache));
  iree_hal_executable_params_t params;
  iree_hal_executable_params_initialize(&params);
  params.executable_format = iree_make_cstring_view(format);
  params.executable_data = data;
  params.constant_count = 1;
  params.constants = &salt;
  iree_hal_executable_t* executable = NULL;
  OK(iree_hal_executable_cache_prepare_executable(cache, &params, &executable));
  iree_hal_executable_cache_release(cache);
  return executable;
}

// Gives the microseconds that one product takes, and checks it.
static double multiply(iree_hal_executable_t* executable, int entry, float salt, int timed) {
  float* matrices[] = {new_matrix(1), new_matrix(77777), new_matrix(0)};
  iree_hal_descriptor_set_layout_binding_t bindings[3];
  iree_hal_buffer_ref_t refs[3];
  for (uint32_t i = 0; i < 3; ++i) {
    bindings[i] = (iree_hal_descriptor_set_layout_binding_t){i, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, 0};
    refs[i] = (iree_hal_buffer_ref_t){.ordinal = i, .buffer = device_buffer(MATRIX_BYTES), .length = MATRIX_BYTES};
    upload(refs[i].buffer, matrices[i], MATRIX_BYTES);
  }
  iree_hal_descriptor_set_layout_t* set = NULL;
  iree_hal_pipeline_layout_t* layout = NULL;
  OK(iree_hal_descriptor_set_layout_create(device, 0, 3, bindings, &set));
  OK(iree_hal_pipeline_layout_create(device, 0, 1, &set, &layout));
  iree_hal_command_buffer_t* commands = begin(0);
  OK(iree_hal_command_buffer_push_descriptor_set(commands, layout, 0, 3, refs));
  for (int i = 0; i < (timed ? PRODUCTS : 1); ++i) {
    OK(iree_hal_command_buffer_dispatch(commands, executable, entry, SIDE / 64, SIDE / 64, 1));
    barrier(commands);
  }
  OK(iree_hal_command_buffer_end(commands));
  run_and_wait(commands);
  const double us = timed ? MEDIAN_US(RUNS, run_and_wait(commands)) / PRODUCTS : 0;
  download(refs[2].buffer, matrices[2], MATRIX_BYTES);
  check_product(matrices[0], matrices[1], matrices[2], salt);
  return us;
}

static void matmul(void) {
  report("matmul SPIR-V", multiply(prepare("spirv", read_file("matmul.spv"), 0), 0, 0, 1) / 1e3, "ms");
  report("matmul WGSL", multiply(prepare("wgsl", read_file("matmul.wgsl"), 0), 0, 0, 1) / 1e3, "ms");
}

// Kernel i is matmul.wgsl's, adding i more.
static void cold(uint32_t salt) {
  const char* source = (const char*)read_file("matmul.wgsl").data;
  const char *kernel = strstr(source, "@compute"), *name = strstr(source, "main("), *sum = strstr(source, "f32(salt)");
  static char text[1 << 18];
  int length = sprintf(text, "%.*s", (int)(kernel - source), source);
  for (int i = 0; i < KERNELS; ++i) {
    length += sprintf(text + length, "%.*sk%d_%.*s%d.0 + %s", (int)(name - kernel), kernel, i, (int)(sum - name), name, i, sum);
  }
  const double start = now_us();
  iree_hal_executable_t* executable = prepare("wgsl", iree_make_const_byte_span(text, length), salt);
  report("64 cold pipelines", (now_us() - start) / 1e3, "ms");
  multiply(executable, KERNELS - 1, salt + KERNELS - 1, 0);
}

static void load(uint32_t salt) {
  const iree_const_byte_span_t data = read_file("matmul.spv");
  iree_hal_executable_t* executable = NULL;
  report("one pipeline", MEDIAN_US(RUNS, executable = prepare("spirv", data, ++salt)) / 1e3, "ms");
  multiply(executable, 0, salt, 0);
}

static void phases(void) {
  kernel_t kernel;
  OK(load_kernel("vulkan-spirv-fb", read_file("step.spve"), &kernel));
  iree_hal_buffer_t* slots = device_buffer(256 * (CHAIN + 1));
  double times[3][RUNS];
  for (int run = 0; run < RUNS; ++run) {
    const double start = now_us();
    iree_hal_command_buffer_t* commands = begin(IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT);
    for (uint32_t i = 0; i < CHAIN; ++i) record_step(commands, kernel, slots, i);
    OK(iree_hal_command_buffer_end(commands));
    const double recorded = now_us();
    uint64_t value = ++tick;
    OK(iree_hal_device_queue_execute(device, IREE_HAL_QUEUE_AFFINITY_ANY, iree_hal_semaphore_list_empty(),
                                     (iree_hal_semaphore_list_t){1, &timeline, &value}, 1, &commands, NULL));
    const double submitted = now_us();
    OK(iree_hal_semaphore_wait(timeline, value, iree_infinite_timeout()));
    iree_hal_command_buffer_release(commands);
    times[0][run] = recorded - start;
    times[1][run] = submitted - recorded;
    times[2][run] = now_us() - submitted;
  }
  const char* names[] = {"recording", "lowering", "waiting"};
  for (int i = 0; i < 3; ++i) report(names[i], median(times[i], RUNS) / CHAIN, "us/dispatch");
}

// With `small_transfers`, each step is followed by a short fill and a short copy at odd offsets.
static void chain(kernel_t kernel, iree_hal_buffer_t* slots, int length, int small_transfers) {
  iree_hal_command_buffer_t* commands = begin(IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT);
  for (int i = 0; i < length; ++i) {
    record_step(commands, kernel, slots, i);
    if (!small_transfers) continue;
    const iree_hal_buffer_ref_t spare = iree_hal_make_buffer_ref(slots, 256 * (length + 1) + 1, 30);
    OK(iree_hal_command_buffer_fill_buffer(commands, spare, "x", 1));
    barrier(commands);
    OK(iree_hal_command_buffer_copy_buffer(commands, spare, iree_hal_make_buffer_ref(slots, spare.offset + 101, 30)));
    barrier(commands);
  }
  finish(commands);
}

static double chain_ms(kernel_t kernel, int length, int small_transfers) {
  const size_t size = 256 * (length + 2);
  uint32_t* words = calloc(1, size);
  iree_hal_buffer_t* slots = device_buffer(size);
  upload(slots, words, size);
  const double us = MEDIAN_US(RUNS, chain(kernel, slots, length, small_transfers));
  download(slots, words, size);
  require(words[64 * length] == (uint32_t)length, "the chain's result is right");
  require(!small_transfers || ((char*)words)[256 * (length + 1) + 131] == 'x', "the copy is right");
  return us / 1e3;
}

// Loads WGSL with `kernels` entry points, and `functions` helpers that the first of them calls.
static double load_ms(int kernels, int functions) {
  char* text = malloc(200 * (kernels + functions) + 200);
  int length = sprintf(text, "@id(0) override salt = 0u; @group(0) @binding(0) var<storage, read_write> x: array<u32>;");
  for (int i = 0; i < functions; ++i) length += sprintf(text + length, "fn f%d() { x[%d] = x[x[%d]] * %du + salt; }", i, i, i + 1, i);
  for (int i = 0; i < kernels; ++i) {
    length += sprintf(text + length, "@compute @workgroup_size(1) fn k%d() { x[%d] = salt;", i, i);
    for (int j = 0; i == 0 && j < functions; ++j) length += sprintf(text + length, "f%d();", j);
    length += sprintf(text + length, "}");
  }
  uint32_t salt = 0;
  return MEDIAN_US(3, iree_hal_executable_release(prepare("wgsl", iree_make_const_byte_span(text, length), ++salt))) / 1e3;
}

// Fills at scattered places, each behind a barrier, and every eighth over them all. Only ending the command buffer,
// which orders it, is timed.
static double ordering_ms(int fills, int places) {
  iree_hal_buffer_t* buffer = device_buffer(32 * places);
  double times[RUNS];
  for (int run = 0; run < RUNS; ++run) {
    iree_hal_command_buffer_t* commands = begin(IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT);
    for (uint32_t i = 0; i < (uint32_t)fills; ++i) {
      const size_t start = i % 8 ? 32 * (i * 2654435761u % places) : 0, length = i % 8 ? 16 : 32 * places;
      OK(iree_hal_command_buffer_fill_buffer(commands, iree_hal_make_buffer_ref(buffer, start, length), &i, 4));
      barrier(commands);
    }
    const double start = now_us();
    OK(iree_hal_command_buffer_end(commands));
    times[run] = now_us() - start;
    iree_hal_command_buffer_release(commands);
  }
  return median(times, RUNS) / 1e3;
}

static void ordering(void) {
  report("ordering 10,000 commands on 1,000 ranges", ordering_ms(10000, 1000), "ms");
  report("ordering 100,000 commands on 1,000 ranges", ordering_ms(100000, 1000), "ms");
  report("ordering 100,000 commands on 100,000 ranges", ordering_ms(100000, 100000), "ms");
}

static void scale(void) {
  kernel_t kernel;
  OK(load_kernel("vulkan-spirv-fb", read_file("step.spve"), &kernel));
  report("1,000 dispatches", chain_ms(kernel, CHAIN, 0), "ms");
  report("10,000 dispatches", chain_ms(kernel, 10 * CHAIN, 0), "ms");
  report("1,000 dispatches, each with a small fill and copy", chain_ms(kernel, CHAIN, 1), "ms");
  for (int i = 0; i < 100000; ++i) device_buffer(256);
  report("1,000 dispatches, with 100,000 buffers alive", chain_ms(kernel, CHAIN, 0), "ms");
  report("loading 50 entry points", load_ms(50, 0), "ms");
  report("loading 500 entry points", load_ms(500, 0), "ms");
  report("loading a kernel of 50 functions", load_ms(1, 50), "ms");
  report("loading a kernel of 500 functions", load_ms(1, 500), "ms");
}

int main(int argc, char** argv) {
  EXPECT(argc >= 2);
  const uint32_t salt = argc > 2 ? (uint32_t)atoi(argv[2]) : 0;
  open_device();
  if (!strcmp(argv[1], "matmul")) matmul();
  else if (!strcmp(argv[1], "cold")) cold(salt);
  else if (!strcmp(argv[1], "load")) load(salt);
  else if (!strcmp(argv[1], "phases")) phases();
  else if (!strcmp(argv[1], "scale")) scale();
  else if (!strcmp(argv[1], "ordering")) ordering();
  else EXPECT(!"the mode is matmul, cold, load, phases, scale or ordering");
  return 0;
}
