//! The `mysql` client's `ssl-mode`. Every file is read once, at start-up.

use anyhow::{Context, Result, bail, ensure};
use mysql_async::{ClientIdentity, SslOpts};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Disabled,
    Preferred,
    Required,
    VerifyCa,
    VerifyIdentity,
}

impl Mode {
    /// Some hosts use PostgreSQL's words.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(match &text.to_lowercase().replace('-', "_")[..] {
            "disabled" | "disable" => Self::Disabled,
            "preferred" | "prefer" => Self::Preferred,
            "required" | "require" => Self::Required,
            "verify_ca" => Self::VerifyCa,
            "verify_identity" | "verify_full" => Self::VerifyIdentity,
            _ => bail!(
                "unknown mode `{text}`\n  \
                 help: use DISABLED, PREFERRED, REQUIRED, VERIFY_CA or VERIFY_IDENTITY"
            ),
        })
    }
}

#[derive(Clone, Default)]
pub struct Settings {
    pub mode: Option<Mode>,
    pub roots: Option<PathBuf>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Settings {
    /// An authority that is named is never ignored.
    pub fn mode(&self) -> Mode {
        match self.mode.unwrap_or(Mode::Preferred) {
            Mode::Preferred | Mode::Required if self.roots.is_some() => Mode::VerifyCa,
            mode => mode,
        }
    }

    pub fn driver_options(&self) -> Result<Option<SslOpts>> {
        let options = match (self.mode(), &self.roots) {
            (Mode::Disabled, _) => return Ok(None),
            (Mode::Preferred | Mode::Required, _) => {
                SslOpts::default().with_danger_accept_invalid_certs(true)
            }
            (mode, Some(file)) => {
                let roots = CertificateDer::pem_file_iter(file).and_then(Iterator::collect);
                let options = trusting(roots.with_context(|| cannot_read(file))?)?;
                if mode == Mode::VerifyCa { for_any_name(options) } else { options }
            }
            (Mode::VerifyIdentity, None) => {
                trusting(rustls_native_certs::load_native_certs().certs)?
            }
            // Anyone can get a certificate from a public authority, for a name of their own.
            (Mode::VerifyCa, None) => bail!(
                "this ssl-mode needs the certificate of the server's own authority\n  \
                 help: add ssl-ca=FILE, or use ssl-mode=VERIFY_IDENTITY"
            ),
        };
        let read = |file: &Path| std::fs::read(file).with_context(|| cannot_read(file));
        let identity = match (&self.certificate, &self.key) {
            (None, None) => None,
            (Some(certificate), Some(key)) => {
                Some(ClientIdentity::new(read(certificate)?.into(), read(key)?.into()))
            }
            _ => bail!(
                "`ssl-cert` and `ssl-key` must be given together\n  \
                 help: the certificate of the server's authority goes in `ssl-ca`"
            ),
        };
        Ok(Some(options.with_client_identity(identity)))
    }
}

fn trusting(mut roots: Vec<CertificateDer<'static>>) -> Result<SslOpts> {
    // The driver would fail on the first that it cannot use.
    roots.retain(|root| RootCertStore::empty().add(root.clone()).is_ok());
    ensure!(!roots.is_empty(), "no usable root certificate\n  help: add ssl-ca=FILE");
    let roots = roots.iter().map(|root| root.to_vec().into());
    Ok(SslOpts::default().with_disable_built_in_roots(true).with_root_certs(roots.collect()))
}

/// The driver forgives a wrong name if the error's text holds this word. rustls no longer writes it,
/// but it does quote the name that was asked for.
fn for_any_name(options: SslOpts) -> SslOpts {
    let options = options.with_danger_skip_domain_validation(true);
    options.with_danger_tls_hostname_override(Some("NotValidForName"))
}

fn cannot_read(file: &Path) -> String {
    format!("cannot read {}", file.display())
}
