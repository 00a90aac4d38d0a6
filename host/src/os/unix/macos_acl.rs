//! macOS keeps a file's access control list apart from its extended attributes.
#![allow(unsafe_code)]

use rustix::io::{Errno, Result};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::{fs::File, io, os::fd::AsRawFd, ptr};

/// Its name among a file's attributes, which the system does not use.
pub const NAME: &str = "macos.acl";

unsafe extern "C" {
    safe fn acl_init(count: c_int) -> *mut c_void;
    safe fn acl_get_fd(file: c_int) -> *mut c_void;
    fn acl_set_fd(file: c_int, acl: *mut c_void) -> c_int;
    fn acl_to_text(acl: *mut c_void, length: *mut isize) -> *mut c_char;
    fn acl_from_text(text: *const c_char) -> *mut c_void;
    fn acl_free(object: *mut c_void) -> c_int;
}

/// What one of the functions above has allocated.
struct Owned(*mut c_void);

impl Owned {
    fn new(object: *mut c_void) -> Option<Self> {
        (!object.is_null()).then(|| Self(object))
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the library allocated it, and it is freed only here.
        unsafe { acl_free(self.0) };
    }
}

/// As text. `None` if it has no list.
pub fn of(file: &File) -> Option<Vec<u8>> {
    let acl = Owned::new(acl_get_fd(file.as_raw_fd()))?;
    // SAFETY: the list is live, and the length is optional.
    let text = Owned::new(unsafe { acl_to_text(acl.0, ptr::null_mut()) }.cast())?;
    // SAFETY: the text ends with a NUL, and outlives the copy.
    Some(unsafe { CStr::from_ptr(text.0.cast()) }.to_bytes().into())
}

pub fn set(file: &File, text: Option<&[u8]>) -> Result<()> {
    let acl = match text.map(CString::new).transpose().map_err(|_| Errno::INVAL)? {
        // SAFETY: the text ends with a NUL.
        Some(text) => unsafe { acl_from_text(text.as_ptr()) },
        None => acl_init(0),
    };
    let acl = Owned::new(acl).ok_or(Errno::INVAL)?;
    // SAFETY: the list is live.
    match unsafe { acl_set_fd(file.as_raw_fd(), acl.0) } {
        0 => Ok(()),
        _ => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
    }
}
