// The same rows through wgpu-native, where WebGPU has them: wgpu_bench MiB [matmul]. Run it in this folder.
// WebGPU has no push constants here, no replay, no pattern fills and no odd offsets. The chain's bind
// groups are made beforehand, which is its best case.
#include <string.h>

#include "measure.h"
#include "wgpu.h"

enum { CHAIN = 1000, RUNS = 21, BATCH = 10 };
#define TEXT(string) ((WGPUStringView){(string), WGPU_STRLEN})
#define STORAGE (WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)

static WGPUDevice device;
static WGPUQueue queue;

static void on_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter, WGPUStringView, void* out, void*) {
  require(status == WGPURequestAdapterStatus_Success, "there is an adapter");
  *(WGPUAdapter*)out = adapter;
}

static void on_device(WGPURequestDeviceStatus status, WGPUDevice opened, WGPUStringView, void*, void*) {
  require(status == WGPURequestDeviceStatus_Success, "the device opens");
  device = opened;
}

static void on_map(WGPUMapAsyncStatus status, WGPUStringView, void*, void*) {
  require(status == WGPUMapAsyncStatus_Success, "the buffer maps");
}

static void open_device(void) {
  WGPUAdapter adapter = NULL;
  const WGPURequestAdapterOptions options = {.powerPreference = WGPUPowerPreference_HighPerformance, .backendType = WGPUBackendType_Vulkan};
  wgpuInstanceRequestAdapter(wgpuCreateInstance(NULL), &options,
      (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_adapter, .userdata1 = &adapter});
  WGPULimits limits = {0};
  wgpuAdapterGetLimits(adapter, &limits);
  wgpuAdapterRequestDevice(adapter, &(WGPUDeviceDescriptor){.requiredLimits = &limits},
      (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_device});
  queue = wgpuDeviceGetQueue(device);
}

static WGPUBuffer new_buffer(WGPUBufferUsage usage, size_t size) {
  return wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

static WGPUCommandEncoder begin(void) { return wgpuDeviceCreateCommandEncoder(device, NULL); }

static void finish(WGPUCommandEncoder encoder) {
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
  wgpuQueueSubmit(queue, 1, &commands);
  wgpuDevicePoll(device, 1, NULL);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
}

static void upload(WGPUBuffer buffer, const void* data, size_t size) {
  wgpuQueueWriteBuffer(queue, buffer, 0, data, size);
  finish(begin());
}

// The staging buffer is kept from one download to the next.
static void download(WGPUBuffer buffer, void* data, size_t size) {
  static WGPUBuffer staging;
  if (!staging || wgpuBufferGetSize(staging) < size) staging = new_buffer(WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst, size);
  WGPUCommandEncoder encoder = begin();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, staging, 0, size);
  finish(encoder);
  wgpuBufferMapAsync(staging, WGPUMapMode_Read, 0, size, (WGPUBufferMapCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous, .callback = on_map});
  wgpuDevicePoll(device, 1, NULL);
  memcpy(data, wgpuBufferGetConstMappedRange(staging, 0, size), size);
  wgpuBufferUnmap(staging);
}

static WGPUComputePipeline new_pipeline(const char* code) {
  WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL, .code = TEXT(code)};
  WGPUShaderModule module = wgpuDeviceCreateShaderModule(device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
  return wgpuDeviceCreateComputePipeline(device, &(WGPUComputePipelineDescriptor){.compute = {.module = module, .entryPoint = TEXT("main")}});
}

static WGPUBindGroup new_group(WGPUComputePipeline pipeline, WGPUBuffer buffers[3], size_t offsets[3], size_t size) {
  WGPUBindGroupEntry entries[3];
  for (uint32_t i = 0; i < 3; ++i) entries[i] = (WGPUBindGroupEntry){.binding = i, .buffer = buffers[i], .offset = offsets[i], .size = size};
  return wgpuDeviceCreateBindGroup(device, &(WGPUBindGroupDescriptor){.layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0), .entryCount = 3, .entries = entries});
}

static void run_pass(WGPUComputePipeline pipeline, WGPUBindGroup* groups, int count, uint32_t side) {
  WGPUCommandEncoder encoder = begin();
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  for (int i = 0; i < count; ++i) {
    wgpuComputePassEncoderSetBindGroup(pass, 0, groups[i], 0, NULL);
    wgpuComputePassEncoderDispatchWorkgroups(pass, side, side, 1);
  }
  wgpuComputePassEncoderEnd(pass);
  wgpuComputePassEncoderRelease(pass);
  finish(encoder);
}

static void dispatches(void) {
  WGPUComputePipeline step = new_pipeline(
      "@group(0) @binding(0) var<storage, read_write> a: array<u32>;"
      "@group(0) @binding(1) var<storage, read_write> b: array<u32>;"
      "@group(0) @binding(2) var<storage, read_write> c: array<u32>;"
      "@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3<u32>) { c[id.x] = a[id.x] + b[id.x] + 1u; }");
  static uint32_t words[64 * (CHAIN + 1)];
  static WGPUBindGroup groups[CHAIN];
  WGPUBuffer slots = new_buffer(STORAGE, sizeof words);
  for (int i = 0; i < CHAIN; ++i) groups[i] = new_group(step, (WGPUBuffer[]){slots, slots, slots}, (size_t[]){256 * i, 0, 256 * (i + 1)}, 256);
  report("one-shot chain", MEDIAN_US(RUNS, run_pass(step, groups, CHAIN, 1)) / CHAIN, "us/dispatch");
  report("round trip", MEDIAN_US(RUNS, run_pass(step, groups, 1, 1)), "us");
  download(slots, words, sizeof words);
  require(words[64 * CHAIN + 63] == CHAIN, "the chain's result is right");
  report("allocate+free 1 MiB", MEDIAN_US(RUNS, wgpuBufferRelease(new_buffer(STORAGE, 1 << 20))), "us");
}

// Zeroes when there is no source.
static void transfer_batch(WGPUBuffer source, size_t from, WGPUBuffer target, size_t to, size_t size) {
  WGPUCommandEncoder encoder = begin();
  for (int i = 0; i < BATCH; ++i) {
    if (source) wgpuCommandEncoderCopyBufferToBuffer(encoder, source, from, target, to, size);
    else wgpuCommandEncoderClearBuffer(encoder, target, to, size);
  }
  finish(encoder);
}

static void transfers(size_t size) {
  const size_t padded = size + 64;
  uint8_t *input = malloc(padded), *output = malloc(padded);
  for (size_t i = 0; i < padded; ++i) input[i] = (uint8_t)(i * 2654435761u >> 13);
  WGPUBuffer source = new_buffer(STORAGE, padded), target = new_buffer(STORAGE, padded);
  report("upload", padded / MEDIAN_US(RUNS, upload(source, input, padded)) / 1e3, "GB/s");
  report("download", padded / MEDIAN_US(RUNS, download(source, output, padded)) / 1e3, "GB/s");
  for (size_t from = 0; from <= 4; from += 4) {
    const size_t to = 2 * from;
    report(from ? "copy 4 to 8" : "copy 0 to 0", BATCH * size / MEDIAN_US(RUNS, transfer_batch(source, from, target, to, size)) / 1e3, "GB/s");
    download(target, output, padded);
    require(memcmp(input + from, output + to, size) == 0, "the copy is right");
    report(from ? "fill at 8" : "fill at 0", BATCH * size / MEDIAN_US(RUNS, transfer_batch(NULL, 0, target, to, size)) / 1e3, "GB/s");
    download(target, output, padded);
    for (size_t i = 0; i < size; ++i) require(output[to + i] == 0, "the fill is right");
  }
}

static void matmul(void) {
  static char source[1 << 16];
  FILE* file = fopen("matmul.wgsl", "rb");
  require(file && fread(source, 1, sizeof source - 1, file), "matmul.wgsl is here");
  WGPUComputePipeline pipeline = new_pipeline(source);
  float* matrices[] = {new_matrix(1), new_matrix(77777), new_matrix(0)};
  WGPUBuffer buffers[3];
  for (int i = 0; i < 3; ++i) upload(buffers[i] = new_buffer(STORAGE, MATRIX_BYTES), matrices[i], MATRIX_BYTES);
  WGPUBindGroup groups[PRODUCTS];
  for (int i = 0; i < PRODUCTS; ++i) groups[i] = new_group(pipeline, buffers, (size_t[]){0, 0, 0}, MATRIX_BYTES);
  report("matmul WGSL", MEDIAN_US(5, run_pass(pipeline, groups, PRODUCTS, SIDE / 64)) / PRODUCTS / 1e3, "ms");
  download(buffers[2], matrices[2], MATRIX_BYTES);
  check_product(matrices[0], matrices[1], matrices[2], 0);
}

int main(int argc, char** argv) {
  require(argc >= 2, "usage: wgpu_bench MiB [matmul]");
  open_device();
  dispatches();
  transfers((size_t)atoi(argv[1]) << 20);
  if (argc > 2) matmul();
  return 0;
}
