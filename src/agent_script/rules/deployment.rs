//! The bundle around the file, and what a service agent needs in order to run.

use std::path::Path;
use std::sync::LazyLock;

use quick_xml::events::Event;
use regex::Regex;

use crate::agent_script::bundle::Bundle;
use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::Script;
use crate::agent_script::position::Position;
use crate::agent_script::syntax::{Line, Node};

const SERVICE_VARIABLES: [(&str, &str); 3] = [
    ("EndUserId", "@MessagingSession.MessagingEndUserId"),
    ("RoutableId", "@MessagingSession.Id"),
    ("ContactId", "@MessagingEndUser.ContactId"),
];

/// A Salesforce user name has the form of an email address.
static USER_NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[\w.+'-]+@[\w-]+(\.[\w-]+)+$").expect("a valid pattern"));
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)placeholder|changeme|^your[._]|@(your[\w-]*|my(org|company|domain)|example|company|domain|test)\.")
        .expect("a valid pattern")
});

pub fn check(agent: &Script<'_>, bundle: &Bundle, faults: &mut Faults) {
    let config = agent.file.field("config").map_or(Position::START, |config| config.at);
    check_bundle(agent, bundle, config, faults);
    let in_access = agent.file.field("access").and_then(|access| access.field("default_agent_user"));
    let user = in_access.or(agent.config("default_agent_user")).and_then(|user| Some((user.at, user.quoted()?)));
    match user.filter(|(_, name)| !name.trim().is_empty()) {
        Some((at, _)) if agent.is_employee() => {
            faults.add(
                Rule::EmployeeUser,
                at,
                "an employee agent runs as the person using it; remove `default_agent_user`",
            );
        }
        Some((at, name)) if !USER_NAME.is_match(name) || PLACEHOLDER.is_match(name) => {
            faults.add(Rule::PlaceholderUser, at, format!("`{name}` looks like a placeholder, not a user in your org"));
        }
        None if agent.is_service() => {
            // The compiler asks for a user only when the type is stated.
            let kind = agent.config("agent_type").and_then(Node::quoted);
            let rule = if kind == Some("AgentforceServiceAgent") { Rule::AgentUserRequired } else { Rule::NoAgentUser };
            faults.add(rule, config, "a service agent needs a `default_agent_user` under `access`");
        }
        _ => {}
    }
    for (name, source) in SERVICE_VARIABLES.into_iter().filter(|_| agent.is_service()) {
        let declared = agent.variables.get(name).map(|variable| variable.node);
        if declared.and_then(|node| node.field("source")?.expr()).is_none_or(|given| given.source != source) {
            let at = declared.or(agent.file.field("variables")).map_or(config, |node| node.at);
            faults.add(
                Rule::MissingLink,
                at,
                format!("a service agent needs `{name}: linked string` with the source `{source}`"),
            );
        }
    }
    if agent.is_employee() {
        let connections = agent
            .file
            .children
            .iter()
            .filter(|block| matches!(block.line, Line::Field { key: "connection", name: Some("messaging"), .. }));
        let messaging = agent.lines.iter().filter(|scoped| {
            scoped.uses("escalate")
                || scoped.node.key() == Some("source")
                    && scoped.node.expr().is_some_and(|it| it.source.starts_with("@Messaging"))
        });
        for node in connections.chain(messaging.map(|scoped| scoped.node)) {
            faults.add(
                Rule::EmployeeMessaging,
                node.at,
                "this needs a messaging session, which an employee agent does not have",
            );
        }
    }
}

fn check_bundle(agent: &Script<'_>, bundle: &Bundle, config: Position, faults: &mut Faults) {
    let path = Path::new(&bundle.path);
    let name_of = |path: Option<&Path>| Some(path?.file_name()?.to_string_lossy().into_owned());
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut published = false;
    match bundle.metadata.as_ref().map(|xml| read_metadata(&encoding_rs::UTF_8.decode(xml).0)) {
        None => faults.add(Rule::NoMetadata, config, format!("there is no {stem}.bundle-meta.xml beside the file")),
        Some(Err(cause)) => faults.add(Rule::InvalidMetadata, config, format!("{stem}.bundle-meta.xml {cause}")),
        Some(Ok(has_target)) => published = has_target,
    }
    let declared = agent.config("developer_name").or(agent.config("agent_name"));
    let Some((node, name)) = declared.zip(declared.and_then(Node::quoted)) else { return };
    // A file that is in no bundle yet will give its name to one.
    let in_bundle =
        bundle.metadata.is_some() || name_of(path.ancestors().nth(2)).is_some_and(|it| it == "aiAuthoringBundles");
    let folder = name_of(path.parent()).filter(|_| in_bundle);
    for (part, found) in folder.iter().map(|folder| ("folder", folder.as_str())).chain([("file", &*stem)]) {
        let version = found.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
        if found != name && !(published && version.is_some_and(|it| it.trim_start_matches('v').parse::<u32>().is_ok()))
        {
            return faults.add(
                Rule::NameMismatch,
                node.at,
                format!("the agent is named `{name}`, but its {part} is named `{found}`"),
            );
        }
    }
}

/// Whether sound metadata has a `target`, as a published version's does.
fn read_metadata(xml: &str) -> Result<bool, String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut open = Vec::new();
    let mut is_agent = false;
    let mut has_target = false;
    loop {
        match reader.read_event().map_err(|error| format!("is not XML: {error}"))? {
            Event::Start(element) => open.push(element.local_name().as_ref().to_owned()),
            Event::End(_) => drop(open.pop()),
            Event::Text(text) if open.len() == 2 && open[0] == "AiAuthoringBundle" => {
                is_agent |= open[1] == "bundleType" && text.trim() == "AGENT";
                has_target |= open[1] == "target";
            }
            Event::Eof if !open.is_empty() => return Err("ends before its elements are closed".into()),
            Event::Eof if is_agent => return Ok(has_target),
            Event::Eof => return Err("needs `<bundleType>AGENT</bundleType>` inside `<AiAuthoringBundle>`".into()),
            _ => {}
        }
    }
}
