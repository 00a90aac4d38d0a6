//! The `Accept` header. MCP has clients list both of its forms, but many list one, or none.

use http::{HeaderMap, header};

/// How a request is answered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Events,
    /// The result alone: no progress, log or question can come before it.
    Json,
}

/// `None` if the client takes no form that would do.
pub fn choose(headers: &HeaderMap, needs_stream: bool) -> Option<Format> {
    let values = headers.get_all(header::ACCEPT).iter().filter_map(|value| value.to_str().ok());
    let ranges = values.flat_map(|value| value.split(',')).filter(|range| !range.trim().is_empty());
    let ranges = Vec::from_iter(ranges.map(read_range));
    // The most specific range that matches decides.
    let verdict = |names: &[&str]| {
        let find = |name: &&str| ranges.iter().find(|(range, _)| range.eq_ignore_ascii_case(name));
        names.iter().find_map(find).map(|(_, is_accepted)| *is_accepted)
    };
    let takes = |names: &[&str]| verdict(names).unwrap_or(ranges.is_empty());

    let names_events = verdict(&["text/event-stream"]) == Some(true);
    if !names_events && !needs_stream && takes(&["application/json", "application/*", "*/*"]) {
        return Some(Format::Json);
    }
    takes(&["text/event-stream", "text/*", "*/*"]).then_some(Format::Events)
}

/// A media range, and whether its weight is above zero.
fn read_range(range: &str) -> (&str, bool) {
    let mut parts = range.split(';').map(str::trim);
    let name = parts.next().unwrap_or_default();
    let weight = parts.find_map(|part| part.strip_prefix(['q', 'Q'])?.strip_prefix('='));
    (name, weight.and_then(|weight| weight.parse().ok()) != Some(0.0_f32))
}

#[cfg(test)]
mod tests {
    use super::{Format::*, *};

    #[test]
    fn a_stream_goes_to_a_client_that_names_it_or_takes_nothing_else() {
        for (accept, for_a_call, for_a_stream) in [
            ("application/json, text/event-stream", Some(Events), Some(Events)),
            ("Text/Event-Stream;q=0.5", Some(Events), Some(Events)),
            ("application/json; charset=utf-8", Some(Json), None),
            ("application/json, text/plain, */*", Some(Json), Some(Events)),
            ("", Some(Json), Some(Events)),
            ("*/*, text/event-stream;q=0", Some(Json), None),
            ("*/*, application/json; q=0.0", Some(Events), Some(Events)),
            ("text/html", None, None),
        ] {
            let headers = HeaderMap::from_iter([(header::ACCEPT, accept.parse().unwrap())]);
            let chosen = (choose(&headers, false), choose(&headers, true));
            assert_eq!(chosen, (for_a_call, for_a_stream), "{accept}");
        }
    }
}
