//! E-books: the chapters in the order of the spine, each a part.

use super::package::{Package, resolve};
use super::xml::Element;
use super::{Error, Flow, Halt, Output, Role, html};
use std::collections::{BTreeMap, BTreeSet};

pub const CONTAINER: &str = "META-INF/container.xml";

pub fn extract(package: &Package, output: &mut Output) -> Flow {
    let main = resolve("", &package.tree(CONTAINER)?.root().find("rootfile").string("full-path"));
    let book = package.tree(&main)?;
    let (book, mut items) = (book.root(), BTreeMap::new());
    if !book.child("spine").exists() {
        return Err(Error::damaged("its list of chapters is missing"));
    }
    output.title(&book.child("metadata").find("title").text());
    items.extend(
        book.child("manifest").children().map(|item| (item.string("id").into_owned(), item)),
    );
    let part = |item: &Element| resolve(&main, &item.string("href"));
    let spine = book.child("spine").all("itemref").map(|entry| items.get(&*entry.string("idref")));
    let chapters = Vec::from_iter(spine.map(|item| item.copied().unwrap_or_default()));

    // Fonts are listed here too, and their scrambling hides no text.
    let encryption = package.tree("META-INF/encryption.xml")?;
    let mut locked = BTreeSet::new();
    locked.extend(
        encryption
            .root()
            .descendants("CipherReference")
            .map(|entry| resolve("", &entry.string("URI"))),
    );
    if chapters.iter().any(|chapter| locked.contains(&part(chapter))) {
        return Err(
            Error::Lacks("is encrypted: it is locked to the shop that sold it".into()).into()
        );
    }

    let titles = match output.wants_headings() {
        true => titles(package, items.values().filter(|item| is_contents(**item)).map(part))?,
        false => BTreeMap::new(),
    };
    for (index, chapter) in chapters.iter().enumerate().skip(output.first_part() as usize) {
        output.begin_part(index as u64);
        super::output::check(output.deadline())?;
        let name = part(chapter);
        let read = |output: &mut Output| {
            if chapter.string("media-type").starts_with("image/") && !name.ends_with(".svg") {
                return output.write_as(Role::Label, "[Image]\n");
            }
            let text = html::decode(&package.bytes(&name)?)?;
            // Many books only style their titles, and name them in the table of contents.
            let has_headings = || ["<h1", "<h2", "<h3"].iter().any(|tag| text.contains(tag));
            if let Some(title) = titles.get(&name).filter(|_| !has_headings()) {
                output.heading(1, title)?;
            }
            html::chapter(&text, output)
        };
        match read(output) {
            Err(Halt::Unreadable(error)) if !matches!(error, Error::File(_)) => {
                output.write_as(
                    Role::Gap,
                    &format!("[{}]\n", error.message(&format!("Chapter {}", index + 1))),
                )?;
            }
            outcome => outcome?,
        }
        output.write("\n")?;
    }
    Ok(())
}

fn is_contents(item: Element) -> bool {
    item.string("media-type").ends_with("dtbncx+xml")
        || item.string("properties").split(' ').any(|p| p == "nav")
}

/// The first title that the tables of contents give to each file.
fn titles(
    package: &Package,
    tables: impl Iterator<Item = String>,
) -> Flow<BTreeMap<String, String>> {
    let mut titles = BTreeMap::new();
    for table in tables.take(2) {
        let tree = package.tree(&table).unwrap_or_default();
        let links =
            tree.root().find("nav").descendants("a").map(|link| (link.string("href"), link));
        let map = tree.root().child("navMap");
        let points = map
            .descendants("content")
            .map(|target| target.string("src"))
            .zip(map.descendants("navLabel"));
        for (target, label) in links.chain(points) {
            let file = resolve(&table, target.split('#').next().unwrap_or_default());
            titles.entry(file).or_insert_with(|| label.text().trim().to_owned());
        }
    }
    Ok(titles)
}
