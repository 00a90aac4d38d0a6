//! `read_media_file` gives an image block only for what a model's API takes.

use super::*;
use crate::support::*;
use base64::{Engine, engine::general_purpose::STANDARD};

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{ROOT}/tests/files/fixtures/{name}")).unwrap()
}

fn read(server: &mut Server, scratch: &Scratch, name: &str, bytes: &[u8]) -> Reply {
    server.call("read_media_file", json!({ "path": scratch.write(name, bytes) }))
}

/// A PNG of RGBA noise, stored without compression.
fn noisy_png(side: u32) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut data, mut sums) = (vec![0x78, 0x01], (1, 0));
    for y in 1..=side {
        let mut row = vec![0; 1 + 4 * side as usize];
        random.fill(&mut row[1..]);
        let length = row.len() as u16;
        data.extend(
            [&[u8::from(y == side)][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &row]
                .concat(),
        );
        for byte in row {
            sums.0 = (sums.0 + u32::from(byte)) % 65_521;
            sums.1 = (sums.1 + sums.0) % 65_521;
        }
    }
    data.extend(u32::to_be_bytes(sums.1 << 16 | sums.0));
    let chunk = |kind: &[u8], data: &[u8]| {
        let body = [kind, data].concat();
        [&(data.len() as u32).to_be_bytes()[..], &body, &crc32fast::hash(&body).to_be_bytes()]
            .concat()
    };
    let header = [&side.to_be_bytes()[..], &side.to_be_bytes(), &[8, 6, 0, 0, 0]].concat();
    [PNG[..8].into(), chunk(b"IHDR", &header), chunk(b"IDAT", &data), chunk(b"IEND", b"")].concat()
}

/// The JPEG in a reply that says that it was shrunk.
#[track_caller]
fn shrunk(reply: &Reply, note: &[&str]) -> Vec<u8> {
    assert_has(reply.ok(), note);
    let image = &reply.0["content"][0];
    assert_eq!((&image["type"], &image["mimeType"]), (&json!("image"), &json!("image/jpeg")));
    assert!(image["data"].as_str().unwrap().len() <= 5 << 20);
    STANDARD.decode(image["data"].as_str().unwrap()).unwrap()
}

#[test]
fn a_picture_within_the_limits_is_sent_as_it_is_whatever_its_name() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (extension, format) in [("png", "png"), ("jpg", "jpeg"), ("gif", "gif"), ("webp", "webp")] {
        let bytes = fixture(&format!("small.{extension}"));
        let (mime_type, data) = (format!("image/{format}"), STANDARD.encode(&bytes));
        for name in ["a.jpg", "a.txt", "a"] {
            let expected = json!([{ "type": "image", "mimeType": mime_type, "data": data }]);
            assert_eq!(read(&mut server, &scratch, name, &bytes).0["content"], expected);
        }
        let half = read(&mut server, &scratch, "a", &bytes[..bytes.len() - 14]);
        assert_has(half.error(), &["cut short"]);
    }
}

#[test]
fn a_picture_that_is_over_is_shrunk_within_the_default_memory() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &["--timeout", "2m"]);
    for (name, before, after) in [
        ("photo.jpg", "8064 × 6048", (2016, 1512)),
        ("tall.png", "20 × 9000", (10, 4500)),
        ("tall-cmyk.jpg", "20 × 9000", (10, 4500)),
        ("small.bmp", "32 × 16", (32, 16)),
    ] {
        let reply = read(&mut server, &scratch, name, &fixture(name));
        let jpeg = shrunk(&reply, &[before, &format!("{} × {}", after.0, after.1)]);
        let mut decoder = jpeg_decoder::Decoder::new(&jpeg[..]);
        decoder.read_info().unwrap();
        assert_eq!(decoder.info().map(|info| (info.width, info.height)), Some(after));
        decoder.scale(8, 8).unwrap();
        let pixels = Vec::from_iter(decoder.decode().unwrap().iter().map(|value| *value > 127));
        assert_eq!(pixels[..3], [true, false, false], "{name}");
        assert_eq!(pixels[pixels.len() - 3..], [false, false, true], "{name}");
    }
    shrunk(&read(&mut server, &scratch, "noise.png", &noisy_png(1024)), &["1024 × 1024"]);
}

#[test]
fn a_shrunk_photo_still_says_which_way_is_up() {
    let scratch = Scratch::new();
    let exif =
        b"\xFF\xE1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0";
    let plain = fixture("tall-cmyk.jpg");
    let turned = [&plain[..2], exif, &plain[2..]].concat();
    let jpeg = shrunk(&read(&mut serve(&scratch, &[]), &scratch, "a.jpg", &turned), &[]);
    assert!(jpeg.windows(exif.len()).any(|bytes| bytes == exif));
}

#[test]
fn what_only_claims_to_be_a_picture_gets_its_text_or_a_reason() {
    let scratch = Scratch::new();
    let mut server = serve(&scratch, &[]);
    for (name, text) in [("a.svg", "<svg><circle r='4'/></svg>"), ("a.png", "<html>404</html>")] {
        let reply = read(&mut server, &scratch, name, text.as_bytes());
        assert_has(reply.ok(), &["is text", text]);
        assert_eq!(reply.0["content"].as_array().unwrap().len(), 1);
    }
    for (name, bytes, reason) in [
        ("a.tif", fixture("small.tif"), "as PNG or JPEG"),
        ("a.gif", fixture("tall.gif"), "20 × 9000"),
        ("a.png", PNG.into(), "damaged"),
        ("a.png", b"\0\x01\x02".into(), "a binary file"),
    ] {
        assert_has(read(&mut server, &scratch, name, &bytes).error(), &[name, reason]);
    }
}
