// Short ways to load the models in this folder, call them and check their results.
#pragma once
#include "support/containers.h"

#define F32 IREE_HAL_ELEMENT_TYPE_FLOAT_32
#define INTEGER(value) ((halyard_value_t){.kind = HALYARD_VALUE_INTEGER, .integer = (value)})
#define REAL(value) ((halyard_value_t){.kind = HALYARD_VALUE_REAL, .real = (value)})

// A count and an array, as two arguments.
#define LIST(type, ...) COUNT_OF(((type[]){__VA_ARGS__})), ((type[]){__VA_ARGS__})
#define VALUES(...) LIST(halyard_value_t, __VA_ARGS__)
#define SHAPE(...) LIST(iree_hal_dim_t, __VA_ARGS__)
// An array and its size in bytes.
#define FLOATS(...) ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__})

static halyard_model_t* models[16];
static size_t model_count;

// Gives the fixture a model, which MODEL_TEST releases.
static inline halyard_model_t* own_model(halyard_model_t* model) {
  EXPECT(model_count < COUNT_OF(models));
  return models[model_count++] = model;
}

static inline void release_model(halyard_model_t* model) {
  for (size_t i = 0; i < model_count; ++i) models[i] = models[i] == model ? NULL : models[i];
  halyard_model_release(model);
}

#define MODEL_TEST(name)                                              \
  static void with_models_##name(void);                               \
  DEVICE_TEST(name) {                                                 \
    model_count = 0;                                                  \
    with_models_##name();                                             \
    while (model_count) halyard_model_release(models[--model_count]); \
  }                                                                   \
  static void with_models_##name(void)

static inline halyard_model_t* load_model(const char* path, halyard_parameters_t* parameters) {
  halyard_model_t* model = NULL;
  OK(halyard_model_load_file(device, path, parameters, &model));
  return own_model(model);
}

static inline halyard_model_t* toolbox(void) { return load_model("model/toolbox.vmfb", NULL); }

static inline halyard_model_t* clone_of(halyard_model_t* model) {
  halyard_model_t* clone = NULL;
  OK(halyard_model_clone(model, &clone));
  return own_model(clone);
}

// The caller releases it, or passes it to a function here that does.
static inline halyard_value_t tensor(iree_hal_element_type_t type, size_t rank, const iree_hal_dim_t* shape,
                                     const void* data, size_t size) {
  halyard_value_t value = {0};
  OK(halyard_tensor_create(device, type, rank, shape, data, size, &value.tensor));
  return value;
}

static inline void release(halyard_value_t value) { iree_hal_buffer_view_release(value.tensor); }

// Calls a function that has one result, and releases the arguments.
static inline iree_status_t try_call(halyard_model_t* model, const char* function, size_t count,
                                     const halyard_value_t* inputs, halyard_value_t* output) {
  iree_status_t status = halyard_model_call(model, function, count, inputs, 1, output, PATIENTLY);
  for (size_t i = 0; i < count; ++i) release(inputs[i]);
  return status;
}

static inline halyard_value_t call(halyard_model_t* model, const char* function, size_t count,
                                   const halyard_value_t* inputs) {
  halyard_value_t output;
  OK(try_call(model, function, count, inputs, &output));
  return output;
}

// Releases the tensor.
static inline void expect_tensor(halyard_value_t value, const void* expected, size_t size) {
  void* got = scratch(size);
  OK(halyard_tensor_read(device, value.tensor, got, size));
  release(value);
  EXPECT_BYTES(got, expected, size);
}

// Adds `step` times 1 to 4 to the toolbox's total, and checks its state afterwards.
static inline void accumulate(halyard_model_t* model, float step, float total, int calls) {
  halyard_value_t input = tensor(F32, SHAPE(4), FLOATS(step, 2 * step, 3 * step, 4 * step)), outputs[2];
  OK(halyard_model_call(model, "accumulate", 1, &input, 2, outputs, PATIENTLY));
  release(input);
  expect_tensor(outputs[0], FLOATS(total, 2 * total, 3 * total, 4 * total));
  EXPECT_EQ(outputs[1].kind, HALYARD_VALUE_INTEGER);
  EXPECT_EQ(outputs[1].integer, calls);
}
