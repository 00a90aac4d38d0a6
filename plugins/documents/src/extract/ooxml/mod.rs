//! Office Open XML: the parts that Word, Excel and PowerPoint share, and how they link up.

mod chart;
mod diagram;
pub mod drawing;
mod slides;
mod word;

use super::composer::Composer;
use super::package::{Package, resolve};
use super::xml::{Element, Node, Tree};
use super::{Error, Flow, Halt, Input, Output, Role, member, sheets};
use enclos_sdk::paths;
use std::collections::BTreeMap;

const CONTENT_TYPES: &str = "[Content_Types].xml";
/// Links and styles are kept in memory; real documents have far fewer.
pub const MAX_KEPT: usize = 100_000;

/// A part of a package, with the parts that it refers to.
pub struct Part<'p> {
    pub package: &'p Package,
    pub name: String,
    links: Vec<Link>,
    by_id: BTreeMap<String, usize>,
}

pub struct Link {
    pub kind: String,
    pub part: String,
}

/// Reads the package, and says whether it was one of these formats.
pub fn extract(package: &Package, output: &mut Output) -> Flow<bool> {
    let root = Part::open(package, "")?;
    let usual = ["word/document.xml", "xl/workbook.xml", "xl/workbook.bin", "ppt/presentation.xml"];
    let usual = usual.into_iter().filter(|part| package.has(CONTENT_TYPES) && package.has(part));
    let Some(main) = root.linked("officeDocument").chain(usual).next() else { return Ok(false) };
    if let Ok(properties) = root.tree_of("core-properties") {
        output.title(&properties.root().child("title").text());
    }
    let main = Part::open(package, main)?;
    let is_binary = main.name.ends_with(".bin");
    // A main part may have any name and place, so its first element tells the format.
    let format = if is_binary { "workbook".into() } else { package.root_name(&main.name)? };
    match &*format {
        "document" => word::extract(&main, output)?,
        "presentation" => slides::extract(&main, output)?,
        "workbook" => sheets::extract(&main, is_binary, output)?,
        _ => return Err(Error::NotADocument("an Office file of another kind".into()).into()),
    }
    Ok(true)
}

impl<'p> Part<'p> {
    /// The package's own links are those of "".
    pub fn open(package: &'p Package, name: &str) -> Flow<Self> {
        let list = resolve(name, &format!("_rels/{}.rels", paths::file_name(name)));
        let (mut links, mut by_id) = (Vec::new(), BTreeMap::new());
        if package.has(&list) {
            package.walk(&list, &[], &mut |node| {
                if let Node::Whole(link) = node
                    && link.string("TargetMode") != "External"
                    && links.len() < MAX_KEPT
                {
                    by_id.insert(link.string("Id").into(), links.len());
                    let kind = paths::file_name(&link.string("Type")).into();
                    links.push(Link { kind, part: resolve(name, &link.string("Target")) });
                }
                Ok(())
            })?;
        }
        Ok(Self { package, name: name.into(), links, by_id })
    }

    /// The link of this identifier, if its part is there.
    pub fn link(&self, id: &str) -> Option<&Link> {
        Some(&self.links[*self.by_id.get(id)?]).filter(|link| self.package.has(&link.part))
    }

    /// The part that an attribute such as `r:id` leads to.
    pub fn target(&self, element: Element, attribute: &str) -> Option<&str> {
        Some(&self.link(&element.get_prefixed(attribute)?)?.part)
    }

    pub fn linked(&self, kind: &'static str) -> impl Iterator<Item = &str> {
        let links = self.links.iter().filter(move |link| link.kind == kind);
        links.map(|link| link.part.as_str()).filter(|part| self.package.has(part))
    }

    /// The first linked part of a kind. Some programs leave the link out, and count on its name.
    pub fn linked_or_beside(&self, kind: &'static str, usual_name: &str) -> Option<String> {
        let beside = || Some(resolve(&self.name, usual_name)).filter(|part| self.package.has(part));
        self.linked(kind).next().map(String::from).or_else(beside)
    }

    /// All of the first linked part of a kind. One that is missing is empty.
    pub fn tree_of(&self, kind: &'static str) -> Flow<Tree> {
        self.linked(kind).next().map_or(Ok(Tree::default()), |part| self.package.tree(part))
    }

    /// Visits the children of the root of the first linked part of a kind.
    pub fn each_of(&self, kind: &'static str, visit: &mut dyn FnMut(Element) -> Flow) -> Flow {
        let Some(part) = self.linked(kind).next() else { return Ok(()) };
        self.package.walk(part, &[], &mut |node| match node {
            Node::Whole(element) => visit(element),
            _ => Ok(()),
        })
    }
}

/// Gives an embedded file's text in place. `kind` is the program that it belongs to, if known.
pub fn embed(package: &Package, part: Option<&str>, kind: &str, composer: &mut Composer) -> Flow {
    let label = format!("Embedded object {}", paths::escape_controls(kind));
    let Some(part) = part else {
        composer.gap(&format!("{}: not stored in this file", label.trim_end()))?;
        return composer.end_paragraph();
    };
    composer.label(&format!("[{}]", label.trim_end()))?;
    include(package, part, composer)?;
    composer.label("[End of the embedded object]")
}

pub fn include(package: &Package, part: &str, composer: &mut Composer) -> Flow {
    or_mark(paths::file_name(part), composer, &mut |composer| {
        composer.insert(&mut |output| match output.is_showing() {
            true => member::embed(output, Input::memory(part, package.bytes(part)?)),
            false => Ok(()),
        })
    })
}

/// Runs `read`. If that meets damage, says so in place, so that the rest is still read.
pub fn or_mark(
    what: &str,
    composer: &mut Composer,
    read: &mut dyn FnMut(&mut Composer) -> Flow,
) -> Flow {
    let open_tables = composer.open_tables();
    match read(composer) {
        Err(Halt::Unreadable(error)) if !matches!(error, Error::File(_)) => {
            composer.finish_to(open_tables)?;
            let mark = format!("[{}]\n", error.message(what));
            composer.insert(&mut |output| output.write_as(Role::Gap, &mark))
        }
        outcome => outcome,
    }
}

/// The contents to read of an `AlternateContent`, whose branches show the same thing.
pub fn chosen(alternatives: Element) -> Element {
    alternatives.child("Choice").or(alternatives.child("Fallback"))
}

/// "Comment on B2 by Ann:", with as much as is known.
pub fn comment_label(noun: &str, place: &str, author: &str) -> String {
    let known = |word: &'static str, text: &str| if text.trim().is_empty() { "" } else { word };
    [noun, known(" on ", place), place, known(" by ", author), author.trim(), ":"].concat()
}
