//! A page as lines of text: the reader's lines for each frame, with the browser's own names and states on controls.

use std::collections::HashMap;
use std::ops::Range;

use chromiumoxide::cdp::browser_protocol::accessibility;
use chromiumoxide::cdp::js_protocol::runtime;
use futures::future::try_join_all;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};
use url::{Position, Url};

use super::BrowserError;
use super::cdp::text;
use super::tab::Tab;
use crate::limits::blocking;
use crate::record::Control;

const MOST_FRAMES: usize = 20;
/// A whole product card can be one control. Its line has all of its text, and its record only the start.
const LONGEST_NAME: usize = 300;
const LONGEST_LINK: usize = 150;
const LONGEST_FRAME_ADDRESS: usize = 100;
/// A property in the accessibility tree, a value of it, and the word that is shown for the two.
const STATES: [(&str, &str, &str); 9] = [
    ("checked", "true", "checked"),
    ("checked", "mixed", "mixed"),
    ("pressed", "true", "pressed"),
    ("selected", "true", "selected"),
    ("expanded", "true", "expanded"),
    ("expanded", "false", "collapsed"),
    ("invalid", "true", "invalid"),
    ("required", "true", "required"),
    ("disabled", "true", "disabled"),
];

/// What a tab shows.
pub struct Page {
    /// Its address, if that is on the web.
    pub url: Option<Url>,
    /// Its title, its text, and then the text of its frames.
    pub lines: Vec<Line>,
    /// A new document, and not a change to the last one.
    pub is_new: bool,
    /// It is a PDF, of which a browser shows no text.
    pub(super) is_pdf: bool,
}

/// One line of a page's text.
#[derive(Clone, Debug)]
pub struct Line {
    /// As a model is shown it.
    pub text: String,
    /// The control that the line shows.
    pub control: Option<Control>,
}

/// The refs that a session has given out, and the frames whose controls they are.
#[derive(Default)]
pub(super) struct Refs {
    given: u64,
    frames: Vec<(Range<u64>, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct FrameSnapshot {
    url: String,
    title: String,
    lines: Vec<ReaderLine>,
    /// The text of a document that is not HTML.
    source: Option<String>,
    is_pdf: bool,
    /// The controls whose text does not say all.
    asked: Vec<u64>,
    next_ref: u64,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ReaderLine {
    Text(String),
    Control(ReaderControl),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ReaderControl {
    r#ref: u64,
    role: String,
    text: String,
    fallback: String,
    link: String,
    states: Vec<String>,
    value: String,
    options: Vec<String>,
}

impl Page {
    /// All of its lines.
    pub fn text(&self) -> String {
        self.lines.iter().map(|line| &line.text).join("\n")
    }
}

impl Line {
    /// A line with no control.
    pub fn plain(text: String) -> Self {
        Self { text, control: None }
    }
}

impl Refs {
    pub fn frame_of(&self, reference: u64) -> Option<&str> {
        self.frames.iter().find(|(refs, _)| refs.contains(&reference)).map(|(_, frame)| frame.as_str())
    }
}

/// Reads the tab's page, followed by its frames.
pub(super) async fn read(tab: &Tab, refs: &mut Refs) -> Result<Page, BrowserError> {
    let (mut page, title) = match read_frame(tab, tab.main_frame(), refs).await {
        Err(error @ (BrowserError::Hung | BrowserError::Protocol(_))) => {
            tracing::debug!(%error, "a page cannot be read, so its scripts are stopped");
            tab.stop_scripts().await;
            read_frame(tab, tab.main_frame(), refs).await?
        }
        other => other?,
    };
    if !title.is_empty() {
        page.lines.insert(0, Line::plain(format!("[title] {title}")));
    }
    let frames: Vec<_> = tab.state().child_frames.iter().take(MOST_FRAMES).cloned().collect();
    for frame in frames {
        match read_frame(tab, &frame, refs).await {
            Ok((Page { lines, .. }, _)) if lines.is_empty() => {}
            Ok((Page { url, lines, .. }, _)) => {
                let address = url.as_ref().map_or("about:blank", |url| &url[..Position::AfterPath]);
                page.lines
                    .push(Line::plain(format!("[frame] → {}", &address[..address.len().min(LONGEST_FRAME_ADDRESS)])));
                page.lines.extend(lines);
            }
            Err(error @ BrowserError::Protocol(_)) => tracing::debug!(%error, "a frame went before it was read"),
            Err(BrowserError::Hung) => break,
            Err(error) => return Err(error),
        }
    }
    Ok(page)
}

/// A frame's page and its title.
async fn read_frame(tab: &Tab, frame: &str, refs: &mut Refs) -> Result<(Page, String), BrowserError> {
    let first_ref = refs.given + 1;
    let value: Value = tab.run(frame, "snapshot", json!([first_ref])).await?;
    let snapshot =
        blocking(move || serde_json::from_value::<FrameSnapshot>(value)).await.map_err(BrowserError::protocol)?;
    if snapshot.next_ref > first_ref {
        refs.frames.push((first_ref..snapshot.next_ref, frame.to_owned()));
        refs.given = snapshot.next_ref - 1;
    }
    let nodes = accessibility_nodes(tab, frame, &snapshot.asked).await?;
    Ok(blocking(move || snapshot.into_page(&nodes)).await)
}

/// Asking for the whole tree would take five times as long.
async fn accessibility_nodes(tab: &Tab, frame: &str, asked: &[u64]) -> Result<HashMap<u64, Value>, BrowserError> {
    if asked.is_empty() {
        return Ok(HashMap::new());
    }
    let list = tab.evaluate(frame, "inputsOf", json!([asked]), false).await?.object_id;
    let list = list.ok_or_else(|| BrowserError::protocol("the reader gave no controls"))?;
    // While it is enabled the tree is built once, and not for each question.
    tab.cdp.fire(accessibility::EnableParams::default());
    let _disable = scopeguard::guard((), |()| tab.cdp.fire(accessibility::DisableParams::default()));
    let elements = tab
        .ask(runtime::GetPropertiesParams { own_properties: Some(true), ..runtime::GetPropertiesParams::new(list) })
        .await?;
    let questions = elements.result.into_iter().filter_map(|property| {
        let reference = *asked.get(property.name.parse::<usize>().ok()?)?;
        let params = json!({"objectId": property.value?.object_id?, "fetchRelatives": false});
        Some(async move {
            let mut answer = tab.cdp.request("Accessibility.getPartialAXTree", params).await?;
            Ok((reference, answer["nodes"].get_mut(0).map(Value::take).unwrap_or_default()))
        })
    });
    Ok(tab.answer(try_join_all(questions)).await?.into_iter().collect())
}

impl FrameSnapshot {
    fn into_page(self, nodes: &HashMap<u64, Value>) -> (Page, String) {
        let url = Url::parse(&self.url).ok().filter(Url::has_host);
        let line = |line| match line {
            ReaderLine::Text(text) => Line::plain(text),
            ReaderLine::Control(read) => {
                let node = nodes.get(&read.r#ref).unwrap_or(&Value::Null);
                control_line(read.into_control(node), url.as_ref())
            }
        };
        let mut lines: Vec<_> = self.lines.into_iter().map(line).collect();
        if let Some(source) = self.source {
            lines.extend(crate::formats::compact_json(source).lines().map(|line| Line::plain(line.to_owned())));
        }
        (Page { url, lines, is_new: false, is_pdf: self.is_pdf }, self.title)
    }
}

impl ReaderControl {
    /// `node` is its node in the accessibility tree, or null.
    fn into_control(self, node: &Value) -> Control {
        let accessible = text(&node["name"]["value"]).split_whitespace().join(" ");
        let name = match (self.text.is_empty(), accessible.is_empty()) {
            (true, true) => self.fallback,
            (true, false) => accessible,
            (false, _) if adds_words(&accessible, &self.text) => format!("{} ({accessible})", self.text),
            (false, _) => self.text,
        };
        let properties = node["properties"].as_array().map_or(&[][..], Vec::as_slice);
        let has = |name: &str, value: &str| {
            let is_value =
                |held: &Value| *held == value || held.as_bool().is_some_and(|held| held.to_string() == value);
            properties.iter().any(|property| property["name"] == name && is_value(&property["value"]["value"]))
        };
        // Every list that is closed is collapsed.
        let worth_saying = |word: &&str| !(*word == "collapsed" && self.role == "select");
        let from_tree =
            STATES.iter().filter(|(name, value, _)| has(name, value)).map(|(.., word)| *word).filter(worth_saying);
        let states = self.states.into_iter().chain(from_tree.map(str::to_owned)).unique().collect();
        let value = match (self.role.as_str(), &node["value"]["value"]) {
            ("slider", Value::Number(number)) if self.value.is_empty() => number.to_string(),
            _ => self.value,
        };
        Control {
            reference: self.r#ref,
            role: self.role,
            name,
            states,
            value,
            options: self.options,
            link: self.link.parse().ok(),
        }
    }
}

/// Whether an accessible name says something that the visible text does not.
fn adds_words(accessible: &str, visible: &str) -> bool {
    let visible = visible.to_lowercase();
    accessible.to_lowercase().split(|letter: char| !letter.is_alphanumeric()).any(|word| !visible.contains(word))
}

fn control_line(mut control: Control, page: Option<&Url>) -> Line {
    let mark = [&control.role].into_iter().chain(&control.states).join(" ");
    let mut text = format!("[e{} {mark}] {}", control.reference, control.name).trim_end().to_owned();
    if !control.value.is_empty() {
        text += &format!(" = {}", control.value);
    }
    if !control.options.is_empty() {
        text += &format!(" ({})", control.options.join(" | "));
    }
    if let Some(link) = &control.link {
        let is_local = page.is_some_and(|page| page.origin() == link.origin());
        let address = if is_local { &link[Position::BeforePath..] } else { link.as_str() };
        if address.len() <= LONGEST_LINK {
            text += &format!(" → {address}");
        }
    }
    control.name.truncate(control.name.floor_char_boundary(LONGEST_NAME));
    Line { text, control: Some(control) }
}
