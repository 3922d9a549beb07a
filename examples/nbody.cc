// Bodies that attract one another: two kernels take turns on the device, and the host checks where they end up.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "halyard/halyard.hpp"

static const char kSource[] = R"(
struct Settings { step: f32, softening: f32 }
@group(0) @binding(0) var<storage, read_write> bodies: array<vec4f>;  // A position, and a mass in w.
@group(0) @binding(1) var<storage, read_write> velocities: array<vec4f>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(64) fn accelerate(@builtin(global_invocation_id) id: vec3u) {
  var pull = vec3f();
  for (var other = 0u; other < arrayLength(&bodies); other++) {
    let gap = bodies[other].xyz - bodies[id.x].xyz;
    pull += gap * bodies[other].w * pow(dot(gap, gap) + settings.softening, -1.5);
  }
  velocities[id.x] += vec4f(pull * settings.step, 0);
}

@compute @workgroup_size(64) fn advance(@builtin(global_invocation_id) id: vec3u) {
  bodies[id.x] += velocities[id.x] * settings.step;
})";

using Vector = std::array<float, 4>;
constexpr int kCount = 256, kSteps = 100;
constexpr float kStep = 1e-3f, kSoftening = 1e-2f;

static auto simulate_on_device(const std::vector<Vector>& start) {
  const auto device = halyard::Device::open();
  const halyard::Buffer bodies(device, start), velocities(device, bodies.byte_length());
  halyard::Kernel accelerate(device, kSource, "accelerate"), advance(device, kSource, "advance");
  for (halyard::Kernel* kernel : {&accelerate, &advance}) {
    kernel->set("bodies", bodies).set("velocities", velocities);
    kernel->set("settings.step", kStep).set("settings.softening", kSoftening);
  }
  halyard::Stream stream(device);
  for (int step = 0; step < kSteps; ++step) stream.launch(accelerate, kCount / 64).launch(advance, kCount / 64);
  return stream.read<Vector>(bodies);
}

static std::vector<Vector> simulate_on_host(std::vector<Vector> bodies) {
  std::vector<Vector> velocities(kCount);
  for (int step = 0; step < kSteps; ++step) {
    for (int i = 0; i < kCount; ++i) {
      for (const Vector& other : bodies) {
        const float gap[] = {other[0] - bodies[i][0], other[1] - bodies[i][1], other[2] - bodies[i][2]};
        const float square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + kSoftening;
        for (int axis = 0; axis < 3; ++axis) velocities[i][axis] += gap[axis] * other[3] / (square * std::sqrt(square)) * kStep;
      }
    }
    for (int i = 0; i < kCount; ++i) {
      for (int axis = 0; axis < 3; ++axis) bodies[i][axis] += velocities[i][axis] * kStep;
    }
  }
  return bodies;
}

int main() {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> place(0, 1);
  std::vector<Vector> start(kCount);
  for (Vector& body : start) body = {place(random), place(random), place(random), 1.0f / kCount};

  const auto found = simulate_on_device(start);
  const auto expected = simulate_on_host(start);
  const auto is_near = [](const Vector& a, const Vector& b) { return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) < 1e-5f; };
  const bool agree = std::equal(found.begin(), found.end(), expected.begin(), expected.end(), is_near);
  std::printf("The device and the host %s %s\n", agree ? "agree" : "differ", found.status().message().c_str());
  return agree ? 0 : 1;
}
