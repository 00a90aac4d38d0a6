//! PowerPoint: each slide, then its notes and its comments.

use super::drawing::{Canvas, placeholder, plain_text};
use super::{Part, comment_label, or_mark};
use crate::extract::composer::Composer;
use crate::extract::xml::{Element, Tree};
use crate::extract::{Error, Flow, Output, Selection};
use std::collections::BTreeMap;

/// The last layout or master that was read. The next slide most often has the same.
#[derive(Default)]
struct Model {
    part: String,
    tree: Tree,
}

struct Deck<'d> {
    main: &'d Part<'d>,
    layout: Model,
    master: Model,
    authors: BTreeMap<String, String>,
}

pub fn extract(main: &Part, output: &mut Output) -> Flow {
    let presentation = main.package.tree(&main.name)?;
    let slides = Vec::from_iter(presentation.root().child("sldIdLst").all("sldId"));
    let first_number = presentation.root().number("firstSlideNum").unwrap_or(1_usize);
    let mut authors = BTreeMap::new();
    for kind in ["commentAuthors", "authors"] {
        let list = main.tree_of(kind).unwrap_or_default();
        authors.extend(
            list.root().children().map(|a| (a.string("id").into(), a.string("name").into())),
        );
    }
    let mut deck = Deck { main, layout: Model::default(), master: Model::default(), authors };
    for index in output.pages("slide", slides.len())? {
        output.begin_part(index as u64);
        let mut composer = Composer::new(output);
        or_mark(&format!("Slide {}", index + 1), &mut composer, &mut |composer| {
            let part = main.target(slides[index], "id");
            let part = part.ok_or_else(|| Error::damaged("its part is missing"))?;
            deck.slide(part, index, first_number.saturating_add(index), composer)
        })?;
        composer.end_part()?;
    }
    Ok(())
}

impl Deck<'_> {
    fn slide(&mut self, part: &str, index: usize, number: usize, composer: &mut Composer) -> Flow {
        let package = self.main.package;
        let (tree, part) = (package.tree(part)?, Part::open(package, part)?);
        let slide = tree.root();
        let is_hidden = matches!(&*slide.string("show"), "0" | "false");
        composer.section_if_hidden("Slide", &(index + 1).to_string(), is_hidden)?;

        let is_body = |shape: Element| matches!(&*shape.string("type"), "" | "body" | "obj");
        if slide.descendants("ph").any(is_body)
            && *composer.output().selection() != Selection::Outline
        {
            self.follow_layout(&part)?;
        }
        let (layout, master) = (self.layout.tree.root(), self.master.tree.root());
        let canvas = Canvas { part: &part, layout, master, slide_number: number };
        canvas.shapes(slide.child("cSld").child("spTree"), composer)?;

        let notes = part.tree_of("notesSlide")?;
        // The other placeholders repeat the slide, its number and the handout's header.
        let is_note = |shape: &Element| {
            matches!(&*placeholder(*shape).string("type"), "" | "body")
                && !plain_text(*shape).is_empty()
        };
        for (count, shape) in notes.root().descendants("sp").filter(is_note).enumerate() {
            if count == 0 {
                composer.label("[Notes]")?;
            }
            Canvas { slide_number: number, ..Canvas::new(&part) }.shape(shape, composer)?;
        }
        for list in part.linked("comments") {
            for comment in package.tree(list)?.root().all("cm") {
                self.comment("Comment", comment, composer)?;
                for reply in comment.child("replyLst").children() {
                    self.comment("Reply", reply, composer)?;
                }
            }
        }
        composer.finish()
    }

    fn follow_layout(&mut self, slide: &Part) -> Flow {
        let package = slide.package;
        let layout = slide.linked("slideLayout").next().unwrap_or_default();
        if layout != self.layout.part {
            // Without them, only the bullets are lost.
            let load = |part: &str| Model {
                part: part.into(),
                tree: package.tree(part).unwrap_or_default(),
            };
            self.layout = load(layout);
            let layout = Part::open(package, layout)?;
            let master = layout.linked("slideMaster").next().unwrap_or_default();
            if master != self.master.part {
                self.master = load(master);
            }
        }
        Ok(())
    }

    fn comment(&self, noun: &str, comment: Element, composer: &mut Composer) -> Flow {
        let author = self.authors.get(&*comment.string("authorId")).map_or("", |name| name);
        let text = plain_text(comment.child("txBody")) + &comment.child("text").text();
        composer.paragraph(&format!("{} {text}", comment_label(noun, "", author)))
    }
}

#[test]
fn no_mutation_panics() {
    use crate::extract::testing::{fixture, survives_mutation};
    for name in ["review.pptx", "comment.pptx"] {
        survives_mutation(name, &fixture(name));
    }
}
