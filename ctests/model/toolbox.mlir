// A small function for each thing that a caller can do with a model.

util.global private mutable @total = dense<0.0> : tensor<4xf32>
util.global private mutable @calls = 0 : i32

// Adds to a running total, and counts its calls.
func.func @accumulate(%x: tensor<4xf32>) -> (tensor<4xf32>, i32) {
  %total = util.global.load @total : tensor<4xf32>
  %sum = arith.addf %total, %x : tensor<4xf32>
  util.global.store %sum, @total : tensor<4xf32>
  %one = arith.constant 1 : i32
  %calls = util.global.load @calls : i32
  %more = arith.addi %calls, %one : i32
  util.global.store %more, @calls : i32
  return %sum, %more : tensor<4xf32>, i32
}

func.func @scale(%values: tensor<?x2xf32> {iree.abi.name = "values"}, %factor: f32 {iree.abi.name = "factor"}) -> tensor<?x2xf32> {
  %scaled = linalg.map ins(%values : tensor<?x2xf32>) outs(%values : tensor<?x2xf32>) (%value: f32, %out: f32) {
    %product = arith.mulf %value, %factor : f32
    linalg.yield %product : f32
  }
  return %scaled : tensor<?x2xf32>
}

// Grows a cache by one row, as a decoder does.
func.func @append(%cache: tensor<?x2xf32>, %row: tensor<1x2xf32>) -> tensor<?x2xf32> {
  %longer = tensor.concat dim(0) %cache, %row : (tensor<?x2xf32>, tensor<1x2xf32>) -> tensor<?x2xf32>
  return %longer : tensor<?x2xf32>
}

// The program waits for the device, and divides on the host.
func.func @divide(%dividend: i32, %divisors: tensor<2xi32>) -> i32 {
  %last = arith.constant 1 : index
  %divisor = tensor.extract %divisors[%last] : tensor<2xi32>
  %quotient = arith.divsi %dividend, %divisor : i32
  return %quotient : i32
}

// The Collatz sequence's length, which has no end from 0.
func.func @collatz(%start: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %end:2 = scf.while (%n = %start, %steps = %zero) : (i64, i64) -> (i64, i64) {
    %goes_on = arith.cmpi ne, %n, %one : i64
    scf.condition(%goes_on) %n, %steps : i64, i64
  } do {
  ^bb0(%n: i64, %steps: i64):
    %is_odd = arith.trunci %n : i64 to i1
    %half = arith.shrui %n, %one : i64
    %triple = arith.muli %n, %three : i64
    %up = arith.addi %triple, %one : i64
    %next = arith.select %is_odd, %up, %half : i64
    %more = arith.addi %steps, %one : i64
    scf.yield %next, %more : i64, i64
  }
  return %end#1 : i64
}
