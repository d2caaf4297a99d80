//! What must agree for two results to be comparable.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Allow, Entry, Member, Run};

/// How a result was measured. Two results are comparable when these are equal.
///
/// The number of trials, prices and the panel's name are left out, since they do not change what is measured.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Conditions {
    /// The rubric's version.
    pub rubric: String,
    /// The task that is scored. Null in a static run.
    pub task: Option<String>,
    /// The members that took part, in order of id. Empty in a static run.
    pub members: Vec<MemberModel>,
    /// A hash of the prompt templates. Null in a static run.
    pub prompts: Option<String>,
    /// The bounds of a shopper's session. Null in a static run.
    pub session: Option<SessionBounds>,
    /// How far the shoppers could go.
    pub allow: Allow,
}

/// A member, as far as it bears on what is measured.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct MemberModel {
    /// The member's id in the panel file.
    pub id: String,
    /// The provider's name for the model. Commands and the baseline have none.
    pub model: Option<String>,
    /// What it was asked to do, in alphabetical order.
    pub roles: Vec<String>,
    /// Its sampling and effort settings as JSON, if it has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub settings: Option<String>,
}

/// A session that reaches any of these is asked for its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SessionBounds {
    /// Tool calls.
    pub steps: u32,
    /// Tokens, over all its calls.
    pub tokens: u64,
    /// Seconds, without those spent waiting for a rate limit.
    pub seconds: u64,
}

impl Default for SessionBounds {
    fn default() -> Self {
        Self { steps: 20, tokens: 400_000, seconds: 600 }
    }
}

/// One way in which two results were measured differently.
#[derive(Clone, Debug, PartialEq)]
pub struct ConditionDifference {
    /// A plural noun, such as `prompts`.
    pub what: &'static str,
    /// Its value in the conditions that were asked.
    pub ours: String,
    /// Its value in the others.
    pub theirs: String,
}

impl Conditions {
    /// The conditions of one entry of a run, graded by the rubric of this version.
    pub(crate) fn of(run: &Run, entry: &Entry, rubric_version: &str) -> Self {
        let plan = run.panel.as_ref();
        Self {
            rubric: rubric_version.to_owned(),
            task: entry.tasks.first().cloned(),
            members: plan.iter().flat_map(|plan| &plan.members).map(MemberModel::from).sorted().collect(),
            prompts: plan.map(|plan| plan.prompts.clone()),
            session: plan.map(|plan| plan.session),
            allow: entry.allow.unwrap_or_default(),
        }
    }

    /// A short id that comparable results share.
    pub(crate) fn id(&self) -> String {
        let json = serde_json::to_vec(self).expect("conditions are plain data");
        blake3::hash(&json).to_hex()[..12].to_owned()
    }

    /// The model behind the member with this id.
    pub(crate) fn model_of(&self, member: &str) -> Option<&str> {
        self.members.iter().find(|it| it.id == member)?.model.as_deref()
    }

    /// What keeps two results from being comparable. Empty when they are.
    pub(crate) fn differences(&self, other: &Self) -> Vec<ConditionDifference> {
        let mut pairs = self.described().into_iter().zip(other.described()).collect_vec();
        // Between a static run and a panel run, all else follows from the mode.
        let is_same_mode = self.mode() == other.mode();
        pairs.truncate(if is_same_mode { usize::MAX } else { 2 });
        let differing = pairs.into_iter().filter(|(ours, theirs)| ours != theirs);
        differing.map(|((what, ours), (_, theirs))| ConditionDifference { what, ours, theirs }).collect()
    }

    fn mode(&self) -> &'static str {
        if self.members.is_empty() && self.prompts.is_none() { "no panel" } else { "with a panel" }
    }

    /// Each condition in words. The pattern has no `..`, so that a new field cannot be forgotten here.
    fn described(&self) -> Vec<(&'static str, String)> {
        let Self { rubric, task, members, prompts, session, allow } = self;
        let or_unknown = |value: Option<String>| value.unwrap_or_else(|| "not recorded".to_owned());
        let bounds = session.map(|it| format!("{} steps, {} tokens, {} seconds", it.steps, it.tokens, it.seconds));
        vec![
            ("rubrics", rubric.clone()),
            ("modes", self.mode().to_owned()),
            ("tasks", or_unknown(task.clone())),
            ("models", members.iter().join(", ")),
            ("prompts", or_unknown(prompts.clone())),
            ("session bounds", or_unknown(bounds)),
            ("--allow levels", allow.to_string()),
        ]
    }
}

impl From<&Member> for MemberModel {
    fn from(member: &Member) -> Self {
        let roles = member.roles.iter().map(ToString::to_string).sorted().dedup().collect();
        let settings = (!member.settings.is_empty()).then(|| serde_json::json!(member.settings).to_string());
        Self { id: member.id.clone(), model: member.model.clone(), roles, settings }
    }
}

impl std::fmt::Display for MemberModel {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}", self.id)?;
        if let Some(model) = &self.model {
            write!(out, " using {model}")?;
        }
        if let Some(settings) = &self.settings {
            write!(out, " with {settings}")?;
        }
        if !self.roles.is_empty() {
            write!(out, " as {}", self.roles.join(" and "))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn panel() -> Conditions {
        Conditions {
            rubric: "0.4".into(),
            task: Some("buy a mug".into()),
            members: vec![MemberModel {
                id: "a".into(),
                model: Some("small".into()),
                roles: vec!["shopper".into()],
                settings: None,
            }],
            prompts: Some("1234".into()),
            session: Some(SessionBounds::default()),
            allow: Allow::Read,
        }
    }

    #[test]
    fn each_difference_changes_the_id_and_is_named() {
        let changed = |change: fn(&mut Conditions)| {
            let mut other = panel();
            change(&mut other);
            assert_ne!(other.id(), panel().id());
            panel().differences(&other).iter().map(|difference| difference.what).join(", ")
        };
        assert_eq!(changed(|it| it.rubric = "0.5".into()), "rubrics");
        assert_eq!(changed(|it| it.task = Some("rent a van".into())), "tasks");
        assert_eq!(changed(|it| it.members[0].model = Some("large".into())), "models");
        assert_eq!(changed(|it| it.members[0].roles.push("trust".into())), "models");
        assert_eq!(changed(|it| it.members[0].settings = Some("{}".into())), "models");
        assert_eq!(changed(|it| it.prompts = Some("5678".into())), "prompts");
        assert_eq!(changed(|it| it.session = Some(SessionBounds { steps: 5, ..Default::default() })), "session bounds");
        assert_eq!(changed(|it| it.allow = Allow::Cart), "--allow levels");
        assert_eq!(changed(|it| *it = Conditions { rubric: "0.4".into(), ..Default::default() }), "modes");
        assert_eq!(panel().differences(&panel()), []);
    }
}
