use crate::support::*;
use std::process::Command;

#[test]
fn every_shell_gets_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        assert_has(run(&["completions", shell]).ok(), &["serve", "client-config", "deny-tools"]);
    }
}

#[cfg(unix)]
#[test]
fn bash_completes_a_flag_and_a_client() {
    let scratch = Scratch::new();
    let script = scratch.write("enclos.bash", run(&["completions", "bash"]).ok());
    let complete = |command: &str, typed: &str| {
        let press_tab = r#"source "$0"; COMP_WORDS=(enclos "$1" "$2"); COMP_CWORD=2
                           _enclos enclos "$2" "$1"; echo "${COMPREPLY[*]}""#;
        Finished::of(Command::new("bash").args(["-c", press_tab, &script, command, typed])).ok()
    };
    assert_eq!(complete("serve", "--allow"), "--allow-host --allow-origin\n");
    assert_eq!(complete("client-config", "claude"), "claude-desktop claude-code\n");
}

#[test]
fn an_unknown_shell_is_refused_with_the_known_ones() {
    assert_has(run(&["completions", "tcsh"]).refused(), &["tcsh", "bash", "zsh"]);
}
