//! Macros for the log, for C enumerations, and for the pointers that cross the C boundary.
//!
//! The pointer macros rest on one contract, which the headers state: a pointer that is not null
//! is valid for its type, and for its count, until the call returns. Use them only on a C caller's
//! arguments; the slice macros also on a block's mapping, for which the block makes that promise.

macro_rules! log {
    ($level:ident, $($message:tt)+) => {
        $crate::base::log::write($crate::base::log::Level::$level, format_args!($($message)+))
    };
}

/// Integer constants here, and C enumerations in the headers. A Rust enum would make every value
/// that a host invents undefined behaviour.
macro_rules! c_enums {
    ($($tag:ident $(as $typedef:ident)? : $type:ty { $($name:ident = $value:literal,)* })*) => {
        $($(#[allow(dead_code)] pub const $name: $type = $value;)*)*
    };
}

/// Borrows what a pointer argument points to.
macro_rules! arg {
    ($pointer:expr) => {{
        let pointer = $pointer;
        #[allow(unused_unsafe)]
        // SAFETY: the boundary's contract.
        let borrowed = unsafe { pointer.as_ref() };
        borrowed.ok_or_else(|| $crate::base::guard::null(stringify!($pointer)))?
    }};
}

/// Borrows an initialised value that the callee may change.
macro_rules! arg_mut {
    ($pointer:expr) => {{
        let pointer = $pointer;
        #[allow(unused_unsafe)]
        // SAFETY: the boundary's contract; such values belong to one thread at a time.
        let borrowed = unsafe { pointer.as_mut() };
        borrowed.ok_or_else(|| $crate::base::guard::null(stringify!($pointer)))?
    }};
}

/// Borrows a counted object, refusing one that is known to be of another kind.
macro_rules! handle {
    ($pointer:expr) => {
        $crate::base::object::check_kind(arg!($pointer), stringify!($pointer))?
    };
}

/// As `handle!`, where null means none.
macro_rules! optional {
    ($pointer:expr) => {
        if $pointer.is_null() { None } else { Some(handle!($pointer)) }
    };
}

/// An output argument, which may be uninitialised.
macro_rules! out {
    ($pointer:expr) => {
        $crate::base::guard::Out::required(optional_out!($pointer), stringify!($pointer))?
    };
}

/// An output argument that the caller may leave null.
macro_rules! optional_out {
    ($pointer:expr) => {{
        let pointer = $pointer;
        // SAFETY: the boundary's contract.
        unsafe { $crate::base::guard::Out::new(pointer) }
    }};
}

macro_rules! slice {
    ($pointer:expr, $count:expr) => {{
        let (pointer, count) = ($pointer, $count);
        // SAFETY: the boundary's contract.
        unsafe { $crate::base::guard::slice(pointer, count, stringify!($pointer)) }?
    }};
}

macro_rules! slice_mut {
    ($pointer:expr, $count:expr) => {{
        let (pointer, count) = ($pointer, $count);
        // SAFETY: the boundary's contract.
        unsafe { $crate::base::guard::slice_mut(pointer, count, stringify!($pointer)) }?
    }};
}

/// Calls a function pointer that the host supplied, which may be null.
macro_rules! callback {
    ($function:expr, $($argument:expr),*) => {{
        let function = $function.ok_or_else(|| $crate::base::guard::null(stringify!($function)))?;
        // SAFETY: the host gave this function for these arguments.
        unsafe { function($($argument),*) }
    }};
}

/// Takes ownership of a status that C returned or passed.
macro_rules! take {
    ($status:expr) => {{
        let status = $status;
        #[allow(unused_unsafe)]
        // SAFETY: a status has one owner, and it has just been handed over.
        let result = unsafe { $crate::base::status::from_raw(status) };
        result
    }};
}

/// Calls a slot of an object's vtable, with the object first.
macro_rules! slot {
    ($object:expr, $slot:ident $(, $argument:expr)*) => {{
        let object = $object;
        let function = object.vtable().$slot.ok_or_else(|| {
            error!(Unimplemented, "this object's vtable has no `{}` function", stringify!($slot))
        })?;
        // SAFETY: a live object's vtable holds the functions written for it.
        unsafe { function($crate::base::Counted::as_ptr(object) $(, $argument)*) }
    }};
}

/// As `slot!`, for a slot that returns a status.
macro_rules! call_slot {
    ($($call:tt)+) => { take!(slot!($($call)+)) };
}

/// As `call_slot!`, for a slot whose last argument receives a new reference.
macro_rules! create_by_slot {
    ($($call:tt)+) => {{
        let mut created = std::ptr::null_mut();
        call_slot!($($call)+, &raw mut created)?;
        // SAFETY: on success the slot has stored a reference that is now ours.
        unsafe { $crate::base::Ref::from_raw(created) }
            .ok_or_else(|| error!(Internal, "a vtable function reported success and gave no object"))
    }};
}
