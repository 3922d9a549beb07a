// The bindings are sparse, in several sets. affine.spv is what Slang 2026.12 makes of this, with
// SLANG_USE_SPV_SOURCE_LANGUAGE_UNKNOWN=1 for validation layers that predate the language.
struct Line { float slope; float intercept; };

[[vk::binding(6, 0)]] StructuredBuffer<float> source;
[[vk::binding(2, 1)]] ConstantBuffer<Line> line;
[[vk::binding(17, 3)]] RWStructuredBuffer<float> target;
[vk::constant_id(5)] const int BIAS = 0;

[shader("compute")]
[numthreads(8, 1, 1)]
void affine(uint3 id: SV_DispatchThreadID, uniform uint count) {
  if (id.x < count) target[id.x] = line.slope * source[id.x] + line.intercept + BIAS;
}
