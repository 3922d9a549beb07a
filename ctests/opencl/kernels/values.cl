// Compiled once for each place that clspv can put values. Under OpenCL 2, the global id makes
// them share the push constants with the range.

typedef struct {
  int count;
  float weight;
  int2 corner;
} box_t;

kernel void scalars(global float* out, int a, float b, uint c) {
  out[get_global_id(0)] = a;
  out[1] = b;
  out[2] = c;
}

kernel void composites(global float* out, float first, float4 four, int3 three, box_t box) {
  out[get_global_id(0)] = first;
  out[1] = four.x - four.w;
  out[2] = three.x * three.z;
  out[3] = box.count * box.weight;
  out[4] = box.corner.y;
}
