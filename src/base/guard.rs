//! The one guard at the C boundary: nulls and panics become statuses.

use super::{Counted, Error, RawStatus, Ref, Result, status};
use std::any::Any;
use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

thread_local!(static GUARDED: Cell<bool> = const { Cell::new(false) });

/// Runs `body`, and turns a panic into an `INTERNAL` error that keeps its message.
pub fn catch<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = GUARDED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    GUARDED.set(outer);
    outcome.unwrap_or_else(|payload| Err(from_panic(&*payload)))
}

/// The body of a C function that returns a status.
pub fn guard(body: impl FnOnce() -> Result<()>) -> RawStatus {
    status::into_raw(catch(body))
}

/// The body of a C function that cannot return a status: an error is logged and gives `fallback`.
pub fn guard_or<T>(fallback: T, body: impl FnOnce() -> Result<T>) -> T {
    catch(body).unwrap_or_else(|error| {
        log!(Error, "{error}");
        fallback
    })
}

/// As [`guard_or`], giving zero, null or empty.
pub fn quietly<T: Default>(body: impl FnOnce() -> Result<T>) -> T {
    guard_or(T::default(), body)
}

/// The body of a C function that stores a new reference in `out`, or null on failure. As with
/// the pointer macros, `out` must be a C caller's argument.
pub fn guard_new<T: Counted>(out: *mut *mut T, body: impl FnOnce() -> Result<Ref<T>>) -> RawStatus {
    guard(|| {
        let out = Out::required(optional_out!(out), "the output pointer")?.cleared();
        out.set(body()?.into_raw())
    })
}

/// Whether a panic on this thread would become a status.
pub fn is_guarded() -> bool {
    GUARDED.get()
}

fn from_panic(payload: &(dyn Any + Send)) -> Error {
    let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    error!(Internal, "a bug in Halyard or a dependency was contained: {}", text.unwrap_or("no message"))
}

#[cold]
pub fn null(name: &str) -> Error {
    error!(InvalidArgument, "{name} is NULL")
}

/// Where a C caller wants a result. Writing to a null one does nothing.
pub struct Out<'a, T>(*mut T, PhantomData<&'a mut T>);

impl<T> Out<'_, T> {
    /// # Safety
    /// `pointer` is null or writable for the chosen lifetime.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer, PhantomData)
    }

    pub fn required(self, name: &str) -> Result<Self> {
        if self.0.is_null() { Err(null(name)) } else { Ok(self) }
    }

    pub fn put(&self, value: T) {
        if !self.0.is_null() {
            // SAFETY: writable, by `new`'s contract.
            unsafe { self.0.write(value) }
        }
    }

    /// As `put`, to end a guarded body.
    pub fn set(&self, value: T) -> Result<()> {
        self.put(value);
        Ok(())
    }

    /// Gives the output its empty value, which stays if the call fails.
    pub fn cleared(self) -> Self
    where
        T: Default,
    {
        self.put(T::default());
        self
    }
}

fn check_array<T>(pointer: *const T, count: usize, name: &str) -> Result<()> {
    ensure!(!pointer.is_null(), InvalidArgument, "{name} is NULL, with a count of {count}");
    let limit = isize::MAX as usize / size_of::<T>();
    ensure!(count <= limit, OutOfRange, "{name} has a count of {count}; the limit is {limit}");
    Ok(())
}

/// # Safety
/// A `pointer` that is not null is readable for `count` elements.
pub unsafe fn slice<'a, T>(pointer: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(pointer, count, name)?;
    // SAFETY: not null, of a possible size, and readable by the contract.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// # Safety
/// A `pointer` that is not null is writable for `count` elements, and not aliased.
pub unsafe fn slice_mut<'a, T>(pointer: *mut T, count: usize, name: &str) -> Result<&'a mut [T]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(pointer, count, name)?;
    // SAFETY: not null, of a possible size, and writable by the contract.
    Ok(unsafe { std::slice::from_raw_parts_mut(pointer, count) })
}

/// Gives a C caller a list: the count always, and a bare `OUT_OF_RANGE`, which callers use to
/// measure, if the items do not fit. The pointers must be a C caller's arguments.
pub fn deliver_list<T: Copy>(items: &[T], capacity: usize, out_items: *mut T, out_count: *mut usize) -> Result<()> {
    optional_out!(out_count).put(items.len());
    if capacity < items.len() {
        return Err(Error::bare(super::Code::OutOfRange));
    }
    slice_mut!(out_items, items.len()).copy_from_slice(items);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Code;

    #[test]
    fn a_panic_becomes_an_internal_error_with_its_message() {
        let error = catch::<()>(|| panic!("index {} is wrong", 7)).unwrap_err();
        assert_eq!(error.code(), Code::Internal);
        assert!(error.message().ends_with("index 7 is wrong"), "{error}");
    }
}
