//! File descriptors that pass from the host to a driver.

use super::Result;

/// Gives `take` a copy of `file` to keep, and closes the original if that succeeds. So the host still has `file`
/// after any failure, at whichever step the driver stopped.
///
/// # Safety
/// `file` is the caller's to give, if it is open.
#[cfg(unix)]
pub unsafe fn hand_over<T>(file: i32, take: impl FnOnce(i32) -> Result<T>) -> Result<T> {
    // SAFETY: copying checks the descriptor, and only the caller's own is closed.
    unsafe {
        let copy = libc::fcntl(file, libc::F_DUPFD_CLOEXEC, 0);
        ensure!(copy >= 0, InvalidArgument, "file descriptor {file}: {}", std::io::Error::last_os_error());
        // Drivers differ in whether they close what they refuse. A leak is safer than a second close.
        let taken = take(copy).map_err(|cause| {
            error!(InvalidArgument, "the driver cannot import file descriptor {file}: {}", cause.message())
        })?;
        libc::close(file);
        Ok(taken)
    }
}

/// # Safety
/// It has no conditions here.
#[cfg(not(unix))]
pub unsafe fn hand_over<T>(_: i32, _: impl FnOnce(i32) -> Result<T>) -> Result<T> {
    fail!(Unavailable, "this system does not share memory or semaphores through file descriptors")
}
