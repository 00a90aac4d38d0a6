//! The commands, the configuration file, the audit log and the cache.

mod audit;
mod built_ins;
mod cache;
mod call;
mod check;
mod configuration;
mod start_up;
