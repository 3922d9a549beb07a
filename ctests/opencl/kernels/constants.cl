static constant uint primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

kernel void scale_primes(global uint* out, constant uint4* factors) {
  uint i = get_global_id(0);
  out[i] = primes[i] * factors[i].y;
}
