// Kernels that a plain HAL dispatch can run.

kernel void add_scaled(global int* y, global const int* x, int factor) {
  y[get_global_id(0)] += factor * x[get_global_id(0)];
}

kernel void describe(global uint* out) {
  out[0] = get_local_size(0);
  out[1] = get_work_dim();
}
