// The webgpu back end on a host's own WGPUDevice. That is wgpu-native's, unless
// HALYARD_WEBGPU_LIBRARY names another implementation, such as Dawn.

#include <dlfcn.h>
#include <webgpu.h>

#include "support/device.h"

static void* library;
static WGPUInstance instance;
static WGPUAdapter adapter;
static WGPUDevice hosts_device;
static atomic_int uncaptured_errors, depth, locks;

// One of webgpu.h's functions.
#define WGPU(name) (((union { void* found; __typeof__(wgpu##name)* call; }){dlsym(library, "wgpu" #name)}).call)
#define CALLBACK(type, function, data) \
  ((WGPU##type##CallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents, .callback = function, .userdata1 = data})
#define PUMP_UNTIL(condition) EVENTUALLY((WGPU(InstanceProcessEvents)(instance), (condition)))

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter given, WGPUStringView message, void* out, void* unused) {
  (void)unused;
  if (status != WGPURequestAdapterStatus_Success) printf("%.*s\n", (int)message.length, message.data);
  *(WGPUAdapter*)out = given;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice given, WGPUStringView message, void* out, void* unused) {
  (void)unused;
  if (status != WGPURequestDeviceStatus_Success) printf("%.*s\n", (int)message.length, message.data);
  *(WGPUDevice*)out = given;
}

static void on_error(const WGPUDevice* source, WGPUErrorType type, WGPUStringView message, void* first, void* second) {
  (void)source, (void)type, (void)first, (void)second;
  printf("the host's handler got: %.*s\n", (int)message.length, message.data);
  ++uncaptured_errors;
}

static void on_mapped(WGPUMapAsyncStatus status, WGPUStringView message, void* out, void* unused) {
  (void)message, (void)unused;
  *(atomic_int*)out = (int)status;
}

// With WebGPU's default limits and no features.
static WGPUDevice request_device(void) {
  if (!library) {
    const char* path = getenv("HALYARD_WEBGPU_LIBRARY");
    library = dlopen(path ? path : WGPU_NATIVE, RTLD_NOW);
    EXPECT(library);
    instance = WGPU(CreateInstance)(NULL);
  }
  WGPUDevice requested = NULL;
  if (adapter) WGPU(AdapterRelease)(adapter);
  adapter = NULL;
  WGPU(InstanceRequestAdapter)(instance, NULL, CALLBACK(RequestAdapter, on_adapter, &adapter));
  PUMP_UNTIL(adapter);
  WGPUDeviceDescriptor descriptor = {.uncapturedErrorCallbackInfo = {.callback = on_error}};
  WGPU(AdapterRequestDevice)(adapter, &descriptor, CALLBACK(RequestDevice, on_device, &requested));
  PUMP_UNTIL(requested);
  return requested;
}

static void lock(void* unused) {
  (void)unused;
  EXPECT_EQ(++depth, 1);
  ++locks;
}

static void unlock(void* unused) {
  (void)unused;
  --depth;
}

static halyard_webgpu_host_t description(void) {
  return (halyard_webgpu_host_t){instance, adapter, hosts_device, dlsym, lock, unlock, library};
}

static iree_status_t wrap(WGPUDevice handle, iree_hal_device_t** out_device) {
  iree_hal_webgpu_device_options_t options;
  iree_hal_webgpu_device_options_initialize(&options);
  return iree_hal_webgpu_wrap_device(IREE_SV("webgpu"), &options, handle, host_allocator, out_device);
}

static iree_hal_device_t* open_hosts(void) {
  halyard_webgpu_host_t host = description();
  iree_hal_device_t* wrapped = NULL;
  OK(halyard_webgpu_device_register(&host, NULL));
  OK(wrap(hosts_device, &wrapped));
  halyard_webgpu_device_release(hosts_device);
  return OWN(wrapped);
}

static WGPUBuffer hosts_buffer(WGPUDevice owner, WGPUBufferUsage usage, size_t size) {
  return WGPU(DeviceCreateBuffer)(owner, &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

static void hosts_submit(WGPUCommandEncoder encoder) {
  WGPUCommandBuffer commands = WGPU(CommandEncoderFinish)(encoder, NULL);
  WGPUQueue queue = WGPU(DeviceGetQueue)(hosts_device);
  WGPU(QueueSubmit)(queue, 1, &commands);
  WGPU(QueueRelease)(queue);
  WGPU(CommandBufferRelease)(commands);
  WGPU(CommandEncoderRelease)(encoder);
}

// Reads one word with the host's own commands.
static uint32_t hosts_read(WGPUBuffer source, size_t offset) {
  WGPUBuffer target = hosts_buffer(hosts_device, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, 4);
  WGPUCommandEncoder encoder = WGPU(DeviceCreateCommandEncoder)(hosts_device, NULL);
  WGPU(CommandEncoderCopyBufferToBuffer)(encoder, source, offset, target, 0, 4);
  hosts_submit(encoder);
  atomic_int status = 0;
  WGPU(BufferMapAsync)(target, WGPUMapMode_Read, 0, 4, CALLBACK(BufferMap, on_mapped, &status));
  PUMP_UNTIL(status);
  EXPECT_EQ(status, WGPUMapAsyncStatus_Success);
  uint32_t word = *(const uint32_t*)WGPU(BufferGetConstMappedRange)(target, 0, 4);
  WGPU(BufferRelease)(target);
  return word;
}

// The host's device must outlive Halyard's use of it, and its handler must hear nothing.
static void run_on_hosts(void (*body)(void)) {
  hosts_device = request_device();
  run_on(open_hosts, body);
  WGPUBuffer zeros = hosts_buffer(hosts_device, WGPUBufferUsage_CopySrc, 4);
  EXPECT_EQ(hosts_read(zeros, 0), 0);
  WGPU(BufferRelease)(zeros);
  WGPU(DeviceRelease)(hosts_device);
  EXPECT(uncaptured_errors == 0 && locks > 0 && depth == 0);
}

#define WEBGPU_TEST(name)                   \
  static void webgpu_body_##name(void);     \
  static void body_##name(void) {           \
    webgpu_body_##name();                   \
    release_kept();                         \
  }                                         \
  TEST(name) { run_on_hosts(body_##name); } \
  static void webgpu_body_##name(void)

#include "rules.h"

static iree_hal_buffer_t* wrap_buffer(WGPUBuffer buffer, size_t offset, size_t length) {
  iree_hal_buffer_t* wrapped = NULL;
  OK(halyard_webgpu_wrap_buffer(device, buffer, offset, length, &wrapped));
  return OWN(wrapped);
}

WEBGPU_TEST(a_model_runs_on_the_hosts_buffer_and_the_host_reads_its_result) {
  EXPECT(halyard_device_webgpu_handle(device) == hosts_device);
  WGPUBuffer samples = hosts_buffer(hosts_device, WGPUBufferUsage_Storage | WGPUBufferUsage_CopyDst, 512);
  WGPUQueue queue = WGPU(DeviceGetQueue)(hosts_device);
  WGPU(QueueWriteBuffer)(queue, samples, 256, (float[]){1, 2, 3, 4}, 16);
  WGPU(QueueRelease)(queue);
  halyard_model_t* model = NULL;
  halyard_value_t input = {0}, output;
  OK(halyard_model_load_file(device, "../examples/model/model.vmfb", NULL, &model));
  OK(iree_hal_buffer_view_create(wrap_buffer(samples, 256, 16), 2, (iree_hal_dim_t[]){1, 4}, IREE_HAL_ELEMENT_TYPE_FLOAT_32,
                                 IREE_HAL_ENCODING_TYPE_DENSE_ROW_MAJOR, host_allocator, &input.tensor));
  WGPU(BufferRelease)(samples);
  OK(halyard_model_call(model, "trend", 1, &input, 1, &output, PATIENTLY));
  WGPUBuffer scores = NULL;
  iree_device_size_t offset = 0;
  OK(halyard_webgpu_buffer_handle(iree_hal_buffer_view_buffer(output.tensor), &scores, &offset));
  WGPU(BufferAddRef)(scores);
  iree_hal_buffer_view_release(output.tensor);
  iree_hal_buffer_view_release(input.tensor);
  halyard_model_release(model);
  union {
    uint32_t word;
    float value;
  } rising = {hosts_read(scores, offset)};
  EXPECT(rising.value > 0.935f && rising.value < 0.937f);
  WGPU(BufferRelease)(scores);
}

WEBGPU_TEST(the_host_dispatches_an_executables_pipeline_by_itself) {
  const char* source =
      "@group(0) @binding(2) var<storage, read_write> x: u32;\n"
      "@compute @workgroup_size(1) fn d0() { x = 6u * x + 1u; }\n";
  iree_hal_executable_params_t params = params_for("webgpu-wgsl-fb", pack_wgsl(one_kernel(text_blob(source))), new_layout("--w", 0), 1);
  iree_hal_executable_t* executable = NULL;
  OK(iree_hal_webgpu_executable_create(hosts_device, &params, host_allocator, &executable));
  WGPUComputePipeline pipeline = iree_hal_webgpu_executable_lookup_entry_point(OWN(executable), 0)->pipeline;
  iree_hal_buffer_t* x = new_buffer((uint32_t[]){7}, 4);
  WGPUBindGroupEntry entry = {.binding = 2, .size = 4};
  OK(halyard_webgpu_buffer_handle(x, &entry.buffer, &entry.offset));
  WGPUBindGroupLayout layout = WGPU(ComputePipelineGetBindGroupLayout)(pipeline, 0);
  WGPUBindGroup group = WGPU(DeviceCreateBindGroup)(hosts_device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});
  WGPUCommandEncoder encoder = WGPU(DeviceCreateCommandEncoder)(hosts_device, NULL);
  WGPUComputePassEncoder pass = WGPU(CommandEncoderBeginComputePass)(encoder, NULL);
  WGPU(ComputePassEncoderSetPipeline)(pass, pipeline);
  WGPU(ComputePassEncoderSetBindGroup)(pass, 0, group, 0, NULL);
  WGPU(ComputePassEncoderDispatchWorkgroups)(pass, 1, 1, 1);
  WGPU(ComputePassEncoderEnd)(pass);
  WGPU(ComputePassEncoderRelease)(pass);
  hosts_submit(encoder);
  WGPU(BindGroupRelease)(group);
  WGPU(BindGroupLayoutRelease)(layout);
  EXPECT_EQ(word_at(x, 0), 43);
}

WEBGPU_TEST(a_buffer_that_is_null_foreign_or_not_storage_is_refused) {
  WGPUDevice other = request_device();
  WGPUBuffer foreign = hosts_buffer(other, WGPUBufferUsage_Storage, 16), plain = hosts_buffer(hosts_device, WGPUBufferUsage_CopySrc, 16);
  WGPUBuffer storage = hosts_buffer(hosts_device, WGPUBufferUsage_Storage, 16);
  iree_hal_buffer_t* none = NULL;
  REFUSED(INVALID, "is NULL", halyard_webgpu_wrap_buffer(device, NULL, 0, 16, &none));
  REFUSED(INVALID, "another device", halyard_webgpu_wrap_buffer(device, foreign, 0, 16, &none));
  REFUSED(INVALID, "the usage Storage", halyard_webgpu_wrap_buffer(device, plain, 0, 16, &none));
  REFUSED(TOO_BIG, "past the host's buffer of 16", halyard_webgpu_wrap_buffer(device, storage, 8, 12, &none));
  iree_hal_buffer_t* wrapped = wrap_buffer(storage, 4, 8);
  upload(wrapped, 4, (uint32_t[]){5}, 4);
  EXPECT_BYTES(download(wrapped, 0, 8), ((uint32_t[]){0, 5}), 8);
  WGPUBuffer buffers[] = {foreign, plain, storage};
  for (size_t i = 0; i < COUNT_OF(buffers); ++i) WGPU(BufferRelease)(buffers[i]);
  WGPU(DeviceRelease)(other);
}

static void* resolve_nothing(void* unused, const char* name) {
  (void)unused, (void)name;
  return NULL;
}

WEBGPU_TEST(a_device_is_registered_once_and_in_full) {
  halyard_webgpu_host_t wrong[] = {description(), description(), description()};
  wrong[0].instance = NULL;
  wrong[1].resolve = resolve_nothing;
  REFUSED(INVALID, "WGPUInstance is NULL", halyard_webgpu_device_register(&wrong[0], NULL));
  REFUSED(IREE_STATUS_NOT_FOUND, "wgpuInstanceAddRef", halyard_webgpu_device_register(&wrong[1], NULL));
  OK(halyard_webgpu_device_register(&wrong[2], NULL));
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "already", halyard_webgpu_device_register(&wrong[2], NULL));
  halyard_webgpu_device_release(hosts_device);
  WGPUDevice other = request_device();
  REFUSED(INVALID, "halyard_webgpu_device_register", wrap(other, &(iree_hal_device_t*){0}));
  WGPU(DeviceRelease)(other);
}
