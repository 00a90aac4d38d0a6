//! The default rules. They are patterns like the operator's, but of so few forms that they need no
//! compiling at start-up: a name, a name with one `*`, or `**/` and the end of a path.

use super::{copies, paths};
use std::sync::LazyLock;

/// Where common tools keep logins and keys. Copies of these files are hidden too.
#[rustfmt::skip]
pub const DEFAULT_HIDE: &[&str] = &[
    // Environment files
    ".env", ".env.*", "*.env", ".dev.vars", "!.env.example", "!example.env", "!sample.env",
    // Keys and password stores
    ".ssh", ".gnupg", "*.pem", "*.ppk", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx",
    "id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub", "ssh_host_*_key", "ca.key",
    "client.key", "master.key", "private.key", "server.key", "tls.key", ".htpasswd",
    ".password-store", ".vault-token", "**/sops/age", "**/share/keyrings", "**/share/kwalletd",
    "**/Library/Keychains", "**/Microsoft/Credentials", "**/Microsoft/Crypto", "**/Microsoft/Protect",
    "**/Microsoft/Vault", "NTUSER.DAT",
    // Agents
    ".credentials.json", ".claude.json", "claude_desktop_config.json", "**/.codex/auth.json",
    "oauth_creds.json",
    "mcp-oauth-tokens.json", ".mcp-auth", "**/.config/github-copilot", "**/.copilot/config.json",
    "**/cursor/auth.json", "**/.cursor/auth.json", "**/opencode/auth.json",
    "**/opencode/mcp-auth.json", "**/goose/secrets.yaml", "**/.cline/data/secrets.json",
    "state.vscdb", "**/huggingface/token", "**/huggingface/stored_tokens", "kaggle.json",
    // Version control
    ".git", ".git-credentials", "**/git/credentials", "**/gh/hosts.yml", "**/.config/hub",
    "**/GitHub CLI/hosts.yml", "**/Subversion/auth",
    "**/.config/glab-cli", "**/.subversion/auth", ".netrc", "_netrc", ".authinfo",
    // Databases
    ".pgpass", "pgpass.conf", ".pg_service.conf", ".my.cnf", ".mylogin.cnf", "**/.dbt/profiles.yml",
    ".snowsql", ".snowflake", ".databrickscfg",
    // Clouds and clusters
    ".aws", ".azure", ".oci", ".boto", ".s3cfg", ".passwd-s3fs", "**/.config/gcloud",
    "**/Roaming/gcloud",
    "application_default_credentials.json", "rclone.conf", "**/.config/doctl", "**/.fly/config.yml",
    "**/.wrangler/config", "**/netlify/config.json", "com.vercel.cli", ".kube", "kubeconfig",
    "*.kubeconfig", "**/.docker/config.json", ".dockercfg", "**/containers/auth.json", "*.tfstate",
    ".terraformrc", "credentials.tfrc.json", "**/.pulumi/credentials.json",
    // Package registries
    ".npmrc", ".pypirc", "**/pypoetry/auth.toml", "**/.cargo/credentials",
    "**/.cargo/credentials.toml", "**/.gem/credentials", "**/.m2/settings.xml",
    "**/.m2/settings-security.xml", "**/.gradle/gradle.properties", "**/composer/auth.json",
    "**/.composer/auth.json",
    // Browsers and mail
    ".mozilla", ".thunderbird", "**/.config/google-chrome", "**/.config/chromium",
    "**/.config/microsoft-edge", "BraveSoftware", "**/Application Support/Google/Chrome",
    "**/Application Support/Firefox", "**/Library/Cookies", "Login Data", "logins.json", "key4.db",
    "**/Chrome/User Data", "**/Edge/User Data", "**/Mozilla/Firefox", "**/Roaming/Thunderbird",
    // What was typed, passwords included
    ".*_history", "fish_history", "PSReadLine",
    // Other servers' code and copies of files
    "**/.cache/enclos", "**/.local/state/enclos", "**/AppData/Local/enclos", "**/Caches/enclos",
    "**/Application Support/enclos",
];

/// Files that decide what runs next, outside the sandbox.
#[rustfmt::skip]
pub const DEFAULT_PROTECT: &[&str] = &[
    // Agents and editors
    ".mcp.json", ".claude", ".claude.json", "claude_desktop_config.json", ".codex", ".gemini",
    ".qwen", ".copilot", ".cursor", ".windsurf", ".codeium", ".continue", ".roo", ".kiro",
    ".amazonq", ".opencode", "opencode.json", ".aider.conf.yml", "mcp_config.json",
    "cline_mcp_settings.json", ".vscode", "*.code-workspace", "**/.config/Code", ".idea", ".zed",
    "**/.config/zed", ".vim", ".vimrc", ".exrc", ".nvim.lua", "**/.config/nvim", ".emacs",
    ".emacs.d", ".dir-locals.el",
    // Shells
    ".profile", ".bashrc", ".bashrc.d", ".bash_profile", ".bash_login", ".bash_logout",
    ".bash_aliases", ".zshenv", ".zshrc", ".zprofile", ".zlogin", ".zlogout", ".oh-my-zsh",
    ".kshrc", ".cshrc", ".tcshrc", ".login", ".logout", "config.fish", "**/fish/conf.d",
    "**/fish/functions", "Microsoft.PowerShell_profile.ps1", ".envrc", ".direnv", ".mise.toml",
    "mise.toml", ".tmux.conf", "**/.local/bin",
    // Version control and its hooks
    ".gitconfig", "**/.config/git", ".hgrc", "**/.hg/hgrc", ".githooks", ".husky",
    ".pre-commit-config.yaml", "lefthook.yml", ".lefthook.yml",
    // Continuous integration and development containers
    "**/.github/workflows", "**/.github/actions", "**/.gitea/workflows", "**/.forgejo/workflows",
    ".gitlab-ci.yml", ".circleci", ".buildkite", ".travis.yml", ".drone.yml", "azure-pipelines.yml",
    "bitbucket-pipelines.yml", "Jenkinsfile", ".devcontainer", ".devcontainer.json", ".gitpod.yml",
    // Toolchains
    "**/.cargo/config.toml", "**/.cargo/config", "**/.cargo/bin", "**/.cargo/env", ".yarnrc",
    ".yarnrc.yml", ".pnpmfile.cjs", "pip.conf", "sitecustomize.py", "usercustomize.py", ".ipython",
    ".gdbinit", ".lldbinit", ".Rprofile", ".irbrc", ".psqlrc", ".sqliterc", ".curlrc", ".wgetrc",
    // What starts with a session
    "**/.config/autostart", "**/.config/systemd", "**/.config/environment.d",
    "**/.local/share/systemd", "**/.local/share/applications", ".xinitrc", ".xprofile", ".xsession",
    ".xsessionrc", ".pam_environment", "**/Library/LaunchAgents", "**/Library/LaunchDaemons",
    "**/Programs/Startup", "**/Documents/PowerShell", "**/Documents/WindowsPowerShell",
    "**/Roaming/Code", "**/Application Support/Code", "**/Microsoft/WindowsApps", "autorun.inf",
    "desktop.ini",
];

pub static HIDDEN: LazyLock<Defaults> = LazyLock::new(|| Defaults::new(DEFAULT_HIDE, true));
pub static PROTECTED: LazyLock<Defaults> = LazyLock::new(|| Defaults::new(DEFAULT_PROTECT, false));

#[derive(Default)]
pub struct Defaults {
    /// By the length of the last name. A search looks up every name, and hashing it takes longer.
    exact: Vec<Vec<Exact>>,
    wildcards: Vec<Wildcard>,
    /// By a name's first byte and by its last, a bit for each wildcard that may match.
    by_first_byte: Vec<u64>,
    by_last_byte: Vec<u64>,
    exceptions: Vec<Wildcard>,
    covers_copies: bool,
}

#[derive(Clone)]
struct Exact {
    /// A last name in lower case, after whatever its directory must end with.
    path: String,
    name_at: usize,
    pattern: &'static str,
}

/// What comes before a pattern's `*` and after it, if it has one.
struct Wildcard(&'static str, Option<&'static str>, &'static str);

impl Wildcard {
    fn new(pattern: &'static str) -> Self {
        pattern
            .split_once('*')
            .map_or(Self(pattern, None, pattern), |(start, end)| Self(start, Some(end), pattern))
    }

    fn matches(&self, name: &str) -> bool {
        name.strip_prefix(self.0)
            .is_some_and(|rest| self.1.map_or(rest.is_empty(), |end| rest.ends_with(end)))
    }
}

impl Defaults {
    fn new(patterns: &[&'static str], covers_copies: bool) -> Self {
        let mut defaults = Self { covers_copies, ..Self::default() };
        for pattern in patterns {
            let path = pattern.trim_start_matches("**");
            if let Some(exception) = pattern.strip_prefix('!') {
                defaults.exceptions.push(Wildcard::new(exception));
            } else if path.contains('*') {
                defaults.wildcards.push(Wildcard::new(pattern));
            } else {
                let path = path.to_ascii_lowercase();
                let name_at = path.rfind('/').map_or(0, |slash| slash + 1);
                let length = path.len() - name_at;
                defaults.exact.resize(defaults.exact.len().max(length + 1), Vec::new());
                defaults.exact[length].push(Exact { path, name_at, pattern });
            }
        }
        let by_byte = |required: fn(&Wildcard) -> Option<u8>| {
            let bits = |byte| {
                let admits = |wildcard| required(wildcard).is_none_or(|own| own == byte);
                defaults.wildcards.iter().rfold(0, |bits, one| bits << 1 | u64::from(admits(one)))
            };
            Vec::from_iter((0..=u8::MAX).map(bits))
        };
        let by_first_byte = by_byte(|wildcard| wildcard.0.bytes().next());
        let by_last_byte = by_byte(|wildcard| wildcard.1?.bytes().next_back());
        Self { by_first_byte, by_last_byte, ..defaults }
    }

    fn find_wildcard(&self, name: &str) -> Option<&Wildcard> {
        let (first, last) = name.bytes().next().zip(name.bytes().next_back())?;
        let mut bits = self.by_first_byte[first as usize] & self.by_last_byte[last as usize];
        while let Some(wildcard) = self.wildcards.get(bits.trailing_zeros() as usize) {
            if wildcard.matches(name) {
                return Some(wildcard);
            }
            bits &= bits - 1;
        }
        None
    }

    /// The pattern that matches the last name of `folded`. The path is absolute, so that
    /// `gh/hosts.yml` is hidden even when `gh` is what was mounted.
    pub fn find(&self, folded: &str) -> Option<&'static str> {
        let name = paths::last_name(folded);
        let directory = &folded[..folded.len() - name.len()];
        let find = |name: &str| {
            let exact = self.exact.get(name.len()).into_iter().flatten().find(|exact| {
                let (end, own_name) = exact.path.as_bytes().split_at(exact.name_at);
                own_name.first() == name.as_bytes().first()
                    && own_name == name.as_bytes()
                    && directory.as_bytes().ends_with(end)
            });
            let pattern =
                exact.map(|exact| exact.pattern).or_else(|| Some(self.find_wildcard(name)?.2))?;
            (!self.exceptions.iter().any(|exception| exception.matches(name))).then_some(pattern)
        };
        find(name).or_else(|| self.covers_copies.then(|| copies::find_original(name, find))?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn logins_and_their_copies_are_hidden() {
        let hidden = "/h/.claude/.credentials.json /h/.config/gh/hosts.yml /p/prod.env /p/.env~ /p/id_rsa_work \
            /p/a.tfstate.backup /h/.pgpass.bak /h/.ssh-old /p/#.env# /p/.prod.env.swp /p/key.pem.1.gz /h/.psql_history";
        for path in
            hidden.split_whitespace().chain(["/h/.codex/auth copy 2.json", "/p/kubeconfig (1)"])
        {
            assert!(HIDDEN.find(path).is_some(), "{path}");
        }
    }

    #[test]
    fn every_pattern_matches_its_own_example() {
        for (defaults, patterns) in [(&HIDDEN, DEFAULT_HIDE), (&PROTECTED, DEFAULT_PROTECT)] {
            for pattern in patterns.iter().filter(|pattern| !pattern.starts_with('!')) {
                let example = pattern.trim_start_matches("**/").replace('*', "é").to_lowercase();
                assert!(defaults.find(&format!("/p/{example}")).is_some(), "{pattern}");
            }
        }
    }

    #[test]
    fn ordinary_files_stay_open() {
        let ordinary = "/p/.env.example /p/example.env /p/id_rsa.pub /p/src/auth.json /p/high/hosts.yml \
            /p/environment.rs /p/.gitignore /p/.github/README.md /p/talk.key /p/config.toml /p/workflows /p/a-1.txt";
        for path in ordinary.split_whitespace() {
            assert_eq!((HIDDEN.find(path), PROTECTED.find(path)), (None, None), "{path}");
        }
        assert_eq!(PROTECTED.find("/p/.github/workflows"), Some("**/.github/workflows"));
        assert_eq!(PROTECTED.find("/p/jenkinsfile"), Some("Jenkinsfile"));
        assert_eq!(PROTECTED.find("/p/.bashrc.bak"), None);
    }
}
