//! Makes the component that goes around a `wasip1` module.
//!
//! Around a module that imports every function, the adapter's wiring fits any other. So it is made
//! once, here, and the executable needs no component encoder: it puts a module in the gap.

use std::{error::Error, fs, path::Path};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME as WASIP1,
    WASI_SNAPSHOT_PREVIEW1_COMMAND_ADAPTER as ADAPTER,
};
use wasm_encoder::reencode::{Reencode, RoundtripReencoder};
use wasm_encoder::{
    CodeSection, EntityType, ExportKind, ExportSection, Function, FunctionSection, ImportSection,
    MemorySection, MemoryType, Module, TypeSection,
};
use wasmparser::{Parser, Payload, Validator, types::EntityType as Exported};

/// A module may import a function again, as when a linker does not merge its libraries' imports.
const MAX_IMPORTS_OF_A_FUNCTION: usize = 4;

/// Writes what comes before the module's section, and what comes after it.
pub fn write_wrapper(out_dir: &Path) -> Result<(), Box<dyn Error>> {
    let encoder = wit_component::ComponentEncoder::default().module(&placeholder()?)?;
    let component = encoder.adapter(WASIP1, ADAPTER)?.validate(true).encode()?;
    let mut start = 0;
    for payload in Parser::new(0).parse_all(&component) {
        match payload? {
            Payload::ModuleSection { unchecked_range, .. } => {
                fs::write(out_dir.join("wasip1_head"), &component[..start])?;
                return Ok(fs::write(
                    out_dir.join("wasip1_tail"),
                    &component[unchecked_range.end..],
                )?);
            }
            Payload::Version { range, .. } => start = range.end,
            other => start = other.as_section().map_or(start, |(_, range)| range.end),
        }
    }
    Err("the component has no module".into())
}

/// A command that imports all of `wasip1`, and does nothing.
fn placeholder() -> Result<Vec<u8>, Box<dyn Error>> {
    let adapter = Validator::new().validate_all(ADAPTER)?;
    let (mut types, mut imports) = (TypeSection::new(), ImportSection::new());
    for (name, export) in adapter.as_ref().core_exports().ok_or("the adapter is no module")? {
        let Exported::Func(id) = export else { continue };
        if name.contains(':') || name.starts_with("cabi_") {
            continue;
        }
        for _ in 0..MAX_IMPORTS_OF_A_FUNCTION {
            imports.import(WASIP1, name, EntityType::Function(types.len()));
        }
        types.ty().func_type(&RoundtripReencoder.func_type(adapter[id].unwrap_func().clone())?);
    }
    let (mut start, mut functions) = (Function::new([]), FunctionSection::new());
    start.instructions().end();
    functions.function(types.len());
    types.ty().function([], []);
    let memory = MemoryType {
        minimum: 1,
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let mut exports = ExportSection::new();
    exports.export("memory", ExportKind::Memory, 0).export(
        "_start",
        ExportKind::Func,
        imports.len(),
    );

    let mut module = Module::new();
    module.section(&types).section(&imports).section(&functions);
    module.section(MemorySection::new().memory(memory)).section(&exports);
    module.section(CodeSection::new().function(&start));
    Ok(module.finish())
}
