//! Status codes for the operating system's errors.

use super::{Code, Error};
use libc::*;
use std::io::ErrorKind;

pub fn code_for(errno: c_int) -> Code {
    match errno {
        0 => Code::Ok,
        ECANCELED => Code::Cancelled,
        E2BIG | EDESTADDRREQ | EDOM | EFAULT | EILSEQ | EINVAL | ENAMETOOLONG | ENOPROTOOPT | ENOSTR | ENOTSOCK
        | ENOTTY | EPROTOTYPE | ESPIPE => Code::InvalidArgument,
        ETIME | ETIMEDOUT => Code::DeadlineExceeded,
        ENODEV | ENOENT | ENXIO | ESRCH => Code::NotFound,
        EADDRNOTAVAIL | EALREADY | EEXIST => Code::AlreadyExists,
        EACCES | EPERM | EROFS => Code::PermissionDenied,
        EMFILE | EMLINK | ENFILE | ENOBUFS | ENODATA | ENOMEM | ENOSPC | ENOSR => Code::ResourceExhausted,
        EADDRINUSE | EBADF | EBUSY | ECHILD | EISCONN | EISDIR | ENOTCONN | ENOTDIR | ENOTEMPTY | EPIPE | ETXTBSY => {
            Code::FailedPrecondition
        }
        EDEADLK => Code::Aborted,
        EFBIG | EOVERFLOW | ERANGE => Code::OutOfRange,
        EAFNOSUPPORT | ENOSYS | ENOTSUP | EPROTONOSUPPORT | EXDEV => Code::Unimplemented,
        EAGAIN | ECONNABORTED | ECONNREFUSED | ECONNRESET | EHOSTUNREACH | EINTR | ENETDOWN | ENETRESET
        | ENETUNREACH | ENOLCK | ENOLINK => Code::Unavailable,
        #[cfg(unix)]
        EDQUOT | EUSERS => Code::ResourceExhausted,
        #[cfg(unix)]
        ENOTBLK | ESHUTDOWN => Code::FailedPrecondition,
        #[cfg(unix)]
        ESTALE => Code::Aborted,
        #[cfg(unix)]
        EPFNOSUPPORT | ESOCKTNOSUPPORT => Code::Unimplemented,
        #[cfg(unix)]
        EHOSTDOWN => Code::Unavailable,
        #[cfg(target_os = "linux")]
        other => linux_code_for(other),
        #[cfg(not(target_os = "linux"))]
        _ => Code::Unknown,
    }
}

#[cfg(target_os = "linux")]
fn linux_code_for(errno: c_int) -> Code {
    match errno {
        ENOMEDIUM => Code::NotFound,
        ENOTUNIQ => Code::AlreadyExists,
        ENOKEY => Code::PermissionDenied,
        EBADFD | EISNAM | EUNATCH => Code::FailedPrecondition,
        ECHRNG => Code::OutOfRange,
        ENOPKG => Code::Unimplemented,
        ECOMM | ENONET => Code::Unavailable,
        _ => Code::Unknown,
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        let code = match error.kind() {
            ErrorKind::NotFound => Code::NotFound,
            ErrorKind::PermissionDenied => Code::PermissionDenied,
            ErrorKind::OutOfMemory => Code::ResourceExhausted,
            _ => error.raw_os_error().map_or(Code::InvalidArgument, code_for),
        };
        Self::new(code, error)
    }
}

/// The error for a file that cannot be read, written or whatever `verb` says, with its name.
pub fn file_failure(verb: &str, path: &std::path::Path, cause: std::io::Error) -> Error {
    let message = format!("cannot {verb} {}: {cause}", path.display());
    Error::new(Error::from(cause).code(), message)
}
