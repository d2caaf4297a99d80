//! One agent's jobs: reading its files, then each member's review.

use std::path::PathBuf;

use futures::future::try_join_all;

use super::{RunError, Runner, blocking};
use crate::agent_script::gather::{self, Brief};
use crate::gather::conclude;
use crate::record::JobKey;
use crate::store::EntryId;

impl Runner {
    pub(super) async fn gather_agent(&self, place: &EntryId, script: PathBuf) -> Result<(), RunError> {
        let asked = self.crew.is_some().then(|| self.rubric.clone());
        let (source, brief) = blocking(move || {
            let source = gather::read(&script);
            let brief = asked.and_then(|rubric| Brief::new(&source, &rubric));
            (source, brief)
        })
        .await;
        self.store.put_jobs(place, vec![source]);
        self.store.commit().await?;
        let Some((crew, brief)) = self.crew.as_ref().zip(brief.as_ref()) else { return Ok(()) };
        let reviews = crew.seats.iter().map(|seat| async move {
            let _turn = crew.turn(seat).await;
            let log = self.store.begin(place, JobKey::Review { member: seat.member().id.clone() });
            conclude(&log, &brief.put_to(seat, &crew.options.prompts, &log).await).await
        });
        try_join_all(reviews).await?;
        Ok(())
    }
}
