// Adds two vectors with a kernel from a library that TVM exported, and checks the sum. It shows
// Halyard's handles and statuses as C++ owners and exceptions.
//
//   tvm_module ctests/corpus/tvm/vulkan_vadd_dyn/module.so

#include <iostream>
#include <memory>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "halyard/halyard.h"

namespace {

void check(iree_status_t status) {
  if (iree_status_is_ok(status)) return;
  char text[1024] = "";
  iree_host_size_t length = 0;
  iree_status_format(status, sizeof text, text, &length);
  iree_status_ignore(status);
  throw std::runtime_error(text);
}

// Calls a function whose last parameter receives a new handle, and owns the result.
template <typename T, typename Create, typename... Arguments>
auto make(void (*release)(T*), Create create, Arguments... arguments) {
  T* handle = nullptr;
  check(create(arguments..., &handle));
  return std::unique_ptr<T, void (*)(T*)>(handle, release);
}

std::vector<float> add(const char* path, const std::vector<float>& a, const std::vector<float>& b) {
  auto device = make(iree_hal_device_release, halyard_device_create, nullptr, iree_allocator_system());
  auto kernel = make(halyard_kernel_release, halyard_kernel_load_file, device.get(), path, "vadd_kernel");

  std::vector<float> sum(a.size());
  const size_t bytes = sum.size() * sizeof(float);
  auto set_buffer = [&](const char* argument, const float* data) {
    auto buffer = make(iree_hal_buffer_release, halyard_buffer_create, device.get(), data, bytes);
    check(halyard_kernel_set_buffer(kernel.get(), argument, buffer.get()));
    return buffer;
  };
  // The kernel holds its buffers, so only the one to be read needs an owner here.
  set_buffer("0", a.data());
  set_buffer("1", b.data());
  auto result = set_buffer("2", nullptr);
  check(halyard_kernel_set_i32(kernel.get(), "3", static_cast<int32_t>(sum.size())));

  // A TVM module does not hold its grid. This kernel was scheduled with 64 elements to a block.
  check(halyard_kernel_run(kernel.get(), static_cast<uint32_t>((sum.size() + 63) / 64), 1, 1));
  check(halyard_buffer_read(device.get(), result.get(), sum.data(), bytes));
  return sum;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: tvm_module MODULE");
  std::vector<float> a(1000), b(a.size(), 0.5f), expected(a.size());
  std::iota(a.begin(), a.end(), 0.0f);
  std::iota(expected.begin(), expected.end(), 0.5f);
  const bool is_right = add(argv[1], a, b) == expected;
  std::cout << "The sum is " << (is_right ? "right" : "wrong") << ".\n";
  return is_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
