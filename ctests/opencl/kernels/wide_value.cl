// The vector is more aligned than what precedes the values in the push constants, and clspv's
// reflection then gives offsets that its code does not use.

static constant uint squares[4] = {0, 1, 4, 9};

kernel void weigh(uint first, ulong4 wide, global uint* out) {
  out[get_global_id(0)] = first + squares[get_global_id(0)] * (uint)(wide.x + wide.w);
}
