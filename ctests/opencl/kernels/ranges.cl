// Each item writes all that it can learn of the range, along each axis.
kernel void describe(global uint* out) {
  uint at = 0;
  for (int axis = 2; axis >= 0; --axis) {
    at = at * get_global_size(axis) + get_global_id(axis) - get_global_offset(axis);
  }
  for (uint axis = 0; axis < 3; ++axis) {
    uint row = 9 * (3 * at + axis);
    out[row] = get_work_dim();
    out[row + 1] = get_global_id(axis);
    out[row + 2] = get_global_size(axis);
    out[row + 3] = get_global_offset(axis);
    out[row + 4] = get_local_id(axis);
    out[row + 5] = get_local_size(axis);
    out[row + 6] = get_group_id(axis);
    out[row + 7] = get_num_groups(axis);
#if __OPENCL_C_VERSION__ >= 200
    out[row + 8] = get_enqueued_local_size(axis);
#else
    out[row + 8] = get_local_size(axis);
#endif
  }
}
