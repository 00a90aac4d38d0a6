//! `image`, and the companion plugin that draws the page.

use super::*;
use base64::{Engine, engine::general_purpose::STANDARD};

fn draw(server: &mut Server, path: &str, pages: &str) -> Reply {
    server.call("read_document", json!({ "path": path, "pages": pages, "image": true }))
}

/// Its height, and how many of its pixels are dark.
fn examine(reply: &Reply) -> (u16, usize) {
    let picture = &reply.0["content"][0];
    assert_eq!(picture["mimeType"], "image/jpeg", "{}", reply.text());
    let jpeg = STANDARD.decode(picture["data"].as_str().unwrap()).unwrap();
    let mut decoder = jpeg_decoder::Decoder::new(&jpeg[..]);
    let (_, height) = decoder.read_info().and_then(|()| decoder.scale(1, 1)).unwrap();
    let pixels = decoder.decode().unwrap();
    (height * 8, pixels.chunks(3).filter(|pixel| pixel[1] < 240).count())
}

#[test]
fn a_page_is_drawn_from_a_file_a_scan_an_attachment_or_a_script() {
    let scratch = folder(&["handbook.pdf", "scanned.pdf"]);
    let attached = STANDARD.encode(std::fs::read(fixture("handbook.pdf")).unwrap());
    let headers = "Content-Type: application/pdf; name=a.pdf\nContent-Transfer-Encoding: base64";
    scratch.write("mail.eml", format!("{headers}\n\n{attached}\n"));
    let mut server = Server::start(&[&scratch.root]);

    let second = draw(&mut server, "handbook.pdf", "2");
    assert_eq!(second.ok(), "[Page 2 of 2, 1414 × 2000 pixels.]");
    let (height, ink) = examine(&second);
    assert!(height == 2000 && (500..10_000).contains(&ink), "{height}, {ink}");
    assert_ne!(examine(&draw(&mut server, "handbook.pdf", "")).1, ink);
    assert_eq!(draw(&mut server, "mail.eml#a.pdf", "2").0["content"], second.0["content"]);

    assert_has(read(&mut server, "scanned.pdf").error(), &["is scanned", "`image`"]);
    assert!(examine(&draw(&mut server, "scanned.pdf", "1")).1 > 50);

    let code = "read_document(path='scanned.pdf', image=True)[0][:2] == b'\\xff\\xd8'";
    assert_has(server.call("run_script", json!({ "code": code })).ok().to_lowercase(), &["true"]);
}

#[test]
fn what_cannot_be_drawn_says_why_and_the_renderer_is_no_tool() {
    let scratch = folder(&["handbook.pdf", "encrypted.pdf", "terms.rtf"]);
    scratch.copy(&fixture("handbook.pdf"), "secret.pdf");
    let mut server = Server::start(&[&scratch.root, "--hide", "secret.pdf"]);
    for (path, pages, cause) in [
        ("handbook.pdf", "3", "has no page 3, only 2"),
        ("handbook.pdf", "1-2", "shows one page"),
        ("encrypted.pdf", "1", "is encrypted"),
        ("terms.rtf", "1", "is not a PDF"),
        ("secret.pdf", "1", "secret.pdf"),
    ] {
        assert_has(draw(&mut server, path, pages).error(), &[cause]);
    }
    assert_lacks(server.tool_names().join(" "), &["render"]);
}
