// model.c, in C++.
#include <cstdio>
#include <vector>

#include "halyard/halyard.hpp"

int main(int argc, char** argv) {
  auto device = halyard::Device::open();
  auto model = halyard::Model::from_file(device, argc > 1 ? argv[1] : "model.vmfb");
  halyard::Tensor samples(device, {1, 4}, std::vector<float>{1, 2, 3, 4});
  auto outputs = model.call("trend", {samples});
  auto scores = halyard::Stream(device).read<float>(outputs[0].tensor);
  std::printf("rising %.2f, falling %.2f, level %.2f\n", scores[0], scores[1], scores[2]);
}
