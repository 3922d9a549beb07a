// What runtime.cc, the generated callers and cpu.py share.
#pragma once

namespace standin {

constexpr unsigned kSimdWidth = 32;

// Rows of texels, whose channels have 32 bits each.
struct Image {
  unsigned width, height;
  void* texels;
  unsigned channels, layers;
};

// It clamps to the edge.
struct Sampler {
  bool is_normalized, is_linear;
};

// One invocation's arguments.
struct Call {
  void* buffers[31];
  void* shared[31];
  unsigned shared_bytes[31];
  Image images[8];
  Sampler samplers[8];
  unsigned groups[3], size[3], group[3], local[3], index;
  unsigned vertex_id, instance_id;
  void (*output)(const char* attribute, const void* bytes, unsigned count);
};

struct Reference {
  void* address;
  template <class T> operator T&() const { return *static_cast<T*>(address); }
};

struct Pointer {
  void* address;
  template <class T> operator T*() const { return static_cast<T*>(address); }
};

void wait_for_threadgroup();
void wait_for_simdgroup();
// Gives `value` to the SIMD group, and returns what the invocation in `lane` gave.
unsigned long exchange(unsigned long value, unsigned lane);
unsigned lane();
// How many lanes this SIMD group has. All of them must take part in each of its operations.
unsigned lane_count();

}  // namespace standin
