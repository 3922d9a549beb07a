// Little-endian loads and stores at any address.

#ifndef HALYARD_IREE_BASE_DETAIL_UNALIGNED_H_
#define HALYARD_IREE_BASE_DETAIL_UNALIGNED_H_

// The position of a value's `i`th least significant byte.
#define IREE_LE_IDX_1(i) (i)
#define IREE_LE_IDX_2(i) (i)
#define IREE_LE_IDX_4(i) (i)
#define IREE_LE_IDX_8(i) (i)

// MSVC assumes nothing of aliasing, and its targets load from any address.
#ifdef _MSC_VER
#define IREE_DETAIL_ANYWHERE
#else
#define IREE_DETAIL_ANYWHERE __attribute__((aligned(1), may_alias))
#endif

typedef uint8_t IREE_DETAIL_ANYWHERE iree_detail_u8_t;
typedef uint16_t IREE_DETAIL_ANYWHERE iree_detail_u16_t;
typedef uint32_t IREE_DETAIL_ANYWHERE iree_detail_u32_t;
typedef uint64_t IREE_DETAIL_ANYWHERE iree_detail_u64_t;
typedef float IREE_DETAIL_ANYWHERE iree_detail_f32_t;
typedef double IREE_DETAIL_ANYWHERE iree_detail_f64_t;

#define iree_unaligned_load_le_u8(ptr) (*(const iree_detail_u8_t*)(ptr))
#define iree_unaligned_load_le_u16(ptr) (*(const iree_detail_u16_t*)(ptr))
#define iree_unaligned_load_le_u32(ptr) (*(const iree_detail_u32_t*)(ptr))
#define iree_unaligned_load_le_u64(ptr) (*(const iree_detail_u64_t*)(ptr))
#define iree_unaligned_load_le_f32(ptr) (*(const iree_detail_f32_t*)(ptr))
#define iree_unaligned_load_le_f64(ptr) (*(const iree_detail_f64_t*)(ptr))

#define iree_unaligned_store_le_u8(ptr, value) \
  (*(iree_detail_u8_t*)(ptr) = (value))
#define iree_unaligned_store_le_u16(ptr, value) \
  (*(iree_detail_u16_t*)(ptr) = (value))
#define iree_unaligned_store_le_u32(ptr, value) \
  (*(iree_detail_u32_t*)(ptr) = (value))
#define iree_unaligned_store_le_u64(ptr, value) \
  (*(iree_detail_u64_t*)(ptr) = (value))
#define iree_unaligned_store_le_f32(ptr, value) \
  (*(iree_detail_f32_t*)(ptr) = (value))
#define iree_unaligned_store_le_f64(ptr, value) \
  (*(iree_detail_f64_t*)(ptr) = (value))

// These take the width from the pointer's type, and need C. A signed integer is
// loaded as the unsigned one with the same bits.
#define iree_unaligned_load_le(ptr) IREE_DETAIL_UNALIGNED(ptr)
#define iree_unaligned_store(ptr, value) (IREE_DETAIL_UNALIGNED(ptr) = (value))

#define IREE_DETAIL_UNALIGNED(ptr)          \
  (*_Generic(*(ptr),                        \
       int8_t: (iree_detail_u8_t*)(ptr),    \
       uint8_t: (iree_detail_u8_t*)(ptr),   \
       int16_t: (iree_detail_u16_t*)(ptr),  \
       uint16_t: (iree_detail_u16_t*)(ptr), \
       int32_t: (iree_detail_u32_t*)(ptr),  \
       uint32_t: (iree_detail_u32_t*)(ptr), \
       int64_t: (iree_detail_u64_t*)(ptr),  \
       uint64_t: (iree_detail_u64_t*)(ptr), \
       float: (iree_detail_f32_t*)(ptr),    \
       double: (iree_detail_f64_t*)(ptr)))

#endif  // HALYARD_IREE_BASE_DETAIL_UNALIGNED_H_
