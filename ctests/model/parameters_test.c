// Weights that are kept outside a model.

#include "fixture.h"

enum { TABLE = 262144 };

// `table` ends in 100 to 400, and `file` may be NULL.
static halyard_parameters_t* new_parameters(const char* file, size_t table_length) {
  halyard_parameters_t* parameters = NULL;
  OK(halyard_parameters_create(host_allocator, &parameters));
  float* table = scratch(4 * table_length);
  memcpy(table + table_length - 4, FLOATS(100, 200, 300, 400));
  OK(halyard_parameters_add(parameters, "extra", "table", table, 4 * table_length));
  if (file) OK(halyard_parameters_add_file(parameters, "model", file));
  return parameters;
}

static halyard_model_t* load_weighted(const char* path, const char* file) {
  halyard_parameters_t* parameters = new_parameters(file, TABLE);
  halyard_model_t* model = load_model(path, parameters);
  halyard_parameters_release(parameters);
  return model;
}

static void expect_weighted(halyard_model_t* model) {
  expect_tensor(call(model, NULL, VALUES(tensor(F32, SHAPE(4), FLOATS(2, 3, 4, 5)))), FLOATS(102.5, 206.5, 312.5, 420.5));
}

MODEL_TEST(each_format_is_loaded_and_gathered_beside_another_scope) {
  const char* files[] = {"model/weights.irpa", "model/weights.safetensors", "model/weights.gguf"};
  for (size_t i = 0; i < COUNT_OF(files); ++i) {
    expect_weighted(load_weighted("model/weighted.vmfb", files[i]));
    expect_weighted(load_weighted("model/gathered.vmfb", files[i]));
  }
}

MODEL_TEST(clones_share_the_weights) {
  const char* paths[] = {"model/weighted.vmfb", "model/gathered.vmfb"};
  for (size_t i = 0; i < COUNT_OF(paths); ++i) {
    const size_t before = statistics().device_bytes_allocated;
    halyard_model_t* model = load_weighted(paths[i], "model/weights.irpa");
    const size_t loaded = statistics().device_bytes_allocated;
    halyard_model_t* clone = clone_of(model);
    EXPECT(loaded - before >= 4 * TABLE && statistics().device_bytes_allocated - loaded < TABLE);
    release_model(model);
    expect_weighted(clone);
  }
}

MODEL_TEST(a_missing_or_short_parameter_is_named_with_its_scope) {
  halyard_model_t* model = NULL;
  halyard_parameters_t* parameters = new_parameters(NULL, TABLE);
#define LOAD() halyard_model_load_file(device, "model/weighted.vmfb", parameters, &model)
  REFUSED(IREE_STATUS_NOT_FOUND, "of scope `model` is needed, and that scope has no file", LOAD());
  OK(halyard_parameters_add(parameters, "model", "scale", FLOATS(1, 2, 3, 4)));
  REFUSED(IREE_STATUS_NOT_FOUND, "the parameter `shift` of scope `model` is missing; that scope has `scale`", LOAD());
  OK(halyard_parameters_add(parameters, "model", "shift", FLOATS(1, 2)));
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "`shift` of scope `model` has 8 bytes, and the model needs 16", LOAD());
  halyard_parameters_release(parameters);
}

MODEL_TEST(a_key_is_given_once_and_can_be_read_back) {
  halyard_parameters_t* parameters = new_parameters("model/weights.gguf", 4);
  REFUSED(IREE_STATUS_ALREADY_EXISTS, "twice", halyard_parameters_add_file(parameters, "model", "model/weights.irpa"));
  OK(halyard_parameters_add_file(parameters, NULL, "model/weights.irpa"));
  float got[5];
  OK(halyard_parameters_read(parameters, "", "scale", got, 16));
  EXPECT(got[0] == 1 && got[3] == 4);
  REFUSED(IREE_STATUS_OUT_OF_RANGE, "`scale`", halyard_parameters_read(parameters, NULL, "scale", got, 20));
  halyard_parameters_release(parameters);
}
