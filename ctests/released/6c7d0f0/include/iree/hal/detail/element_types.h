// An element type holds its numerical type in its top byte and its width in
// bits in its bottom byte. The macros may evaluate an argument twice.

#ifndef HALYARD_IREE_HAL_DETAIL_ELEMENT_TYPES_H_
#define HALYARD_IREE_HAL_DETAIL_ELEMENT_TYPES_H_

#define IREE_HAL_ELEMENT_TYPE_VALUE(numerical_type, bits) \
  ((uint32_t)(bits) | (uint32_t)(numerical_type) << 24)
#define iree_hal_make_element_type(numerical_type, bits) \
  ((iree_hal_element_type_t)IREE_HAL_ELEMENT_TYPE_VALUE(numerical_type, bits))

#define iree_hal_element_numerical_type(type) \
  ((iree_hal_numerical_type_t)((uint32_t)(type) >> 24))
#define iree_hal_element_bit_count(type) ((iree_host_size_t)(uint8_t)(type))
#define iree_hal_element_is_byte_aligned(type) \
  ((iree_hal_element_bit_count(type) & 7) == 0)

// Rounded up to a whole byte.
#define iree_hal_element_dense_byte_count(type) \
  ((iree_hal_element_bit_count(type) + 7) >> 3)

// Booleans count as integers, and complex numbers as floats.
#define iree_hal_element_numerical_type_is_opaque(type) \
  (iree_hal_element_numerical_type(type) == IREE_HAL_NUMERICAL_TYPE_UNKNOWN)
#define iree_hal_element_numerical_type_is_boolean(type) \
  IREE_DETAIL_ELEMENT_IS(type, IREE_HAL_NUMERICAL_TYPE_BOOLEAN)
#define iree_hal_element_numerical_type_is_integer(type) \
  IREE_DETAIL_ELEMENT_IS(type, IREE_HAL_NUMERICAL_TYPE_INTEGER)
#define iree_hal_element_numerical_type_is_float(type) \
  IREE_DETAIL_ELEMENT_IS(type, IREE_HAL_NUMERICAL_TYPE_FLOAT)
#define iree_hal_element_numerical_type_is_complex_float(type) \
  IREE_DETAIL_ELEMENT_IS(type, IREE_HAL_NUMERICAL_TYPE_FLOAT_COMPLEX)
#define iree_hal_element_type_is_integer(type, bits) \
  (iree_hal_element_bit_count(type) == (bits) &&     \
   iree_hal_element_numerical_type_is_integer(type))

#define IREE_DETAIL_ELEMENT_IS(type, family) \
  iree_all_bits_set(iree_hal_element_numerical_type(type), family)

#endif  // HALYARD_IREE_HAL_DETAIL_ELEMENT_TYPES_H_
