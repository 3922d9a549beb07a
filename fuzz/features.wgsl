// A seed with the parts of the language that the corpus's generated kernels lack.
struct Item { scale: mat2x2<f32>, ids: array<vec2<u32>, 3>, @align(16) @size(32) count: i32 }
struct Totals { sum: atomic<u32>, least: atomic<i32>, rest: array<f32> }
alias Row = array<u32, 4>;
const STEP = 2 * TABLE[1][0] + 1;
const PAIR = array(3, 4);
const TABLE = array(PAIR, PAIR);
@id(7) override width: u32 = 8;
override gain = 1.5;
override twice = width * 2u;
@group(0) @binding(0) var<storage, read> items: array<Item>;
@group(0) @binding(1) var<storage, read_write> totals: Totals;
@group(1) @binding(0) var<uniform> shift: vec4<i32>;
@group(1) @binding(1) var source: texture_2d<f32>;
@group(1) @binding(2) var nearest: sampler;
@group(1) @binding(3) var result: texture_storage_2d<rgba8unorm, write>;
var<workgroup> tile: array<f32, twice>;
var<private> row: Row;

fn bump(value: ptr<function, i32>, by: i32) -> bool {
    *value = (*value << 2u) / by % STEP;
    return *value > shift.x || by == -1;
}

@compute @workgroup_size(width, 2)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let item = items[id.x % arrayLength(&items)];
    const first = TABLE[0];
    var count = item.count + first[1];
    tile[lane] = (item.scale * vec2(gain, 0.5)).y;
    workgroupBarrier();
    loop {
        switch count {
            case 0, 1: { row[count] = countOneBits(item.ids[1].y); }
            case 5: { continue; }
            default: { if bump(&count, 3) { break; } }
        }
        continuing { count -= 1; break if count < 0; }
    }
    let colour = textureSampleLevel(source, nearest, vec2<f32>(id.xy), 0.0) + textureLoad(source, id.xy, 0);
    textureStore(result, id.xy, clamp(colour, vec4(0.0), vec4(tile[0])));
    atomicMin(&totals.least, count);
    totals.rest[atomicAdd(&totals.sum, row[1])] = select(bitcast<f32>(count), sqrt(tile[1]), lane > 3u);
}
