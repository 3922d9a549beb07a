// Every kind of value, with sparse bindings in several sets.
#version 450
layout(local_size_x = 4, local_size_x_id = 7) in;
layout(constant_id = 3) const int BIAS = 1;
layout(constant_id = 4) const bool NEGATE = false;

struct Pair { int whole; float part; };
layout(push_constant) uniform Constants { vec3 weights; uint shift; Pair pair; float scale; };
layout(set = 0, binding = 9) readonly buffer Source { float values[]; } source;
layout(set = 2, binding = 40) uniform Table { vec4 entry; } table;
layout(set = 5, binding = 3) writeonly buffer Target { float values[]; } target;

void main() {
  uint i = gl_GlobalInvocationID.x;
  float sum = scale * source.values[i] + weights[i % 3] + float(shift) + table.entry.w + pair.whole + pair.part + BIAS;
  target.values[i] = NEGATE ? -sum : sum;
}
