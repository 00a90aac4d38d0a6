//! What a native program would get for free.

use enclos_sdk::serde_json::json;
use enclos_sdk::{Result, arguments, context, database, tool};
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream, ToSocketAddrs, UdpSocket};
use std::sync::atomic::{AtomicU32, Ordering};

/// Report all that a tool with no needs can find out.
#[tool]
pub fn surroundings() -> Result<String> {
    let mut stdin = String::new();
    std::io::stdin().read_to_string(&mut stdin)?;
    Ok(json!({
        "environment": Vec::from_iter(std::env::vars()),
        "arguments": Vec::from_iter(std::env::args()),
        "stdin": stdin,
        "preopens": wasip2::filesystem::preopens::get_directories().len(),
        "mounts": context::mounts().len(),
        "home": context::home(),
        "databases": database::names(),
        "settings": context::settings::<enclos_sdk::serde_json::Value>()?,
    })
    .to_string())
}

#[arguments]
pub struct Connect {
    /// tcp, udp, listen or resolve.
    how: String,
    port: u16,
}

/// Use the network, on loopback.
#[tool]
pub fn connect(args: Connect) -> Result<()> {
    let address = ("127.0.0.1", args.port);
    match &*args.how {
        "tcp" => TcpStream::connect(address)?.write_all(b"hello")?,
        "udp" => drop(UdpSocket::bind("127.0.0.1:0")?.send_to(b"hello", address)?),
        "listen" => drop(TcpListener::bind("127.0.0.1:0")?),
        _ => drop(("localhost", args.port).to_socket_addrs()?),
    }
    Ok(())
}

/// Count the calls so far, and look in memory for what an earlier one left there.
#[tool]
pub fn remember() -> String {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    static SCRATCH: [AtomicU32; 1 << 20] = [const { AtomicU32::new(0) }; 1 << 20];
    let left =
        SCRATCH.iter().step_by(512).filter(|word| word.swap(1, Ordering::Relaxed) != 0).count();
    format!("{} earlier calls, {left} words left behind", CALLS.fetch_add(1, Ordering::Relaxed))
}

#[arguments]
pub struct Print {
    line: String,
    times: u32,
}

/// Print to stdout and stderr.
#[tool]
pub fn print(args: Print) -> &'static str {
    for _ in 0..args.times {
        println!("{}", args.line);
        eprintln!("{}", args.line);
    }
    "printed"
}
