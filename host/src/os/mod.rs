//! The one seam to the operating system. Nothing outside names rustix, libc, Landlock or
//! `std::os::unix`, so a port supplies these functions and changes no rule.

pub mod allocator;
pub mod confine;
pub mod database;
pub mod file_systems;
pub mod folders;
pub mod fs;
pub mod process;
pub mod stdio;
pub mod worker;
