//! Real mouse and keyboard input.

use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

use super::BrowserError;
use super::tab::Tab;
use crate::policy::browser::InputPermit;

/// The most characters that one step types.
pub const LONGEST_TEXT: usize = 500;

/// Why a control cannot be worked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, thiserror::Error)]
#[serde(rename_all = "camelCase")]
pub enum Obstacle {
    /// No control has the ref.
    #[error("That ref is not on the current page.")]
    Gone,
    /// The page has disabled it.
    #[error("That is disabled.")]
    Disabled,
    /// Something lies over it.
    #[error("That is covered by something else, such as a dialog or a banner.")]
    Covered,
    /// It takes up no room at the moment.
    #[error("That is not visible at the moment.")]
    Hidden,
    /// It is a list that the browser draws itself.
    #[error("Use fill to choose one of its options.")]
    NeedsFill,
    /// It takes no typing.
    #[error("That ref is not a field that takes text. Click it instead.")]
    NotAField,
    /// The list lacks the option.
    #[error("No option has that text.")]
    NoSuchOption,
    /// The text is too long to type.
    #[error("At most {LONGEST_TEXT} characters can be typed.")]
    TooLong,
    /// The page's scripts hold the browser up.
    #[error("The page does not respond in the browser. request shows it without its scripts.")]
    Unresponsive,
}

/// What came of an input.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Worked {
    pub problem: Option<Obstacle>,
    /// A plain link that the click would have followed.
    pub link: Option<Url>,
}

/// How our script has made a control ready.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Prepared {
    problem: Option<Obstacle>,
    /// Where to press, within its frame.
    point: Option<Point>,
    /// The key that makes the choice.
    key: Option<String>,
    /// Whether the text is to be typed.
    types: bool,
}

#[derive(Clone, Copy, Deserialize)]
struct Point {
    x: f64,
    y: f64,
}

/// Moves the mouse to a control and clicks it.
pub(super) async fn click(tab: &Tab, frame: &str, reference: u64, _: &InputPermit) -> Result<Worked, BrowserError> {
    let prepared: Prepared = tab.run(frame, "aim", json!([reference])).await?;
    let Some(point) = prepared.point else { return Ok(Worked { problem: prepared.problem, link: None }) };
    let Some(point) = in_window(tab, frame, point).await? else {
        return Ok(Worked { problem: Some(Obstacle::Covered), ..finish(tab, frame).await? });
    };
    let press = |kind| json!({"type": kind, "x": point.x, "y": point.y, "button": "left", "clickCount": 1});
    let moved = json!({"type": "mouseMoved", "x": point.x, "y": point.y});
    send(tab, "Input.dispatchMouseEvent", [moved, press("mousePressed"), press("mouseReleased")]).await?;
    finish(tab, frame).await
}

/// Types into a field or chooses an option, and then presses Enter if asked to.
pub(super) async fn fill(
    tab: &Tab,
    frame: &str,
    reference: u64,
    text: &str,
    enter: bool,
    _: &InputPermit,
) -> Result<Worked, BrowserError> {
    let prepared: Prepared = tab.run(frame, "focus", json!([reference, text])).await?;
    if prepared.problem.is_some() {
        return Ok(Worked { problem: prepared.problem, link: None });
    }
    let mut keys: Vec<_> = prepared.key.iter().flat_map(|key| named_key(key)).collect();
    if prepared.types && text.is_empty() {
        keys.extend(named_key("Delete"));
    } else if prepared.types {
        keys.extend(text.chars().flat_map(letter_key));
    }
    if enter {
        keys.extend(named_key("Enter"));
    }
    send(tab, "Input.dispatchKeyEvent", keys).await?;
    finish(tab, frame).await
}

/// Moves the mouse and turns its wheel a little, for pages that wait for a sign of life.
pub(super) async fn stir(tab: &Tab) -> Result<(), BrowserError> {
    let moved = json!({"type": "mouseMoved", "x": 2, "y": 400});
    let wheel = json!({"type": "mouseWheel", "x": 2, "y": 400, "deltaX": 0, "deltaY": 1});
    send(tab, "Input.dispatchMouseEvent", [moved, wheel]).await
}

/// Chromium takes the events in the order sent.
async fn send(tab: &Tab, method: &str, events: impl IntoIterator<Item = Value>) -> Result<(), BrowserError> {
    let answers: Vec<_> = events.into_iter().map(|event| tab.cdp.request(method, event)).collect();
    tab.answer(try_join_all(answers)).await.map(drop)
}

async fn finish(tab: &Tab, frame: &str) -> Result<Worked, BrowserError> {
    // A navigation holds back every question to the page, and replaces the document that could answer.
    tokio::select! {
        biased;
        Ok(()) = tab.until(|state| state.navigating) => {
            Ok(Worked::default())
        }
        finished = tab.run(frame, "finish", json!([])) => match finished {
            Err(BrowserError::Protocol(_)) => Ok(Worked::default()),
            other => other,
        },
    }
}

/// A frame's point as the window's, unless something of the page around it lies there.
async fn in_window(tab: &Tab, frame: &str, point: Point) -> Result<Option<Point>, BrowserError> {
    if frame == tab.main_frame() {
        return Ok(Some(point));
    }
    let ask = |method, params| tab.answer(tab.cdp.request(method, params));
    let owner = ask("DOM.getFrameOwner", json!({"frameId": frame})).await?;
    let model = ask("DOM.getBoxModel", json!({"backendNodeId": owner["backendNodeId"]})).await?;
    let metrics = ask("Page.getLayoutMetrics", json!({})).await?;
    let number = |value: &Value| value.as_f64().unwrap_or_default();
    let corner = &model["model"]["content"];
    let point = Point { x: number(&corner[0]) + point.x, y: number(&corner[1]) + point.y };
    let scrolled = &metrics["cssLayoutViewport"];
    let in_document =
        json!({"x": (point.x + number(&scrolled["pageX"])) as i64, "y": (point.y + number(&scrolled["pageY"])) as i64});
    let hit = ask("DOM.getNodeForLocation", in_document).await?;
    Ok((hit["frameId"] == frame).then_some(point))
}

fn named_key(key: &str) -> [Value; 2] {
    match key {
        "Enter" => key_press(key, "\r", 13),
        "ArrowUp" => key_press(key, "", 38),
        "ArrowDown" => key_press(key, "", 40),
        _ => key_press("Delete", "", 46),
    }
}

/// A control character is typed as a space, since a line break or a tab would press a key that the policy has not seen.
fn letter_key(letter: char) -> [Value; 2] {
    let letter = if letter.is_control() { ' ' } else { letter };
    let is_on_a_key = letter.is_ascii_alphanumeric() || letter == ' ';
    let code = if is_on_a_key { letter.to_ascii_uppercase() as u32 } else { 0 };
    key_press(&letter.to_string(), &letter.to_string(), code)
}

fn key_press(key: &str, text: &str, code: u32) -> [Value; 2] {
    let down = if text.is_empty() { "rawKeyDown" } else { "keyDown" };
    let name = if key.chars().count() > 1 { key } else { "" };
    [
        json!({"type": down, "key": key, "code": name, "text": text, "windowsVirtualKeyCode": code}),
        json!({"type": "keyUp", "key": key, "code": name, "windowsVirtualKeyCode": code}),
    ]
}
