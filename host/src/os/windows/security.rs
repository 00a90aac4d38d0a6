//! Owners and access control lists, as text in Windows' own notation, SDDL.

use super::handle::{self, succeeded, wide};
use crate::os::fs::{Error, Result};
use std::ffi::c_void;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::{fs::File, io, ptr};
use windows_sys::Win32::Foundation::LocalFree;
use windows_sys::Win32::Security::Authorization::{
    ConvertSecurityDescriptorToStringSecurityDescriptorW, ConvertSidToStringSidW,
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::{
    DACL_SECURITY_INFORMATION, GetKernelObjectSecurity, GetTokenInformation,
    OWNER_SECURITY_INFORMATION, SetKernelObjectSecurity, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::{READ_CONTROL, WRITE_DAC, WRITE_OWNER};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

/// A list is at most 64 KiB.
const MAX_DESCRIPTOR_BYTES: usize = 66 << 10;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Part {
    Owner = OWNER_SECURITY_INFORMATION,
    Acl = DACL_SECURITY_INFORMATION,
}

/// `None` on a file system that has no such thing. The handle needs `READ_CONTROL`.
pub fn read(file: &File, part: Part) -> Result<Option<String>> {
    let mut descriptor = vec![0_u64; MAX_DESCRIPTOR_BYTES / 8];
    let (descriptor, size) = (descriptor.as_mut_ptr().cast(), MAX_DESCRIPTOR_BYTES as u32);
    // SAFETY: the handle is open, and the buffer is aligned and has that size.
    let got = succeeded(unsafe {
        GetKernelObjectSecurity(file.as_raw_handle(), part as u32, descriptor, size, &mut 0)
    });
    match got.map_err(Error::from) {
        Err(Error::UNSUPPORTED) => return Ok(None),
        got => got?,
    }
    // SAFETY: the descriptor has just been filled in.
    let text = allocated_text(|text| unsafe {
        ConvertSecurityDescriptorToStringSecurityDescriptorW(
            descriptor,
            SDDL_REVISION_1,
            part as u32,
            text,
            ptr::null_mut(),
        )
    })?;
    Ok(Some(text))
}

pub fn write(file: &File, part: Part, text: &str) -> Result<()> {
    let right = if matches!(part, Part::Owner) { WRITE_OWNER } else { WRITE_DAC };
    let file = handle::reopen(file, right | READ_CONTROL)?;
    // Unless `AR` asks for it, Windows drops the mark `AI` that makes a list follow its folder's.
    let text = wide(text.replace("D:AI", "D:ARAI").replace("D:PAI", "D:PARAI"));
    let mut descriptor: *mut c_void = ptr::null_mut();
    // SAFETY: the text ends with a NUL. The descriptor is used only if it was made, then freed.
    unsafe {
        succeeded(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            text.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor,
            ptr::null_mut(),
        ))?;
        let set = succeeded(SetKernelObjectSecurity(file.as_raw_handle(), part as u32, descriptor));
        LocalFree(descriptor);
        Ok(set?)
    }
}

/// The id of this process's user.
pub fn user() -> io::Result<String> {
    let (mut token, mut buffer) = (ptr::null_mut(), [0_u64; 32]);
    let (user, size) = (buffer.as_mut_ptr().cast::<TOKEN_USER>(), size_of_val(&buffer) as u32);
    // SAFETY: the token is owned once it is open. The buffer is aligned, and holds the structure
    // with the longest id, to which that points.
    unsafe {
        succeeded(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
        let _closes = OwnedHandle::from_raw_handle(token);
        succeeded(GetTokenInformation(token, TokenUser, user.cast(), size, &mut 0))?;
        allocated_text(|text| ConvertSidToStringSidW((*user).User.Sid, text))
    }
}

/// Runs a function that gives text for the caller to free.
fn allocated_text(give: impl FnOnce(*mut *mut u16) -> i32) -> io::Result<String> {
    let mut text = ptr::null_mut();
    succeeded(give(&mut text))?;
    // SAFETY: it ends with a NUL, and is freed only after it has been copied.
    unsafe {
        let units = Vec::from_iter((0..).map(|at| *text.add(at)).take_while(|unit| *unit != 0));
        LocalFree(text.cast());
        Ok(String::from_utf16_lossy(&units))
    }
}
