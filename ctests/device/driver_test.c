// Finding and opening devices, their options, and what they say about themselves.

#include "support/system.h"
#include "support/kernels.h"

static iree_hal_driver_registry_t* new_registry(void) {
  iree_hal_driver_registry_t* registry = NULL;
  OK(iree_hal_driver_registry_allocate(iree_allocator_system(), &registry));
  OK(iree_hal_webgpu_driver_module_register(registry));
  return registry;
}

static iree_hal_driver_t* new_driver(void) {
  iree_hal_driver_registry_t* registry = new_registry();
  iree_hal_driver_t* driver = NULL;
  OK(iree_hal_driver_registry_try_create(registry, IREE_SV("webgpu"), host_allocator, &driver));
  iree_hal_driver_registry_free(registry);
  return OWN(driver);
}

// Takes over a device that was just opened, and shows that it works.
static void expect_usable(iree_hal_device_t* opened) {
  iree_hal_device_t* previous = device;
  device = OWN(opened);
  iree_hal_buffer_t* word = new_buffer(NULL, 4);
  iree_hal_command_buffer_t* commands = begin();
  OK(fill_words(commands, whole(word), 42));
  finish(commands);
  EXPECT_EQ(word_at(word, 0), 42);
  device = previous;
}

static iree_status_t try_uri(const char* uri) {
  iree_hal_driver_registry_t* registry = new_registry();
  iree_hal_device_t* opened = NULL;
  iree_status_t status = iree_hal_create_device(registry, iree_make_cstring_view(uri), host_allocator, &opened);
  iree_hal_driver_registry_free(registry);
  if (iree_status_is_ok(status)) expect_usable(opened);
  return status;
}

static iree_status_t try_option(const char* key, const char* value, iree_hal_device_t** out_device) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  iree_status_t status = halyard_options_set(options, key, value);
  if (iree_status_is_ok(status)) status = halyard_device_create(options, host_allocator, out_device);
  halyard_options_release(options);
  return status;
}

TEST(the_version_is_three_numbers) {
  unsigned major, minor, patch;
  EXPECT_EQ(sscanf(halyard_version(), "%u.%u.%u", &major, &minor, &patch), 3);
}

DEVICE_TEST(the_factory_offers_one_driver_named_webgpu) {
  const iree_hal_driver_factory_t* factory = halyard_driver_factory();
  iree_host_size_t count = 0;
  const iree_hal_driver_info_t* infos = NULL;
  OK(factory->enumerate(factory->self, &count, &infos));
  EXPECT_EQ(count, 1);
  EXPECT_TEXT(infos[0].driver_name, "webgpu");
  iree_hal_driver_t* driver = NULL;
  REFUSED(IREE_STATUS_UNAVAILABLE, "cuda",
          factory->try_create(factory->self, IREE_SV("cuda"), host_allocator, &driver));

  iree_hal_driver_registry_t* registry = new_registry();
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "", iree_hal_driver_registry_register_factory(registry, factory));
  iree_hal_driver_registry_free(registry);
}

DEVICE_TEST(every_listed_device_opens_by_id_ordinal_and_path) {
  iree_hal_driver_t* driver = new_driver();
  iree_host_size_t count = 0;
  iree_hal_device_info_t* infos = NULL;
  OK(iree_hal_driver_query_available_devices(driver, host_allocator, &count, &infos));
  EXPECT(count > 0);
  iree_hal_device_t* opened = NULL;
  for (size_t i = 0; i < count; ++i) {
    EXPECT(infos[i].name.size > 0);
    OK(iree_hal_driver_create_device_by_id(driver, infos[i].device_id, 0, NULL, host_allocator, &opened));
    expect_usable(opened);
    OK(iree_hal_driver_create_device_by_ordinal(driver, i, 0, NULL, host_allocator, &opened));
    expect_usable(opened);
    OK(iree_hal_driver_create_device_by_path(driver, IREE_SV("webgpu"), infos[i].path, 0, NULL, host_allocator,
                                             &opened));
    expect_usable(opened);

    iree_string_builder_t text;
    iree_string_builder_initialize(host_allocator, &text);
    OK(iree_hal_driver_dump_device_info(driver, infos[i].device_id, &text));
    EXPECT(iree_string_builder_size(&text) > 0);
    iree_string_builder_deinitialize(&text);
  }

  char part[16];
  snprintf(part, sizeof part, "%.*s", (int)infos[0].name.size, infos[0].name.data);
  iree_allocator_free(host_allocator, infos);
  OK(try_option("device", part, &opened));
  expect_usable(opened);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_driver_create_device_by_ordinal(driver, count, 0, NULL, host_allocator, &opened));
  OK(iree_hal_driver_create_default_device(driver, host_allocator, &opened));
  release_now(driver);
  expect_usable(opened);
}

DEVICE_TEST(a_uri_picks_a_device_and_sets_options) {
  OK(try_uri("webgpu"));
  OK(try_uri("webgpu://0"));
  OK(try_uri("webgpu://0?force=staging,kernels&checked=1"));
  REFUSED(IREE_STATUS_NOT_FOUND, "99", try_uri("webgpu://99"));
  REFUSED(IREE_STATUS_NOT_FOUND, "no-such-gpu", try_uri("webgpu://no-such-gpu"));
  REFUSED(IREE_STATUS_NOT_FOUND, "", try_uri("cuda://0"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "colour", try_uri("webgpu://0?colour=red"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "luck", try_uri("webgpu://0?force=luck"));
}

DEVICE_TEST(bad_options_are_named) {
  iree_hal_device_t* opened = NULL;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "colour", try_option("colour", "red", &opened));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "maybe", try_option("checked", "maybe", &opened));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "luck", try_option("force", "staging,luck", &opened));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", try_option(NULL, "1", &opened));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", halyard_options_set(NULL, "checked", "1"));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", halyard_device_create(NULL, host_allocator, NULL));
  halyard_options_release(NULL);
}

DEVICE_TEST(an_option_wins_over_its_variable) {
  const char* inherited = getenv("HALYARD_DEVICE");
  char* saved = strcpy(scratch(inherited ? strlen(inherited) + 1 : 1), inherited ? inherited : "");
  set_variable("HALYARD_DEVICE", "no-such-gpu");
  iree_hal_device_t *by_variable = NULL, *by_option = NULL;
  iree_status_t variable_status = halyard_device_create(NULL, host_allocator, &by_variable);
  iree_status_t option_status = try_option("device", "0", &by_option);
  set_variable("HALYARD_DEVICE", saved);
  REFUSED(IREE_STATUS_NOT_FOUND, "no-such-gpu", variable_status);
  OK(option_status);
  expect_usable(by_option);
}

DEVICE_TEST(each_forced_path_gives_the_same_results) {
  const char* paths[] = {"staging", "kernels", "descriptor-sets", "uniform-constants"};
  for (size_t i = 0; i < COUNT_OF(paths); ++i) {
    OK(try_option("force", paths[i], &device));
    expect_usable(device);
    expect_step_works(spirv_step());
    expect_step_works(wgsl_step());
  }
}

DEVICE_TEST(the_checked_option_keeps_a_wild_index_inside_its_array) {
  const char* source =
      "struct Output { inside: array<u32, 4>, beyond: array<u32, 60> }\n"
      "@group(0) @binding(0) var<storage, read_write> output: Output;\n"
      "@compute @workgroup_size(1) fn main() { output.inside[output.beyond[0] + 9u] = 1u; output.beyond[59] = 2u; }";
  OK(try_option("checked", "1", &device));
  (void)OWN(device);
  const uint32_t* words = output_of(load("wgsl", text_blob(source), NULL));
  // wgpu leaves buffers to the hardware's checks, which know only the binding: see the next test.
  if (!translates()) EXPECT_EQ(words[9], 0);
  EXPECT_EQ(words[63], 2);
}

DEVICE_TEST(the_checked_option_keeps_a_wild_index_inside_its_binding) {
  const char* source =
      "@group(0) @binding(0) var<storage, read_write> output: array<u32>;\n"
      "@compute @workgroup_size(1) fn main() { output[output[0] + 100u] = 1u; output[0] = 2u; }";
  OK(try_option("checked", "1", &device));
  (void)OWN(device);
  kernel_t kernel = load("wgsl", text_blob(source), NULL);
  iree_hal_buffer_ref_t output = range(new_buffer(NULL, 512), 0, 256);
  iree_hal_command_buffer_t* commands = begin();
  OK(bind_all(commands, kernel, 1, &output));
  OK(dispatch(commands, kernel, 1));
  finish(commands);
  EXPECT_EQ(word_at(output.buffer, 0), 2);
  EXPECT_BYTES(download(output.buffer, 256, 256), scratch(256), 256);
}

DEVICE_TEST(queries_give_the_devices_limits) {
  EXPECT_TEXT(iree_hal_device_id(device), "webgpu");
  EXPECT(iree_hal_device_host_allocator(device).self == host_allocator.self);
  EXPECT_EQ(query("hal.device.id", "webgpu"), 1);
  EXPECT_EQ(query("hal.device.id", "web*"), 1);
  EXPECT_EQ(query("hal.device.id", "cuda"), 0);
  EXPECT(query("hal.device", "concurrency") >= 1);
  EXPECT(query("hal.dispatch", "concurrency") >= 1);

  int64_t subgroup = query("halyard", "subgroup_size"), alignment = query("halyard", "binding_alignment");
  EXPECT(subgroup > 0 && (subgroup & (subgroup - 1)) == 0);
  EXPECT(query("halyard", "min_subgroup_size") <= subgroup && subgroup <= query("halyard", "max_subgroup_size"));
  EXPECT(alignment > 0 && alignment <= 256 && (alignment & (alignment - 1)) == 0);
  EXPECT(query("halyard", "max_binding_size") >= 128 << 20);
  EXPECT(query("halyard", "max_allocation_size") >= 128 << 20);
  EXPECT_EQ(query("halyard", "portable") & ~1, 0);
  EXPECT_EQ(query("halyard", "software") & ~1, 0);
  EXPECT_EQ(query("halyard.feature", "shaderFloat64") & ~1, 0);

  int64_t value;
  REFUSED(IREE_STATUS_NOT_FOUND, "colour",
          iree_hal_device_query_i64(device, IREE_SV("halyard"), IREE_SV("colour"), &value));
  REFUSED(IREE_STATUS_NOT_FOUND, "paint",
          iree_hal_device_query_i64(device, IREE_SV("paint"), IREE_SV("colour"), &value));
}

DEVICE_TEST(channels_and_collectives_are_unimplemented) {
  iree_hal_channel_t* channel = NULL;
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "",
          iree_hal_channel_create(device, ANY_QUEUE, (iree_hal_channel_params_t){.count = 1}, &channel));
  EXPECT(!channel);

  static const iree_hal_channel_vtable_t vtable;
  iree_hal_resource_t* hosts_channel = scratch(sizeof *hosts_channel);
  iree_hal_resource_initialize(&vtable, hosts_channel);
  iree_hal_collective_op_t sum = {.kind = IREE_HAL_COLLECTIVE_KIND_ALL_REDUCE,
                                  .reduction = IREE_HAL_COLLECTIVE_REDUCTION_SUM,
                                  .element_type = IREE_HAL_COLLECTIVE_ELEMENT_TYPE_UINT_32};
  REFUSED(IREE_STATUS_UNIMPLEMENTED, "",
          iree_hal_command_buffer_collective(begin(), (iree_hal_channel_t*)hosts_channel, sum, 0,
                                             whole(new_buffer(NULL, 4)), whole(new_buffer(NULL, 4)), 1));
}

DEVICE_TEST(work_runs_while_profiling) {
  OK(iree_hal_device_profiling_begin(device, &(iree_hal_device_profiling_options_t){0}));
  expect_step_works(spirv_step());
  OK(iree_hal_device_profiling_flush(device));
  OK(iree_hal_device_profiling_end(device));
}
