// A uniform buffer cannot have a struct at offset 4, so without clustering this goes in a storage buffer.

typedef struct {
  int value;
} inner_t;

typedef struct {
  int before;
  inner_t inner;
} outer_t;

kernel void subtract(global int* out, outer_t outer, int last) { *out = outer.before - outer.inner.value - last; }
