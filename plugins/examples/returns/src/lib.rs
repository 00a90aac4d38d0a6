//! One tool that joins a database with a document: the demo shop's orders and its returns policy.

mod policy;

use enclos_sdk::{Context, Json, Result, arguments, data, database::Database, paths, tool};
use policy::Policy;

enclos_sdk::plugin! { tools: [check_return] }

const POLICY_FILE: &str = "politique-retours.md";

const ORDER: &str = "
    select produits.nom as product, categorie as category, statut as status,
           cast(julianday('now') - julianday(date_livraison) as integer) as days_since_delivery
    from commandes join produits on produits.id = produit_id
    where commandes.id = $1";

#[arguments]
struct CheckReturn {
    /// The order's number.
    order_id: u32,
}

#[data]
struct Order {
    product: String,
    category: String,
    status: String,
    days_since_delivery: Option<i64>,
}

#[data]
struct Verdict {
    returnable: bool,
    reason: String,
    /// The paragraph of the policy that decides it, if one does.
    clause: Option<String>,
    order: Order,
}

/// Say whether an order can be returned, and which rule of the shop's policy decides it.
#[tool(needs = "read, database")]
fn check_return(args: CheckReturn) -> Result<Json<Verdict>> {
    let order: Order = Database::open("shop")?
        .query_first(ORDER, &[args.order_id.into()])?
        .with_context(|| format!("there is no order {}", args.order_id))?;

    let path = paths::locate(POLICY_FILE)?;
    let unreadable = || format!("cannot use the policy in {path}");
    let text = std::fs::read_to_string(&path).with_context(unreadable)?;
    let policy = Policy::parse(&text).with_context(unreadable)?;

    Ok(Json(judge(order, &policy)))
}

fn judge(order: Order, policy: &Policy) -> Verdict {
    let Order { category, status, days_since_delivery, .. } = &order;
    let days_since_delivery = days_since_delivery.filter(|_| status == "livrée");

    let (returnable, reason, clause) = match (policy.exclusion(category), days_since_delivery) {
        (Some(clause), _) => (
            false,
            format!("Products of the category {category} are never taken back."),
            Some(clause),
        ),
        (None, None) => (
            false,
            format!("Only a delivered order can be returned, and this one is {status}."),
            None,
        ),
        (None, Some(days)) => {
            let reason = format!("It was delivered {days} days ago; the limit is {}.", policy.days);
            (days <= policy.days, reason, Some(policy.days_clause.as_str()))
        }
    };
    Verdict { returnable, reason, clause: clause.map(String::from), order }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_day_still_counts() {
        let policy = Policy::parse("Retour sous 14 jours.").unwrap();
        let delivered = |days| Order {
            product: "Lampe".into(),
            category: "luminaire".into(),
            status: "livrée".into(),
            days_since_delivery: Some(days),
        };
        assert!(judge(delivered(14), &policy).returnable);
        assert!(!judge(delivered(15), &policy).returnable);
    }
}
