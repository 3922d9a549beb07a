// Halyard on the host's VkDevice and VkInstance.

#include "host.h"

static const char doubles_wgsl[] =
    "enable wgpu_f64;\n"
    "@group(0) @binding(0) var<storage, read_write> x: array<f64>;\n"
    "@compute @workgroup_size(1) fn main() { x[0] = x[0] * 2.0; }\n";

static iree_hal_vulkan_syms_t* new_syms(void* get_instance_proc_addr) {
  iree_hal_vulkan_syms_t* syms = NULL;
  OK(iree_hal_vulkan_syms_create(get_instance_proc_addr, iree_allocator_system(), &syms));
  return syms;
}

static void* address_of(PFN_vkGetInstanceProcAddr function) {
  void* address;
  memcpy(&address, &function, sizeof address);
  return address;
}

// A device of Vulkan 1.2 with timeline semaphores, and the features that `chain` and `core` add.
static VkDeviceCreateInfo* plain_info(void* chain, const VkPhysicalDeviceFeatures* core) {
  static VkPhysicalDeviceTimelineSemaphoreFeatures timelines;
  static VkDeviceQueueCreateInfo queue;
  static VkDeviceCreateInfo info;
  static const float priority = 1;
  timelines = *INFO(VkPhysicalDeviceTimelineSemaphoreFeatures, PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES,
                    .pNext = chain, .timelineSemaphore = VK_TRUE);
  queue = *INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = host.family, .queueCount = 1,
                .pQueuePriorities = &priority);
  info = *INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = &timelines, .queueCreateInfoCount = 1,
               .pQueueCreateInfos = &queue, .pEnabledFeatures = core);
  return &info;
}

static iree_status_t wrap_as_iree_does(VkInstance instance, VkPhysicalDevice physical, VkDevice logical,
                                       iree_hal_vulkan_queue_set_t queues, iree_hal_device_t** out_device) {
  iree_hal_vulkan_device_options_t options;
  iree_hal_vulkan_device_options_initialize(&options);
  iree_hal_vulkan_syms_t* syms = new_syms(address_of(vkGetInstanceProcAddr));
  iree_status_t status = iree_hal_vulkan_wrap_device(IREE_SV("engine"), &options, syms, instance, physical, logical,
                                                     &queues, &(iree_hal_vulkan_queue_set_t){0}, host_allocator, out_device);
  iree_hal_vulkan_syms_release(syms);
  return status;
}

static iree_hal_device_t* wrap_plainly(void) {
  iree_hal_device_t* wrapped = NULL;
  OK(wrap_as_iree_does(host.instance, host.physical, host.device, (iree_hal_vulkan_queue_set_t){host.family, 1}, &wrapped));
  return OWN(wrapped);
}

static void assumes_nothing(void) {
  EXPECT_TEXT(iree_hal_device_id(device), "engine");
  expect_step_works(spirv_step());
  expect_step_works(wgsl_step());
  EXPECT_EQ(query("halyard.feature", "shaderFloat64") + query("halyard.feature", "bufferDeviceAddress"), 0);
  halyard_kernel_t* kernel = new_kernel(text_blob(doubles_wgsl));
  give_buffer(kernel, "x", NULL, 8);
  REFUSED(IREE_STATUS_UNAVAILABLE, "has not told halyard_vulkan_wrap_device", halyard_kernel_run(kernel, 1, 1, 1));
  release_kept();
}

TEST(irees_call_assumes_only_timeline_semaphores) {
  host_choose_device(VK_API_VERSION_1_2);
  host_start(plain_info(NULL, NULL));
  run_on(wrap_plainly, assumes_nothing);
  run_on(wrap_plainly, assumes_nothing);
  host_stop();
}

static VkDeviceCreateInfo* stated;
static iree_hal_device_t* wrap_stated(void) { return wrap(description_of(stated, VK_API_VERSION_1_2)); }

static void has_what_was_stated(void) {
  EXPECT_EQ(query("halyard.feature", "shaderFloat64") + query("halyard.feature", "shaderInt8"), 2);
  EXPECT_EQ(query("halyard.feature", "shaderInt64") + query("halyard.feature", "shaderFloat16"), 0);
  halyard_kernel_t* kernel = new_kernel(text_blob(doubles_wgsl));
  iree_hal_buffer_t* x = give_buffer(kernel, "x", &(double){0.1}, 8);
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  EXPECT(*(double*)download(x, 0, 8) == 0.2);
  release_kept();
}

TEST(the_features_in_the_hosts_create_info_are_used_and_no_others) {
  host_choose_device(VK_API_VERSION_1_2);
  stated = plain_info(INFO(VkPhysicalDeviceShaderFloat16Int8Features, PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                           .shaderInt8 = VK_TRUE),
                      &(VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE});
  host_start(stated);
  run_on(wrap_stated, has_what_was_stated);
  host_stop();
}

HOST_TEST(the_advice_gives_the_features_of_halyards_own_device) {
  static const char* names[] = {"shaderInt64", "shaderFloat16", "bufferDeviceAddress", "subgroupSizeControl", "maintenance4"};
  iree_hal_device_t *wrapped = device, *own = new_device();
  for (size_t i = 0; i < COUNT_OF(names); ++i) {
    device = own;
    int64_t expected = query("halyard.feature", names[i]);
    device = wrapped;
    EXPECT_EQ(query("halyard.feature", names[i]), expected);
  }
  halyard_vulkan_handles_t hosts, owns;
  OK(halyard_vulkan_device_handles(wrapped, &hosts));
  OK(halyard_vulkan_device_handles(own, &owns));
  EXPECT(hosts.instance == host.instance && hosts.physical_device == host.physical && hosts.device == host.device);
  EXPECT(hosts.queue_family_index == host.family && owns.device != host.device);
  EXPECT_BYTES(hosts.device_uuid, owns.device_uuid, sizeof owns.device_uuid);
}

HOST_TEST(handles_and_queues_that_cannot_be_right_are_refused) {
  iree_hal_device_t* none = NULL;
  iree_hal_vulkan_queue_set_t first = {host.family, 1};
  REFUSED(INVALID, "VkInstance is NULL", wrap_as_iree_does(NULL, host.physical, host.device, first, &none));
  REFUSED(INVALID, "not one of the instance's", wrap_as_iree_does(host.instance, NULL, host.device, first, &none));
  REFUSED(INVALID, "VkDevice is NULL", wrap_as_iree_does(host.instance, host.physical, NULL, first, &none));
  halyard_vulkan_device_t wrong[6] = {advised(), advised(), advised(), advised(), advised(), advised()};
  wrong[0].queues.queue_indices = 0;
  wrong[1].queues.queue_indices = 1ull << 40;
  wrong[2].queues.queue_family_index = 99;
  wrong[3].api_version = VK_API_VERSION_1_1;
  wrong[4].create_info = NULL;
  halyard_vulkan_handles_t other;
  OK(halyard_vulkan_device_handles(new_device(), &other));
  wrong[5].physical_device = other.physical_device;
  const char* causes[] = {"is empty", "no queue 40", "no queue family 99", "1.2 is needed", "create_info is NULL", "not one of"};
  for (size_t i = 0; i < COUNT_OF(wrong); ++i) {
    REFUSED(INVALID, causes[i], halyard_vulkan_wrap_device(&wrong[i], NULL, host_allocator, &none));
  }
  VkDeviceCreateInfo bare = *plain_info(NULL, NULL);
  bare.pNext = NULL;
  wrong[0] = description_of(&bare, VK_API_VERSION_1_3);
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "timelineSemaphore", halyard_vulkan_wrap_device(wrong, NULL, host_allocator, &none));
  iree_hal_vulkan_syms_t* syms = NULL;
  REFUSED(INVALID, "NULL", iree_hal_vulkan_syms_create(NULL, host_allocator, &syms));
  EXPECT(!none && !syms);
  expect_step_works(spirv_step());
}

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int locks, unlocks;
static atomic_bool is_done;

static void lock_queue(void* lock, VkQueue queue) {
  pthread_mutex_lock(lock);
  locks += queue == host.queue;
}

static void unlock_queue(void* lock, VkQueue queue) {
  unlocks += queue == host.queue;
  pthread_mutex_unlock(lock);
}

static void* submit_for_the_host(void* unused) {
  for (; !is_done; sleep_ms(1)) {
    pthread_mutex_lock(&queue_lock);
    EXPECT_EQ(locks, unlocks);
    VK_OK(vkQueueSubmit(host.queue, 0, NULL, VK_NULL_HANDLE));
    pthread_mutex_unlock(&queue_lock);
  }
  return unused;
}

HOST_TEST(a_shared_queue_is_used_only_under_the_hosts_lock) {
  halyard_vulkan_device_t description = advised();
  description.queues.queue_indices = 1;
  description.queue_lock = (halyard_vulkan_queue_lock_t){lock_queue, unlock_queue, &queue_lock};
  device = wrap(description);
  kernel_t step = spirv_step();
  pthread_t other = spawn(submit_for_the_host, NULL);
  for (int i = 0; i < 20; ++i) expect_step_works(step);
  is_done = true;
  pthread_join(other, NULL);
  EXPECT(locks >= 20 && locks == unlocks);
}

static void expect_driver_works(iree_hal_driver_t* driver, VkInstance instance) {
  iree_host_size_t count = 0;
  iree_hal_device_info_t* infos = NULL;
  OK(iree_hal_driver_query_available_devices(OWN(driver), host_allocator, &count, &infos));
  EXPECT(count >= 1);
  OK(iree_hal_driver_create_device_by_id(driver, infos[0].device_id, 0, NULL, host_allocator, &device));
  iree_allocator_free(host_allocator, infos);
  EXPECT_TEXT(iree_hal_device_id(OWN(device)), "vulkan");
  halyard_vulkan_handles_t handles;
  OK(halyard_vulkan_device_handles(device, &handles));
  EXPECT_EQ(handles.instance == host.instance, instance == host.instance);
  expect_step_works(spirv_step());
}

HOST_TEST(a_driver_makes_devices_on_its_own_instance_or_the_hosts) {
  iree_hal_vulkan_syms_t* syms = NULL;
  OK(iree_hal_vulkan_syms_create_from_system_loader(host_allocator, &syms));
  iree_hal_vulkan_syms_retain(syms);
  iree_hal_vulkan_syms_release(syms);
  iree_hal_vulkan_driver_options_t options;
  iree_hal_vulkan_driver_options_initialize(&options);
  EXPECT_EQ(options.api_version, VK_API_VERSION_1_2);
  options.device_options.flags = IREE_HAL_VULKAN_DEVICE_FLAG_DEDICATED_COMPUTE_QUEUE;
  iree_hal_driver_t *own = NULL, *hosts = NULL, *none = NULL;
  OK(iree_hal_vulkan_driver_create(IREE_SV("vulkan"), &options, syms, host_allocator, &own));
  OK(iree_hal_vulkan_driver_create_using_instance(IREE_SV("vulkan"), &options, syms, host.instance, host_allocator, &hosts));
  options.api_version = VK_MAKE_API_VERSION(0, 1, 99, 0);
  REFUSED(IREE_STATUS_UNAVAILABLE, "1.99", iree_hal_vulkan_driver_create(IREE_SV("vulkan"), &options, syms, host_allocator, &none));
  iree_hal_vulkan_syms_release(syms);
  expect_driver_works(own, NULL);
  expect_driver_works(hosts, host.instance);
}

TEST(the_extensibility_sets_follow_the_requested_features) {
  iree_host_size_t count = 9;
  const char* names[2] = {0};
  iree_hal_vulkan_extensibility_set_t set = IREE_HAL_VULKAN_EXTENSIBILITY_INSTANCE_EXTENSIONS_OPTIONAL;
  iree_hal_vulkan_features_t names_wanted = IREE_HAL_VULKAN_FEATURE_ENABLE_DEBUG_UTILS;
  OK(iree_hal_vulkan_query_extensibility_set(0, set, 0, &count, NULL));
  EXPECT_EQ(count, 0);
  OK(iree_hal_vulkan_query_extensibility_set(names_wanted, set, 0, &count, NULL));
  EXPECT_EQ(count, 1);
  REFUSED(TOO_BIG, "", iree_hal_vulkan_query_extensibility_set(names_wanted, set, 0, &count, names));
  OK(iree_hal_vulkan_query_extensibility_set(names_wanted, set, 2, &count, names));
  EXPECT(strcmp(names[0], VK_EXT_DEBUG_UTILS_EXTENSION_NAME) == 0);
  REFUSED(INVALID, "6 is not", iree_hal_vulkan_query_extensibility_set(0, IREE_HAL_VULKAN_EXTENSIBILITY_SET_COUNT, 2, &count, names));
}

// What a debugger would see: names, and a character for each dispatch between the labels.
static char seen[1024];

static void see(const char* format, const char* text) { snprintf(seen + strlen(seen), sizeof seen - strlen(seen), format, text); }

static VkResult VKAPI_CALL see_name(VkDevice logical, const VkDebugUtilsObjectNameInfoEXT* info) {
  (void)logical;
  see(info->objectType == VK_OBJECT_TYPE_PIPELINE ? "pipeline %s;" : "buffer %s;", info->pObjectName);
  return VK_SUCCESS;
}

static void VKAPI_CALL see_begin(VkCommandBuffer commands, const VkDebugUtilsLabelEXT* label) {
  (void)commands;
  see("(%s", label->pLabelName);
}

static void VKAPI_CALL see_end(VkCommandBuffer commands) {
  (void)commands;
  see("%s", ")");
}

static void VKAPI_CALL see_dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z) {
  see("%s", "*");
  vkCmdDispatch(commands, x, y, z);
}

static PFN_vkVoidFunction VKAPI_CALL watched_device_function(VkDevice logical, const char* name) {
  if (strcmp(name, "vkSetDebugUtilsObjectNameEXT") == 0) return (PFN_vkVoidFunction)see_name;
  if (strcmp(name, "vkCmdBeginDebugUtilsLabelEXT") == 0) return (PFN_vkVoidFunction)see_begin;
  if (strcmp(name, "vkCmdEndDebugUtilsLabelEXT") == 0) return (PFN_vkVoidFunction)see_end;
  if (strcmp(name, "vkCmdDispatch") == 0) return (PFN_vkVoidFunction)see_dispatch;
  return vkGetDeviceProcAddr(logical, name);
}

static PFN_vkVoidFunction VKAPI_CALL watched_function(VkInstance instance, const char* name) {
  if (strcmp(name, "vkGetDeviceProcAddr") == 0) return (PFN_vkVoidFunction)watched_device_function;
  return vkGetInstanceProcAddr(instance, name);
}

HOST_TEST(names_reach_the_debugger_and_groups_follow_commands_that_are_reordered) {
  halyard_vulkan_device_t description = advised();
  iree_hal_vulkan_syms_t* syms = new_syms(address_of(watched_function));
  description.syms = syms;
  device = wrap(description);
  iree_hal_vulkan_syms_release(syms);
  kernel_t step = wgsl_step();
  iree_hal_buffer_t* ones = NULL;
  OK(halyard_buffer_create_named(device, "ones", (uint32_t[]){1, 1}, 8, &ones));
  EXPECT(strstr(seen, "pipeline d0;") && strstr(seen, "buffer ones;"));

  // Two chains of two steps, which then run as two levels of two.
  iree_hal_buffer_t* sums[2] = {new_buffer(NULL, 8), new_buffer(NULL, 8)};
  iree_hal_command_buffer_t* commands = begin();
  iree_hal_command_buffer_begin_debug_group(commands, IREE_SV("all"), iree_hal_label_color_unspecified(), NULL);
  for (int chain = 0; chain < 2; ++chain) {
    iree_hal_command_buffer_begin_debug_group(commands, chain ? IREE_SV("b") : IREE_SV("a"), iree_hal_label_color_unspecified(), NULL);
    for (int turn = 0; turn < 2; ++turn) {
      OK(record_step(commands, step, whole(sums[chain]), whole(ones), whole(sums[chain]), chain));
      barrier(commands);
    }
    iree_hal_command_buffer_end_debug_group(commands);
  }
  iree_hal_command_buffer_end_debug_group(commands);
  seen[0] = 0;
  finish(commands);
  EXPECT_TEXT(iree_make_cstring_view(seen), "(all(a*)(b*)(a*)(b*))");
  EXPECT(word_at(sums[0], 1) == 4 && word_at(sums[1], 1) == 8);
  iree_hal_buffer_release(ones);
}

DEVICE_TEST(other_back_ends_have_no_vulkan_handles) {
  halyard_options_t* options = NULL;
  OK(halyard_options_create(host_allocator, &options));
  OK(halyard_options_set(options, "backend", "portable"));
  OK(halyard_device_create(options, host_allocator, &device));
  halyard_options_release(options);
  iree_status_code_t wrong = IREE_STATUS_FAILED_PRECONDITION;
  REFUSED(wrong, "on the portable one", halyard_vulkan_device_handles(OWN(device), &(halyard_vulkan_handles_t){0}));
  REFUSED(wrong, "needs the vulkan back end", iree_hal_vulkan_semaphore_handle(new_semaphore(), &(VkSemaphore){0}));
  REFUSED(wrong, "needs the vulkan back end", halyard_vulkan_buffer_handle(new_buffer(NULL, 4), &(halyard_vulkan_buffer_t){0}));
}
