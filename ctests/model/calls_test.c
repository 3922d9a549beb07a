// Loading a model, listing its functions and calling them.

#include "fixture.h"

static halyard_value_t two_rows(void) { return tensor(F32, SHAPE(2, 2), FLOATS(1, 2, 3, 4)); }

static halyard_value_t divisors(int32_t last) {
  return tensor(IREE_HAL_ELEMENT_TYPE_SINT_32, SHAPE(2), (int32_t[]){1, last}, 8);
}

MODEL_TEST(a_model_does_not_need_its_bytes_after_loading) {
  blob_t file = file_blob("model/toolbox.vmfb");
  uint8_t* unaligned = memcpy((uint8_t*)scratch(file.data_length + 1) + 1, file.data, file.data_length);
  halyard_model_t* model = NULL;
  OK(halyard_model_load(device, unaligned, file.data_length, NULL, &model));
  memset(unaligned, 0xFF, file.data_length);
  halyard_model_retain(model);
  halyard_model_release(model);
  halyard_value_t result = call(model, "scale", VALUES(two_rows(), REAL(0.5)));
  halyard_model_release(model);
  expect_tensor(result, FLOATS(0.5, 1, 1.5, 2));
}

MODEL_TEST(functions_are_listed_with_their_types_and_shapes) {
  halyard_model_t* model = toolbox();
  EXPECT_EQ(halyard_model_function_count(model), 5);
  EXPECT(!halyard_model_function(model, 5));
  const halyard_function_info_t* scale = halyard_model_function(model, 1);
  EXPECT(!strcmp(scale->name, "scale") && scale->input_count == 2 && scale->output_count == 1);
  const halyard_value_info_t values = scale->inputs[0], factor = scale->inputs[1];
  EXPECT(!strcmp(values.name, "values") && !strcmp(values.type_name, "tensor<?x2xf32>"));
  EXPECT(values.kind == HALYARD_VALUE_TENSOR && values.element_type == F32);
  EXPECT(values.rank == 2 && values.shape[0] == -1 && values.shape[1] == 2);
  EXPECT(factor.kind == HALYARD_VALUE_REAL && factor.element_type == F32 && factor.rank == 0);
}

MODEL_TEST(a_model_from_onnx_has_its_types_worked_out_from_its_code) {
  halyard_model_t* model = load_model("../examples/model/model.vmfb", NULL);
  EXPECT_EQ(halyard_model_function_count(model), 1);
  const halyard_function_info_t* trend = halyard_model_function(model, 0);
  EXPECT(!strcmp(trend->name, "trend") && trend->input_count == 1);
  EXPECT(!strcmp(trend->inputs[0].type_name, "tensor<1x4xf32>"));
  EXPECT(!strcmp(trend->outputs[0].type_name, "tensor<1x3xf32>"));
}

MODEL_TEST(a_result_is_the_next_calls_argument_from_an_empty_start) {
  enum { ROWS = 20 };
  halyard_model_t* model = toolbox();
  halyard_value_t cache = tensor(F32, SHAPE(0, 2), NULL, 0);
  float expected[ROWS][2];
  for (int i = 0; i < ROWS; ++i) {
    expected[i][0] = (float)i, expected[i][1] = (float)(i * i);
    cache = call(model, "append", VALUES(cache, tensor(F32, SHAPE(1, 2), expected[i], 8)));
  }
  EXPECT_EQ(iree_hal_buffer_view_shape_dim(cache.tensor, 0), ROWS);
  expect_tensor(cache, expected, sizeof expected);
}

MODEL_TEST(a_tensor_of_any_type_and_size_comes_back_unchanged) {
  const iree_hal_element_type_t types[] = {IREE_HAL_ELEMENT_TYPE_INT_4, IREE_HAL_ELEMENT_TYPE_BOOL_8,
                                           IREE_HAL_ELEMENT_TYPE_BFLOAT_16, IREE_HAL_ELEMENT_TYPE_COMPLEX_FLOAT_128};
  const size_t counts[] = {0, 1, 7, 100001};
  for (size_t i = 0; i < COUNT_OF(types); ++i) {
    for (size_t j = 0; j < COUNT_OF(counts); ++j) {
      const size_t size = (counts[j] * iree_hal_element_bit_count(types[i]) + 7) / 8;
      const uint8_t* bytes = random_bytes(i + j, size);
      expect_tensor(tensor(types[i], 1, &counts[j], bytes, size), bytes, size);
    }
  }
}

MODEL_TEST(an_array_of_another_size_is_refused) {
  halyard_value_t value = two_rows();
  iree_hal_buffer_view_t* view = NULL;
  const char* message = "tensor<2x2xf32> has 16 bytes, and the array 12";
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, message, halyard_tensor_create(device, F32, SHAPE(2, 2), FLOATS(1, 2, 3), &view));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, message, halyard_tensor_read(device, value.tensor, scratch(12), 12));
  release(value);
}

MODEL_TEST(scalars_go_in_and_come_out) {
  halyard_model_t* model = toolbox();
  EXPECT_EQ(call(model, "collatz", VALUES(INTEGER(27))).integer, 111);
  EXPECT_EQ(call(model, "collatz", VALUES(INTEGER(1ll << 40))).integer, 40);
  EXPECT_EQ(call(model, "divide", VALUES(INTEGER(-42), divisors(6))).integer, -7);
  expect_tensor(call(model, "scale", VALUES(two_rows(), INTEGER(3))), FLOATS(3, 6, 9, 12));
}

MODEL_TEST(a_wrong_argument_is_named_and_the_state_is_kept) {
  halyard_model_t* model = toolbox();
  accumulate(model, 1, 1, 1);
  halyard_value_t result;
#define WRONG(message, function, ...) \
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, message, try_call(model, function, VALUES(__VA_ARGS__), &result))
  WRONG("1 arguments were given, and 2 are wanted", "scale", two_rows());
  WRONG("argument 0, `values`, is tensor<1x3xf32>, and the model wants tensor<?x2xf32>", "scale",
        tensor(F32, SHAPE(1, 3), FLOATS(1, 2, 3)), REAL(1));
  WRONG("is tensor<2xsi32>, and the model wants tensor<?x2xf32>", "scale", divisors(1), REAL(1));
  WRONG("argument 1, `factor`, is tensor<2x2xf32>, and the model wants f32", "scale", two_rows(), two_rows());
  WRONG("is the real number 1.5, and the model wants i64", "collatz", REAL(1.5));
  WRONG("is the integer 4294967296, and the model wants i32", "divide", INTEGER(1ll << 32), divisors(1));
  WRONG("room for 1 results, and 2 come from accumulate", "accumulate", two_rows());
  WRONG("in argument 0", "scale", (halyard_value_t){0}, REAL(1));
  WRONG("name one of the model's functions", NULL, REAL(1));
  WRONG("divides by zero", "divide", INTEGER(1), divisors(0));
  REFUSED(IREE_STATUS_NOT_FOUND, "no function `scales`; it has `accumulate`", try_call(model, "scales", 0, NULL, &result));
  EXPECT(!result.tensor);
  accumulate(model, 2, 3, 2);
}

MODEL_TEST(a_tensor_of_another_device_is_refused) {
  halyard_value_t foreign = {0}, result;
  OK(halyard_tensor_create(new_device(), F32, SHAPE(1, 2), FLOATS(1, 2), &foreign.tensor));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "argument 0", try_call(toolbox(), "scale", VALUES(foreign, REAL(1)), &result));
}

MODEL_TEST(an_endless_call_ends_at_its_deadline) {
  halyard_model_t* model = toolbox();
  halyard_value_t result;
  REFUSED(IREE_STATUS_DEADLINE_EXCEEDED, "collatz",
          halyard_model_call(model, "collatz", VALUES(INTEGER(0)), 1, &result, BRIEFLY));
  EXPECT_EQ(call(model, "collatz", VALUES(INTEGER(6))).integer, 8);
}

MODEL_TEST(a_model_for_another_device_is_refused_with_the_flags_that_cure_it) {
  const char* paths[] = {"corpus/vmfb/cpu-314.vmfb", "corpus/vmfb/cuda-314.vmfb", "corpus/vmfb/metal-314.vmfb"};
  for (size_t i = 0; i < COUNT_OF(paths); ++i) {
    halyard_model_t* model = NULL;
    REFUSED(IREE_STATUS_UNIMPLEMENTED, "--iree-hal-target-backends=vulkan-spirv",
            halyard_model_load_file(device, paths[i], NULL, &model));
    EXPECT(!model);
  }
}

MODEL_TEST(a_file_that_is_no_model_is_refused) {
  halyard_model_t* model = NULL;
  REFUSED(IREE_STATUS_NOT_FOUND, "absent.vmfb", halyard_model_load_file(device, "absent.vmfb", NULL, &model));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "`halyard compile`",
          halyard_model_load_file(device, "../examples/model/model.onnx", NULL, &model));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "damaged",
          halyard_model_load_file(device, "corpus/vmfb/zero-tail.vmfb", NULL, &model));
  REFUSED(IREE_STATUS_INVALID_ARGUMENT, "empty", halyard_model_load(device, NULL, 0, NULL, &model));
}
