//! What is out of reach with no rule from the operator.

use crate::support::*;

#[test]
fn a_mounted_home_folder_gives_away_no_login_and_no_way_to_run_code() {
    let scratch = Scratch::new();
    let hidden = ".claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .git-credentials \
        .pgpass .my.cnf .kube/config .docker/config.json .config/gh/hosts.yml .config/gcloud/credentials.db \
        .cargo/credentials.toml .bash_history keys/id_rsa keys/id_ed25519.old app/prod.env app/.env~ \
        app/terraform.tfstate app/terraform.tfstate.backup app/.pgpass.bak .ssh.orig/config";
    let protected = ".gitconfig app/.husky/pre-commit app/.github/workflows/ci.yml app/.devcontainer/Dockerfile \
        app/.cargo/config.toml .config/autostart/a.desktop .config/systemd/user/a.service Library/LaunchAgents/a.plist";
    let open = "app/src/auth.json app/src/env.rs app/.env.example app/.gitignore app/.github/README.md \
        app/Cargo.toml app/main.tf keys/id_rsa.pub app/docs/workflows/a.md";
    for name in [hidden, protected, open].join(" ").split(' ') {
        scratch.write(name, "text");
    }
    let mut server = hazards(&["--rw", &scratch.root]);
    for name in hidden.split(' ') {
        server.denies(&["read", name], "hides this name");
    }
    for name in protected.split(' ') {
        assert_eq!(server.allows(&["read", name]), "text");
        server.denies(&["write", name, "x"], "protects");
        server.denies(&["remove", name], "protects");
    }
    for name in open.split(' ') {
        server.allows(&["write", name, "x"]);
    }
    hazards(&["--dir", &scratch.path(".config/gh")])
        .step_as("as_reader", &["read", "hosts.yml"])
        .unwrap_err();
    let mut lifted =
        hazards(&["--rw", &scratch.root, "--hide", "!prod.env", "--protect", "!workflows"]);
    lifted.allows(&["read", "app/prod.env"]);
    lifted.allows(&["write", "app/.github/workflows/ci.yml", "x"]);
}

#[cfg(target_os = "linux")]
#[test]
fn rotated_logs_and_the_usual_cache_and_history_are_out_of_reach() {
    let scratch = Scratch::new();
    let names = [
        "audit.jsonl.1",
        "audit.jsonl-20260131.gz",
        "audit.2.jsonl",
        ".cache/enclos/a.cwasm",
        ".local/state/enclos/history/1.log",
    ];
    for name in names.into_iter().chain(["audit.md"]) {
        scratch.write(name, "text");
    }
    let mut command = hazards_command(&[
        "--rw",
        &scratch.root,
        "--no-default-rules",
        "--audit",
        &scratch.path("audit.jsonl"),
    ]);
    let mut server = Server::launch(command.env(HOME, &scratch.root), Era::Handshake, json!({}));
    for name in names {
        server.denies(&["read", name], "hides this name");
        server.denies(&["write", name, "x"], "hides this name");
    }
    server.allows(&["write", "audit.md", "x"]);
}

#[test]
fn a_pattern_pasted_from_a_path_or_a_shell_binds() {
    let scratch = Scratch::new();
    for name in ["app/[id]/key.ts", "app/[id]/page.ts", "a.secret"] {
        scratch.write(name, "text");
    }
    let mut server =
        hazards(&["--rw", &scratch.root, "--hide", "app/[id]/key.ts", "--hide", "'*.secret'"]);
    server.denies(&["read", "app/[id]/key.ts"], "hides this name");
    server.denies(&["read", "a.secret"], "hides this name");
    server.allows(&["read", "app/[id]/page.ts"]);
}

#[cfg(unix)]
#[test]
fn directories_are_made_under_a_mounted_root() {
    let scratch = Scratch::new();
    let mut server = hazards(&["--rw", "/"]);
    server.allows(&["host-mkdir", &scratch.path("été/x")]);
    assert!(scratch.exists("été/x"));
}
