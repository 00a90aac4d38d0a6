//! A chart, as its titles and a table of the values that were saved with it.

use super::Part;
use super::drawing::plain_text;
use crate::extract::composer::Composer;
use crate::extract::package::Package;
use crate::extract::sheets::Format;
use crate::extract::xml::Element;
use crate::extract::{Error, Flow};
use std::collections::BTreeMap;

/// Texts by the index of their point.
type Points = BTreeMap<usize, String>;

struct Series {
    name: String,
    categories: Points,
    values: Points,
}

pub fn read(package: &Package, part: Option<&str>, composer: &mut Composer) -> Flow {
    let part = part.ok_or_else(|| Error::damaged("its data is missing"))?;
    let tree = package.tree(part)?;
    let (space, chart) = (tree.root(), tree.root().child("chart"));
    composer.label("[Chart]")?;
    composer.paragraph(&name(chart.child("title").child("tx")))?;
    for title in chart.child("plotArea").descendants("title") {
        let title = name(title.child("tx"));
        composer.paragraph(&if title.is_empty() { title } else { format!("Axis: {title}") })?;
    }

    let is_1904 = matches!(&*space.child("date1904").string("val"), "1" | "true");
    let mut all = Vec::new();
    for series in chart.descendants("ser") {
        composer.output().step()?;
        let mut add = |name, values: Element| {
            let categories = points(series.child("cat").or(series.child("xVal")), is_1904);
            all.push(Series { name, categories, values: points(values, is_1904) });
        };
        add(name(series.child("tx")), series.child("val").or(series.child("yVal")));
        if series.child("bubbleSize").exists() {
            add("Size".into(), series.child("bubbleSize"));
        }
    }
    // The kinds of chart that came with Office 2016 keep their data apart, a block for each series.
    let mut names = chart.descendants("series").filter(|series| series.child("dataId").exists());
    for data in space.child("chartData").all("data") {
        let name = name(names.next().unwrap_or_default().child("tx"));
        let [categories, values] =
            ["strDim", "numDim"].map(|kind| points(data.child(kind), is_1904));
        all.push(Series { name, categories, values });
    }
    for shared in all.chunk_by(|a, b| a.categories == b.categories || b.categories.is_empty()) {
        table(shared, composer)?;
    }

    let labels = chart.descendants("dLbl").map(|label| label.child("tx").child("rich"));
    // A field stands for a value that the table has.
    for label in labels.filter(|label| !label.find("fld").exists()) {
        composer.paragraph(&plain_text(label))?;
    }
    if space.child("userShapes").exists() {
        for body in
            Part::open(package, part)?.tree_of("chartUserShapes")?.root().descendants("txBody")
        {
            composer.paragraph(&plain_text(body))?;
        }
    }
    Ok(())
}

fn table(all: &[Series], composer: &mut Composer) -> Flow {
    composer.start_table()?;
    let mut row = |cells: &mut dyn Iterator<Item = Option<&String>>| {
        for cell in cells {
            composer.output().step()?;
            composer.start_cell(1)?;
            composer.plain(cell.map_or("", |cell| cell))?;
        }
        composer.end_row(1)
    };
    row(&mut [None].into_iter().chain(all.iter().map(|series| Some(&series.name))))?;
    let columns =
        || all.iter().take(1).map(|first| &first.categories).chain(all.iter().map(|s| &s.values));
    let mut indexes = BTreeMap::new();
    indexes.extend(columns().flat_map(Points::keys).map(|index| (*index, String::new())));
    for index in indexes.keys() {
        row(&mut columns().map(|column| column.get(index)))?;
    }
    composer.end_table()
}

/// A title or the name of a series: typed in, or taken from cells.
fn name(text: Element) -> String {
    match (text.child("rich"), Vec::from_iter(text.descendants("v").map(Element::text))) {
        (rich, _) if rich.exists() => plain_text(rich),
        (_, values) if values.is_empty() => reference(text).unwrap_or_default(),
        (_, values) => values.join(" "),
    }
}

/// The cells that values come from. Some programs save nothing else.
fn reference(source: Element) -> Option<String> {
    Some(source.find("f").text()).filter(|cells| !cells.is_empty()).map(|cells| format!("={cells}"))
}

fn points(source: Element, is_1904: bool) -> Points {
    let is_numeric = source.children().chain([source]).any(|child| child.name().starts_with("num"));
    let mut levels = Vec::from_iter(source.descendants("lvl"));
    if levels.is_empty() {
        levels.push(source);
    }
    let mut all = Points::new();
    // The innermost level comes first, and an outer label stands once for all that it covers.
    for level in levels.into_iter().take(8) {
        let code = level.get("formatCode").unwrap_or_else(|| level.find("formatCode").text());
        let (format, mut labels) = (Format::parse(&code), Points::new());
        for point in level.descendants("pt") {
            let text = point.child("v").or(point).text();
            let text = match text.trim().parse() {
                Ok(value) if is_numeric => format.show(value, is_1904),
                _ => text.into(),
            };
            labels.insert(point.number("idx").unwrap_or(labels.len()), text);
        }
        if all.is_empty() {
            all = labels;
            continue;
        }
        for (index, text) in &mut all {
            if let Some((_, outer)) = labels.range(..=index).next_back() {
                *text = format!("{} {text}", &outer[..outer.floor_char_boundary(200)]);
            }
        }
    }
    if all.is_empty() {
        all.extend(reference(source).map(|cells| (0, cells)));
    }
    all
}
