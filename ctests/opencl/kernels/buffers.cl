// Several kernels, which use the same bindings with different types.

kernel void copy(global const uint* from, global uint* to) { to[get_global_id(0)] = from[get_global_id(0)]; }

kernel void halve(global float4* values) { values[get_global_id(0)] *= 0.5f; }

// Each item of a range `width` by `height` by anything notes its global, local and group ids.
kernel void ids(global uint4* out, uint width, uint height) {
  uint at = 3 * (get_global_id(0) + width * (get_global_id(1) + height * get_global_id(2)));
  out[at] = (uint4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
  out[at + 1] = (uint4)(get_local_id(0), get_local_id(1), get_local_id(2), 0);
  out[at + 2] = (uint4)(get_group_id(0), get_group_id(1), get_group_id(2), 0);
}

kernel void visit(global uint* counts, global uint* local_size) {
  atomic_inc(&counts[get_global_id(0)]);
  if (get_global_id(0) == 0) *local_size = get_local_size(0);
}

kernel void drop(global uint* unused_buffer, global uint* out, uint unused_value, uint value, local uint* unused_local) {
  out[get_global_id(0)] = value;
}

// Reverses each group's values, and adds the neighbouring item's id.
kernel void reverse(global uint* values, local uint* copy, local uint4* ids) {
  uint id = get_local_id(0), size = get_local_size(0);
  copy[id] = values[get_global_id(0)];
  ids[id] = (uint4)(0, 0, id, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = copy[size - 1 - id] + ids[(id + 1) % size].z;
}

__attribute__((reqd_work_group_size(8, 1, 1))) kernel void sum_eights(global const uint* values, global uint* sums) {
  local uint shared[8];
  shared[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  uint sum = 0;
  for (int i = 0; i < 8; ++i) sum += shared[i];
  sums[get_group_id(0)] = sum;
}
