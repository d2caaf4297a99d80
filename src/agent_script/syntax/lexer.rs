//! Splits structural text into tokens.

use std::sync::LazyLock;

use regex::Regex;

use crate::agent_script::position::Position;

/// Three times what the language allows. Messages repeat names, so their length must be bounded.
const LONGEST_NAME: usize = 240;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Word,
    Number,
    /// A string, with its quotes.
    Quoted,
    /// A string that its line does not close.
    Unclosed,
    /// `|` and the rest of its line.
    Prompt,
    /// An operator, a bracket or any other character.
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub at: Position,
    /// In bytes, from the start of the file.
    pub offset: usize,
}

impl<'a> Token<'a> {
    /// A word or a string that is short enough to be a name.
    pub fn name(&self) -> Option<&'a str> {
        let name = if self.kind == TokenKind::Word { Some(self.text) } else { self.unquoted() };
        name.filter(|name| name.len() <= LONGEST_NAME)
    }

    /// A string without its quotes.
    pub fn unquoted(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Quoted).then(|| &self.text[1..self.text.len() - 1])
    }

    /// How this token changes the number of open brackets.
    pub fn nesting(&self) -> isize {
        match self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// The unread part of one line. As an iterator it gives tokens, up to a comment.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a> {
    pub rest: &'a str,
    pub at: Position,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (passed, rest) = self.rest.split_at(bytes);
        *self = Self { rest, at: self.at.after(passed), offset: self.offset + bytes };
        passed
    }

    pub fn skip_blanks(&mut self) -> &'a str {
        self.advance(self.rest.len() - self.rest.trim_start_matches([' ', '\t']).len())
    }
}

static NUMBER_OR_DATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:[0-9]{4}-[0-9]{2}-[0-9]{2}(?:T[0-9]+(?:[:.][0-9]+)*Z?)?|[0-9]+(?:\.[0-9]+)?)")
        .expect("a valid pattern")
});

impl<'a> Iterator for Cursor<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_blanks();
        let Self { rest, at, offset } = *self;
        let (kind, length) = match rest.chars().next()? {
            '#' => return None,
            '"' => quoted(rest),
            '|' if !rest.starts_with("|| ") => (TokenKind::Prompt, rest.len()),
            '0'..='9' => (TokenKind::Number, NUMBER_OR_DATE.find(rest)?.end()),
            'a'..='z' | 'A'..='Z' | '_' => {
                (TokenKind::Word, rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count())
            }
            first => {
                let long = ["...", "->", "==", "!=", "<=", ">=", "&&", "||"];
                (
                    TokenKind::Sign,
                    long.into_iter().find(|sign| rest.starts_with(sign)).map_or(first.len_utf8(), str::len),
                )
            }
        };
        Some(Token { kind, text: self.advance(length), at, offset })
    }
}

fn quoted(text: &str) -> (TokenKind, usize) {
    let mut escaped = false;
    for (index, byte) in text.bytes().enumerate().skip(1) {
        if byte == b'"' && !escaped {
            return (TokenKind::Quoted, index + 1);
        }
        escaped = byte == b'\\' && !escaped;
    }
    (TokenKind::Unclosed, text.len())
}
