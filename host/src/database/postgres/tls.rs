//! libpq's `sslmode`, on rustls. Every file is read once, at start-up.

use anyhow::{Context, Result, bail, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

impl Mode {
    pub fn parse(text: &str) -> Result<Self> {
        Ok(match text {
            "disable" => Self::Disable,
            "allow" => Self::Allow,
            "prefer" => Self::Prefer,
            "require" => Self::Require,
            "verify-ca" => Self::VerifyCa,
            "verify-full" => Self::VerifyFull,
            _ => bail!(
                "unknown sslmode `{text}`\n  \
                 help: use disable, allow, prefer, require, verify-ca or verify-full"
            ),
        })
    }

    /// The ways to connect, in the order in which they are tried.
    pub fn attempts(self) -> &'static [SslMode] {
        match self {
            Self::Disable => &[SslMode::Disable],
            Self::Allow => &[SslMode::Disable, SslMode::Require],
            Self::Prefer => &[SslMode::Prefer, SslMode::Disable],
            Self::Require | Self::VerifyCa | Self::VerifyFull => &[SslMode::Require],
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Roots {
    System,
    File(PathBuf),
}

#[derive(Clone, Default)]
pub struct Settings {
    pub mode: Option<Mode>,
    pub roots: Option<Roots>,
    pub certificate: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

impl Settings {
    pub fn mode(&self) -> Mode {
        let public = self.roots == Some(Roots::System);
        self.mode.unwrap_or(if public { Mode::VerifyFull } else { Mode::Prefer })
    }

    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[allow(
            deprecated,
            reason = "it has no post-quantum key exchange, but is far lighter to build"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            trusted: self.trusted()?,
            checks_name: self.mode() == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match (&self.certificate, &self.key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(key)) => {
                let key = PrivateKeyDer::from_pem_file(key)
                    .with_context(|| format!("cannot read a key from {}", key.display()))?;
                builder.with_client_auth_cert(read_certificates(certificate)?, key)?
            }
            _ => bail!("`sslcert` and `sslkey` must be given together"),
        };
        config.alpn_protocols = vec![b"postgresql".to_vec()];
        Ok(MakeRustlsConnect::new(config))
    }

    /// `None` if any certificate will do.
    fn trusted(&self) -> Result<Option<Trusted>> {
        let usual = std::env::home_dir().map(|home| home.join(".postgresql/root.crt"));
        let roots = self.roots.clone().or(usual.filter(|file| file.exists()).map(Roots::File));
        let certificates = match (self.mode(), roots) {
            (Mode::Disable, _) | (Mode::Allow | Mode::Prefer | Mode::Require, None) => {
                return Ok(None);
            }
            (_, Some(Roots::File(file))) => read_certificates(&file)?,
            (Mode::VerifyFull, _) => rustls_native_certs::load_native_certs().certs,
            // Anyone can get a certificate from a public authority, for a name of their own.
            _ => bail!(
                "this sslmode needs the certificate of the server's own authority\n  \
                 help: add sslrootcert=FILE, or use sslmode=verify-full"
            ),
        };
        let mut store = RootCertStore::empty();
        store.add_parsable_certificates(certificates.iter().cloned());
        ensure!(!store.is_empty(), "no usable root certificate\n  help: add sslrootcert=FILE");
        Ok(Some(Trusted { store, certificates }))
    }
}

fn read_certificates(file: &Path) -> Result<Vec<CertificateDer<'static>>> {
    CertificateDer::pem_file_iter(file)
        .and_then(Iterator::collect)
        .with_context(|| format!("cannot read certificates from {}", file.display()))
}

#[derive(Debug)]
struct Trusted {
    store: RootCertStore,
    certificates: Vec<CertificateDer<'static>>,
}

#[derive(Debug)]
struct Verifier {
    trusted: Option<Trusted>,
    checks_name: bool,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        presented: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        if let Some(Trusted { store, certificates }) = &self.trusted {
            let parsed = ParsedCertificate::try_from(presented)?;
            let all = self.algorithms.all;
            match verify_server_cert_signed_by_trust_anchor(&parsed, store, intermediates, now, all)
            {
                // A self-signed certificate that is its own root, which rustls takes for an
                // authority in the wrong place. Its dates have been checked by then.
                Err(rustls::Error::InvalidCertificate(CertificateError::Other(_)))
                    if certificates.contains(presented) => {}
                outcome => outcome?,
            }
            if self.checks_name {
                verify_server_name(&parsed, name)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<rustls::SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
