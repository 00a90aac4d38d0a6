//! An HTTP server on loopback whose answers a test chooses.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Request {
    pub target: String,
    pub authorization: Option<String>,
}

pub struct Response {
    pub status: u16,
    /// One header's line.
    pub header: String,
    pub body: Vec<u8>,
}

impl Response {
    pub fn ok(body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::empty(200, "Server: mock") }
    }

    pub fn empty(status: u16, header: impl Into<String>) -> Self {
        Self { status, header: header.into(), body: Vec::new() }
    }
}

pub struct Mock {
    pub address: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Request) -> Response + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock =
            Self { address: listener.local_addr().unwrap().to_string(), seen: Arc::default() };
        let seen = mock.seen.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let response = read_request(&stream).map(|request| {
                    seen.lock().unwrap().push(request.clone());
                    answer(&request)
                });
                let Response { status, header, body } =
                    response.unwrap_or(Response::empty(400, "Server: mock"));
                let head = format!(
                    "HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                    body.len()
                );
                let _ = stream.write_all(&[head.as_bytes(), &body].concat());
            }
        });
        mock
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}

/// `None` for anything but a GET, such as the start of TLS.
fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    reader.fill_buf().ok().filter(|start| start.starts_with(b"G"))?;
    let mut lines = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let target = lines.next()?.split(' ').nth(1)?.into();
    let headers = Vec::from_iter(lines);
    let mut headers = headers.iter().filter_map(|line| line.split_once(": "));
    let authorization = headers.find(|(name, _)| name.eq_ignore_ascii_case("authorization"));
    Some(Request { target, authorization: authorization.map(|(_, value)| value.into()) })
}
