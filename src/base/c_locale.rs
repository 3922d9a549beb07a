//! The C library's conversions of numbers, with a point for decimals whichever locale the host has chosen.

use std::ffi::{CStr, CString, c_char, c_int};

// Windows' oldest C library, which MinGW links, lacks C99's conversions, so MinGW has its own.
#[cfg(all(windows, target_env = "gnu"))]
unsafe extern "C" {
    #[link_name = "__mingw_snprintf"]
    fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    #[link_name = "__mingw_strtod"]
    fn strtod(text: *const c_char, end: *mut *mut c_char) -> f64;
}
#[cfg(not(all(windows, target_env = "gnu")))]
use libc::{snprintf, strtod};

#[derive(Clone, Copy)]
pub enum Number {
    Integer(i64),
    Real(f64),
}

/// One of `printf`'s conversions.
#[derive(Default)]
pub struct Conversion<'a> {
    pub flags: &'a str,
    pub width: usize,
    pub precision: Option<usize>,
    pub letter: char,
}

impl Conversion<'_> {
    /// None if the flags or the letter are not ones that C has for such a number.
    pub fn format(&self, number: Number) -> Option<String> {
        let (length, letters) = match number {
            Number::Integer(_) => ("ll", "diouxX"),
            Number::Real(_) => ("", "aAeEfFgG"),
        };
        let is_known = letters.contains(self.letter) && self.flags.chars().all(|flag| "-+ #0".contains(flag));
        let format = CString::new(format!("%{}*.*{length}{}", self.flags, self.letter)).ok().filter(|_| is_known)?;
        // A negative precision counts as none.
        let precision = self.precision.map_or(Ok(-1), c_int::try_from).ok()?;
        let width = c_int::try_from(self.width).ok()?;
        // The largest double has 309 digits.
        let mut buffer = vec![0u8; self.width.max(self.precision.unwrap_or(0) + 320) + 1];
        let (target, size, format) = (buffer.as_mut_ptr().cast::<c_char>(), buffer.len(), format.as_ptr());
        // SAFETY: the buffer has that size, and the format takes exactly these arguments.
        let written = in_c_locale(|| unsafe {
            match number {
                Number::Integer(value) => snprintf(target, size, format, width, precision, value),
                Number::Real(value) => snprintf(target, size, format, width, precision, value),
            }
        });
        Some(String::from_utf8_lossy(buffer.get(..usize::try_from(written).ok()?)?).replace(decimal_mark(), "."))
    }
}

/// The real number at the start of `text`, and how many bytes it took.
pub fn read_real(text: &CStr) -> (f64, usize) {
    let mark = decimal_mark() as u8;
    let exchange = |&byte: &u8| {
        if byte == b'.' {
            mark
        } else if byte == mark {
            b'.'
        } else {
            byte
        }
    };
    let (text, mut end): (Vec<_>, _) = (text.to_bytes_with_nul().iter().map(exchange).collect(), std::ptr::null_mut());
    // SAFETY: a C string, and a place for the end pointer.
    let value = in_c_locale(|| unsafe { strtod(text.as_ptr().cast(), &raw mut end) });
    (value, end.addr() - text.as_ptr().addr())
}

#[cfg(unix)]
fn in_c_locale<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: the locale is this thread's only until it is freed. If it cannot be made, null changes nothing.
    unsafe {
        let locale = libc::newlocale(libc::LC_NUMERIC_MASK, c"C".as_ptr(), std::ptr::null_mut());
        let previous = libc::uselocale(locale);
        let result = work();
        libc::uselocale(previous);
        if !locale.is_null() {
            libc::freelocale(locale);
        }
        result
    }
}

/// Not every C library on Windows has a locale for each thread, so there [`decimal_mark`] is exchanged instead.
#[cfg(not(unix))]
fn in_c_locale<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// What the C library has for a decimal point, inside [`in_c_locale`].
fn decimal_mark() -> char {
    if cfg!(unix) {
        return '.';
    }
    let mut half = [0u8; 8];
    // SAFETY: the buffer has that size, and the format takes one double.
    unsafe { snprintf(half.as_mut_ptr().cast(), half.len(), c"%.1f".as_ptr(), 0.5f64) };
    half[1].into()
}
