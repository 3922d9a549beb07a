#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint at[]; };
struct View { Words words; uint index; };
layout(binding = 0) uniform Sources { View source; uint64_t bias; } sources;
layout(push_constant) uniform Pushed { uint64_t target; };

void main() { Words(target).at[0] = sources.source.words.at[sources.source.index] + Words(sources.bias).at[0]; }
