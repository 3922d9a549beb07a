// Only one kernel requires a size, so clspv makes the size of both a specialisation constant.

__attribute__((reqd_work_group_size(8, 1, 1))) kernel void fixed(global uint* out) { out[get_local_id(0)] = 7; }

kernel void open(global uint* out) { out[0] = get_local_size(0); }
