// Runs a GLSL kernel from C++.
#include <cstdio>
#include <vector>

#include "halyard/halyard.hpp"

int main(int argc, char** argv) {
  auto device = halyard::Device::open();
  halyard::Buffer data(device, std::vector<float>{1, 2, 3, 4});
  auto kernel = halyard::Kernel::from_file(device, argc > 1 ? argv[1] : "scale.comp");
  kernel.set("data", data).set("gain", 0.5f);
  halyard::Stream stream(device);
  for (float value : stream.launch(kernel, 1).read<float>(data)) std::printf("%g ", value);
  std::puts("");
}
