@group(0) @binding(0) var<storage, read_write> o: array<atomic<i32>>;

@compute @workgroup_size(1) fn main() {
  var result = atomicCompareExchangeWeak(&o[0], 1, 2);
  while !result.exchanged {
    result = atomicCompareExchangeWeak(&o[0], result.old_value, result.old_value * 3);
  }
  atomicStore(&o[1], result.old_value);
}
