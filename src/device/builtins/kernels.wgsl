// Fills and copies at any alignment. Each invocation owns one 16-byte cell of the target. A cell
// that is wholly inside the range is one store; the two at its ends go word by word, and a word that
// is shared with a neighbour is changed atomically, so that the neighbour's bytes are never written.

struct Job {
  // The bytes to write, counted from the start of the target binding.
  start: u32,
  end: u32,
  // A fill's word. For a copy, a source byte's position minus its target's, modulo 2^32.
  operand: u32,
}

@group(0) @binding(0) var<storage, read_write> cells: array<vec4<u32>>;
@group(0) @binding(1) var<storage, read_write> words: array<atomic<u32>>;
@group(0) @binding(2) var<storage, read> source_cells: array<vec4<u32>>;
@group(0) @binding(3) var<storage, read> source_words: array<u32>;
var<immediate> job: Job;

// Vulkan promises only 128.
@id(0) override invocations = 256u;

fn is_inside(cell: u32) -> bool {
  return cell * 16u >= job.start && cell * 16u + 16u <= job.end;
}

// The bits of the target word at byte `at` that are in the range.
fn mask_at(at: u32) -> u32 {
  var mask = 0u;
  for (var byte = 0u; byte < 4u; byte++) {
    if at + byte >= job.start && at + byte < job.end {
      mask |= 0xFFu << (8u * byte);
    }
  }
  return mask;
}

fn merge(at: u32, value: u32) {
  let mask = mask_at(at);
  if mask == 0xFFFFFFFFu {
    atomicStore(&words[at / 4u], value);
  } else if mask != 0u {
    atomicAnd(&words[at / 4u], ~mask);
    atomicOr(&words[at / 4u], value & mask);
  }
}

fn fill_words(cell: u32) {
  for (var at = cell * 16u; at < cell * 16u + 16u; at += 4u) {
    merge(at, job.operand);
  }
}

@compute @workgroup_size(invocations)
fn fill(@builtin(global_invocation_id) id: vec3<u32>) {
  if is_inside(id.x) {
    cells[id.x] = vec4(job.operand);
  } else {
    fill_words(id.x);
  }
}

// The 16 source bytes from position `at`, all of which are in the range.
fn source_cell(at: u32) -> vec4<u32> {
  if at % 16u == 0u {
    return source_cells[at / 16u];
  }
  let first = at / 4u;
  let low = vec4(source_words[first], source_words[first + 1u], source_words[first + 2u], source_words[first + 3u]);
  let shift = at % 4u * 8u;
  if shift == 0u {
    return low;
  }
  let high = vec4(low.yzw, source_words[first + 4u]);
  return (low >> vec4(shift)) | (high << vec4(32u - shift));
}

fn copy_words(cell: u32) {
  for (var at = cell * 16u; at < min(cell * 16u + 16u, job.end); at += 4u) {
    if job.operand % 4u == 0u && at >= job.start {
      merge(at, source_words[(at + job.operand) / 4u]);
      continue;
    }
    var value = 0u;
    for (var byte = max(at, job.start); byte < min(at + 4u, job.end); byte++) {
      let position = byte + job.operand;
      value |= ((source_words[position / 4u] >> (position % 4u * 8u)) & 0xFFu) << (byte % 4u * 8u);
    }
    merge(at, value);
  }
}

@compute @workgroup_size(invocations)
fn copy(@builtin(global_invocation_id) id: vec3<u32>) {
  if is_inside(id.x) {
    cells[id.x] = source_cell(id.x * 16u + job.operand);
  } else {
    copy_words(id.x);
  }
}

// The same two with one view of each buffer, for WebGPU.

@compute @workgroup_size(invocations)
fn fill_by_words(@builtin(global_invocation_id) id: vec3<u32>) {
  fill_words(id.x);
}

@compute @workgroup_size(invocations)
fn copy_by_words(@builtin(global_invocation_id) id: vec3<u32>) {
  copy_words(id.x);
}
