//! What office documents, web pages and books say beyond their plain words.

use super::*;

/// The lines of a fixture that are not empty.
fn lines(server: &mut Server, name: &str) -> String {
    let text = read(server, name).ok();
    Vec::from_iter(text.lines().filter(|line| !line.is_empty())).join("\n")
}

#[test]
fn each_hard_case_reads_right() {
    let stock = "[Sheet Stock]\n| Item | Price |\n| Teapot | 38 |";
    let mut server = Server::start(&[&fixture("")]);
    for (name, expected) in [
        (
            "list-numbers.docx",
            "Article 4. Returns\n  (a) Goods may be returned within 14 days.\n  \
             (b) Sale goods are excluded.\nArticle 4(b) does not apply to faulty goods.\n\
             Article 5. Refunds",
        ),
        ("equation.docx", "Add 3/4 of a litre. The tank holds 10^3 litres. Its side is √2 m."),
        ("symbol.docx", "Film: 50 μm, kept at ≤ 25 °C.\n☑ Insured ☐ Express"),
        (
            "alt-chunk.docx",
            "Terms of delivery\nParcels leave within two working days.\nEnd of terms",
        ),
        (
            "smartart.docx",
            "How a return is handled\n[Diagram]\n- Receive the parcel\n- Inspect the goods\n\
             - Issue the refund",
        ),
        (
            "chart.pptx",
            "[Slide 1]\nSales\n[Chart]\nUnits sold\n| | Teapots |\n| Spring | 412 |\n| Summer | 287 |",
        ),
        (
            "comment.pptx",
            "[Slide 1]\nOpening hours\nComment by Reviewer: Closed on Mondays from March.",
        ),
        (
            "comment-and-text-box.xlsx",
            &format!(
                "{stock}\nComment on B2 by Reviewer: Rises to 42 in March.\nPrices exclude tax."
            ),
        ),
        (
            "formula-without-result.xlsx",
            "[Sheet Stock]\n| Item | Count |\n| Teapot | 12 |\n| Cup | 30 |\n| Total | =SUM(B2:B3) |",
        ),
        ("sheet-without-part.xlsx", stock),
        ("workbook-at-root.xlsx", stock),
        ("stock.xls", "[Sheet Stock]\n| Item | Price |\n| Théière | 38.5 |"),
        ("stock.xlsb", "[Sheet Stock]\n| Item | Price |\n| Théière | 38.5 |"),
        (
            "rowspan.html",
            "| Zone | Service | Price |\n| Europe | Standard | 9 |\n| | Express | 19 |",
        ),
        ("declared-charset.html", "Frais : 5 € par œuvre."),
        ("empty-script.xhtml", "Warranty\nThe warranty lasts two years."),
        ("guide.epub", "# First use\nRinse with hot water.\n# Cleaning\nNever use soap."),
    ] {
        assert_eq!(lines(&mut server, name), expected, "{name}");
    }
}

#[test]
fn a_contract_reads_alike_as_docx_and_odt() {
    let expected = "\
# Article 4. Returns
## 4.1 Time limits
(a) Goods come back within 14 days[^1].
  i. By post.
  ii. In person.
The fee is ~~40~~ 30 euros.[^c1]
(b) Sale goods are excluded.
# Article 5. Storage
(a) Allow 5 m² for 10^3 litres of H₂O.
Keep the crates upright.
Fragile
The side is (a+b^2)/√2 metres.
| Zone | | Service | Price |
| 1. | Europe | Standard | 9 |
| 2. | | Express | 19 |
[^1]: Holidays do not count.
[^c1]: Comment by Legal: Check this figure.
Header: Draft for review";
    let mut server = Server::start(&[&fixture("")]);
    for name in ["contract.docx", "contract.odt"] {
        assert_eq!(lines(&mut server, name), expected, "{name}");
    }
}

#[test]
fn formulas_read_alike_in_every_format() {
    let algebra = "Roots: x=(-b±√(b^2-4ac))/(2a)\nEnergy: E=(1/2)mv^2\nCups: 1 3/4\nCube: ∛(x+1)\n\
        Tiny: 10^-3\n";
    let analysis = "Sum: ∑_(i=1)^n x_i\nLimit: lim_(x→0)((sin x)/x)\nMatrix: (1, 2; 3, 4)\n\
        Mean: x\u{305}\niv. Fourth\nv. Fifth\n";
    let mut server = Server::start(&[&fixture("")]);
    for extension in ["docx", "odt", "pptx", "epub", "html"] {
        assert_has(lines(&mut server, &format!("formulas.{extension}")), &[algebra, analysis]);
    }
}

#[test]
fn a_sheet_comes_with_its_comments_boxes_and_charts() {
    let mut server = Server::start(&[&fixture("")]);
    let everywhere = [
        "| Box of 10^3 | 34.5 |",
        "#DIV/0!",
        "Comment on B2",
        "Rises in March.",
        "Prices exclude tax.",
    ];
    let rows =
        "| Théière | 38.5 € | 7% | 2026-02-01 | 01200 | TRUE |\n| 茶碗 | -4 € | | | | FALSE |";
    let chart = "[Chart]\nPrice by item\n| | Price |\n| Théière | 38.5 |\n| 茶碗 | -4 |";
    for (name, own) in [
        ("prices.xlsx", &[rows, chart, "| in all |", "Footer: Internal\n"][..]),
        ("prices.xls", &[rows, "[Chart]\nPrice by item", "Footer: Internal\n"]),
        ("prices.ods", &["| Théière | 38.50 € | 7% | 01/02/2026 | 01200 | TRUE |", chart]),
    ] {
        assert_has(lines(&mut server, name), &[&everywhere[..], own].concat());
    }
}

#[test]
fn slides_read_alike_as_pptx_and_odp() {
    let expected = "[Slide 1]\nSteps\nc) Receive\nd) Inspect\n[Notes]\nMention the holidays.\n\
        [Slide 2]\nFigures\n| Zone | | Price |\n| EU | Post | 9 |\n\
        [Chart]\nUnits sold\n| | Teapots | Cups |\n| Spring | 412 |\n| Summer | 287 | 95 |";
    let mut server = Server::start(&[&fixture("")]);
    for name in ["review.pptx", "review.odp"] {
        assert_eq!(lines(&mut server, name), expected, "{name}");
    }
}
