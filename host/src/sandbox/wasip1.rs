//! Makes a component of a `wasip1` module, so that it meets the same imports and guards as any other.

use anyhow::{Result, ensure};
use std::collections::HashMap;
use wasmtime::wasmparser::{
    CustomSectionReader, ImportSectionReader, KnownCustom, Parser, Payload, TypeRef,
};

/// A component with WASI's adapter, on each side of its module. `build/wasip1.rs` makes it.
const HEAD: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wasip1_head"));
const TAIL: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/wasip1_tail"));
const WASIP1: &str = "wasi_snapshot_preview1";
/// The id of a component's section that holds a module.
const MODULE_SECTION: u8 = 1;

pub fn to_component(module: &[u8]) -> Result<Vec<u8>> {
    let (mut copy, mut is_command) = (Vec::with_capacity(module.len()), false);
    for payload in Parser::new(0).parse_all(module) {
        let payload = payload?;
        let mut contents = payload.as_section().map(|(id, range)| (id, &module[range]));
        let imports;
        match payload {
            Payload::Version { range, .. } => copy.extend(&module[range]),
            Payload::ImportSection(section) => {
                imports = distinct_imports(section)?;
                contents = contents.map(|(id, _)| (id, &imports[..]));
            }
            Payload::ExportSection(exports) => {
                for export in exports {
                    is_command |= export?.name == "_start";
                }
            }
            Payload::CustomSection(section) => ensure!(
                !is_from_go(&section),
                "Go's own compiler built it, and its runtime overwrites the memory of WASI's adapter\n  help: build a component instead, as `tinygo build -target=wasip2` does"
            ),
            _ => {}
        }
        if let Some((id, bytes)) = contents {
            copy.push(id);
            push_sized(&mut copy, bytes);
        }
    }
    ensure!(
        is_command,
        "it is a core WebAssembly module, and no command: it has no `_start`\n  help: build a library as a component, as `cargo build --target wasm32-wasip2` does"
    );
    let mut component = [HEAD, &[MODULE_SECTION]].concat();
    push_sized(&mut component, &copy);
    component.extend(TAIL);
    Ok(component)
}

/// The adapter grows the module's memory for its own state, and Go takes all memory for its heap.
fn is_from_go(section: &CustomSectionReader) -> bool {
    let KnownCustom::Producers(fields) = section.as_known() else { return false };
    let mut tools = fields.into_iter().flatten().flat_map(|field| field.values).flatten();
    tools.any(|tool| tool.name == "Go cmd/compile")
}

/// A module in a component may not import one name twice, so repeats are numbered as in the wrapper.
fn distinct_imports(section: ImportSectionReader) -> Result<Vec<u8>> {
    let (mut counts, mut entries) = (HashMap::<&str, usize>::new(), Vec::new());
    for import in section.into_imports() {
        let import = import?;
        let (WASIP1, TypeRef::Func(signature)) = (import.module, import.ty) else {
            anyhow::bail!(
                "it imports {:?} from {:?}\n  help: a module may import only the functions of {WASIP1}; build it for wasm32-wasip1, without threads",
                import.name,
                import.module
            );
        };
        let count = counts.entry(import.name).or_default();
        *count += 1;
        let suffix = if *count > 1 { format!(" [v{count}]") } else { String::new() };
        push_sized(&mut entries, WASIP1.as_bytes());
        push_sized(&mut entries, format!("{}{suffix}", import.name).as_bytes());
        // It is a function.
        entries.push(0);
        push_number(&mut entries, signature as usize);
    }
    let mut section = Vec::new();
    push_number(&mut section, counts.values().sum());
    Ok([section, entries].concat())
}

fn push_sized(wasm: &mut Vec<u8>, bytes: &[u8]) {
    push_number(wasm, bytes.len());
    wasm.extend(bytes);
}

/// As LEB128.
fn push_number(wasm: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        wasm.push(number as u8 | 0x80);
        number >>= 7;
    }
    wasm.push(number as u8);
}
