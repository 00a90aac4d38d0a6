//! The `helpers` interface, natively. There is never a helper.

pub fn is_helper() -> bool {
    false
}

pub fn offer(_job: &str) -> bool {
    true
}

pub fn take() -> Option<String> {
    None
}

pub fn finish(_result: &[u8]) {}

pub fn collect() -> Option<Vec<u8>> {
    None
}
