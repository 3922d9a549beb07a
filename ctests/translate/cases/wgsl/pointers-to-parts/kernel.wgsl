struct Row { head: u32, cells: array<u32, 3> }
@group(0) @binding(0) var<storage, read_write> rows: array<Row>;
@group(0) @binding(1) var<uniform> table: array<vec4u, 2>;
var<private> own: array<Row, 2>;
var<workgroup> counts: array<atomic<u32>, 2>;
fn add(p: ptr<storage, u32, read_write>, n: u32) { *p += n; }
fn add_to_row(row: ptr<storage, Row, read_write>, i: i32, n: u32) { add(&row.cells[i], n); add(&(*row).head, 1); }
fn last(v: ptr<uniform, vec4u>) -> u32 { return v.w; }
fn bump(p: ptr<private, u32>) -> u32 { *p += 4; return *p; }
fn count(p: ptr<workgroup, atomic<u32>>) -> u32 { return atomicAdd(p, 3); }
fn double(p: ptr<function, u32>) { *p *= 2; }
fn double_cell(row: ptr<function, Row>, i: u32) { double(&row.cells[i]); }
@compute @workgroup_size(1) fn main() {
  var i = table[0].x;
  let second = &rows[i];
  i = 0;
  add_to_row(second, 2, last(&table[1]));
  add_to_row(&rows[i], 0, bump(&own[1].cells[2]) + bump(&own[1].cells[2]));
  rows[0].cells[1] = count(&counts[1]) + count(&counts[1]);
  var local = array(Row(), Row(1, array(2, 3, 4)));
  double_cell(&local[table[0].x], 1);
  rows[1].cells[0] = local[1].cells[1];
}
