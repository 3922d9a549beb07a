#version 450
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Output { uint64_t value; };

void main() { value = (value + 0x100000001ul) * 3ul; }
