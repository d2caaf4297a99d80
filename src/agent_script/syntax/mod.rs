//! An error-tolerant parser. Indentation alone gives the tree, so a bad line spoils only itself.

mod expr;
mod layout;
mod lexer;
mod line;
mod tree;

use std::iter::Peekable;
use std::vec;

pub use tree::*;

use self::expr::{ParseError, Parsed, Tokens};
use self::layout::{Layout, Row};
use self::lexer::{Cursor, Token, TokenKind};
use super::fault::{Faults, Rule};
use super::position::Position;

/// The most levels of indentation, and of brackets. Real agents use about eight.
pub const MOST_NESTING: usize = 64;

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("line {0} is nested more than {MOST_NESTING} levels deep")]
pub struct TooDeep(u32);

/// Parses text whose lines end in `\n`. The blocks of the file are the children of the result.
pub fn parse<'a>(source: &'a str, faults: &mut Faults) -> Result<Node<'a>, TooDeep> {
    let mut parser =
        Parser { source, rows: layout::rows(source).into_iter().peekable(), layout: Layout::default(), faults };
    let children = parser.block(0, 0, BlockKind::Fields)?;
    parser.layout.report(parser.faults);
    Ok(Node { at: Position::START, line: Line::Field { key: "", name: None, value: Value::Block }, children })
}

/// What the fields of a block are.
#[derive(Clone, Copy, PartialEq)]
enum BlockKind {
    Fields,
    Actions,
    Declarations,
}

struct Parser<'a, 'f> {
    source: &'a str,
    rows: Peekable<vec::IntoIter<Row<'a>>>,
    layout: Layout,
    faults: &'f mut Faults,
}

impl<'a> Parser<'a, '_> {
    /// The next line that is not a comment.
    fn upcoming(&mut self) -> Option<Row<'a>> {
        while self.rows.next_if(Row::is_comment).is_some() {}
        self.rows.peek().copied()
    }

    /// The lines at `indent`. As in the official parser, a line that is indented less than the one
    /// before it and matches no open level joins the nearest shallower one.
    fn block(&mut self, indent: usize, depth: usize, holds: BlockKind) -> Result<Vec<Node<'a>>, TooDeep> {
        let mut nodes = Vec::new();
        while let Some(row) = self.upcoming().filter(|row| row.indent >= indent) {
            let too_deep = TooDeep(row.cursor.at.line);
            if depth > MOST_NESTING {
                return Err(too_deep);
            }
            self.rows.next();
            self.layout.line(&row, indent);
            let Ok(read) = self.line(row, holds) else { return Err(too_deep) };
            nodes.extend(read);
            let (Some(node), Some(next)) = (nodes.last_mut(), self.upcoming()) else { continue };
            if next.indent > row.indent {
                let holds = match (holds, node.key()) {
                    (BlockKind::Fields, Some("variables" | "inputs" | "outputs")) => BlockKind::Declarations,
                    (BlockKind::Fields, Some("actions")) => BlockKind::Actions,
                    _ => BlockKind::Fields,
                };
                self.layout.step(&row, &next);
                node.children.extend(self.block(next.indent, depth + 1, holds)?);
            }
        }
        Ok(nodes)
    }

    /// Fails only when brackets nest too deep.
    fn line(&mut self, row: Row<'a>, holds: BlockKind) -> Parsed<Vec<Node<'a>>> {
        let at = row.cursor.at;
        let tokens = self.tokens(row);
        let read =
            line::read(&mut Tokens::new(self.source, &tokens, at, self.faults), holds == BlockKind::Declarations);
        let mut nodes =
            self.recover(read)?.unwrap_or_else(|| vec![Node { at, line: Line::Broken, children: Vec::new() }]);
        if let Some(pipe) = tokens.last().filter(|token| token.kind == TokenKind::Prompt) {
            let read = self.text(pipe, row.indent)?;
            if let Line::Prompt(text) | Line::Field { value: Value::Text(text), .. } = &mut nodes[0].line {
                *text = read;
            }
        }
        Ok(nodes)
    }

    /// Reports a fault and goes on.
    fn recover<T>(&mut self, read: Parsed<T>) -> Parsed<Option<T>> {
        match read {
            Err(ParseError::Invalid(fault)) => {
                self.faults.add(fault.rule, fault.at, fault.message);
                Ok(None)
            }
            read => read.map(Some),
        }
    }

    /// A line's tokens, with those of the lines that continue it: after a backslash, inside
    /// brackets, or as a string that stands alone under its key.
    fn tokens(&mut self, row: Row<'a>) -> Vec<Token<'a>> {
        let mut tokens: Vec<_> = row.cursor.collect();
        let mut open: isize = tokens.iter().map(Token::nesting).sum();
        while let (Some(last), Some(next)) =
            (tokens.last().filter(|last| last.kind != TokenKind::Prompt), self.rows.peek())
        {
            let deeper = next.indent > row.indent;
            let mut ahead = next.cursor;
            let continues = match last.text {
                "\\" => tokens.pop().is_some(),
                ":" => {
                    deeper
                        && ahead.next().is_some_and(|first| first.kind == TokenKind::Quoted)
                        && ahead.next().is_none()
                }
                _ => open > 0 && (deeper || next.is_comment() || next.cursor.rest.starts_with([')', ']', '}'])),
            };
            let Some(next) = self.rows.next_if(|_| continues) else { break };
            tokens.extend(next.cursor.inspect(|token| open += token.nesting()));
        }
        tokens
    }

    /// The text after a `|`, which goes on over lines that are indented deeper than its own.
    fn text(&mut self, pipe: &Token<'a>, indent: usize) -> Parsed<Text<'a>> {
        let mut text = Text::default();
        let mut first = Cursor { rest: pipe.text, at: pipe.at, offset: pipe.offset };
        first.advance(1);
        first.skip_blanks();
        self.interpolate(first, &mut text)?;
        while let Some(row) = self.rows.next_if(|row| row.indent > indent || row.is_comment()) {
            if row.indent > indent {
                self.interpolate(row.cursor, &mut text)?;
            }
        }
        Ok(text)
    }

    fn interpolate(&mut self, mut cursor: Cursor<'a>, text: &mut Text<'a>) -> Parsed<()> {
        loop {
            let plain = cursor.rest.find("{!").unwrap_or(cursor.rest.len());
            text.words.extend(Some((cursor.at, cursor.advance(plain))).filter(|_| plain > 0));
            if cursor.rest.is_empty() {
                return Ok(());
            }
            let at = cursor.at;
            cursor.advance("{!".len());
            let mut open = 1;
            let inside = |token: &Token| {
                open += isize::from(token.text == "{") - isize::from(token.text == "}");
                open > 0
            };
            let tokens: Vec<_> = cursor.by_ref().take_while(inside).collect();
            if open > 0 {
                self.faults.add(Rule::MissingToken, at, "`{!` is not closed by `}`");
                return Ok(());
            }
            let mut tokens = Tokens::new(self.source, &tokens, at, self.faults);
            let read = tokens.expr().and_then(|expr| tokens.finish().map(|()| expr));
            text.interpolations.extend(self.recover(read)?);
        }
    }
}

#[cfg(test)]
mod tests;
