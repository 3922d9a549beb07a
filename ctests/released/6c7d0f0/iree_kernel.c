// Multiplies two matrices with a kernel from IREE's compiler, through the HAL
// API, and checks the product on the CPU.
//
//   iree_kernel ctests/corpus/iree/matmul-2024/executable.fb

#include <stdio.h>
#include <stdlib.h>

#include "halyard/halyard.h"

// The compiler fixed the shapes and the number of workgroups.
enum { M = 128, K = 64, N = 128, WORKGROUPS = 4 };
static float a[M][K], b[K][N], c[M][N];

static void check(iree_status_t status) {
  if (iree_status_is_ok(status)) return;
  iree_status_fprint(stderr, status);
  exit(2);
}

// The kernel reads A and B, and writes C.
static iree_hal_pipeline_layout_t* create_layout(iree_hal_device_t* device) {
  const iree_hal_descriptor_set_layout_binding_t bindings[] = {
      {0, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY},
      {1, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY},
      {2, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_NONE},
  };
  iree_hal_descriptor_set_layout_t* set = NULL;
  check(iree_hal_descriptor_set_layout_create(device, 0, 3, bindings, &set));
  iree_hal_pipeline_layout_t* layout = NULL;
  check(iree_hal_pipeline_layout_create(device, /*push_constants=*/0, 1, &set, &layout));
  iree_hal_descriptor_set_layout_release(set);
  return layout;
}

static iree_hal_executable_t* load(iree_hal_device_t* device, iree_hal_pipeline_layout_t* layout,
                                   const char* path) {
  static uint8_t bytes[1 << 20];
  FILE* file = fopen(path, "rb");
  if (!file) {
    perror(path);
    exit(2);
  }
  size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  iree_hal_executable_params_t params;
  iree_hal_executable_params_initialize(&params);
  params.executable_format = IREE_SV("vulkan-spirv-fb");
  params.executable_data = iree_make_const_byte_span(bytes, size);
  params.pipeline_layout_count = 1;
  params.pipeline_layouts = &layout;

  iree_status_t loop_status = iree_ok_status();
  iree_hal_executable_cache_t* cache = NULL;
  check(iree_hal_executable_cache_create(device, IREE_SV("example"), iree_loop_inline(&loop_status), &cache));
  iree_hal_executable_t* executable = NULL;
  check(iree_hal_executable_cache_prepare_executable(cache, &params, &executable));
  iree_hal_executable_cache_release(cache);
  return executable;
}

static iree_hal_buffer_ref_t upload(iree_hal_device_t* device, uint8_t binding, const void* data, size_t size) {
  iree_hal_buffer_params_t params = {.type = IREE_HAL_MEMORY_TYPE_DEVICE_LOCAL,
                                     .usage = IREE_HAL_BUFFER_USAGE_DEFAULT};
  iree_hal_buffer_ref_t ref = {.ordinal = binding, .length = size};
  check(iree_hal_allocator_allocate_buffer(iree_hal_device_allocator(device), params, size, &ref.buffer));
  check(iree_hal_device_transfer_h2d(device, data, ref.buffer, 0, size, 0, iree_infinite_timeout()));
  return ref;
}

static void multiply(iree_hal_device_t* device, const char* path) {
  iree_hal_pipeline_layout_t* layout = create_layout(device);
  iree_hal_executable_t* executable = load(device, layout, path);
  iree_hal_buffer_ref_t refs[] = {upload(device, 0, a, sizeof a), upload(device, 1, b, sizeof b),
                                  upload(device, 2, c, sizeof c)};

  iree_hal_command_buffer_t* commands = NULL;
  check(iree_hal_command_buffer_create(device, IREE_HAL_COMMAND_BUFFER_MODE_ONE_SHOT,
                                       IREE_HAL_COMMAND_CATEGORY_ANY, IREE_HAL_QUEUE_AFFINITY_ANY, 0, &commands));
  check(iree_hal_command_buffer_begin(commands));
  check(iree_hal_command_buffer_push_descriptor_set(commands, layout, /*set=*/0, 3, refs));
  check(iree_hal_command_buffer_dispatch(commands, executable, /*entry_point=*/0, WORKGROUPS, 1, 1));
  check(iree_hal_command_buffer_end(commands));

  iree_hal_semaphore_t* done = NULL;
  uint64_t one = 1;
  check(iree_hal_semaphore_create(device, 0, &done));
  check(iree_hal_device_queue_execute(device, IREE_HAL_QUEUE_AFFINITY_ANY, iree_hal_semaphore_list_empty(),
                                      (iree_hal_semaphore_list_t){1, &done, &one}, 1, &commands, NULL));
  check(iree_hal_semaphore_wait(done, one, iree_infinite_timeout()));
  check(iree_hal_device_transfer_d2h(device, refs[2].buffer, 0, c, sizeof c, 0, iree_infinite_timeout()));

  iree_hal_semaphore_release(done);
  iree_hal_command_buffer_release(commands);
  for (int i = 0; i < 3; ++i) iree_hal_buffer_release(refs[i].buffer);
  iree_hal_executable_release(executable);
  iree_hal_pipeline_layout_release(layout);
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: iree_kernel EXECUTABLE.fb\n");
    return 2;
  }
  // Small whole numbers, so that the product is exact in any order of addition.
  for (int k = 0; k < K; ++k) {
    for (int m = 0; m < M; ++m) a[m][k] = (float)((m + 2 * k) % 7);
    for (int n = 0; n < N; ++n) b[k][n] = (float)((3 * k + n) % 5 - 1);
  }

  iree_hal_device_t* device = NULL;
  check(halyard_device_create(NULL, iree_allocator_system(), &device));
  multiply(device, argv[1]);
  iree_hal_device_release(device);

  int right = 0;
  for (int m = 0; m < M; ++m) {
    for (int n = 0; n < N; ++n) {
      float sum = 0;
      for (int k = 0; k < K; ++k) sum += a[m][k] * b[k][n];
      right += c[m][n] == sum;
    }
  }
  printf("%dx%d times %dx%d = %g %g %g ... %g\n", M, K, K, N, c[0][0], c[0][1], c[0][2], c[M - 1][N - 1]);
  printf("%d of %d elements match the CPU's\n", right, M * N);
  return right == M * N ? 0 : 1;
}
