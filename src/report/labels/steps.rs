//! A session's steps in words.

use crate::record::{ShopperAction, StepResult};
use crate::verdict::{Step, StepKind};

impl Step {
    /// What the shopper did, such as `Clicked the link “Plans”`.
    pub(in crate::report) fn described(&self) -> String {
        match &self.kind {
            StepKind::Homepage => "Opened the homepage".to_owned(),
            StepKind::Verdict => "Gave its verdict".to_owned(),
            StepKind::Tool(action) => described(action).unwrap_or_else(|| self.action.clone()),
            StepKind::Other => self.action.clone(),
        }
    }

    /// What became of the action, unless it was simply carried out.
    pub(in crate::report) fn outcome(&self) -> Option<&'static str> {
        match self.result {
            StepResult::Done => None,
            StepResult::Refused => Some("Refused by asrs"),
            StepResult::Impossible => Some("Did not work"),
            StepResult::Ordered => Some("Placed the order"),
        }
    }
}

/// Nothing for a tool that is not known, or for arguments that it could not have taken.
fn described(action: &ShopperAction) -> Option<String> {
    let argument = |name: &str| action.arguments[name].as_str();
    let control = || match &action.target {
        Some(control) if control.name.is_empty() => format!("a {}", control.role),
        Some(control) => format!("the {} “{}”", control.role, control.name),
        None => "a control".to_owned(),
    };
    Some(match action.tool.as_str() {
        "open" => format!("Opened {}", argument("url")?),
        "click" => format!("Clicked {}", control()),
        "fill" if action.target.as_ref().is_some_and(|control| !control.options.is_empty()) => {
            format!("Chose “{}” for “{}”", argument("text")?, action.target.as_ref()?.name)
        }
        "fill" => format!("Entered “{}” in {}", argument("text")?, control()),
        "find" => format!("Searched the page for “{}”", argument("text")?),
        "more" => "Read further down".to_owned(),
        "request" => format!("Sent {} {}", argument("method").unwrap_or("GET"), argument("url")?),
        "tools" => "Listed the site's tools".to_owned(),
        "call" => format!("Called the site's tool {}", argument("name")?),
        _ => return None,
    })
}
