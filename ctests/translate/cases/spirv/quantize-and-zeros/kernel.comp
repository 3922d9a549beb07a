#version 450
#extension GL_EXT_spirv_intrinsics : require
#extension GL_EXT_null_initializer : require
layout(local_size_x = 1) in;
spirv_instruction(id = 116) float quantize(float x);
layout(binding = 0) buffer B { float x[5]; };
shared float zeros[2] = {};
void main() { for (int k = 0; k < 5; k++) x[k] = quantize(x[k]) + zeros[k % 2]; }
