// Weights in two scopes: x * scale + shift + the last four of a large table.

util.global private @scale = #stream.parameter.named<"model"::"scale"> : tensor<4xf32>
util.global private @shift = #stream.parameter.named<"model"::"shift"> : tensor<4xf32>
util.global private @table = #stream.parameter.named<"extra"::"table"> : tensor<262144xf32>

func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %scale = util.global.load @scale : tensor<4xf32>
  %shift = util.global.load @shift : tensor<4xf32>
  %table = util.global.load @table : tensor<262144xf32>
  %last = tensor.extract_slice %table[262140] [4] [1] : tensor<262144xf32> to tensor<4xf32>
  %product = arith.mulf %x, %scale : tensor<4xf32>
  %shifted = arith.addf %product, %shift : tensor<4xf32>
  %sum = arith.addf %shifted, %last : tensor<4xf32>
  return %sum : tensor<4xf32>
}
