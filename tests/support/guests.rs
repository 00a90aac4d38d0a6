use super::{Finished, ROOT, portable};
use std::{collections::BTreeSet, process::Command, sync::Mutex};

/// Builds the workspace package `package` for Wasm, once, and gives the component's path.
pub fn guest(package: &str) -> String {
    static BUILT: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    let target_dir = env!("ENCLOS_GUEST_TARGET_DIR");
    let mut built = BUILT.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    // Wine cannot run the cargo that built this test, so `scripts/test-windows` has built them all.
    let is_cross_built = cfg!(windows) && env!("CARGO").starts_with('/');
    if !built.contains(package) && !is_cross_built {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(ROOT).args(["build", "--locked", "--package", package]);
        cargo.args(["--target", "wasm32-wasip2", "--profile", "guest", "--target-dir", target_dir]);
        Finished::of(cargo.env_remove("RUSTFLAGS")).ok();
        built.insert(package.into());
    }
    portable(format!("{target_dir}/wasm32-wasip2/guest/{}.wasm", package.replace('-', "_")))
}

/// A tiny plain component whose one function, `name`, returns `number`.
pub fn constant_component(name: &str, number: u32) -> Vec<u8> {
    let text = format!(
        r#"(component
            (core module $module (func (export "f") (result i32) i32.const {number}))
            (core instance $instance (instantiate $module))
            (func (export "{name}") (result u32) (canon lift (core func $instance "f"))))"#
    );
    wat::parse_str(text).unwrap()
}
