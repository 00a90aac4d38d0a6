//! A PDF's bookmarks, and where on its page each one's section starts.

use super::annotations::text_of;
use super::layout::Line;
use hayro_syntax::Pdf;
use hayro_syntax::object::{Array, Dict, MaybeRef, Object};
use std::collections::{BTreeMap, BTreeSet};
use unicode_normalization::UnicodeNormalization;

const MAX_BOOKMARKS: usize = 50_000;
const MAX_TITLE_CHARS: usize = 300;
const MAX_NAMES: usize = 500_000;

pub struct Bookmark {
    /// The outermost is 1.
    pub level: usize,
    pub title: String,
    /// Counted from 0.
    pub page: usize,
    /// How high on the page it points.
    height: Option<f32>,
}

/// In the order in which a viewer lists them. One that leads to no page is left out.
pub fn bookmarks(pdf: &Pdf) -> Vec<Bookmark> {
    let catalog = pdf.xref().get::<Dict>(pdf.xref().root_id()).unwrap_or_default();
    let Some(first) = catalog.get::<Dict>("Outlines").and_then(|root| root.get::<Dict>("First"))
    else {
        return Vec::new();
    };
    let numbers = pdf.pages().iter().map(|page| page.raw().obj_id().map_or(0, |id| id.obj_number));
    let mut pages = BTreeMap::new();
    pages.extend(numbers.zip(0..));
    let (names, older_names) =
        (named_destinations(&catalog), catalog.get::<Dict>("Dests").unwrap_or_default());

    let (mut bookmarks, mut pending, mut seen) = (Vec::new(), vec![(first, 1)], BTreeSet::new());
    while let Some((entry, level)) = pending.pop().filter(|_| seen.len() < MAX_BOOKMARKS) {
        if !seen.insert(entry.data().as_ptr()) {
            continue;
        }
        pending.extend(entry.get("Next").map(|next| (next, level)));
        pending.extend(entry.get("First").map(|child| (child, level + 1)));
        let action = entry.get::<Dict>("A").filter(|action| !action.contains_key("F"));
        let destination = match entry.get::<Object>("Dest").or_else(|| action?.get("D")) {
            Some(Object::String(name)) => {
                names.get(name.as_bytes()).and_then(|found| match found {
                    MaybeRef::Ref(object) => pdf.xref().get((*object).into()),
                    MaybeRef::NotRef(object) => Some(object.clone()),
                })
            }
            Some(Object::Name(name)) => older_names.get(name),
            direct => direct,
        };
        let destination = match destination {
            Some(Object::Dict(holder)) => holder.get("D"),
            list => list.and_then(Object::into_array),
        };
        if let Some((page, height)) = destination.and_then(|list| target(&list, &pages)) {
            let title = text_of(&entry, "Title").unwrap_or_default();
            let title = title.chars().map(|c| if c.is_control() { ' ' } else { c });
            bookmarks.push(Bookmark {
                level,
                title: title.take(MAX_TITLE_CHARS).collect(),
                page,
                height,
            });
        }
    }
    bookmarks
}

fn named_destinations<'a>(catalog: &Dict<'a>) -> BTreeMap<Vec<u8>, MaybeRef<Object<'a>>> {
    let root = catalog.get::<Dict>("Names").and_then(|names| names.get::<Dict>("Dests"));
    let (mut names, mut pending, mut seen) =
        (BTreeMap::new(), Vec::from_iter(root), BTreeSet::new());
    while let Some(node) = pending.pop().filter(|_| names.len() < MAX_NAMES) {
        let kids = node.get::<Array>("Kids");
        let kids = kids.iter().flat_map(|kids| kids.iter::<Dict>());
        pending.extend(kids.filter(|kid| seen.insert(kid.data().as_ptr())).take(MAX_BOOKMARKS));
        let mut entries = node.get::<Array>("Names").into_iter().flat_map(|list| list.raw_iter());
        while let (Some(name), Some(destination)) = (entries.next(), entries.next()) {
            if let MaybeRef::NotRef(Object::String(name)) = name {
                names.insert(name.as_bytes().to_vec(), destination);
            }
        }
    }
    names
}

/// Reads `[page /XYZ left top zoom]` and its like.
fn target(list: &Array, pages: &BTreeMap<u32, usize>) -> Option<(usize, Option<f32>)> {
    let page = match list.raw_iter().next()? {
        MaybeRef::Ref(object) => *pages.get(&object.obj_number)?,
        MaybeRef::NotRef(number) => {
            usize::try_from(number.into_i32()?).ok().filter(|page| *page < pages.len())?
        }
    };
    let mut rest = list.raw_iter().skip(1).map(|entry| match entry {
        MaybeRef::NotRef(object) => Some(object),
        MaybeRef::Ref(_) => None,
    });
    let height = match rest.next().flatten().and_then(Object::into_name).as_deref() {
        Some(b"XYZ") => rest.nth(1),
        Some(b"FitH" | b"FitBH") => rest.next(),
        _ => None,
    };
    Some((page, height.flatten().and_then(Object::into_f32)))
}

impl Bookmark {
    /// The index of the line with which the section starts, among those of its page.
    pub fn find(&self, lines: &[Line]) -> Option<usize> {
        let title = letters(&self.title);
        // The page's heading often has a number that the bookmark lacks, or takes several lines.
        let is_heading = |line: &Line| {
            let text = letters(&line.text);
            (text.ends_with(&title) && text.len() <= title.len() + 12)
                || (text.len() >= 20 && title.starts_with(&text))
        };
        let below =
            |line: &Line| Some(self.height? - line.height?).filter(|drop| *drop > -line.size);
        let headings =
            lines.iter().enumerate().filter(|(_, line)| !title.is_empty() && is_heading(line));
        // A running head or an entry of the contents repeats the title, in smaller letters.
        let remoteness = |line: &Line| below(line).unwrap_or(10_000.0) - 10.0 * line.size;
        let nearest =
            headings.min_by(|(_, one), (_, other)| remoteness(one).total_cmp(&remoteness(other)));
        nearest
            .map(|(index, _)| index)
            .or_else(|| lines.iter().position(|line| below(line).is_some()))
    }
}

fn letters(text: &str) -> String {
    String::from_iter(text.nfkd().filter(|c| c.is_alphanumeric())).to_lowercase()
}
