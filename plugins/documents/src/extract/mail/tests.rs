use crate::extract::testing::*;

const FORWARD: &[u8] = b"From: =?iso-8859-1?q?Th=E9s?= <shop@example.com>\r\nTo: a@example.org, b@example.org\r
Subject: Offer\r\nContent-Type: multipart/mixed; boundary=a\r\n\r
--a\r\nContent-Type: multipart/alternative; boundary=b\r\n\r
--b\r\nContent-Type: text/plain\r\n\r\nCup\r\n6\r
--b\r\nContent-Type: text/html; charset=windows-1252\r\n\r\n<table><tr><td>Cup<td>6 \x80</table>\r\n--b--\r
--a\r\nContent-Disposition: attachment; filename*=utf-8''d%C3%A9lai.txt\r\n\r\nD\xE9lai d\xE9j\xE0 pass\xE9\r
--a\r\nContent-Type: message/rfc822\r\n\r\nSubject: Re: a/b\r
Content-Type: multipart/mixed; boundary=c\r\n\r
--c\r\nContent-Type: text/plain; format=flowed\r\n\r\n> One \r\n> line.\r\nAnother.\r
--c\r\nContent-Type: application/rtf; name=terms.rtf\r\nContent-Transfer-Encoding: base64\r\n\r
e1xydGYxIFRlcm1zfQ==\r\n--c--\r\n--a--\r\n";

fn outlook() -> Vec<u8> {
    let wide = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    let entry =
        |tag: u32, value: u64| [&tag.to_le_bytes()[..], &[0; 4], &value.to_le_bytes()].concat();
    let inner = "/__attach_version1.0_#00000000/__substg1.0_3701000D";
    compound(&[
        (
            "/__properties_version1.0",
            [vec![0; 32], entry(0x3FFD_0003, 1251), entry(0x0039_0040, 134_117_316_000_000_000)]
                .concat(),
        ),
        ("/__substg1.0_0037001E", b"\xD7\xE0\xE9".into()),
        ("/__substg1.0_1000001F", wide("Cup\r\n6")),
        ("/__substg1.0_10090102", b"........MELA....{\\rtf1\\intbl Cup\\cell 6\\cell\\row}".into()),
        (
            "/__recip_version1.0_#00000000/__properties_version1.0",
            [vec![0; 8], entry(0x0C15_0003, 2)].concat(),
        ),
        ("/__recip_version1.0_#00000000/__substg1.0_3001001F", wide("Shop")),
        ("/__recip_version1.0_#00000000/__substg1.0_3003001F", wide("/O=EXCHANGE/CN=SHOP")),
        ("/__recip_version1.0_#00000000/__substg1.0_39FE001F", wide("shop@example.com")),
        ("/__attach_version1.0_#00000000/__substg1.0_3001001F", wide("Earlier")),
        (&format!("{inner}/__properties_version1.0"), vec![0; 24]),
        (&format!("{inner}/__substg1.0_1000001F"), wide("See the file.")),
        (&format!("{inner}/__attach_version1.0_#00000000/__substg1.0_3707001F"), wide("terms.doc")),
        (
            &format!("{inner}/__attach_version1.0_#00000000/__substg1.0_37010102"),
            fixture("terms.doc"),
        ),
    ])
}

#[test]
fn a_message_gives_its_headers_its_body_and_its_attachments() {
    let start = "To: customer@example.org\nDate: 2026-01-01T09:00:00Z\n";
    let rest = "Subject: Retour accepté\n\nVotre théière sera remboursée sous 14 jours.\n";
    assert_eq!(
        text("a.eml", fixture("message.eml")).unwrap(),
        format!("From: shop@example.com\n{start}{rest}\n[Attachment bon.txt]\nBon de retour 105\n")
    );
    assert_eq!(
        text("a.msg", fixture("message.msg")).unwrap(),
        format!("From: Shop <shop@example.com>\nTo: customer@example.org\n{rest}")
    );
}

#[test]
fn the_richest_body_is_read_and_attachments_are_found_by_name_at_any_depth() {
    let all = text("a.eml", FORWARD).unwrap();
    let start = "From: Thés <shop@example.com>\nTo: a@example.org, b@example.org\nSubject: Offer\n\n| Cup | 6 € |\n";
    assert!(all.starts_with(start) && all.contains("\n> One line.\nAnother.\n"), "{all}");
    assert_eq!(text("a.eml#délai.txt", FORWARD).unwrap(), "Délai déjà passé");
    assert_eq!(text("a.eml#Re: a b.eml#terms.rtf", FORWARD).unwrap(), "Terms\n");

    let all = text("a.msg", outlook()).unwrap();
    let start =
        "Cc: Shop <shop@example.com>\nDate: 2026-01-01T09:00:00Z\nSubject: Чай\n\n| Cup | 6 |\n";
    assert!(all.starts_with(start) && all.contains("See the file."), "{all}");
    assert!(text("a.msg#Earlier.msg#terms.doc", outlook()).unwrap().starts_with("Délai de retour"));
}

#[test]
fn any_line_end_gives_the_same() {
    let message = String::from_utf8(fixture("message.eml")).unwrap().replace("\r\n", "\n");
    for end in ["\r", "\r\n"] {
        assert_eq!(text("a.eml", message.replace('\n', end)), text("a.eml", &message));
    }
}

#[test]
fn parts_without_end_are_refused() {
    let error = text("a.eml", "Content-Type: message/rfc822\n\n".repeat(100_000)).unwrap_err();
    assert!(error.starts_with("a.eml is too large to read: it has over 2000 parts"), "{error}");
}

#[test]
fn no_mutation_panics() {
    survives_mutation("a.eml", FORWARD);
    survives_mutation("a.msg", &outlook());
}
