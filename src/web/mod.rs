//! The way out to sites: guarded, gated, bounded and recorded.

mod body;
mod client;
mod cookies;
mod failure;
pub(crate) mod guard;
mod proxy;
mod resolver;

use std::sync::{Arc, OnceLock};

pub(crate) use client::{Contact, SiteClient};
pub(crate) use failure::is_shortage;
pub(crate) use failure::{classify, proxys_own_answer};
use parking_lot::Mutex;
pub use proxy::Proxies;
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::{default_provider, kx_group};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::time::Instant;
use url::Url;

use crate::limits::{HostGates, MemoryBudget, machine, retry_after};
use crate::record::{Headers, Site};
use crate::store::JobLog;

/// The most bytes of the probes' pages that are held at once. Parsed, they take up to four times as much.
const PAGE_BYTES: u64 = 128 << 20;

/// A network setting that cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum NetworkError {
    /// The named option or variable does not hold a proxy's address.
    #[error("{0} is not an HTTP proxy. Write it as http://host:port or https://host:port; SOCKS is not supported")]
    Proxy(String),
    /// The extra authority's file holds no certificate.
    #[error("--ca-cert has no usable certificate. Give a PEM file, which has a line -----BEGIN CERTIFICATE-----")]
    Authority,
    /// The system trusts no authority.
    #[error("this computer has no root certificates, so no site could be trusted. Install the ca-certificates package")]
    NoRoots,
    /// The TLS library refused its settings.
    #[error("TLS cannot be set up")]
    Tls(#[from] rustls::Error),
}

/// How all site traffic leaves this computer, for probes and browser alike.
pub struct Web {
    /// The user's proxies.
    pub(crate) proxies: Proxies,
    /// The authorities and protocols of every connection.
    pub(crate) tls: Arc<rustls::ClientConfig>,
    /// Whether `tls` trusts an authority that the browser does not know.
    pub(crate) has_own_authority: bool,
    agent_profile: OnceLock<Url>,
    hosts: HostGates,
    pages: MemoryBudget,
    /// When any site last answered.
    heard_at: Mutex<Option<Instant>>,
}

impl Web {
    /// `authority` is PEM, trusted beside the system's roots.
    pub fn new(proxies: Proxies, authority: Option<&[u8]>) -> Result<Arc<Self>, NetworkError> {
        let mut roots = rustls::RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        if let Some(pem) = authority {
            let (added, _) = roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
            if added == 0 {
                return Err(NetworkError::Authority);
            }
        }
        if roots.is_empty() {
            return Err(NetworkError::NoRoots);
        }
        Self::trusting(roots, proxies, authority.is_some())
    }

    /// For a run that visits no site, and so needs neither certificates nor a proxy.
    pub(crate) fn unused() -> Result<Arc<Self>, NetworkError> {
        Self::trusting(rustls::RootCertStore::empty(), Proxies::none(), false)
    }

    fn trusting(
        roots: rustls::RootCertStore,
        proxies: Proxies,
        has_own_authority: bool,
    ) -> Result<Arc<Self>, NetworkError> {
        // A browser's order. The default puts P-384 second, which costs a tenth of a site's processor time.
        let kx_groups = vec![kx_group::X25519MLKEM768, kx_group::X25519, kx_group::SECP256R1, kx_group::SECP384R1];
        let provider = Arc::new(CryptoProvider { kx_groups, ..default_provider() });
        let builder = rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
        let mut tls = builder.with_root_certificates(roots).with_no_client_auth();
        tls.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
        let page_bytes = machine::free_memory().map_or(PAGE_BYTES, |free| PAGE_BYTES.min(free / 12));
        Ok(Arc::new(Self {
            proxies,
            tls: Arc::new(tls),
            has_own_authority,
            agent_profile: OnceLock::new(),
            hosts: HostGates::default(),
            pages: MemoryBudget::new(page_bytes as usize),
            heard_at: Mutex::default(),
        }))
    }

    /// Names the agent profile for UCP calls, in place of the sample. It has no effect after the first call.
    pub(crate) fn use_agent_profile(&self, url: Url) {
        self.agent_profile.get_or_init(|| url);
    }

    /// Waits for one of the few turns that a host gives all of our requests.
    pub(crate) async fn turn_at(&self, url: &Url) -> tokio::sync::OwnedSemaphorePermit {
        self.hosts.enter(url).await
    }

    /// Waits until the host's pace lets a request leave, and gives that time. Every request waits here last.
    pub(crate) async fn pace(&self, url: &Url) -> Instant {
        self.hosts.pace(url).await
    }

    /// Learns the host's pace from an answer, and says whether it is a 429 that is worth asking again.
    pub(crate) fn observe(&self, url: &Url, sent_at: Instant, status: u16, headers: &Headers) -> bool {
        if status == 429 {
            return self.hosts.refused(url, sent_at, retry_after(headers));
        }
        self.hosts.served(url);
        false
    }

    /// Whether any site has answered one of our clients since then, which shows that our network is up.
    pub(crate) fn has_heard_since(&self, then: Instant) -> bool {
        self.heard_at.lock().is_some_and(|at| at >= then)
    }

    /// Makes requests on behalf of one job about `site`. Its connections close with it.
    pub(crate) fn client(self: &Arc<Self>, site: &Site, log: JobLog) -> SiteClient {
        SiteClient::new(self.clone(), site.clone(), log)
    }
}

/// A response's headers as they are recorded.
pub(crate) fn recorded_headers(headers: &http::HeaderMap) -> Headers {
    headers.iter().map(|(name, value)| (name, String::from_utf8_lossy(value.as_bytes()))).collect()
}
