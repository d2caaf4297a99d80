//! The audits that a site has had before, whose answers stand for as long as their claims do not change.

use super::jobs::events;
use super::{Store, StoreError};
use crate::record::{Event, PanelPlan, Role};

/// How many of a site's latest audits are read. Each repeats the earlier answers that it used.
const AUDITS_READ: u32 = 30;

impl Store {
    /// The events of the site's latest audits by the models that audit in `plan`, with its prompts. The newest is last.
    pub(crate) fn earlier_audits(&self, site: &str, plan: &PanelPlan) -> Result<Vec<Vec<Event>>, StoreError> {
        let models: Vec<_> = plan.with_role(Role::Auditor).map(|member| &member.model).collect();
        let sql = "SELECT jobs.id FROM entries JOIN jobs ON jobs.entry = entries.id JOIN runs ON runs.id = entries.run
            WHERE entries.name = ?1 AND jobs.key ->> 'job' = 'audit' AND runs.run ->> '$.panel.prompts' = ?2
            AND EXISTS (
                SELECT 1 FROM json_each(runs.run, '$.panel.members') AS member
                WHERE member.value ->> 'id' = jobs.key ->> 'member'
                AND member.value ->> 'model' IN (SELECT value FROM json_each(?3))
            ) ORDER BY jobs.id DESC LIMIT ?4";
        self.read(|connection| {
            let mut select = connection.prepare_cached(sql)?;
            let values = (site, &plan.prompts, serde_json::to_string(&models)?, AUDITS_READ);
            let rows = select.query_map(values, |row| row.get(0))?.collect::<Result<Vec<i64>, _>>()?;
            rows.into_iter().rev().map(|row| events(connection, row)).collect()
        })
    }
}
