// A round trip on a device that the host made, beside one on Halyard's own. The two take turns.
#include <string.h>
#include <vulkan/vulkan.h>

#include "halyard/vulkan.h"
#include "measure.h"

enum { TURNS = 21, RUNS = 201 };

static const char source[] =
    "@group(0) @binding(0) var<storage, read_write> count: u32;\n"
    "@compute @workgroup_size(1) fn main() { count += 1u; }\n";

// The device that `own` is on, made again by the host. It lasts until the process ends.
static iree_hal_device_t* wrapped_like(iree_hal_device_t* own) {
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  halyard_vulkan_device_t host = {.api_version = application.apiVersion};
  require(vkCreateInstance(&instance, NULL, &host.instance) == VK_SUCCESS, "there is a Vulkan instance");
  require(vkEnumeratePhysicalDevices(host.instance, &(uint32_t){1}, &host.physical_device) >= 0, "it has a device");
  halyard_vulkan_advice_t* advice;
  IREE_CHECK_OK(halyard_vulkan_advice_create(NULL, host.instance, host.api_version, host.physical_device,
                                             iree_allocator_system(), &advice));
  host.create_info = halyard_vulkan_advice_create_info(advice);
  host.queues = (iree_hal_vulkan_queue_set_t){host.create_info->pQueueCreateInfos[0].queueFamilyIndex, 1};
  require(vkCreateDevice(host.physical_device, host.create_info, NULL, &host.device) == VK_SUCCESS, "the device opens");
  iree_hal_device_t* wrapped;
  IREE_CHECK_OK(halyard_vulkan_wrap_device(&host, NULL, iree_allocator_system(), &wrapped));
  halyard_vulkan_advice_release(advice);
  halyard_vulkan_handles_t handles[2];
  IREE_CHECK_OK(halyard_vulkan_device_handles(own, &handles[0]));
  IREE_CHECK_OK(halyard_vulkan_device_handles(wrapped, &handles[1]));
  require(memcmp(handles[0].device_uuid, handles[1].device_uuid, VK_UUID_SIZE) == 0, "both are on one GPU");
  return wrapped;
}

int main(void) {
  iree_hal_device_t* devices[2];
  IREE_CHECK_OK(halyard_device_create(NULL, iree_allocator_system(), &devices[0]));
  devices[1] = wrapped_like(devices[0]);
  halyard_kernel_t* kernels[2];
  iree_hal_buffer_t* counts[2];
  for (int i = 0; i < 2; ++i) {
    IREE_CHECK_OK(halyard_kernel_load(devices[i], source, sizeof source - 1, NULL, &kernels[i]));
    IREE_CHECK_OK(halyard_buffer_create(devices[i], NULL, 4, &counts[i]));
    IREE_CHECK_OK(halyard_kernel_set_buffer(kernels[i], "count", counts[i]));
  }
  double times[2][TURNS];
  for (int turn = 0; turn < 2 * TURNS; ++turn) {
    times[turn % 2][turn / 2] = MEDIAN_US(RUNS, IREE_CHECK_OK(halyard_kernel_run(kernels[turn % 2], 1, 1, 1)));
  }
  for (int i = 0; i < 2; ++i) {
    uint32_t count = 0;
    IREE_CHECK_OK(halyard_buffer_read(devices[i], counts[i], &count, sizeof count));
    require(count == TURNS * (RUNS + 2), "every launch ran");
    report(i ? "launch and wait, the host's VkDevice" : "launch and wait, Halyard's own", median(times[i], TURNS), "us");
  }
  return 0;
}
