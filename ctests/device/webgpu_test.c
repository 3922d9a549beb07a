// The functions of IREE's experimental WebGPU driver.

#include "support/kernels.h"

static const iree_hal_descriptor_set_layout_binding_t step_bindings[] = {
    {0, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY},
    {1, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_READ_ONLY},
    {2, IREE_HAL_DESCRIPTOR_TYPE_STORAGE_BUFFER, IREE_HAL_DESCRIPTOR_FLAG_NONE},
};

static iree_status_t wrap(WGPUDevice handle, iree_hal_device_t** out_device) {
  iree_hal_webgpu_device_options_t options;
  iree_hal_webgpu_device_options_initialize(&options);
  return iree_hal_webgpu_wrap_device(IREE_SV("wrapped"), &options, handle, host_allocator, out_device);
}

static kernel_t webgpu_step(WGPUDevice handle) {
  iree_hal_descriptor_set_layout_t* set = NULL;
  OK(iree_hal_webgpu_descriptor_set_layout_create(handle, 0, 3, step_bindings, host_allocator, &set));
  kernel_t step = {0};
  OK(iree_hal_webgpu_pipeline_layout_create(handle, 1, &set, 2, NULL, host_allocator, &step.layout));
  iree_hal_descriptor_set_layout_release(set);
  iree_hal_executable_params_t params =
      params_for("webgpu-wgsl-fb", pack_wgsl(one_kernel(text_blob(step_wgsl))), OWN(step.layout), 1);
  OK(iree_hal_webgpu_executable_create(handle, &params, host_allocator, &step.executable));
  (void)OWN(step.executable);
  return step;
}

TEST(the_option_initialisers_set_every_field) {
  iree_hal_webgpu_device_options_t device_options;
  memset(&device_options, 0xFF, sizeof device_options);
  iree_hal_webgpu_device_options_initialize(&device_options);
  EXPECT_EQ(device_options.flags, 0);
  EXPECT_EQ(device_options.queue_uniform_buffer_size, 128 << 10);

  iree_hal_webgpu_driver_options_t options;
  memset(&options, 0xFF, sizeof options);
  iree_hal_webgpu_driver_options_initialize(&options);
  EXPECT_EQ(options.log_level, IREE_HAL_WEBGPU_DRIVER_LOG_LEVEL_OFF);
  EXPECT_EQ(options.backend_preference, IREE_HAL_WEBGPU_DRIVER_BACKEND_ANY);
  EXPECT_EQ(options.device_options.queue_uniform_buffer_size, 128 << 10);
  EXPECT(options.power_preference <= WGPUPowerPreference_HighPerformance);
}

DEVICE_TEST(a_wrapped_handle_runs_kernels_and_may_be_released_first) {
  WGPUDevice handle = NULL;
  OK(halyard_webgpu_device_create(NULL, &handle));
  kernel_t step = webgpu_step(handle);
  OK(wrap(handle, &device));
  EXPECT_TEXT(iree_hal_device_id(OWN(device)), "wrapped");
  EXPECT(halyard_device_webgpu_handle(device) == handle);
  halyard_webgpu_device_release(handle);
  expect_step_works(step);
}

DEVICE_TEST(a_devices_own_handle_makes_objects_for_it) {
  expect_step_works(webgpu_step(halyard_device_webgpu_handle(device)));
}

DEVICE_TEST(a_foreign_handle_is_refused) {
  WGPUDevice handles[] = {NULL, scratch(256), (WGPUDevice)new_semaphore()};
  iree_hal_executable_params_t params =
      params_for("webgpu-wgsl-fb", pack_wgsl(one_kernel(text_blob(step_wgsl))), new_layout("rrw", 2), 1);
  for (size_t i = 0; i < COUNT_OF(handles); ++i) {
    iree_hal_device_t* wrapped = NULL;
    iree_hal_descriptor_set_layout_t* set = NULL;
    iree_hal_pipeline_layout_t* layout = NULL;
    iree_hal_executable_t* executable = NULL;
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "", wrap(handles[i], &wrapped));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
            iree_hal_webgpu_descriptor_set_layout_create(handles[i], 0, 3, step_bindings, host_allocator, &set));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
            iree_hal_webgpu_pipeline_layout_create(handles[i], 0, NULL, 0, NULL, host_allocator, &layout));
    REFUSED(IREE_STATUS_INVALID_ARGUMENT, "",
            iree_hal_webgpu_executable_create(handles[i], &params, host_allocator, &executable));
  }
  halyard_webgpu_device_release(NULL);
}

DEVICE_TEST(another_drivers_device_has_no_handle) {
  static const iree_hal_device_vtable_t vtable;
  iree_hal_resource_t foreign;
  iree_hal_resource_initialize(&vtable, &foreign);
  EXPECT(halyard_device_webgpu_handle((iree_hal_device_t*)&foreign) == NULL);
  EXPECT(halyard_device_webgpu_handle(NULL) == NULL);
}

DEVICE_TEST(layouts_describe_themselves) {
  iree_hal_descriptor_set_layout_t* sets[] = {new_set_layout("rrw"), new_set_layout("-u-----w")};
  iree_hal_pipeline_layout_t* layout = NULL;
  OK(iree_hal_webgpu_pipeline_layout_create(halyard_device_webgpu_handle(device), 2, sets, 5, NULL, host_allocator,
                                            &layout));
  EXPECT(iree_hal_webgpu_pipeline_layout_handle(OWN(layout)));
  EXPECT_EQ(iree_hal_webgpu_pipeline_layout_push_constant_count(layout), 5);
  const iree_hal_webgpu_set_binding_info_t* info = iree_hal_webgpu_pipeline_layout_set_binding_info(layout);
  EXPECT_EQ(info->set_count, 2);
  const uint32_t masks[] = {0x07, 0x82};
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(iree_hal_webgpu_descriptor_set_layout_binding_mask(sets[i]), masks[i]);
    EXPECT_EQ(info->set_masks[i], masks[i]);
    EXPECT(info->set_layouts[i] && info->set_layouts[i] == iree_hal_webgpu_descriptor_set_layout_handle(sets[i]));
  }
  EXPECT(info->set_layouts[0] != info->set_layouts[1]);
}

DEVICE_TEST(a_staging_buffer_or_a_set_in_the_constants_group_is_refused) {
  WGPUDevice handle = halyard_device_webgpu_handle(device);
  iree_hal_descriptor_set_layout_t* set = new_set_layout("w");
  iree_hal_descriptor_set_layout_t* sets[] = {set, set, set, set};
  iree_hal_pipeline_layout_t* layout = NULL;
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "staging",
          iree_hal_webgpu_pipeline_layout_create(handle, 1, sets, 1, scratch(72), host_allocator, &layout));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "",
          iree_hal_webgpu_pipeline_layout_create(handle, 4, sets, 1, NULL, host_allocator, &layout));
}

DEVICE_TEST(an_entry_point_gives_its_pipeline_and_retained_layout) {
  const char* source = "@compute @workgroup_size(1) fn d0() {}\n@compute @workgroup_size(2) fn d1() {}";
  contents_t contents = one_kernel(text_blob(source));
  contents.entry_count = 2;
  iree_hal_pipeline_layout_t* layouts[] = {new_layout("w", 1), new_layout("rw", 2)};
  iree_hal_executable_params_t params = params_for("webgpu-wgsl-fb", pack_wgsl(contents), NULL, 2);
  params.pipeline_layouts = layouts;
  iree_hal_executable_t* executable = load_with(params).executable;
  const iree_hal_webgpu_entry_point_t* entries[2];
  for (uint32_t i = 0; i < 2; ++i) {
    release_now(layouts[i]);
    entries[i] = iree_hal_webgpu_executable_lookup_entry_point(executable, i);
    EXPECT(entries[i] && entries[i]->pipeline && entries[i]->layout == layouts[i]);
    EXPECT_EQ(iree_hal_webgpu_pipeline_layout_push_constant_count(entries[i]->layout), i + 1);
  }
  EXPECT(entries[0]->pipeline != entries[1]->pipeline);
  EXPECT(!iree_hal_webgpu_executable_lookup_entry_point(executable, 2));
  EXPECT(!iree_hal_webgpu_executable_lookup_entry_point(NULL, 0));
}
