//! WIT doc comments, from a `package-docs` section: a version byte, then JSON.

use super::short_name;
use serde_json::Value;
use wasmtime::component::Component;
use wasmtime::component::types::{ComponentItem, Type};

pub struct Docs {
    section: Value,
    /// The component's named types that have an entry in the section.
    types: Vec<(Type, Value)>,
}

/// The comments of one type, and of its fields or cases.
#[derive(Clone, Copy)]
pub struct TypeDocs<'a>(&'a Value);

impl<'a> TypeDocs<'a> {
    pub fn own(self) -> Option<&'a str> {
        self.0["docs"].as_str().map(str::trim)
    }

    pub fn of(self, item: &str) -> Option<&'a str> {
        self.0["items"][item].as_str().map(str::trim)
    }
}

impl Docs {
    pub fn parse(section: Option<&[u8]>, component: &Component) -> Self {
        let section = section.and_then(|bytes| serde_json::from_slice(bytes.get(1..)?).ok());
        let mut docs = Self { section: section.unwrap_or_default(), types: Vec::new() };
        let (engine, outline) = (component.engine(), component.component_type());
        // A world's own types are imports.
        for (name, item) in outline.exports(engine).chain(outline.imports(engine)) {
            if let ComponentItem::ComponentInstance(instance) = &item.ty {
                for (member, item) in instance.exports(engine) {
                    docs.note_type(Some(short_name(name)), member, item.ty);
                }
            } else {
                docs.note_type(None, name, item.ty);
            }
        }
        docs
    }

    pub fn of_function(&self, interface: Option<&str>, name: &str) -> Option<&str> {
        let entries = self.scopes(interface).into_iter();
        let mut entries =
            entries.flat_map(|scope| [&scope["func_exports"][name], &scope["funcs"][name]]);
        // Version 0 has the text itself, version 1 an object.
        entries.find_map(|entry| entry.as_str().or(entry["docs"].as_str())).map(str::trim)
    }

    pub fn of_type(&self, kind: &Type) -> TypeDocs<'_> {
        let found = self.types.iter().find(|(known, _)| known == kind);
        TypeDocs(found.map_or(&Value::Null, |(_, entry)| entry))
    }

    fn note_type(&mut self, interface: Option<&str>, name: &str, item: ComponentItem) {
        // Types are compared by shape, so the comment of `type id = u32` would go on every `u32`.
        let ComponentItem::Type(
            kind @ (Type::Record(_) | Type::Enum(_) | Type::Variant(_) | Type::Flags(_)),
        ) = item
        else {
            return;
        };
        let entry = self.scopes(interface).into_iter().find_map(|scope| scope["types"].get(name));
        self.types.extend(entry.cloned().map(|entry| (kind, entry)));
    }

    /// The parts of the section that may describe an interface's items, or a world's own.
    fn scopes(&self, interface: Option<&str>) -> Vec<&Value> {
        let worlds = self.section["worlds"].as_object().into_iter().flat_map(|all| all.values());
        let Some(name) = interface else { return worlds.collect() };
        let inline = worlds.flat_map(|world| [&world["interface_exports"], &world["interfaces"]]);
        inline.chain([&self.section["interfaces"]]).map(|interfaces| &interfaces[name]).collect()
    }
}
