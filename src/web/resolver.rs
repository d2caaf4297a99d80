//! The name lookups of the HTTP client, which pass through the address guard.

use super::guard::{self, Reach};
use crate::record::{Failure, FailureKind};

#[derive(Clone, Copy)]
pub(super) enum Resolver {
    OfSites(Reach),
    /// The user's proxy may be anywhere, and a failure to find it is ours.
    OfProxy,
}

impl reqwest::dns::Resolve for Resolver {
    fn resolve(&self, name: reqwest::dns::Name) -> reqwest::dns::Resolving {
        let resolver = *self;
        Box::pin(async move {
            let addresses = match resolver {
                Self::OfSites(reach) => guard::resolve(name.as_str(), 0, reach).await?,
                Self::OfProxy => guard::resolve(name.as_str(), 0, Reach::Named).await.map_err(|failure| {
                    Failure::new(FailureKind::Offline, format!("the proxy cannot be used: {failure}"))
                })?,
            };
            Ok(Box::new(addresses.into_iter()) as reqwest::dns::Addrs)
        })
    }
}
