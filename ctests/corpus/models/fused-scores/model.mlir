// Attention scores for one token, added to each row of a mask. The two are fused over different dimensions.
func.func @main(%query: tensor<4x16xf32>, %keys: tensor<4x?x16xf32>, %mask: tensor<?x?xf32>) -> tensor<4x?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %mask, %c0 : tensor<?x?xf32>
  %tokens = tensor.dim %keys, %c1 : tensor<4x?x16xf32>
  %empty = tensor.empty(%tokens) : tensor<4x?xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x?xf32>) -> tensor<4x?xf32>
  %scores = linalg.generic {
      indexing_maps = [affine_map<(h, t, k) -> (h, k)>, affine_map<(h, t, k) -> (h, t, k)>, affine_map<(h, t, k) -> (h, t)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%query, %keys : tensor<4x16xf32>, tensor<4x?x16xf32>) outs(%zeros : tensor<4x?xf32>) {
  ^bb0(%q: f32, %k: f32, %sum: f32):
    %product = arith.mulf %q, %k : f32
    %more = arith.addf %sum, %product : f32
    linalg.yield %more : f32
  } -> tensor<4x?xf32>
  %out = tensor.empty(%rows, %tokens) : tensor<4x?x?xf32>
  %masked = linalg.generic {
      indexing_maps = [affine_map<(h, r, t) -> (h, t)>, affine_map<(h, r, t) -> (r, t)>, affine_map<(h, r, t) -> (h, r, t)>],
      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%scores, %mask : tensor<4x?xf32>, tensor<?x?xf32>) outs(%out : tensor<4x?x?xf32>) {
  ^bb0(%score: f32, %bias: f32, %unused: f32):
    %sum = arith.addf %score, %bias : f32
    linalg.yield %sum : f32
  } -> tensor<4x?x?xf32>
  return %masked : tensor<4x?x?xf32>
}
