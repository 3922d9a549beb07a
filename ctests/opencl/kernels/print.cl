kernel void report(global const int* values) {
  int i = get_global_id(0);
  printf("%s %d: %+05d %#x %.2f%%\n", "item", i, values[i], i + 254, values[i] / 4.0f);
}

kernel void vectors(int4 whole, float2 real) { printf("%v4hld|%.1v2hlf|%c\n", whole, real, 'z'); }
