// Buffers and images that Halyard and the host both use.

#include <fcntl.h>
#include <unistd.h>

#include "host.h"

static void count_release(void* count, iree_hal_buffer_t* buffer) { *(int*)count += buffer != NULL; }

HOST_TEST(a_kernel_reads_and_writes_ranges_of_the_hosts_buffer_and_nothing_around_them) {
  host_buffer_t shared = host_buffer(STORAGE | TRANSFERS);
  int releases = 0;
  iree_hal_buffer_t *input = wrap_range(shared, STORAGE | TRANSFERS, 0, 400), *output = NULL;
  halyard_vulkan_buffer_t at_odd_word = {host.device, shared.buffer, STORAGE | TRANSFERS, 1028, 400};
  OK(halyard_vulkan_wrap_buffer(device, &at_odd_word, (iree_hal_buffer_release_callback_t){count_release, &releases}, &output));
  iree_hal_command_buffer_t* commands = begin();
  OK(record_step(commands, spirv_step(), whole(input), whole(input), whole(output), 5));
  iree_hal_buffer_release(output);
  EXPECT_EQ(releases, 0);
  finish(commands);
  EVENTUALLY(releases == 1);
  const uint32_t* words = host_read(shared.buffer, 0, 4096);
  for (uint32_t i = 0; i < 1024; ++i) EXPECT_EQ(words[i], i >= 257 && i < 357 ? step_of(i - 257, i - 257, 5) : i);
}

HOST_TEST(a_buffer_that_is_only_storage_is_filled_and_read_by_kernels_and_refused_for_the_rest) {
  iree_hal_buffer_t* buffer = wrap_range(host_buffer(STORAGE), STORAGE, 256, 64);
  upload(buffer, 4, (uint32_t[]){77}, 4);
  iree_hal_command_buffer_t* commands = begin();
  OK(fill_words(commands, range(buffer, 8, 4), 99));
  finish(commands);
  EXPECT_BYTES(download(buffer, 0, 16), ((uint32_t[]){64, 77, 99, 67}), 16);

  halyard_kernel_t* kernel = new_kernel(text_blob("@group(0) @binding(0) var<uniform> k: vec4<u32>;\n"
                                                  "@group(0) @binding(1) var<storage, read_write> x: vec4<u32>;\n"
                                                  "@compute @workgroup_size(1) fn main() { x = k; }\n"));
  give_buffer(kernel, "x", NULL, 16);
  OK(halyard_kernel_set_buffer(kernel, "k", buffer));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT", halyard_kernel_run(kernel, 1, 1, 1));
  kernel_t step = spirv_step();
  OK(bind_step(commands = begin(), step, whole(buffer), whole(buffer), whole(buffer), 0));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT",
          iree_hal_command_buffer_dispatch_indirect(commands, step.executable, 0, range(buffer, 0, 12)));
}

HOST_TEST(a_buffer_that_is_null_foreign_misaligned_or_not_storage_is_refused) {
  VkBuffer buffer = host_buffer(STORAGE).buffer;
  halyard_vulkan_buffer_t foreign;
  iree_hal_device_t* wrapped = device;
  device = new_device();
  OK(halyard_vulkan_buffer_handle(new_buffer(NULL, 16), &foreign));
  const struct {
    halyard_vulkan_buffer_t range;
    iree_status_code_t code;
    const char* cause;
  } cases[] = {
      {{host.device, VK_NULL_HANDLE, STORAGE, 0, 16}, INVALID, "VK_NULL_HANDLE"},
      {foreign, INVALID, "another device"},
      {{host.device, buffer, TRANSFERS, 0, 16}, INVALID, "VK_BUFFER_USAGE_STORAGE_BUFFER_BIT"},
      {{host.device, buffer, STORAGE, 2, 16}, INVALID, "offset 2"},
      {{host.device, buffer, STORAGE, 0, 0}, INVALID, "0 bytes"},
      {{host.device, buffer, STORAGE, 4092, 8}, TOO_BIG, "past the VkBuffer's 4096"},
      {{host.device, buffer, STORAGE, SIZE_MAX - 3, 8}, TOO_BIG, "past"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); ++i) {
    iree_hal_buffer_t* none = NULL;
    REFUSED(cases[i].code, cases[i].cause, halyard_vulkan_wrap_buffer(wrapped, &cases[i].range, NO_CALLBACK, &none));
  }
}

HOST_TEST(the_host_finds_our_buffers_by_an_offset_or_by_a_buffer_of_their_own) {
  const uint32_t* words = (uint32_t*)random_bytes(3, 64);
  iree_hal_buffer_t *first = new_buffer(NULL, 64), *second = new_buffer(words, 64), *part = new_subspan(second, 16, 8);
  halyard_vulkan_buffer_t found;
  OK(halyard_vulkan_buffer_handle(part, &found));
  EXPECT(found.device == host.device && found.length == 8 && (found.usage & VK_BUFFER_USAGE_VERTEX_BUFFER_BIT));
  EXPECT_BYTES(host_read(found.buffer, found.offset, found.length), words + 4, 8);

  VkDeviceMemory memory;
  VkBuffer alone, again;
  OK(iree_hal_vulkan_allocated_buffer_handle(second, &memory, &alone));
  OK(iree_hal_vulkan_allocated_buffer_handle(second, NULL, &again));
  EXPECT(memory == VK_NULL_HANDLE && alone == again);
  EXPECT_BYTES(host_read(alone, 0, 64), words, 64);
  OK(iree_hal_vulkan_allocated_buffer_handle(first, &memory, &alone));
  EXPECT(memory != VK_NULL_HANDLE);
  REFUSED(INVALID, "subspan", iree_hal_vulkan_allocated_buffer_handle(part, &memory, &alone));
}

static iree_status_t import(iree_hal_external_buffer_t external, iree_hal_buffer_t** out_buffer) {
  return iree_hal_allocator_import_buffer(iree_hal_device_allocator(device), DEVICE_MEMORY, &external, NO_CALLBACK, out_buffer);
}

HOST_TEST(a_device_allocation_is_the_hosts_vkdevicememory) {
  host_buffer_t shared = host_buffer(STORAGE);
  iree_hal_external_buffer_t external = {.type = IREE_HAL_EXTERNAL_BUFFER_TYPE_DEVICE_ALLOCATION, .size = 4096};
  iree_hal_buffer_t* buffer = NULL;
  REFUSED(INVALID, "VK_NULL_HANDLE", import(external, &buffer));
  external.handle.device_allocation.ptr = (uintptr_t)shared.memory;
  OK(import(external, &buffer));
  EXPECT_EQ(word_at(OWN(buffer), 1000), 1000);
}

HOST_TEST(memory_passes_to_another_device_as_a_file_descriptor) {
  iree_hal_buffer_params_t params = DEVICE_MEMORY;
  params.usage |= IREE_HAL_BUFFER_USAGE_SHARING_EXPORT;
  iree_hal_device_t* exporter = device;
  iree_hal_buffer_t *exported = new_buffer_in(params, 1000), *imported = NULL;
  iree_hal_allocator_t* allocator = iree_hal_device_allocator(device);
  iree_hal_external_buffer_type_t type = IREE_HAL_EXTERNAL_BUFFER_TYPE_OPAQUE_FD;
  iree_hal_external_buffer_t external;
  REFUSED(IREE_STATUS_FAILED_PRECONDITION, "SHARING_EXPORT",
          iree_hal_allocator_export_buffer(allocator, new_buffer(NULL, 16), type, 0, &external));
  OK(iree_hal_allocator_export_buffer(allocator, exported, type, 0, &external));
  EXPECT(external.size >= 1000);
  upload(exported, 996, (uint32_t[]){123}, 4);

  device = new_device();
  iree_hal_external_buffer_t closed = external;
  closed.handle.opaque_fd.fd = -1;
  REFUSED(INVALID, "file descriptor -1", import(closed, &imported));
  OK(import(external, &imported));
  EXPECT_EQ(fcntl(external.handle.opaque_fd.fd, F_GETFD), -1);
  EXPECT_EQ(word_at(OWN(imported), 249), 123);
  upload(imported, 0, (uint32_t[]){456}, 4);
  device = exporter;
  EXPECT_EQ(word_at(exported, 0), 456);
}

static void change_layout(VkCommandBuffer commands, VkImage image, VkImageLayout from, VkImageLayout to) {
  VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  vkCmdPipelineBarrier(commands, all, all, 0, 0, NULL, 0, NULL, 1,
                       INFO(VkImageMemoryBarrier, IMAGE_MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                            .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT, .oldLayout = from, .newLayout = to, .image = image,
                            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}));
}

static const uint32_t* host_read_image(VkImage image) {
  host_buffer_t target = host_buffer(TRANSFERS);
  VkCommandBuffer commands = host_begin();
  change_layout(commands, image, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  vkCmdCopyImageToBuffer(commands, image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target.buffer, 1,
                         &(VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {4, 2, 1}});
  host_finish(commands);
  return target.words;
}

HOST_TEST(storage_images_are_shared_both_ways) {
  halyard_vulkan_image_t hosts = {host.device, VK_NULL_HANDLE, VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT}, ours;
  const uint32_t size[] = {4, 2}, texels[] = {1, 2, 3, 4, 5, 6, 7, 8};
  halyard_image_t* wrapped = NULL;
  REFUSED(INVALID, "VK_NULL_HANDLE", halyard_vulkan_wrap_image(device, &hosts, "r32ui", 2, size, 0, &wrapped));
  VK_OK(vkCreateImage(host.device,
                      INFO(VkImageCreateInfo, IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = VK_FORMAT_R32_UINT,
                           .extent = {4, 2, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = 1, .usage = hosts.usage),
                      NULL, &hosts.image));
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(host.device, hosts.image, &needs);
  VkDeviceMemory memory = host_memory(needs, 0);
  VK_OK(vkBindImageMemory(host.device, hosts.image, memory, 0));
  VkCommandBuffer commands = host_begin();
  change_layout(commands, hosts.image, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
  host_finish(commands);
  halyard_vulkan_image_t useless = {host.device, hosts.image, VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
  REFUSED(INVALID, "VK_IMAGE_USAGE_STORAGE_BIT", halyard_vulkan_wrap_image(device, &useless, "r32ui", 2, size, 0, &wrapped));
  OK(halyard_vulkan_wrap_image(device, &hosts, "r32ui", 2, size, 0, &wrapped));
  REFUSED(IREE_STATUS_PERMISSION_DENIED, "transfers", halyard_image_write(wrapped, texels, sizeof texels));

  halyard_kernel_t* kernel = new_kernel(text_blob(
      "@group(0) @binding(0) var source: texture_storage_2d<r32uint, read>;\n"
      "@group(0) @binding(1) var result: texture_storage_2d<r32uint, write>;\n"
      "@compute @workgroup_size(4, 2) fn main(@builtin(local_invocation_id) id: vec3<u32>) {\n"
      "  textureStore(result, id.xy, 10u * textureLoad(source, id.xy));\n"
      "}\n"));
  halyard_image_t* source = new_image("r32ui", 2, size, 0, texels);
  OK(halyard_kernel_set_image(kernel, "source", source));
  OK(halyard_kernel_set_image(kernel, "result", wrapped));
  OK(halyard_kernel_run(kernel, 1, 1, 1));
  OK(halyard_vulkan_image_handle(source, &ours));
  EXPECT_BYTES(host_read_image(ours.image), texels, sizeof texels);
  halyard_image_release(wrapped);
  release_kept();
  EXPECT_BYTES(host_read_image(hosts.image), ((uint32_t[]){10, 20, 30, 40, 50, 60, 70, 80}), sizeof texels);
  vkDestroyImage(host.device, hosts.image, NULL);
  vkFreeMemory(host.device, memory, NULL);
}
