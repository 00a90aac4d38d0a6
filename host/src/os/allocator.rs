//! Makes the allocator give free memory back. It otherwise keeps each thread's peak for good, after
//! a compile or a burst of calls.

/// Call this before any thread starts.
#[allow(unsafe_code)]
pub fn configure() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// Trimming skips the free end of a thread's heap, and glibc lets that grow to 64 MiB.
        const MAX_FREE_AT_END: libc::c_int = 128 << 10;
        /// Setting the limit above stops this one adapting, and its default is too low for replies.
        const MAPPED_ALONE_FROM: libc::c_int = 4 << 20;
        // SAFETY: both values are in range, and no other thread is allocating.
        unsafe {
            libc::mallopt(libc::M_TRIM_THRESHOLD, MAX_FREE_AT_END);
            libc::mallopt(libc::M_MMAP_THRESHOLD, MAPPED_ALONE_FROM);
        }
    }
}

#[allow(unsafe_code)]
pub fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no precondition, and locks each arena that it trims.
    unsafe {
        libc::malloc_trim(0);
    }
    #[cfg(target_env = "musl")]
    // SAFETY: it has no precondition, and any thread may call it.
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
}
