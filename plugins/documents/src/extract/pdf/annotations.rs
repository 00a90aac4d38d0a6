//! What people typed onto a page: the fields of a form, and comments.

use super::encoding::text_string;
use hayro_syntax::object::{Dict, Name, Object, Stream};
use kurbo::{Affine, Rect};

/// A field takes its name and value from those above it, which may form a loop.
const MAX_ANCESTORS: usize = 8;

/// The line that tells of `annotation`, if it has any text.
pub fn describe(annotation: &Dict) -> Option<String> {
    let inherited = |key| {
        let family = std::iter::successors(Some(annotation.clone()), |field| field.get("Parent"));
        family.take(MAX_ANCESTORS).find_map(|field| text_of(&field, key))
    };
    let (name, value) =
        match &*annotation.get::<Name>("Subtype").unwrap_or(Name::new_unescaped(b"")) {
            b"Link" | b"Popup" => return None,
            // Each of a group's buttons has the group's value.
            b"Widget" if text_of(annotation, "AS").as_deref() == Some("Off") => return None,
            b"Widget" => {
                (inherited("TU").or_else(|| inherited("T")).unwrap_or_default(), inherited("V")?)
            }
            _ => ("Comment".into(), text_of(annotation, "Contents")?),
        };
    let line = format!("{name}: {value}");
    let words =
        line.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    (!matches!(value.trim(), "" | "Off")).then(|| Vec::from_iter(words).join(" "))
}

/// The form that shows a stamp, a signature or typed text, and where on the page it goes.
pub fn appearance<'a>(annotation: &Dict<'a>) -> Option<(Stream<'a>, Affine)> {
    const HIDDEN: u32 = 2;
    let kind = annotation.get::<Name>("Subtype")?;
    let is_signature = text_of(annotation, "FT").as_deref() == Some("Sig");
    let is_text = matches!(&*kind, b"FreeText" | b"Stamp" | b"Watermark") || is_signature;
    if !is_text || annotation.get::<u32>("F").is_some_and(|flags| flags & HIDDEN != 0) {
        return None;
    }
    let form = annotation.get::<Dict>("AP")?.get::<Stream>("N")?;
    let rectangle = |[x0, y0, x1, y1]: [f64; 4]| Rect::new(x0, y0, x1, y1).abs();
    let matrix = form.dict().get("Matrix").map_or(Affine::IDENTITY, Affine::new);
    let from = matrix.transform_rect_bbox(rectangle(form.dict().get("BBox")?));
    let to = rectangle(annotation.get("Rect")?);
    Some((form, Affine::map_unit_square(to) * Affine::map_unit_square(from).inverse()))
}

pub fn text_of(dictionary: &Dict, key: &str) -> Option<String> {
    let text = |object: Object| match object {
        Object::String(text) => Some(text_string(text.as_bytes())),
        Object::Name(name) => Some(name.as_str().into()),
        _ => None,
    };
    match dictionary.get::<Object>(key)? {
        Object::Array(choices) => {
            Some(Vec::from_iter(choices.iter().take(256).filter_map(text)).join(", "))
        }
        one => text(one),
    }
}
