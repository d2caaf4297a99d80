//! Indentation: how deep each line is, and whether the file keeps to one style.

use itertools::Itertools;

use super::lexer::Cursor;
use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::position::Position;

const TAB_WIDTH: usize = 3;

/// A line that is not blank.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    margin: &'a str,
    pub indent: usize,
    pub cursor: Cursor<'a>,
}

impl Row<'_> {
    pub fn is_comment(&self) -> bool {
        self.cursor.rest.starts_with('#')
    }
}

pub fn rows(source: &str) -> Vec<Row<'_>> {
    let mut offset = 0;
    let rows = source.split('\n').zip(1..).map(|(rest, line)| {
        let mut cursor = Cursor { rest, at: Position { line, column: 1 }, offset };
        offset += rest.len() + 1;
        let margin = cursor.skip_blanks();
        Row { margin, indent: margin.chars().map(|blank| if blank == '\t' { TAB_WIDTH } else { 1 }).sum(), cursor }
    });
    rows.filter(|row| !row.cursor.rest.is_empty()).collect()
}

/// The indentation of structural lines. Prompt text may be laid out in any way.
#[derive(Default)]
pub struct Layout {
    first_tab: Option<Position>,
    first_space: Option<Position>,
    first_stray: Option<Position>,
    /// The width of each step inward, and where it was taken.
    steps: Vec<(usize, Position)>,
}

impl Layout {
    pub fn line(&mut self, row: &Row<'_>, level: usize) {
        let here = |applies: bool| applies.then_some(row.cursor.at);
        self.first_tab = self.first_tab.or(here(row.margin.contains('\t')));
        self.first_space = self.first_space.or(here(row.margin.contains(' ')));
        self.first_stray = self.first_stray.or(here(row.indent != level));
    }

    pub fn step(&mut self, parent: &Row<'_>, child: &Row<'_>) {
        self.steps.push((child.indent - parent.indent, child.cursor.at));
    }

    pub fn report(&self, faults: &mut Faults) {
        if let Some(at) = self.first_stray {
            faults.add(Rule::UnevenIndentation, at, "the line is level with none of the lines above it");
        }
        if let Some((tab, space)) = self.first_tab.zip(self.first_space) {
            let message = format!("tabs indent line {} and spaces indent line {}", tab.line, space.line);
            return faults.add(Rule::MixedIndentation, tab.max(space), message);
        }
        let counts = self.steps.iter().map(|(width, _)| *width).counts();
        if let Some((usual, _)) = counts.into_iter().max_by_key(|(width, count)| (*count, *width))
            && let Some((width, at)) = self.steps.iter().find(|(width, _)| *width != usual)
        {
            faults.add(Rule::UnevenIndentation, *at, format!("indented by {width} where the file mostly uses {usual}"));
        }
    }
}
