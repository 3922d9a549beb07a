// Hardware that we lack, as layer.c imitates it. These show what Halyard asks of such a device, not how a real one reacts.

#include "layer.h"
#include "support/kernels.h"
#include "support/system.h"

static void run_as(const char* traits, const char* backend, void (*body)(void)) {
  set_variable("IMITATE", traits);
  set_variable("HALYARD_BACKEND", backend);
  seen = (seen_t){0};
  run_on_device(body);
}

#define TEST_AS(traits, backend, name)                 \
  static void body_##name(void);                       \
  TEST(name) { run_as(traits, backend, body_##name); } \
  static void body_##name(void)

static void run_a_kernel(void) { expect_step_works(spirv_step()); }

TEST_AS("vulkan_1_1", "", vulkan_1_1_runs_on_the_portable_back_end) {
  EXPECT(query("halyard", "portable"));
  run_a_kernel();
}

TEST(a_driver_that_is_not_conformant_runs_on_every_back_end) {
  const char* backends[] = {"vulkan", "portable", "webgpu"};
  for (size_t i = 0; i < COUNT_OF(backends); ++i) run_as("not_conformant", backends[i], run_a_kernel);
}

TEST_AS("compute_only", "", a_device_that_cannot_draw_runs_on_raw_vulkan) {
  run_a_kernel();
  iree_hal_device_t* other = NULL;
  set_variable("HALYARD_BACKEND", "portable");
  REFUSED(IREE_STATUS_UNAVAILABLE, "only computes", halyard_device_create(NULL, host_allocator, &other));
}

TEST_AS("mali", "", an_old_mali_driver_gets_no_timeline_semaphore) {
  run_a_kernel();
  EXPECT_EQ(seen.timeline_semaphores, 0);
}

TEST_AS("exclusive_features", "", features_that_would_break_others_stay_off) {
  EXPECT(!seen.has_update_after_bind && !seen.has_memory_model);
  run_a_kernel();
}

static void expect_fill(iree_hal_buffer_params_t memory, size_t offset, size_t length) {
  enum { kSize = 1 << 16 };
  uint8_t* expected = random_bytes(offset, kSize);
  iree_hal_buffer_t* buffer = new_buffer_in(memory, kSize);
  upload(buffer, 0, expected, kSize);
  iree_hal_command_buffer_t* commands = begin();
  OK(iree_hal_command_buffer_fill_buffer(commands, range(buffer, offset, length), "ab", 2));
  finish(commands);
  for (size_t i = 0; i < length; ++i) expected[offset + i] = "ab"[i % 2];
  EXPECT_BYTES(download(buffer, 0, kSize), expected, kSize);
}

TEST_AS("nvidia", "", a_large_fill_on_nvidia_starts_at_a_multiple_of_16) {
  for (size_t offset = 0; offset < 18; offset += 2) expect_fill(HOST_MEMORY, offset, 8192), expect_fill(HOST_MEMORY, offset, 6);
  EXPECT(seen.fills > 0 && seen.large_unaligned_fills == 0);
}

TEST_AS("small_workgroups", "portable", the_built_in_kernels_fit_workgroups_of_128) {
  EXPECT_EQ(query("halyard", "max_workgroup_invocations"), 128);
  expect_fill(DEVICE_MEMORY, 6, 60000);
}

TEST_AS("split_memory", "", a_large_read_goes_through_cached_memory_that_is_not_coherent) {
  enum { kSize = 5 << 20 };
  const uint8_t* bytes = random_bytes(1, kSize);
  EXPECT_BYTES(download(new_buffer(bytes, kSize), 0, kSize), bytes, kSize);
  EXPECT_EQ(seen.invalidations, 2);
}

TEST_AS("small_heap", "", a_buffer_must_fit_its_own_heap) {
  iree_hal_buffer_t* buffer = NULL;
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "268435456",
          iree_hal_allocator_allocate_buffer(iree_hal_device_allocator(device), DEVICE_MEMORY, 300 << 20, &buffer));
  new_buffer_in(HOST_MEMORY, 300 << 20);
  EXPECT_EQ(seen.allocations_over_their_heap, 0);
  run_a_kernel();
}

TEST_AS("few_allocations", "", images_stop_at_the_limit_of_allocations) {
  halyard_image_t* images[65] = {0};
  iree_status_t status = iree_ok_status();
  for (size_t i = 0; i < COUNT_OF(images) && iree_status_is_ok(status); ++i) {
    status = halyard_image_create(device, "r8", 2, (uint32_t[]){4, 4}, 0, &images[i]);
  }
  REFUSED(IREE_STATUS_RESOURCE_EXHAUSTED, "limit of 64 allocations", status);
  EXPECT_EQ(seen.most_allocations, 64);
  for (size_t i = 0; i < COUNT_OF(images); ++i) halyard_image_release(images[i]);
  run_a_kernel();
}

static void compile_and_transfer(void) {
  enum { kSize = 96 << 20 };
  run_a_kernel();
  expect_fill(DEVICE_MEMORY, 2, 5000);
  // Large enough to be uploaded by several threads.
  EXPECT_EQ(word_at(new_buffer(NULL, kSize), 0), 0);
}

// A thread that ends after the driver was unloaded may run a destructor that is gone, as happens on NVIDIA's.
TEST(no_thread_that_called_the_driver_outlasts_the_device) {
  const char* backends[] = {"vulkan", "portable", "webgpu"};
  set_variable("HALYARD_FORCE", "staging,kernels");
  for (size_t i = 0; i < COUNT_OF(backends); ++i) {
    run_as("", backends[i], compile_and_transfer);
    EXPECT(seen.callers > 0);
    EXPECT_EQ(seen.callers_alive, 0);
  }
  set_variable("HALYARD_FORCE", NULL);
}

// The heap of NVIDIA's driver grows with the pools that are made, although they are destroyed.
TEST_AS("", "portable", bursts_of_submissions_reuse_their_command_pools) {
  enum { kBursts = 8, kLength = 500, kSize = 1 << 20, kMostInFlight = 256 };
  iree_hal_buffer_t* buffer = new_buffer_in(DEVICE_MEMORY, kSize);
  for (int burst = 0; burst < kBursts; ++burst) {
    iree_hal_semaphore_t* timeline = new_semaphore();
    for (uint32_t step = 1; step <= kLength; ++step) {
      OK(iree_hal_device_queue_fill(device, ANY_QUEUE, AT(timeline, step), AT(timeline, step + 1), buffer, 0, kSize, &step, 4));
    }
    OK(iree_hal_semaphore_signal(timeline, 1));
    REACHES(timeline, kLength + 1);
  }
  EXPECT_EQ(word_at(buffer, 0), kLength);
  EXPECT(seen.command_pools_made > 0 && seen.command_pools_made <= kMostInFlight);
}

static void count_dispatch(void* count, iree_string_view_t name, uint64_t start, uint64_t duration) {
  (void)name, (void)start, (void)duration;
  ++*(int*)count;
}

TEST_AS("", "portable", timing_stays_within_metals_32_query_sets) {
  enum { kDispatches = 5000 };
  const kernel_t step = spirv_step();
  iree_hal_buffer_t *zeros = new_buffer(NULL, 256), *total = new_buffer(NULL, 256);
  iree_hal_command_buffer_t* commands = begin();
  for (int i = 0; i < kDispatches; ++i) {
    OK(record_step(commands, step, whole(zeros), whole(total), whole(total), 1));
    barrier(commands);
  }
  int timed = 0;
  OK(halyard_device_timing_begin(device));
  finish(commands);
  OK(halyard_device_timing_end(device, count_dispatch, &timed));
  EXPECT(timed == kDispatches && word_at(total, 0) == kDispatches);
  EXPECT(seen.most_query_pools > 0 && seen.most_query_pools <= 32);
}

// The layer fails each pipeline with this, once it has noted what was asked for.
#define REACHES_THE_DRIVER(status) REFUSED(IREE_STATUS_INTERNAL, "ERROR_UNKNOWN", status)

TEST_AS("intel", "", a_large_workgroup_gets_subgroups_wide_enough_for_the_limit_on_their_number) {
  static const char source[] =
      "enable subgroups; @group(0) @binding(0) var<storage, read_write> data: array<u32>;"
      "@compute @workgroup_size(1024) fn main(@builtin(local_invocation_index) i: u32) {"
      "  data[i] = subgroupShuffleXor(data[i], 8u); }";
  halyard_kernel_t* kernel = NULL;
  OK(halyard_kernel_load(device, source, sizeof source - 1, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "data", new_buffer(NULL, 4096)));
  REACHES_THE_DRIVER(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT_EQ(seen.subgroup_size, 32);
  halyard_kernel_release(kernel);
}

static iree_status_t load_matmul(void) {
  return try_load_one("vulkan-spirv-fb", file_blob("corpus/iree-nvidia/matmul_coop-314/executable.fb"), NULL);
}

TEST_AS("intel", "", a_matrix_shape_that_the_device_does_not_list_is_refused) {
  REFUSED(IREE_STATUS_UNAVAILABLE, "has `8x16 f16 * 16x8 f16", load_matmul());
}

TEST_AS("intel wide_matrices", "", a_listed_matrix_shape_reaches_the_driver) { REACHES_THE_DRIVER(load_matmul()); }

TEST_AS("intel wide_matrices", "", matrices_before_spirv_1_6_ask_for_full_subgroups) {
  static const char source[] =
      "enable f16; enable wgpu_cooperative_matrix; @group(0) @binding(0) var<storage, read_write> data: array<f16>;"
      "@compute @workgroup_size(32) fn main() { coopStore(coopLoad<coop_mat16x16<f16, C>>(&data[0]), &data[256]); }";
  halyard_kernel_t* kernel = NULL;
  OK(halyard_kernel_load(device, source, sizeof source - 1, NULL, &kernel));
  OK(halyard_kernel_set_buffer(kernel, "data", new_buffer(NULL, 1024)));
  REACHES_THE_DRIVER(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT(seen.has_full_subgroups);
  halyard_kernel_release(kernel);
}
