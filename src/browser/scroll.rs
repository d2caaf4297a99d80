//! Scrolls through a page, so that what loads late is read too.

use std::collections::HashSet;

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::json;

use super::page::{self, Line, Page, Refs};
use super::tab::Tab;
use super::{BrowserError, input};

const MOST_SCROLLS: usize = 60;
/// A page that changes all the time is waited for and read only so often.
const MOST_READINGS: usize = 24;
const MOST_WAITS: usize = 4;

#[derive(Deserialize)]
struct Scrolled {
    moved: bool,
    changed: bool,
}

/// Scrolls until the page is `enough`, and otherwise to the end and back. Lines that a list showed only while they
/// were scrolled past are kept at the end.
pub(super) async fn read_through(
    tab: &Tab,
    refs: &mut Refs,
    enough: &(impl Fn(&Page) -> bool + Sync),
) -> Result<Page, BrowserError> {
    let frame = tab.main_frame();
    let mut passed = IndexSet::new();
    let mut readings = 0;
    let mut waits = 0;
    let before = page::read(tab, refs).await?;
    if enough(&before) || tab.state().is_spent {
        return Ok(before);
    }
    tab.run::<()>(frame, "beginScrolling", json!([])).await?;
    input::stir(tab).await?;
    for _ in 0..MOST_SCROLLS {
        let Scrolled { moved, changed } = tab.run(frame, "scrollOn", json!([])).await?;
        let is_fetching = !tab.state().is_quiet();
        if is_fetching && waits < MOST_WAITS {
            waits += 1;
            tab.finish_requests().await?;
        }
        if (changed || is_fetching) && readings < MOST_READINGS {
            readings += 1;
            let page = page::read(tab, refs).await?;
            if enough(&page) {
                tab.run::<()>(frame, "endScrolling", json!([false])).await?;
                return Ok(page);
            }
            passed.extend(page.lines.into_iter().map(without_control));
        }
        if !moved {
            break;
        }
    }
    tab.run::<()>(frame, "endScrolling", json!([true])).await?;
    tab.settle().await?;
    let mut page = page::read(tab, refs).await?;
    let known: HashSet<_> = before.lines.into_iter().chain(page.lines.iter().cloned()).map(without_control).collect();
    passed.retain(|text| !known.contains(text));
    page.lines.extend(passed.into_iter().map(|text| Line { text, control: None }));
    Ok(page)
}

/// A control that has been scrolled out of the page can no longer be worked.
fn without_control(line: Line) -> String {
    line.control.map_or(line.text, |control| control.name)
}
