// Too large for push constants.

typedef struct {
  uint entries[64];
} table_t;

kernel void look_up(global uint* out, table_t table, uint addend) {
  out[get_global_id(0)] = table.entries[63 - get_global_id(0)] + addend;
}
