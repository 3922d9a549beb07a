//! The functions of `iree/base/api.h`.

mod allocator;
mod bitfield;
mod io;
mod loops;
mod status;
mod string_builder;
mod string_view;
mod time;
