//! Wasmtime's configuration.

use anyhow::Result;
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

/// What one component may be made of. A Python guest has dozens of core instances.
const MEMORIES: u32 = 8;
const TABLES: u32 = 16;
const CORE_INSTANCES: u32 = 256;
const TABLE_ELEMENTS: usize = 100_000;
const INSTANCE_BYTES: usize = 16 << 20;

/// Rewriting the few pages that a call touched is cheaper than having the kernel fault them in
/// again. Beyond this much they go back to the kernel.
const KEPT_MEMORY_BYTES: usize = 1 << 20;
const KEPT_TABLE_BYTES: usize = 64 << 10;
/// Bounds the memory that idle slots keep.
const WARM_SLOTS: u32 = 16;

const SMALL_GUARD_BYTES: u64 = 64 << 10;
const ROOM_TO_GROW_BYTES: u64 = 32 << 20;

/// Most since 2013. An older one compiles the plugins for itself.
const X86_PROCESSOR: &str = "x86-64-v3";

pub fn new(max_calls: u32) -> Result<Engine> {
    let mut config = config(cfg!(windows));
    // There a pool would not keep a slot's pages, or map a plugin's data into it.
    if cfg!(windows) {
        return Ok(Engine::new(&config)?);
    }
    // Each call may be a script, with one call of its own running.
    let pooled = Engine::new(config.clone().allocation_strategy(pool(2 * max_calls)));
    Ok(pooled.or_else(|error| {
        // The pool reserves terabytes of address space, which `ulimit -v` may forbid.
        tracing::warn!("calls will be slower, as instances cannot be pooled: {error:#}");
        // Each memory would still reserve 4 GiB. Without that, compiled code checks every address.
        config
            .memory_reservation(0)
            .memory_guard_size(SMALL_GUARD_BYTES)
            .memory_reservation_for_growth(ROOM_TO_GROW_BYTES);
        Engine::new(&config)
    })?)
}

/// Machine code for another system, as [`new`] would load it there.
pub fn precompile(wasm: &[u8], target: &str) -> Result<Vec<u8>> {
    let mut config = config(target.contains("windows"));
    config.target(target)?;
    if target.starts_with("x86_64") {
        // SAFETY: this engine runs nothing, and one that loads the code checks the processor first.
        #[allow(unsafe_code)]
        unsafe {
            config.cranelift_flag_enable(X86_PROCESSOR);
        }
    }
    Ok(Engine::new(&config)?.precompile_component(wasm)?)
}

fn config(is_for_windows: bool) -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true);
    // Guests' traps are unwound by wasmtime itself, and registering these tables slows loading.
    // Windows cannot do without them.
    config.native_unwind_info(is_for_windows);
    // Backtraces still have function names.
    config.generate_address_map(false);
    config.max_wasm_stack(1 << 20);
    config.wasm_component_model_map(true).wasm_component_model_fixed_length_lists(true);
    config
}

/// Wasmtime opens that file the first time, and keeps it.
pub fn has_page_map() -> bool {
    PoolingAllocationConfig::is_pagemap_scan_available()
}

fn pool(calls: u32) -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(calls).total_stacks(calls);
    pool.max_memories_per_component(MEMORIES).max_memories_per_module(MEMORIES);
    pool.total_memories(calls * MEMORIES);
    pool.max_tables_per_component(TABLES).max_tables_per_module(TABLES);
    pool.total_tables(calls * TABLES).table_elements(TABLE_ELEMENTS);
    pool.max_core_instances_per_component(CORE_INSTANCES);
    pool.total_core_instances(calls * CORE_INSTANCES);
    pool.max_component_instance_size(INSTANCE_BYTES).max_core_instance_size(INSTANCE_BYTES);
    pool.max_unused_warm_slots(WARM_SLOTS).table_keep_resident(KEPT_TABLE_BYTES);
    if has_page_map() {
        pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(KEPT_MEMORY_BYTES);
    }
    pool
}
