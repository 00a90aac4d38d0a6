//! Only a picture that a model's API takes reaches the client, whichever plugin sends it and however.

use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};

const PIXEL: &[u8] = include_bytes!("../guests/conformance/src/pixel.png");
const FORMS: [&str; 5] = ["image", "audio", "embedded", "raw image", "raw embedded"];

fn start() -> Server {
    Server::start(&["--no-builtins", "--plugin", &guest("guest-conformance"), "--timeout", "2m"])
}

/// The block that the client gets. The guest adds `padding` zeros.
fn show(server: &mut Server, form: &str, mime_type: &str, bytes: &[u8], padding: usize) -> Value {
    let data = STANDARD.encode(bytes);
    let resource = json!({ "uri": "test://shown", "mimeType": mime_type, "blob": data });
    let raw = match form {
        "raw image" => json!({ "type": "image", "mimeType": mime_type, "data": data }),
        _ => json!({ "type": "resource", "resource": resource }),
    };
    let arguments = json!({ "form": form, "mime_type": mime_type, "bytes": bytes, "padding": padding, "raw": raw.to_string() });
    let mut reply = server.call("show", arguments);
    reply.ok();
    reply.0["content"][0].take()
}

#[test]
fn a_real_picture_goes_out_under_its_true_type() {
    let mut server = start();
    for form in FORMS {
        let block = show(&mut server, form, "Image/JPEG", PIXEL, 0).to_string();
        assert_has(block, &[r#""mimeType":"image/png""#, &STANDARD.encode(PIXEL)]);
    }
    assert_eq!(show(&mut server, "image", "text/html", PIXEL, 3_900_000)["mimeType"], "image/png");
    assert_eq!(show(&mut server, "embedded", "application/pdf", b"%PDF", 0)["type"], "resource");
}

#[test]
fn anything_else_becomes_a_text_that_says_why() {
    let mut server = start();
    let mut tall = PIXEL.to_vec();
    tall[20..24].copy_from_slice(&9000_u32.to_be_bytes());
    for form in FORMS {
        for (mime_type, bytes, reason) in [
            ("image/svg+xml", &b"<svg xmlns='http://www.w3.org/2000/svg'/>"[..], "not a PNG"),
            ("image/bmp", b"BM:\0\0\0\0\0\0\x006\0\0\0(\0\0\0\x01\0\0\0\x01\0\0\0", "not a PNG"),
            ("image/png", b"<!doctype html><title>404</title>", "not a PNG"),
            ("image/png", &PIXEL[..40], "cut short"),
            ("image/png", &tall, "1 × 9000"),
        ] {
            assert_has(
                show(&mut server, form, mime_type, bytes, 0)["text"].as_str().unwrap(),
                &[reason],
            );
        }
    }
    for padding in [4_200_000, 9_000_000] {
        assert_has(
            show(&mut server, "image", "image/png", PIXEL, padding)["text"].as_str().unwrap(),
            &["5 MiB"],
        );
    }
}
