//! Publishing with `oras` and `minisign` to Debian's `docker-registry`, and pulling from it.

use super::*;
use crate::authors::guide::{self, Reader};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Stdio};
use std::time::Duration;

const CERTIFICATES: &str = "
    new='openssl req -x509 -days 2 -nodes -newkey rsa:2048'
    $new -keyout ca.key -out ca.crt -subj /CN=ca &&
    $new -keyout tls.key -out tls.crt -subj /CN=tls -CA ca.crt -CAkey ca.key \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1 &&
    openssl x509 -in ca.crt -outform der -out ca.der";

struct Registry {
    address: String,
    process: Child,
}

impl Registry {
    /// All that one `scratch` starts share their contents.
    fn start(scratch: &Scratch, has_tls: bool, auth: Value) -> Self {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({
            "version": "0.1",
            "storage": { "filesystem": { "rootdirectory": scratch.mkdir("storage") } },
            "http": { "addr": address },
        });
        if has_tls {
            config["http"]["tls"] = json!({ "certificate": "tls.crt", "key": "tls.key" });
        }
        if !auth.is_null() {
            config["auth"] = auth;
        }
        let mut command = Command::new("docker-registry");
        command.args(["serve", &scratch.write("registry.yml", config.to_string())]);
        command.current_dir(&scratch.root).stdout(Stdio::null()).stderr(Stdio::null());
        let process = command.spawn().expect("run: apt-get install docker-registry");
        let registry = Self { address, process };
        let is_up = || TcpStream::connect(&registry.address).is_ok();
        eventually(Duration::from_secs(30), "the registry listens", is_up);
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn shell(scratch: &Scratch, line: &str) {
    Finished::of(Command::new("sh").args(["-c", line]).current_dir(&scratch.root)).ok();
}

/// A JWT that lets its bearer pull the guide's plugin.
fn token(scratch: &Scratch) -> String {
    let header = json!({ "alg": "RS256", "x5c": [STANDARD.encode(scratch.bytes("ca.der"))] });
    let access = json!([{ "type": "repository", "name": "team/shop", "actions": ["pull"] }]);
    let claims = json!({ "iss": "login", "aud": "registry", "exp": u32::MAX, "access": access });
    let unsigned = [header, claims].map(|part| URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
    scratch.write("unsigned", &unsigned);
    shell(scratch, "openssl dgst -sha256 -sign ca.key -out signature unsigned");
    format!("{unsigned}.{}", URL_SAFE_NO_PAD.encode(scratch.bytes("signature")))
}

#[test]
#[ignore = "needs docker-registry, oras and minisign: run `just test-registry`"]
fn the_guide_then_a_token_then_a_tampered_blob() {
    let scratch = Scratch::new();
    shell(&scratch, CERTIFICATES);
    let open = Registry::start(&scratch, true, Value::Null);
    let mut reader = Reader::of(guide::REGISTRY);
    reader.scratch.write("work/shop.wasm", PLUGIN);
    reader.rewrite(|command| {
        let local = command.replace("registry.example.com", &open.address);
        format!(
            "export SSL_CERT_FILE='{}' NO_PROXY='*' no_proxy='*'; {local}",
            scratch.path("ca.crt")
        )
    });
    reader.finish();
    assert!(reader.scratch.bytes("work/pulled.wasm") == PLUGIN);

    let from = |registry: &Registry| {
        let mut command = pull_command(&scratch, &format!("{}/team/shop:0.1.0", registry.address));
        command.args(["--key", &reader.scratch.path("work/author.pub")]);
        command
    };
    assert_has(Finished::of(&mut from(&open)).refused(), &["certificate", "SSL_CERT_FILE"]);

    let granted = json!({ "token": token(&scratch) }).to_string();
    let login = Mock::start(move |request| match request.authorization.as_deref() {
        Some(BASIC) => Response::ok(granted.clone()),
        _ => Response::ok(r#"{"token": "anonymous"}"#),
    });
    let realm = format!("http://{}/token", login.address);
    let auth = json!({ "token": { "realm": realm, "service": "registry", "issuer": "login", "rootcertbundle": "ca.crt" } });

    let with_tls = Registry::start(&scratch, true, auth.clone());
    let mut command = from(&with_tls);
    let message = Finished::of(command.args(AS_ALINE).env("SSL_CERT_FILE", "ca.crt")).refused();
    assert_has(message, &["an address without TLS"]);
    assert!(login.requests().is_empty());

    let private = Registry::start(&scratch, false, auth);
    let pull = |flags: &[&str]| Finished::of(from(&private).arg("--plain-http").args(flags));
    assert_has(pull(&[]).refused(), &["401", "authentication required"]);
    pull(&AS_ALINE).ok();
    assert!(scratch.bytes("shop.wasm") == PLUGIN);

    let digits = digest(PLUGIN).replace("sha256:", "");
    let mut tampered = PLUGIN.to_vec();
    tampered[5000] ^= 1;
    let blob = format!("storage/docker/registry/v2/blobs/sha256/{}/{digits}/data", &digits[..2]);
    scratch.write(&blob, tampered);
    assert_has(pull(&[&AS_ALINE[..], &["--to", "shop.wasm"]].concat()).refused(), &["tampered"]);
    assert!(scratch.bytes("shop.wasm") == PLUGIN);
}
