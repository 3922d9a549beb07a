kernel void subgroups(global uint2* out) {
  out[get_global_id(0)] = (uint2)(get_max_sub_group_size(), sub_group_reduce_add(1u));
}
