struct Named { rg: vec2u }
struct Out { v: vec4u, w: vec4u, named: Named }
@group(0) @binding(0) var<storage, read_write> o: Out;
@compute @workgroup_size(1) fn main() {
  var v = vec4u(1, 2, 3, 4);
  v.wx *= 10;
  v.zy.yx = vec2(20, 30);
  v.bgr[v.x / 10u]++;
  o.v = v;
  let p = &o.w;
  for (p.zw = vec2(5, 0); p.w < 3; p.wx += vec2(1, 7)) { if p.w == 1 { continue; } p.y += p.z; }
  o.named.rg = vec2(8, 9);
}
