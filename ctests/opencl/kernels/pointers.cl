// Needs variable pointers, or physical addresses.
kernel void choose(global uint* even, global uint* odd, uint addend) {
  uint i = get_global_id(0);
  global uint* chosen = i & 1 ? odd : even;
  chosen[i / 2] += i + addend;
}
