//! SmartArt, as the nested list that its text pane shows.

use super::drawing::Canvas;
use crate::extract::composer::{BULLET, Composer};
use crate::extract::{Error, Flow};
use std::collections::BTreeMap;

pub fn read(canvas: &Canvas, part: Option<&str>, composer: &mut Composer) -> Flow {
    let part = part.ok_or_else(|| Error::damaged("its data is missing"))?;
    let model = canvas.part.package.tree(part)?;
    // The other points only say how these are drawn.
    let points =
        model.root().child("ptLst").all("pt").filter(|point| point.string("type") != "pres");
    let mut points = Vec::from_iter(points.map(Some));
    let mut by_id = BTreeMap::new();
    by_id
        .extend(points.iter().flatten().map(|point| point.string("modelId").into_owned()).zip(0..));

    let mut children = vec![BTreeMap::new(); points.len()];
    for (order, link) in model.root().child("cxnLst").all("cxn").enumerate() {
        let index = |name| by_id.get(&*link.string(name)).copied();
        if let ("" | "parOf", Some(parent), Some(child)) =
            (&*link.string("type"), index("srcId"), index("destId"))
        {
            // The text on the line to a box comes before it, and that on the next arrow after it.
            let steps = [index("parTransId"), Some(child), index("sibTransId")];
            let children: &mut BTreeMap<(usize, usize), _> = &mut children[parent];
            children.insert((link.number("srcOrd").unwrap_or(0), order), steps);
        }
    }

    composer.label("[Diagram]")?;
    let root = points.iter().flatten().position(|point| point.string("type") == "doc");
    // Whatever the root does not lead to comes last.
    let mut pending = Vec::from_iter((0..points.len()).rev().chain(root).map(|index| (index, 0)));
    while let Some((index, depth)) = pending.pop() {
        let Some(point) = points[index].take() else { continue };
        composer.item(depth, BULLET);
        for paragraph in point.child("t").all("p") {
            canvas.runs(paragraph, " ", composer)?;
            composer.space();
        }
        composer.end_item()?;
        let depth = depth + usize::from(Some(index) != root);
        let below = children[index].values().flatten().flatten();
        pending.extend(below.rev().map(|child| (*child, depth)));
    }
    Ok(())
}
