use enclos_sdk::database::Database;
use enclos_sdk::{Context, Json, Result, arguments, data, paths, tool};

enclos_sdk::plugin! { tools: [count_words, order_status] }

#[arguments]
struct CountWords {
    /// The file to read.
    path: String,
}

/// Count the words in a UTF-8 text file.
#[tool(needs = "read")]
fn count_words(args: CountWords) -> Result<String> {
    let path = paths::locate(&args.path)?;
    let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?;
    Ok(text.split_whitespace().count().to_string())
}

#[arguments]
struct OrderStatus {
    /// The order's number.
    id: i64,
}

#[data]
struct Order {
    status: String,
    total: f64,
}

/// Give the status and the total of one of the demo shop's orders.
#[tool(needs = "database")]
fn order_status(args: OrderStatus) -> Result<Json<Order>> {
    let sql = "select statut as status, total from commandes where id = $1";
    let order = Database::only()?.query_first(sql, &[args.id.into()])?;
    order.map(Json).with_context(|| format!("there is no order {}", args.id))
}

#[cfg(test)]
mod tests {
    use super::*;
    use enclos_sdk::testing::Host;

    #[test]
    fn counts_words() -> Result<()> {
        Host::new().mount(concat!(env!("CARGO_MANIFEST_DIR"), "/testdata"), false).install();
        assert_eq!(count_words(CountWords { path: "note.txt".into() })?, "3");
        Ok(())
    }

    #[test]
    fn finds_an_order() -> Result<()> {
        let row = || vec!["livrée".into(), 49.9.into()];
        Host::new().database("shop", move |_, _| (vec!["status", "total"], vec![row()])).install();
        let Json(order) = order_status(OrderStatus { id: 1 })?;
        assert_eq!((&*order.status, order.total), ("livrée", 49.9));
        Ok(())
    }
}
