//! One place in a schema, and the ways on from it.

use jsonschema::ValidatorMap;
use serde_json::Value;

pub struct Part<'a> {
    pub json: &'a Value,
    /// A URI fragment, such as `#/properties/path`.
    pointer: String,
    root: &'a Value,
    validators: &'a ValidatorMap,
}

impl<'a> Part<'a> {
    pub(super) fn root(root: &'a Value, validators: &'a ValidatorMap) -> Self {
        Self { json: root, pointer: "#".into(), root, validators }
    }

    pub fn fits(&self, value: &Value) -> bool {
        self.validators.get(&self.pointer).is_none_or(|validator| validator.is_valid(value))
    }

    pub fn property(&self, name: &str) -> Option<Self> {
        self.child("properties")?.child(name)
    }

    /// The schema of every property that is not named.
    pub fn other_properties(&self) -> Option<Self> {
        let applies =
            |part: &Self| part.json.is_object() && self.json["patternProperties"].is_null();
        self.child("additionalProperties").filter(applies)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.json["required"].as_array().is_some_and(|names| names.iter().any(|one| one == name))
    }

    pub fn item(&self, index: usize) -> Option<Self> {
        let in_prefix = self.child("prefixItems").and_then(|prefix| prefix.element(index));
        in_prefix.or_else(|| self.child("items"))
    }

    /// The other parts that a value here must fit: `allOf` and `$ref`.
    pub fn all_of(&self) -> Vec<Self> {
        let referred = self.json["$ref"].as_str().and_then(|reference| {
            let json = self.root.pointer(reference.strip_prefix('#')?)?;
            Some(Self { json, pointer: reference.into(), ..*self })
        });
        self.list("allOf").chain(referred).collect()
    }

    /// The parts of `anyOf` and `oneOf`.
    pub fn choices(&self) -> Vec<Self> {
        self.list("anyOf").chain(self.list("oneOf")).collect()
    }

    /// Whether `test` holds here, or in any other part that describes the same value.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.all_of().iter().chain(&self.choices()).any(|part| part.any(test))
    }

    fn list(&self, keyword: &str) -> impl Iterator<Item = Self> + use<'a> {
        let list = self.child(keyword);
        (0..).map_while(move |index| list.as_ref()?.element(index))
    }

    fn child(&self, key: &str) -> Option<Self> {
        let json = self.json.get(key)?;
        let pointer = format!("{}/{}", self.pointer, key.replace('~', "~0").replace('/', "~1"));
        Some(Self { json, pointer, ..*self })
    }

    fn element(&self, index: usize) -> Option<Self> {
        let json = self.json.get(index)?;
        Some(Self { json, pointer: format!("{}/{index}", self.pointer), ..*self })
    }
}
