// A machine with no Vulkan driver. This is a program of its own because the loader may remember
// drivers that it has found.

#include "support/device.h"

TEST(without_a_vulkan_driver_the_error_says_what_to_install) {
  setenv("VK_ICD_FILENAMES", "data/no-such-driver.json", 1);
  setenv("VK_DRIVER_FILES", "data/no-such-driver.json", 1);
  iree_hal_device_t* opened = NULL;
  REFUSED(IREE_STATUS_UNAVAILABLE, "mesa-vulkan-drivers",
          halyard_device_create(NULL, iree_allocator_system(), &opened));
  EXPECT(!opened);
}
