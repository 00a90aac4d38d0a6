//! A client that can be asked, in either era and on either transport.

use crate::http::wire::{Request, Response, Site};
use crate::support::*;

#[derive(Debug, Clone, Copy)]
pub struct Way {
    pub era: Era,
    pub is_http: bool,
}

pub const EVERY_WAY: [Way; 4] = [
    Way { era: Era::Handshake, is_http: false },
    Way { era: Era::Stateless, is_http: false },
    Way { era: Era::Handshake, is_http: true },
    Way { era: Era::Stateless, is_http: true },
];

pub enum Client {
    Stdio(Server),
    Http { site: Site, session: Option<String>, capabilities: Value, last_id: u64 },
}

/// One request, and the last that the server said about it.
pub struct Exchange {
    method: &'static str,
    params: Value,
    id: u64,
    stream: Option<Response>,
    pub last: Value,
}

pub fn forms() -> Value {
    json!({ "elicitation": {} })
}

pub fn accept(content: Value) -> Value {
    json!({ "action": "accept", "content": content })
}

impl Client {
    pub fn start(way: Way, args: &[&str], capabilities: Value) -> Self {
        let mut command = enclos(&["serve"]);
        command.args(args);
        if !way.is_http {
            return Self::Stdio(Server::launch(&mut command, way.era, capabilities));
        }
        let site = Site::launch(command.args(["--http", "127.0.0.1:0"]));
        let opening = || site.open(&Request::initialize_as("2025-11-25", capabilities.clone()));
        let session = (way.era == Era::Handshake).then(opening);
        Self::Http { site, session, capabilities, last_id: 1 }
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Exchange {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// Returns at the first question, or at the result.
    pub fn request(&mut self, method: &'static str, params: Value) -> Exchange {
        let (id, stream) = match self {
            Self::Stdio(server) => (server.send(method, params.clone()), None),
            Self::Http { site, session, capabilities, last_id } => {
                *last_id += 1;
                let request = match session {
                    Some(session) => Request::in_session(
                        session,
                        json!({ "id": last_id, "method": method, "params": params }),
                    ),
                    None => Request::stateless_as(method, params.clone(), capabilities.clone()),
                };
                (*last_id, Some(site.send(&request)))
            }
        };
        let mut exchange = Exchange { method, params, id, stream, last: Value::Null };
        self.listen(&mut exchange);
        exchange
    }

    /// Answers what is being asked, and returns at the next question or at the result.
    #[track_caller]
    pub fn answer_with(
        &mut self,
        mut exchange: Exchange,
        answer: impl Fn(&Value) -> Value,
    ) -> Exchange {
        let question = exchange.question();
        if exchange.last.get("method").is_none() {
            return self.request(exchange.method, exchange.retry(answer));
        }
        let response = json!({ "id": question["id"], "result": answer(&question) });
        match self {
            Self::Stdio(server) => server.write_message(response),
            Self::Http { site, session, .. } => {
                let request = Request::in_session(session.as_ref().unwrap(), response);
                assert_eq!(site.send(&request).status, 202);
            }
        }
        self.listen(&mut exchange);
        exchange
    }

    #[track_caller]
    pub fn answer(&mut self, exchange: Exchange, answer: Value) -> Exchange {
        self.answer_with(exchange, |_| answer.clone())
    }

    fn listen(&mut self, exchange: &mut Exchange) {
        exchange.last = match (self, &mut exchange.stream) {
            (Self::Stdio(server), _) => server.message(|sent| {
                sent["id"] == exchange.id || (sent["id"].is_number() && sent["method"].is_string())
            }),
            (_, stream) => {
                let mut messages = std::iter::from_fn(|| stream.as_mut()?.message());
                messages.find(|sent| sent.get("id").is_some()).unwrap()
            }
        };
    }
}

impl Exchange {
    pub fn is_asking(&self) -> bool {
        self.last.get("method").is_some() || self.last["result"]["resultType"] == "input_required"
    }

    /// The first of those that await an answer.
    #[track_caller]
    pub fn question(&self) -> Value {
        assert!(self.is_asking(), "nothing was asked: {}", self.last);
        let requests = self.last["result"]["inputRequests"].as_object();
        requests.map_or(&self.last, |requests| requests.values().next().unwrap()).clone()
    }

    #[track_caller]
    pub fn message(&self) -> String {
        with_portable_paths(self.question()["params"]["message"].as_str().unwrap())
    }

    /// Under 2026-07-28, the parameters that carry the answers.
    #[track_caller]
    pub fn retry(&self, answer: impl Fn(&Value) -> Value) -> Value {
        retry(&self.params, &self.last["result"], answer)
    }

    #[track_caller]
    pub fn reply(&self) -> Reply {
        assert!(self.last["result"]["content"].is_array(), "not a tool's result: {}", self.last);
        Reply(self.last["result"].clone())
    }
}

#[track_caller]
pub fn retry(params: &Value, asked: &Value, answer: impl Fn(&Value) -> Value) -> Value {
    let requests = asked["inputRequests"].as_object().unwrap_or_else(|| panic!("{asked}"));
    let mut params = params.clone();
    params["inputResponses"] = requests.iter().map(|(key, asked)| (key, answer(asked))).collect();
    params["requestState"] = asked["requestState"].clone();
    params
}
