//! What models have cost: the month's total, and the replies that estimates are made from.

use rusqlite::OptionalExtension;

use super::jobs::read_event;
use super::{Store, StoreError};
use crate::record::{Event, JobKey};

impl Store {
    /// Dollars that all runs have spent in this calendar month, in UTC. Calls that have not been
    /// answered count at their most, and pruning does not lower it.
    pub(crate) fn spent_this_month(&self) -> Result<f64, StoreError> {
        let month = jiff::Timestamp::now().strftime("%Y-%m").to_string();
        self.read(|connection| {
            let mut select = connection.prepare_cached("SELECT usd FROM monthly_spending WHERE month = ?")?;
            Ok(select.query_row([month], |row| row.get(0)).optional()?.unwrap_or(0.0))
        })
    }

    /// An even sample of a member's finished jobs in one run, each with only the events that tell its cost.
    pub(crate) fn sample_of_jobs(
        &self,
        run: &str,
        member: &str,
        limit: u32,
    ) -> Result<Vec<(JobKey, Vec<Event>)>, StoreError> {
        self.read(|connection| {
            let mut jobs = connection.prepare_cached(
                "SELECT jobs.id, key FROM entries JOIN jobs ON jobs.entry = entries.id
                 WHERE run = ? AND state = 'done' AND key ->> '$.member' = ?
                 ORDER BY (jobs.id * 2654435761) % 4294967296 LIMIT ?",
            )?;
            let mut events = connection.prepare_cached(
                "SELECT event, zstd FROM events LEFT JOIN bodies ON hash = body
                 WHERE job = ? AND event ->> '$.event' IN ('reply', 'reused') ORDER BY events.id",
            )?;
            let rows = jobs.query_and_then((run, member, limit), |job| {
                let key = serde_json::from_str(&job.get::<_, String>(1)?)?;
                let events = events.query_and_then([job.get::<_, i64>(0)?], read_event)?;
                Ok((key, events.collect::<Result<_, _>>()?))
            })?;
            rows.collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::super::EntryId;
    use super::*;
    use crate::record::{Job, JobState, Run, Site};

    fn paid(started_at: Timestamp, usd: f64) -> Job {
        let events = vec![Event::Reserved { usd: 8.0 }, Event::Settled { reserved: 8.0, usd }];
        Job { key: JobKey::Trust { member: "a".into() }, started_at, state: JobState::Done, events }
    }

    #[tokio::test]
    async fn the_months_total_counts_each_call_once_and_outlives_pruning() {
        let store = Store::temporary().unwrap();
        let now = Timestamp::now();
        let run = serde_json::json!({"id": "r", "started_at": now, "asrs_version": "", "rubric": ""});
        let run: Run = serde_json::from_value(run).unwrap();
        store.add_run(&run, None, vec!["shop.example".parse::<Site>().unwrap().into()]);
        // A fleet stores a site's recording again each time that it grows.
        for _ in 0..2 {
            let jobs = vec![paid(now, 1.5), paid(now, 0.25), paid(Timestamp::UNIX_EPOCH, 4.0)];
            store.put_jobs(&EntryId { run: run.id.clone(), position: 0 }, jobs);
        }
        store.commit().await.unwrap();
        assert_eq!(store.spent_this_month().unwrap(), 1.75);
        assert_eq!(store.prune(Timestamp::MAX).unwrap().runs, 1);
        assert_eq!(store.spent_this_month().unwrap(), 1.75);
    }
}
