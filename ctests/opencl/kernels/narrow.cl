kernel void narrow(global char* bytes, global ushort* shorts, char a, ushort b, uchar4 c, long d) {
  size_t i = get_global_id(0);
  bytes[i] = bytes[i] / a + c.w;
  shorts[i] = shorts[i] * b + (ushort)(d >> 40);
}

kernel void widen(global const half* halves, global float* out) {
  out[get_global_id(0)] = vload_half(get_global_id(0), halves);
}
