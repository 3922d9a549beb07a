// What setting three members of a uniform block adds to a launch in a stream.
#include "halyard/halyard.h"
#include "host.h"
#include "measure.h"

enum { RUNS = 41, CHAIN = 1000 };

static const char source[] =
    "struct Range { low: u32, high: u32 }\n"
    "struct Settings { gain: u32, range: Range }\n"
    "@group(0) @binding(0) var<storage, read_write> sum: u32;\n"
    "@group(0) @binding(1) var<uniform> settings: Settings;\n"
    "@compute @workgroup_size(1) fn main() { sum += settings.gain * (settings.range.high - settings.range.low); }";

static halyard_kernel_t* kernel;
static halyard_stream_t* stream;

// Each launch adds 2.
static void set_members(uint32_t low) {
  OK(halyard_kernel_set_u32(kernel, "settings.gain", 2));
  OK(halyard_kernel_set_u32(kernel, "settings.range.low", low));
  OK(halyard_kernel_set_u32(kernel, "settings.range.high", low + 1));
}

// Microseconds for one launch.
static double chain(bool sets_members) {
  const double start = now_us();
  for (uint32_t i = 0; i < CHAIN; ++i) {
    if (sets_members) set_members(i);
    OK(halyard_stream_launch(stream, kernel, 1, 1, 1));
  }
  OK(halyard_stream_synchronize(stream, iree_infinite_timeout()));
  return (now_us() - start) / CHAIN;
}

int main(void) {
  open_device();
  iree_hal_buffer_t *sum = NULL, *settings = NULL;
  OK(halyard_buffer_create(device, NULL, 4, &sum));
  OK(halyard_buffer_create(device, (uint32_t[]){2, 0, 1, 0}, 16, &settings));
  OK(halyard_kernel_load(device, source, sizeof source - 1, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "sum", sum));
  OK(halyard_stream_create(device, &stream));
  double times[3][RUNS];
  for (int run = 0; run < RUNS; ++run) {
    times[0][run] = chain(true);
    times[1][run] = chain(false);
    OK(halyard_kernel_set_buffer(kernel, "settings", settings));
    times[2][run] = chain(false);
  }
  uint32_t total = 0;
  OK(halyard_stream_read(stream, sum, 0, &total, 4));
  EXPECT(total == 2 * 3 * RUNS * CHAIN);
  const char* names[] = {"three members set", "no member set", "block in a buffer"};
  for (int i = 0; i < 3; ++i) report(names[i], median(times[i], RUNS), "us/launch");
  return 0;
}
