//! All that advice may start from.

use itertools::Itertools;

use crate::checks::site;
use crate::config::Rubric;
use crate::facts::SiteFacts;
use crate::facts::profile::SiteProfile;
use crate::score::CheckResult;
use crate::verdict::{Session, Vote};

/// A subject's results, and what is known of how it is built.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    /// The subject as a user would name it on the command line.
    pub subject: &'a str,
    pub rubric: &'a Rubric,
    pub checks: &'a [CheckResult],
    pub sessions: &'a [Session],
    pub votes: &'a [Vote],
    /// Empty when there is no recording, as for an imported report.
    pub profile: &'a SiteProfile,
    /// What the static checks were given, if there is a recording.
    pub facts: Option<&'a SiteFacts>,
}

impl<'a> Situation<'a> {
    pub(super) fn check(&self, id: &str) -> Option<&'a CheckResult> {
        self.checks.iter().find(|check| check.check_id == id)
    }

    /// The check, if it lost points for something that should be mended.
    pub(super) fn defect(&self, id: &str) -> Option<&'a CheckResult> {
        self.check(id).filter(|check| check.is_defect())
    }

    pub(super) fn has_finding(&self, slug: &str) -> bool {
        self.checks.iter().any(|check| check.finding == slug)
    }

    /// The sessions that are evidence about the site.
    pub(super) fn counted_sessions(&self) -> impl Iterator<Item = &'a Session> {
        self.sessions.iter().filter(|session| session.attribution.counts())
    }

    /// The full address of one of the site's paths, for an example.
    pub(super) fn address(&self, path: &str) -> String {
        let origin = self.profile.home.as_ref().map(|home| home.origin().ascii_serialization());
        origin.unwrap_or_else(|| "https://YOUR_SITE".to_owned()) + path
    }

    /// The command that tests `checks` again.
    pub(super) fn verify_command(&self, checks: &[String]) -> String {
        let subject = shell_word(self.subject);
        let is_probed = |id: &String| site::CHECKS.iter().any(|check| check.id == id);
        if !self.checks.iter().any(|check| is_probed(&check.check_id))
            && self.sessions.is_empty()
            && self.votes.is_empty()
        {
            return format!("asrs agent {subject}");
        }
        // The probes cost nothing, so they alone are used when they can tell.
        let probed = checks.iter().filter(|id| is_probed(id)).join(",");
        if probed.is_empty() {
            format!("asrs score {subject} --behavioral --only {}", checks.join(","))
        } else {
            format!("asrs score {subject} --only {probed}")
        }
    }
}

/// `text` as one argument of a shell command.
fn shell_word(text: &str) -> String {
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "./:_-".contains(letter));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}
