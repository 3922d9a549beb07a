// Owning C++17 types over Halyard's C API. docs/cpp.md is the guide.
//
// With exceptions, a failure throws halyard::Error. Without them, or with HALYARD_NO_EXCEPTIONS defined, it is a value:
// the object keeps its first failure, does nothing more, and passes the failure on to whatever is made from it or uses
// it. So a program checks once, where it reads its results.
//
// Every type is move-only, and get() gives its C handle. Use an object on one thread at a time.
#ifndef HALYARD_HALYARD_HALYARD_HPP_
#define HALYARD_HALYARD_HALYARD_HPP_

#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "halyard/halyard.h"

#if !defined(HALYARD_NO_EXCEPTIONS) && !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
#define HALYARD_NO_EXCEPTIONS
#endif

namespace halyard {
// The two forms have different names, so one program may hold both.
#ifdef HALYARD_NO_EXCEPTIONS
inline namespace with_values {
#else
inline namespace with_exceptions {
#endif

// Success, or a failure's code and message.
class Status {
 public:
  Status() = default;
  Status(iree_status_code_t code, std::string message) : code_(code), message_(std::move(message)) {}
  // Consumes a status of the C API.
  explicit Status(iree_status_t status) : code_(iree_status_code(status)) {
    if (ok()) return;
    iree_host_size_t length = 0;
    iree_status_format(status, 0, nullptr, &length);
    message_.resize(length + 1);
    iree_status_format(status, message_.size(), message_.data(), &length);
    message_.resize(length);
    iree_status_ignore(status);
  }

  bool ok() const { return code_ == IREE_STATUS_OK; }
  iree_status_code_t code() const { return code_; }
  const std::string& message() const { return message_; }

 private:
  iree_status_code_t code_ = IREE_STATUS_OK;
  std::string message_;
};

class Error : public std::runtime_error {
 public:
  explicit Error(const Status& status) : std::runtime_error(status.message()), code_(status.code()) {}
  iree_status_code_t code() const { return code_; }

 private:
  iree_status_code_t code_;
};

// What can hold a failure. With exceptions, it never does.
class Fallible {
 public:
  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  // Gives the failure and forgets it, so that the object can be used again.
  Status take_status() { return std::exchange(status_, Status()); }

 protected:
  // Whether all is still well after `status`.
  bool accept(const Status& status) {
#ifdef HALYARD_NO_EXCEPTIONS
    if (ok() && !status.ok()) status_ = status;
#else
    if (!status.ok()) throw Error(status);
#endif
    return ok();
  }

  // Makes a call of the C API, unless this object or one of `used` has failed.
  template <class Call, class... Used>
  bool attempt(Call call, const Used&... used) {
    return ok() && (accept(used.status()) && ...) && accept(Status(call()));
  }

 private:
  Status status_;
};

// What a read or a call gives. After a failure it is empty.
template <class T>
class [[nodiscard]] Results : public std::vector<T>, public Fallible {
  friend class Model;
  friend class Stream;
};

namespace detail {

template <class T, void (*release)(T*)>
class Owner : public Fallible {
 public:
  Owner() = default;
  // Takes over one reference.
  explicit Owner(T* handle) : handle_(handle) {}
  T* get() const { return handle_.get(); }

 protected:
  // `make` is given the place for the new handle.
  template <class Make, class... Used>
  void create(Make make, const Used&... used) {
    T* made = nullptr;
    attempt([&] { return make(&made); }, used...);
    handle_.reset(made);
  }

 private:
  struct Release {
    void operator()(T* handle) const { release(handle); }
  };
  std::unique_ptr<T, Release> handle_;
};

template <class T>
constexpr iree_hal_element_type_t element_type() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8, "give numbers, or use set_bytes");
  const uint32_t kind = std::is_same_v<T, bool>       ? IREE_HAL_NUMERICAL_TYPE_BOOLEAN
                        : std::is_floating_point_v<T> ? IREE_HAL_NUMERICAL_TYPE_FLOAT_IEEE
                        : std::is_signed_v<T>         ? IREE_HAL_NUMERICAL_TYPE_INTEGER_SIGNED
                                                      : IREE_HAL_NUMERICAL_TYPE_INTEGER_UNSIGNED;
  return static_cast<iree_hal_element_type_t>(kind << 24 | 8 * sizeof(T));
}

// The elements of a std::vector, a std::array or a C array.
template <class Range>
using Element = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(std::declval<const Range&>()))>>;

template <class Range>
size_t byte_length(const Range& values) {
  static_assert(std::is_trivially_copyable_v<Element<Range>>, "the elements must be plain data");
  return std::size(values) * sizeof(Element<Range>);
}

}  // namespace detail

class Device : public detail::Owner<iree_hal_device_t, iree_hal_device_release> {
 public:
  using Owner::Owner;

  // With options such as {{"backend", "webgpu"}}, over those of the environment.
  static Device open(std::initializer_list<std::pair<const char*, const char*>> settings = {}) {
    Device device;
    halyard_options_t* options = nullptr;
    device.attempt([&] { return halyard_options_create(iree_allocator_system(), &options); });
    const detail::Owner<halyard_options_t, halyard_options_release> owner(options);
    for (const auto& setting : settings) {
      device.attempt([&] { return halyard_options_set(options, setting.first, setting.second); });
    }
    device.create([&](auto out) { return halyard_device_create(options, iree_allocator_system(), out); });
    return device;
  }
};

class Buffer : public detail::Owner<iree_hal_buffer_t, iree_hal_buffer_release> {
 public:
  using Owner::Owner;

  // Of zeros.
  Buffer(const Device& device, size_t byte_length) {
    create([&](auto out) { return halyard_buffer_create(device.get(), nullptr, byte_length, out); }, device);
  }

  // With a copy of `values`.
  template <class Range, class = detail::Element<Range>>
  Buffer(const Device& device, const Range& values) {
    const size_t length = detail::byte_length(values);
    create([&](auto out) { return halyard_buffer_create(device.get(), std::data(values), length, out); }, device);
  }

  size_t byte_length() const { return get() ? iree_hal_buffer_byte_length(get()) : 0; }

  // Some of its bytes, which the two then share.
  Buffer slice(size_t offset, size_t length) const {
    Buffer part;
    part.create([&](auto out) { return iree_hal_buffer_subspan(get(), offset, length, out); }, *this);
    return part;
  }
};

// A count of workgroups.
struct Grid {
  Grid(uint32_t along_x, uint32_t along_y = 1, uint32_t along_z = 1) : x(along_x), y(along_y), z(along_z) {}
  uint32_t x, y, z;
};

class Kernel : public detail::Owner<halyard_kernel_t, halyard_kernel_release> {
 public:
  using Owner::Owner;

  // From WGSL text or the bytes of any executable. Without a name, the only entry point.
  Kernel(const Device& device, std::string_view code, const char* entry_point = nullptr) {
    create([&](auto out) { return halyard_kernel_load(device.get(), code.data(), code.size(), entry_point, out); }, device);
  }

  // GLSL, HLSL, Slang and OpenCL C files are compiled first.
  static Kernel from_file(const Device& device, const std::string& path, const char* entry_point = nullptr) {
    Kernel kernel;
    kernel.create([&](auto out) { return halyard_kernel_load_file(device.get(), path.c_str(), entry_point, out); }, device);
    return kernel;
  }

  // `name` is an argument's or a member's, such as "settings.range.low".
  Kernel& set(const char* name, const Buffer& buffer) {
    attempt([&] { return halyard_kernel_set_buffer(get(), name, buffer.get()); }, buffer);
    return *this;
  }

  // A scalar. Its C++ type must be the kernel's: 1.0f for a float, and not 1.0.
  template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
  Kernel& set(const char* name, T value) {
    return set(name, std::array<T, 1>{value});
  }

  // A vector, a matrix or an array, as its numbers with no padding.
  template <class Range, class T = detail::Element<Range>>
  Kernel& set(const char* name, const Range& values) {
    attempt([&] { return halyard_kernel_set_values(get(), name, detail::element_type<T>(), std::data(values), std::size(values)); });
    return *this;
  }

  template <class T>
  Kernel& set(const char* name, std::initializer_list<T> values) {
    return set<std::initializer_list<T>, T>(name, values);
  }

  // A structure or a whole block, in the kernel's layout.
  template <class T>
  Kernel& set_bytes(const char* name, const T& value) {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>, "the value must be plain data");
    attempt([&] { return halyard_kernel_set_bytes(get(), name, &value, sizeof value); });
    return *this;
  }

  template <class T>
  Kernel& specialize(const char* name, T value) {
    attempt([&] { return halyard_kernel_specialize(get(), name, detail::element_type<T>(), &value); });
    return *this;
  }
};

class Tensor : public detail::Owner<iree_hal_buffer_view_t, iree_hal_buffer_view_release> {
 public:
  using Owner::Owner;

  template <class Range, class T = detail::Element<Range>>
  Tensor(const Device& device, const std::vector<iree_hal_dim_t>& shape, const Range& values) {
    const auto make = [&](auto out) {
      return halyard_tensor_create(device.get(), detail::element_type<T>(), shape.size(), shape.data(), std::data(values),
                                   detail::byte_length(values), out);
    };
    create(make, device);
  }

  std::vector<iree_hal_dim_t> shape() const {
    std::vector<iree_hal_dim_t> shape(get() ? iree_hal_buffer_view_shape_rank(get()) : 0);
    for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = iree_hal_buffer_view_shape_dim(get(), axis);
    return shape;
  }
};

// A model's output: the field that `kind` names.
struct Output {
  halyard_value_kind_t kind;
  Tensor tensor;
  int64_t integer;
  double real;
};

// A model's input, which refers to a tensor or holds a scalar.
class Input {
 public:
  Input(const Tensor& tensor) : value_{HALYARD_VALUE_TENSOR, tensor.get(), 0, 0}, status_(tensor.status()) {}
  template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
  Input(T integer) : value_{HALYARD_VALUE_INTEGER, nullptr, static_cast<int64_t>(integer), 0} {}
  Input(double real) : value_{HALYARD_VALUE_REAL, nullptr, 0, real} {}

 private:
  friend class Model;
  halyard_value_t value_;
  Status status_;
};

class Model : public detail::Owner<halyard_model_t, halyard_model_release> {
 public:
  using Owner::Owner;

  // A .vmfb, with its parameter files as pairs of a scope and a path.
  static Model from_file(const Device& device, const std::string& path,
                         const std::vector<std::pair<std::string, std::string>>& parameter_files = {}) {
    Model model;
    halyard_parameters_t* parameters = nullptr;
    model.attempt([&] { return halyard_parameters_create(iree_allocator_system(), &parameters); });
    const detail::Owner<halyard_parameters_t, halyard_parameters_release> owner(parameters);
    for (const auto& file : parameter_files) {
      model.attempt([&] { return halyard_parameters_add_file(parameters, file.first.c_str(), file.second.c_str()); });
    }
    model.create([&](auto out) { return halyard_model_load_file(device.get(), path.c_str(), parameters, out); }, device);
    return model;
  }

  // Calls a function and waits for it. A failed call leaves the model as it was.
  Results<Output> call(const char* function, const std::vector<Input>& inputs) {
    return invoke(Status(), function, inputs, [&](auto... values) {
      return halyard_model_call(get(), function, values..., iree_infinite_timeout());
    });
  }

 private:
  friend class Stream;

  // For a name that it does not have, the C API says which it has.
  size_t output_count(const char* function) const {
    const size_t count = halyard_model_function_count(get());
    for (size_t index = 0; index < count; ++index) {
      const halyard_function_info_t* info = halyard_model_function(get(), index);
      if (std::string_view(function ? function : "main") == info->name || count == 1) return info->output_count;
    }
    return 0;
  }

  template <class Call>
  Results<Output> invoke(const Status& earlier, const char* function, const std::vector<Input>& inputs, Call call) {
    Results<Output> results;
    results.accept(earlier);
    std::vector<halyard_value_t> given, taken(output_count(function));
    for (const Input& input : inputs) {
      results.accept(input.status_);
      given.push_back(input.value_);
    }
    results.reserve(taken.size());
    if (results.attempt([&] { return call(given.size(), given.data(), taken.size(), taken.data()); }, *this)) {
      for (const halyard_value_t& value : taken) {
        results.push_back({value.kind, Tensor(value.kind == HALYARD_VALUE_TENSOR ? value.tensor : nullptr), value.integer, value.real});
      }
    }
    return results;
  }
};

// Work that was captured from a stream.
class Graph : public detail::Owner<halyard_graph_t, halyard_graph_release> {
  friend class Stream;
};

// Work that runs in the order of the calls. It is submitted in batches, and a read waits for it.
class Stream : public detail::Owner<halyard_stream_t, halyard_stream_release> {
 public:
  using Owner::Owner;

  explicit Stream(const Device& device) {
    create([&](auto out) { return halyard_stream_create(device.get(), out); }, device);
  }

  Stream& launch(const Kernel& kernel, Grid groups) {
    return then([&] { return halyard_stream_launch(get(), kernel.get(), groups.x, groups.y, groups.z); }, kernel);
  }

  // With as many workgroups as the first three 32-bit words of `counts` say when it runs.
  Stream& launch(const Kernel& kernel, const Buffer& counts) {
    return then([&] { return halyard_stream_launch_indirect(get(), kernel.get(), counts.get(), 0); }, kernel, counts);
  }

  Results<Output> call(Model& model, const char* function, const std::vector<Input>& inputs) {
    Results<Output> outputs = model.invoke(status(), function, inputs, [&](auto... values) {
      return halyard_stream_call(get(), model.get(), function, values...);
    });
    accept(outputs.status());
    return outputs;
  }

  // With a value of 1, 2 or 4 bytes.
  template <class T>
  Stream& fill(const Buffer& target, T value) {
    return then([&] { return halyard_stream_fill(get(), target.get(), 0, target.byte_length(), &value, sizeof value); }, target);
  }

  // All of `source`, to the start of `target`.
  Stream& copy(const Buffer& source, const Buffer& target) {
    return then([&] { return halyard_stream_copy(get(), source.get(), 0, target.get(), 0, source.byte_length()); }, source, target);
  }

  template <class Range, class = detail::Element<Range>>
  Stream& write(const Buffer& target, const Range& values) {
    return then([&] { return halyard_stream_write(get(), target.get(), 0, std::data(values), detail::byte_length(values)); }, target);
  }

  // Waits for the stream, and gives all of a buffer.
  template <class T>
  Results<T> read(const Buffer& source) {
    return read_all<T>(source.get(), source.byte_length(), source.status());
  }

  // The same for a tensor, whose elements must be of T's size, and reals only if T is.
  template <class T>
  Results<T> read(const Tensor& source) {
    if (!source.get()) return read_all<T>(nullptr, 0, source.status());
    const iree_hal_element_type_t type = iree_hal_buffer_view_element_type(source.get());
    const bool is_ieee = type >> 24 == IREE_HAL_NUMERICAL_TYPE_FLOAT_IEEE;
    const bool fits = (type & 0xFF) == 8 * sizeof(T) && (std::is_floating_point_v<T> ? is_ieee : !is_ieee || sizeof(T) < 4);
    return read_all<T>(iree_hal_buffer_view_buffer(source.get()), iree_hal_buffer_view_byte_length(source.get()),
                       fits ? Status() : Status(IREE_STATUS_INVALID_ARGUMENT, "the tensor's elements are not of the type that is asked for"));
  }

  // Holds later work back until all that `other` has been given so far is done.
  Stream& wait(Stream& other) { return then([&] { return halyard_stream_wait_stream(get(), other.get()); }, other); }
  Stream& flush() { return then([&] { return halyard_stream_flush(get()); }); }
  Stream& synchronize() { return then([&] { return halyard_stream_synchronize(get(), iree_infinite_timeout()); }); }

  // Gives the work that `record` puts into the stream, without running it.
  template <class Record>
  Graph capture(Record record) {
    Graph graph;
    if (attempt([&] { return halyard_stream_begin_capture(get()); })) {
      // This ends the capture if `record` fails. Otherwise there is none left to end.
      const std::unique_ptr<halyard_stream_t, void (*)(halyard_stream_t*)> guard(get(), [](halyard_stream_t* stream) {
        halyard_graph_t* unfinished = nullptr;
        iree_status_ignore(halyard_stream_end_capture(stream, &unfinished));
        halyard_graph_release(unfinished);
      });
      record();
      graph.create([&](auto out) { return halyard_stream_end_capture(get(), out); }, *this);
    }
    graph.accept(status());
    return graph;
  }

  Stream& replay(const Graph& graph) { return then([&] { return halyard_stream_replay(get(), graph.get()); }, graph); }

 private:
  template <class Call, class... Used>
  Stream& then(Call call, const Used&... used) {
    attempt(call, used...);
    return *this;
  }

  template <class T>
  Results<T> read_all(iree_hal_buffer_t* source, size_t length, const Status& earlier) {
    static_assert(std::is_trivially_copyable_v<T>, "the elements must be plain data");
    Results<T> values;
    if (accept(earlier) && length % sizeof(T) != 0) {
      accept(Status(IREE_STATUS_INVALID_ARGUMENT, std::to_string(length) + " bytes are not whole elements of " + std::to_string(sizeof(T))));
    }
    values.resize(length / sizeof(T));
    if (!attempt([&] { return halyard_stream_read(get(), source, 0, values.data(), length); })) values.clear();
    values.accept(status());
    return values;
  }
};

}  // inline namespace
}  // namespace halyard

#endif  // HALYARD_HALYARD_HALYARD_HPP_
