//! `outline`, `pages`, `sheet`, `section`, and members by name.

use super::*;

fn select(server: &mut Server, path: &str, argument: &str, value: impl Into<Value>) -> Reply {
    server.call("read_document", json!({ "path": path, argument: value.into() }))
}

#[test]
fn an_outline_lists_what_can_be_selected() {
    let articles = "# Article 4. Returns\n## 4.1 Time limits\n# Article 5. Storage\n";
    let sheets = "[Sheet Prices]\n[Sheet Notes] (hidden)\n";
    let slides = "[2 slides]\n# Steps (slide 1)\n# Figures (slide 2)\n";
    let mut server = Server::start(&[&fixture("")]);
    for (name, expected) in [
        ("contract.docx", articles),
        ("contract.odt", articles),
        ("prices.xlsx", sheets),
        ("prices.xls", sheets),
        ("prices.ods", sheets),
        ("stock.xlsb", "[Sheet Stock]\n"),
        ("review.pptx", slides),
        ("review.odp", slides),
        ("formulas.html", "# Algebra\n# Analysis\n"),
        ("guide.epub", "# First use\n# Cleaning\n"),
        ("archive.zip", "[Member notes.txt]\n[Member invoices/105.pdf]\n"),
    ] {
        assert_eq!(select(&mut server, name, "outline", true).ok(), expected, "{name}");
    }
    assert_has(select(&mut server, "rowspan.html", "outline", true).ok(), &["holds no headings"]);
}

#[test]
fn a_selection_gives_its_share_and_nothing_else_however_it_is_cut() {
    let mut whole = Server::start(&[&fixture("")]);
    let mut cut = Server::start(&[&fixture(""), "--max-chars", "23"]);
    for (name, argument, value, start, other) in [
        ("review.pptx", "pages", "2", "[Slide 2]\nFigures", "Steps"),
        ("review.odp", "pages", "1", "[Slide 1]\nSteps", "Figures"),
        ("formulas.pptx", "pages", "2-", "[Slide 2]\nAlgebra", "Formulas"),
        ("review.pptx", "section", "steps", "Steps\n", "Slide 2"),
        ("ventes.xlsx", "sheet", "été", "[Sheet Été]", "Plaid"),
        ("ventes.ods", "sheet", "2", "[Sheet Hiver]", "Théière"),
        ("contract.docx", "section", "Storage", "# Article 5. Storage", "Returns"),
        ("contract.odt", "section", "Article 4", "# Article 4. Returns\n\n## 4.1", "Storage"),
        ("guide.epub", "section", "Cleaning", "# Cleaning", "Rinse"),
    ] {
        let text = select(&mut whole, name, argument, value).ok();
        assert!(text.starts_with(start) && !text.contains(other), "{name}:\n{text}");
        let parts = every_part(&mut cut, "read_document", json!({ "path": name, argument: value }));
        assert_eq!(parts.concat(), text, "{name}");
    }
}

#[test]
fn a_selection_that_cannot_be_met_says_what_there_is() {
    let mut server = Server::start(&[&fixture("")]);
    for (name, argument, value, message) in [
        ("review.pptx", "pages", "3", "has no slide 3, only 2 slides"),
        ("review.odp", "pages", "3-4", "has no slide 3, only 2 slides"),
        ("review.pptx", "pages", "2-1", "`pages` must be one page or one range"),
        ("contract.docx", "pages", "1", "has no fixed pages"),
        ("contract.docx", "sheet", "1", "has no sheets"),
        (
            "ventes.xlsx",
            "sheet",
            "Printemps",
            "has no sheet \"Printemps\", only \"Été\", \"Hiver\"",
        ),
        ("guide.epub", "section", "Repair", "has no heading \"Repair\", only \"First use\""),
        (
            "archive.zip#a.txt",
            "sheet",
            "",
            "archive.zip has no member \"a.txt\", only \"notes.txt\"",
        ),
    ] {
        assert_has(select(&mut server, name, argument, value).error(), &[message]);
    }
    let both = json!({ "path": "review.pptx", "outline": true, "pages": "1" });
    assert_has(server.call("read_document", both).error(), &["give only one of"]);
}

#[test]
fn an_archive_is_listed_searched_and_read_by_member() {
    let scratch = folder(&["archive.zip"]);
    scratch.write("a.md", "outer");
    scratch.write("a.md#1.md", "its own file");
    let mut server = Server::start(&[&scratch.root]);
    assert_has(server.call("list_documents", json!({})).ok(), &["archive.zip (ZIP,"]);
    assert_has(read(&mut server, "archive.zip#notes.txt").ok(), &["The parcel left on Monday."]);
    assert_eq!(read(&mut server, "a.md#1.md").ok(), "its own file");

    let found = search(&mut server, "euros");
    assert_has(&found, &["archive.zip, member invoices/105.pdf, page 1"]);
    let cursor = found.split("cursor: ").nth(1).unwrap().lines().next().unwrap();
    assert!(select(&mut server, "archive.zip", "cursor", cursor).ok().starts_with("Invoice 105"));
}

#[test]
fn a_member_of_a_hidden_archive_is_hidden() {
    let scratch = folder(&["archive.zip"]);
    let mut server = Server::start(&[&scratch.root, "--hide", "*.zip"]);
    assert_lacks(read(&mut server, "archive.zip#notes.txt").error(), &["parcel"]);
    let mut server = Server::start(&[&scratch.root, "--ext", "txt"]);
    assert_lacks(read(&mut server, "archive.zip#notes.txt").error(), &["parcel"]);
}
