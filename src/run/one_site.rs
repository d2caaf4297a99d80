//! Scoring a site in one call.

use std::sync::Arc;

use super::{Options, RunError, Runner, Start};
use crate::judge::Report;
use crate::limits::blocking;
use crate::record::{NotASite, Site};
use crate::store::Store;
use crate::web::{NetworkError, Proxies, Web};

/// Why [`score_site`] gave no report. A site that does not answer is no error: its report has no score.
#[derive(Debug, thiserror::Error)]
pub enum ScoreError {
    /// The text is not a domain or URL.
    #[error(transparent)]
    Site(#[from] NotASite),
    /// This computer's proxy settings or certificates cannot be used.
    #[error(transparent)]
    Network(#[from] NetworkError),
    /// The run could not be finished.
    #[error(transparent)]
    Run(#[from] RunError),
}

/// Scores a domain or URL with the static checks and the built-in rubric, and keeps nothing on disk.
///
/// It needs a Tokio runtime, and follows `HTTPS_PROXY` and the like. For shoppers, lists or a history,
/// use a [`Runner`].
pub async fn score_site(site: &str) -> Result<Report, ScoreError> {
    let site: Site = site.parse()?;
    let web = blocking(|| Web::new(Proxies::from_environment()?, None)).await?;
    Ok(score_through(web, site).await?)
}

async fn score_through(web: Arc<Web>, site: Site) -> Result<Report, RunError> {
    let store = blocking(Store::temporary).await?;
    let runner = Runner::begin(store, web, Options::default(), vec![site.into()], Start::Alone, Arc::new(())).await?;
    let card = runner.reports(false)?.next().await?;
    Ok(card.expect("a run reports each of its entries").report)
}
