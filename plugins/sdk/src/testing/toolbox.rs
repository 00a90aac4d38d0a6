//! The `toolbox` interface, natively. Outside the server there are no other tools.

use crate::bindings::enclos::plugin::toolbox::Answer;

pub fn names() -> Vec<String> {
    Vec::new()
}

pub fn definition(_name: &str) -> Option<String> {
    None
}

pub fn call(name: &str, _arguments: &str) -> Result<Answer, String> {
    Err(format!("the test host has no tool `{name}`"))
}
