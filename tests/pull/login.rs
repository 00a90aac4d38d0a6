//! Credentials go to the registry and to its login, and nowhere else.

use super::*;

/// A registry that answers `challenge` to any request without `authorization`.
fn guarded(challenge: String, authorization: &'static str) -> Mock {
    Mock::start(move |request| match request.authorization.as_deref() {
        Some(given) if given == authorization => artifact(&manifest(PLUGIN), PLUGIN, request),
        _ => Response::empty(401, format!("WWW-Authenticate: {challenge}")),
    })
}

fn bearer(login: &Mock) -> String {
    format!("Bearer realm=\"http://{}/token\",service=\"a, b\"", login.address)
}

#[test]
fn a_password_is_sent_when_it_is_asked_for() {
    let mock = guarded("Basic realm=\"shop\"".into(), BASIC);
    assert_has(refusal(&mock, &[]), &["401", "--token-env"]);
    assert_has(refusal(&mock, &AS_ALINE[2..]), &["401", "--user"]);
    assert_has(refusal(&mock, &["--user", "zoe", "--token-env", "REGISTRY_TOKEN"]), &["401"]);
    assert_has(refusal(&mock, &["--token-env", TOKEN]), &["not set"]);
    pull(&Scratch::new(), &mock, &AS_ALINE).ok();
}

#[test]
fn a_token_comes_from_the_registrys_login_with_or_without_a_user() {
    let login = Mock::start(|_| Response::ok(r#"{"access_token": "s3cret-token"}"#));
    let mock = guarded(bearer(&login), "Bearer s3cret-token");
    for flags in [&[][..], &AS_ALINE, &AS_ALINE[2..]] {
        pull(&Scratch::new(), &mock, flags).ok();
    }
    let [anonymous, named] = &login.requests()[..] else { panic!("{:?}", login.requests()) };
    assert_eq!(named.target, "/token?service=a%2C+b&scope=repository%3Ateam%2Fshop%3Apull");
    assert_eq!((&anonymous.authorization, named.authorization.as_deref()), (&None, Some(BASIC)));
}

#[test]
fn the_store_of_a_blob_gets_no_credentials_and_cannot_ask_for_them() {
    let login = Mock::start(|_| Response::ok("{}"));
    let stores = [Mock::start(|_| Response::ok(PLUGIN)), guarded(bearer(&login), "none")];
    let [open, asking] = stores.each_ref().map(|store| {
        let location = format!("Location: http://{}/blob", store.address);
        Mock::start(move |request| match &request.authorization {
            None => Response::empty(401, "WWW-Authenticate: Basic"),
            Some(_) if request.target.contains("/blobs/") => Response::empty(307, &location),
            Some(_) => artifact(&manifest(PLUGIN), PLUGIN, request),
        })
    });
    pull(&Scratch::new(), &open, &AS_ALINE).ok();
    assert_has(refusal(&asking, &AS_ALINE), &["401"]);
    for store in stores {
        assert!(matches!(&store.requests()[..], [Request { authorization: None, .. }]));
    }
    assert!(login.requests().is_empty());
}

#[test]
fn nothing_is_sent_without_tls_unless_the_operator_says_so() {
    let (scratch, mock) = (Scratch::new(), serving(manifest(PLUGIN), PLUGIN));
    let mut command = pull_command(&scratch, &format!("{}/shop", mock.address));
    assert_has(Finished::of(command.args(AS_ALINE)).refused(), &["--plain-http"]);
    assert!(mock.requests().is_empty());
}
