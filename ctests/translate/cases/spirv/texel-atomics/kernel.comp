#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer B { uint o[]; };
layout(binding = 1, r32i) uniform iimage2D image;
void main() {
  o[0] = imageAtomicAdd(image, ivec2(1, 0), 5);
  o[1] = imageAtomicCompSwap(image, ivec2(1, 0), 7, -3);
  o[2] = imageAtomicMin(image, ivec2(0, 0), -9);
  o[3] = imageAtomicCompSwap(image, ivec2(0, 0), 1, 4);
}
