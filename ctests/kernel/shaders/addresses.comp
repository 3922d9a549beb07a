// A buffer by its address, and 64-bit values.
#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(buffer_reference, buffer_reference_align = 8) buffer Words { int64_t values[]; };
layout(push_constant) uniform Constants { Words target; int64_t low; uint64_t high; double real; };

void main() {
  target.values[0] = low;
  target.values[1] = int64_t(high >> 1);
  target.values[2] = int64_t(real);
}
