// MSL's textures of two dimensions, with one level of detail, and texture buffers.
#pragma once

#include "runtime.h"
#include "threads.h"

namespace metal {

enum class access { sample, read, write, read_write };
using sampler = standin::Sampler;
struct level { explicit level(float) {} };

template <class T, access> struct texture2d {
  using Texel = vec<T, 4>;
  standin::Image image;

  uint get_width(uint = 0) const { return image.width; }
  uint get_height(uint = 0) const { return image.height; }
  uint get_array_size() const { return image.layers; }
  uint get_num_mip_levels() const { return 1; }
  T* at(uint2 place) const { return static_cast<T*>(image.texels) + image.channels * (place.y * image.width + place.x); }

  Texel read(uint2 place, uint = 0) const {
    Texel texel(0, 0, 0, 1);
    for (uint i = 0; i < image.channels; ++i) texel[i] = at(place)[i];
    return texel;
  }
  void write(Texel texel, uint2 place) const {
    for (uint i = 0; i < image.channels; ++i) at(place)[i] = texel[i];
  }
  Texel sample(sampler how, float2 place, level) const {
    const float2 size(image.width, image.height), scaled = how.is_normalized ? place * size : place;
    const auto nearest = [&](float2 point) { return read(uint2(clamp(point, 0, size - 1))); };
    if (!how.is_linear) return nearest(scaled);
    const float2 corner = floor(scaled - 0.5f), weight = fract(scaled - 0.5f);
    const auto row = [&](float y) { return mix(nearest(corner + float2(0, y)), nearest(corner + float2(1, y)), weight.x); };
    return mix(row(0), row(1), weight.y);
  }

  atomic<T>* cell(uint2 place) const { return reinterpret_cast<atomic<T>*>(at(place)); }
  Texel atomic_load(uint2 place) const { return read(place); }
  bool atomic_compare_exchange_weak(uint2 place, Texel* old, Texel value) const {
    return atomic_compare_exchange_weak_explicit(cell(place), &old->x, value.x, memory_order_relaxed, memory_order_relaxed);
  }
#define STANDIN_TEXEL_ATOMIC(name) \
  Texel atomic_##name(uint2 place, Texel value) const { return atomic_##name##_explicit(cell(place), value.x, memory_order_relaxed); }
  STANDIN_TEXEL_ATOMIC(store) STANDIN_TEXEL_ATOMIC(exchange) STANDIN_TEXEL_ATOMIC(fetch_add)
  STANDIN_TEXEL_ATOMIC(fetch_sub) STANDIN_TEXEL_ATOMIC(fetch_min) STANDIN_TEXEL_ATOMIC(fetch_max)
  STANDIN_TEXEL_ATOMIC(fetch_and) STANDIN_TEXEL_ATOMIC(fetch_or) STANDIN_TEXEL_ATOMIC(fetch_xor)
};

// The tests only ask one for its size.
template <class T, access A> using texture2d_array = texture2d<T, A>;

template <class T, access A> struct texture_buffer {
  standin::Image image;

  uint get_width() const { return image.width; }
  vec<T, 4> read(uint x) const { return texture2d<T, A>{image}.read(uint2(x, 0)); }
  void write(vec<T, 4> texel, uint x) const { texture2d<T, A>{image}.write(texel, uint2(x, 0)); }
};

}  // namespace metal
