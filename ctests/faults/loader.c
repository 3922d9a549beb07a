// Built with the real loader's SONAME, so that the library finds this one already loaded.
#include "loader.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { SUCCESS = 0, TIMEOUT = 2, OUT_OF_DEVICE_MEMORY = -2, DEVICE_LOST = -4 };

// Each of these calls takes at most six pointers or integers, which go in registers.
typedef int (*call_t)(void*, void*, void*, void*, void*, void*);
typedef call_t (*lookup_t)(void*, const char*);
#define PARAMETERS void *a, void *b, void *c, void *d, void *e, void *f
#define ARGUMENTS a, b, c, d, e, f

// Each fallible call, and whether it makes an object that one of the calls below destroys.
#define FALLIBLE(X)                                                                                  \
  X(vkCreateDevice, 1) X(vkCreateSemaphore, 1) X(vkAllocateMemory, 1) X(vkCreateBuffer, 1)           \
  X(vkCreateImage, 1) X(vkCreateImageView, 1) X(vkCreateSampler, 1) X(vkCreateShaderModule, 1)       \
  X(vkCreateComputePipelines, 1) X(vkCreatePipelineLayout, 1) X(vkCreateDescriptorSetLayout, 1)      \
  X(vkCreatePipelineCache, 1) X(vkCreateDescriptorPool, 1) X(vkCreateCommandPool, 1)                 \
  X(vkMapMemory, 0) X(vkBindBufferMemory, 0) X(vkBindImageMemory, 0) X(vkAllocateDescriptorSets, 0)  \
  X(vkAllocateCommandBuffers, 0) X(vkResetCommandPool, 0) X(vkBeginCommandBuffer, 0)                 \
  X(vkEndCommandBuffer, 0) X(vkQueueSubmit, 0)
#define DESTROYING(X)                                                                                \
  X(vkDestroySemaphore) X(vkFreeMemory) X(vkDestroyBuffer) X(vkDestroyImage) X(vkDestroyImageView)   \
  X(vkDestroySampler) X(vkDestroyShaderModule) X(vkDestroyPipeline) X(vkDestroyPipelineLayout)       \
  X(vkDestroyDescriptorSetLayout) X(vkDestroyPipelineCache) X(vkDestroyDescriptorPool)               \
  X(vkDestroyCommandPool)

static atomic_int countdown, live;
static atomic_bool failed, stalled, lost;

void loader_fail_call(int n) {
  countdown = n;
  failed = false;
}

bool loader_has_failed(void) { return failed; }
void loader_stall(bool now) { stalled = now; }
void loader_lose_device(bool now) { lost = now; }
int loader_live_objects(void) { return live; }

static bool is_due(void) { return countdown > 0 && --countdown == 0 && (failed = true); }

#define WRAP_FALLIBLE(name, makes)                                        \
  static _Atomic call_t real_##name;                                      \
  static int wrapped_##name(PARAMETERS) {                                 \
    if (lost && !strcmp(#name, "vkQueueSubmit")) return DEVICE_LOST;      \
    const int result = is_due() ? OUT_OF_DEVICE_MEMORY : real_##name(ARGUMENTS); \
    live += (makes) && result == SUCCESS;                                 \
    return result;                                                        \
  }
FALLIBLE(WRAP_FALLIBLE)

#define WRAP_DESTROYING(name)             \
  static _Atomic call_t real_##name;      \
  static int wrapped_##name(PARAMETERS) { \
    live -= b != NULL;                    \
    return real_##name(ARGUMENTS);        \
  }
DESTROYING(WRAP_DESTROYING)

static _Atomic call_t real_vkDestroyDevice, real_vkWaitSemaphores, real_vkGetSemaphoreCounterValue,
    real_vkGetDeviceProcAddr;

static int wrapped_vkDestroyDevice(PARAMETERS) {
  --live;
  return real_vkDestroyDevice(ARGUMENTS);
}

// A lost device runs nothing more, so the real one must be done before its objects go.
static int report_loss(void* device) {
  const lookup_t lookup = (lookup_t)(void*)real_vkGetDeviceProcAddr;
  static atomic_flag waiting = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&waiting)) usleep(100);
  lookup(device, "vkDeviceWaitIdle")(device, 0, 0, 0, 0, 0);
  atomic_flag_clear(&waiting);
  return DEVICE_LOST;
}

static int wrapped_vkWaitSemaphores(PARAMETERS) {
  if (lost) return report_loss(a);
  return stalled ? (usleep(500), TIMEOUT) : real_vkWaitSemaphores(ARGUMENTS);
}

static int wrapped_vkGetSemaphoreCounterValue(PARAMETERS) {
  if (lost) return report_loss(a);
  return stalled ? (memset(c, 0, 8), SUCCESS) : real_vkGetSemaphoreCounterValue(ARGUMENTS);
}

static call_t wrapped_vkGetDeviceProcAddr(void* device, const char* name);

static call_t wrap(const char* name, call_t real) {
#define SWAP(known, ...)                   \
  if (real && !strcmp(name, #known)) {     \
    real_##known = real;                   \
    return (call_t)(void*)wrapped_##known; \
  }
  FALLIBLE(SWAP) DESTROYING(SWAP)
  SWAP(vkDestroyDevice) SWAP(vkWaitSemaphores) SWAP(vkGetSemaphoreCounterValue) SWAP(vkGetDeviceProcAddr)
  return real;
}

static call_t wrapped_vkGetDeviceProcAddr(void* device, const char* name) {
  return wrap(name, ((lookup_t)(void*)real_vkGetDeviceProcAddr)(device, name));
}

call_t vkGetInstanceProcAddr(void* instance, const char* name) {
  const lookup_t real = (lookup_t)dlsym(dlopen(REAL_LOADER, RTLD_NOW | RTLD_LOCAL), "vkGetInstanceProcAddr");
  return wrap(name, real(instance, name));
}
