// halyard.hpp. It is built with and without exceptions.
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "halyard/halyard.hpp"

#define EXPECT(...) ((__VA_ARGS__) ? void() : (std::printf("line %d: %s\n", __LINE__, #__VA_ARGS__), std::exit(1)))

using namespace halyard;
using Floats = std::vector<float>;

static const char kSource[] = R"(
struct Settings { gain: f32, shift: vec2f }
@group(0) @binding(0) var<storage, read_write> data: array<f32>;
@group(0) @binding(1) var<uniform> settings: Settings;
override extra = 0;
@compute @workgroup_size(2) fn main(@builtin(global_invocation_id) id: vec3u) {
  data[id.x] = data[id.x] * settings.gain + settings.shift[id.x % 2] + f32(extra);
})";

// The failure of `action`, which returns the object that would hold it.
template <class Action>
static Status failure(Action action) {
#ifdef HALYARD_NO_EXCEPTIONS
  return action().take_status();
#else
  try {
    (void)action();
  } catch (const Error& error) {
    return Status(error.code(), error.what());
  }
  return Status();
#endif
}

static bool says(const Status& status, iree_status_code_t code, const char* part) {
  return status.code() == code && status.message().find(part) != std::string::npos;
}

static void kernels_run_in_order(const Device& device) {
  const Buffer data(device, Floats{1, 2, 3, 4}), copy(device, 16), counts(device, std::array<uint32_t, 3>{1, 1, 1});
  Kernel kernel(device, kSource);
  kernel.set("data", data).set("settings.gain", 2.0f).set("settings.shift", {10.0f, 20.0f});
  Stream stream(device), other(device);
  EXPECT(stream.launch(kernel, 2).read<float>(data) == Floats{12, 24, 16, 28});
  EXPECT(stream.launch(kernel, counts).read<float>(data) == Floats{34, 68, 16, 28});

  const struct { float gain, padding, shift[2]; } settings = {1, 0, {1, 1}};
  kernel.set_bytes("settings", settings).specialize("extra", 100);
  const Graph graph = stream.capture([&] { stream.launch(kernel, {2, 1}); });
  stream.fill(data, 0.5f).write(data.slice(8, 8), Floats{7, 8}).replay(graph).replay(graph).flush();
  EXPECT(other.wait(stream).copy(data, copy).synchronize().read<float>(copy) == Floats{202.5, 202.5, 209, 210});
}

static void failures_reach_the_read(const Device& device) {
  const Buffer data(device, Floats{1, 2});
  Kernel kernel(device, kSource);
  Stream stream(device);
  const auto misspelt = [&] { return stream.launch(kernel.set("settings.gian", 1.0f).set("data", data), 1).read<float>(data); };
  EXPECT(says(failure(misspelt), IREE_STATUS_NOT_FOUND, "it has `gain`, `shift`"));
  kernel.take_status(), stream.take_status();
  EXPECT(says(failure([&]() -> Kernel& { return kernel.set("settings.gain", 1.0); }), IREE_STATUS_INVALID_ARGUMENT, "given f64"));
  EXPECT(says(failure([&] { return stream.capture([&] { stream.launch(kernel, 1); }); }), IREE_STATUS_FAILED_PRECONDITION, "not set"));
  stream.take_status();
  EXPECT(stream.read<float>(data) == Floats{1, 2});
  EXPECT(says(failure([] { return Buffer(Device::open({{"backend", "glide"}}), 4); }), IREE_STATUS_INVALID_ARGUMENT, "glide"));
  EXPECT(says(failure([&] { return Kernel::from_file(device, "absent.wgsl"); }), IREE_STATUS_NOT_FOUND, "absent.wgsl"));
}

static void models_are_called(const Device& device) {
  Model model = Model::from_file(device, "../examples/model/model.vmfb");
  const Tensor samples(device, {1, 4}, Floats{1, 2, 3, 4});
  Stream stream(device);
  for (const auto& outputs : {model.call("trend", {samples}), stream.call(model, "trend", {samples})}) {
    EXPECT(outputs.size() == 1 && outputs[0].tensor.shape() == std::vector<iree_hal_dim_t>{1, 3});
    EXPECT(std::abs(stream.read<float>(outputs[0].tensor).at(0) - 0.94f) < 0.01f);
  }
  EXPECT(says(failure([&] { return model.call("trnd", {samples}); }), IREE_STATUS_NOT_FOUND, "trend"));
  EXPECT(says(failure([&] { return stream.read<int32_t>(samples); }), IREE_STATUS_INVALID_ARGUMENT, "not of the type"));
}

int main() {
  const Device device = Device::open();
  kernels_run_in_order(device);
  failures_reach_the_read(device);
  models_are_called(device);
}
