//! Reads expressions from the tokens of one line.

use super::lexer::{Token, TokenKind};
use super::{Expr, MOST_NESTING, Reference, Shape};
use crate::agent_script::fault::{Faults, Rule, ScriptFault};
use crate::agent_script::position::Position;
use crate::formats::excerpt;

/// Why a line could not be read.
pub enum ParseError {
    Invalid(ScriptFault),
    TooDeep,
}

pub type Parsed<T> = Result<T, ParseError>;

pub fn invalid<T>(rule: Rule, at: Position, message: impl Into<String>) -> Parsed<T> {
    Err(ParseError::Invalid(ScriptFault { at, rule, message: message.into() }))
}

const OPERATORS: &[&str] = &["+", "-", "==", "!=", "<", ">", "<=", ">=", "and", "or", "in", "is"];
const RESERVED: &[&str] = &["and", "or", "if", "else", "in", "is"];

pub struct Tokens<'a, 't> {
    source: &'a str,
    tokens: &'t [Token<'a>],
    next: usize,
    /// Where a missing token would have stood.
    end: Position,
    faults: &'t mut Faults,
}

impl<'a, 't> Tokens<'a, 't> {
    pub fn new(source: &'a str, tokens: &'t [Token<'a>], start: Position, faults: &'t mut Faults) -> Self {
        let end = tokens.last().map_or(start, |last| last.at.after(last.text));
        Self { source, tokens, next: 0, end, faults }
    }

    pub fn peek(&self, ahead: usize) -> Option<Token<'a>> {
        self.tokens.get(self.next + ahead).copied()
    }

    pub fn sees(&self, ahead: usize, text: &str) -> bool {
        self.peek(ahead).is_some_and(|token| token.text == text)
    }

    pub fn at(&self) -> Position {
        self.peek(0).map_or(self.end, |token| token.at)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.sees(0, text);
        self.next += usize::from(found);
        found
    }

    pub fn take(&mut self, kind: TokenKind) -> Option<Token<'a>> {
        self.peek(0).filter(|token| token.kind == kind).inspect(|_| self.next += 1)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        match self.peek(0) {
            _ if self.eat(text) => Ok(()),
            None => invalid(Rule::MissingToken, self.end, format!("`{text}` is missing")),
            Some(_) => self.unexpected(&format!("`{text}`")),
        }
    }

    /// A word or a quoted name.
    pub fn name(&mut self) -> Parsed<&'a str> {
        let Some(name) = self.peek(0).and_then(|token| token.name()) else { return self.unexpected("a name") };
        self.next += 1;
        Ok(name)
    }

    pub fn finish(&self) -> Parsed<()> {
        if self.peek(0).is_none() { Ok(()) } else { self.unexpected("the end of the line") }
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let Some(token) = self.peek(0) else {
            return invalid(Rule::Syntax, self.end, format!("expected {wanted}, but the line ends"));
        };
        let hint = match token.text {
            _ if token.kind == TokenKind::Unclosed => {
                return invalid(
                    Rule::MissingToken,
                    token.at,
                    "the string is not closed; for several lines use `|` text",
                );
            }
            "'" | "“" | "”" | "‘" => "; strings take straight double quotes",
            "=" => "; compare with `==`",
            "&&" | "||" | "!" => "; write `and`, `or` or `not`",
            "\u{a0}" => "; it is a no-break space",
            _ => "",
        };
        invalid(Rule::Syntax, token.at, format!("expected {wanted}, found `{}`{hint}", excerpt(token.text)))
    }

    /// Reports a fault that does not invalid the line from being read.
    pub fn report(&mut self, rule: Rule, at: Position, message: impl Into<String>) {
        self.faults.add(rule, at, message);
    }

    pub fn expr(&mut self) -> Parsed<Expr<'a>> {
        let first = self.next;
        let mut expr =
            Expr { at: self.at(), source: "", shape: Shape::Computed, references: Vec::new(), names: Vec::new() };
        expr.shape = self.chain(&mut expr, 0)?;
        let last = self.tokens[self.next - 1];
        expr.source = &self.source[self.tokens[first].offset..last.offset + last.text.len()];
        Ok(expr)
    }

    /// Operands joined by operators. Precedence decides nothing that a rule asks about.
    fn chain(&mut self, expr: &mut Expr<'a>, depth: usize) -> Parsed<Shape<'a>> {
        if depth > MOST_NESTING {
            return Err(ParseError::TooDeep);
        }
        let mut shape = self.operand(expr, depth)?;
        let mut open_ifs = 0;
        while let Some(token) = self.peek(0) {
            match token.text {
                "if" => open_ifs += 1,
                "else" if open_ifs > 0 => open_ifs -= 1,
                "not" if self.sees(1, "in") => self.next += 1,
                "*" | "/" => self.report(Rule::UnsupportedOperator, token.at, "arithmetic has only `+` and `-`"),
                operator if OPERATORS.contains(&operator) => {}
                _ => break,
            }
            self.next += 1;
            self.operand(expr, depth)?;
            shape = Shape::Computed;
        }
        if open_ifs > 0 { self.unexpected("`else`") } else { Ok(shape) }
    }

    fn operand(&mut self, expr: &mut Expr<'a>, depth: usize) -> Parsed<Shape<'a>> {
        let mut prefixed = false;
        while self.eat("not") || self.eat("-") || self.eat("+") {
            prefixed = true;
        }
        let mut shape = self.atom(expr, depth)?;
        loop {
            if self.eat(".") {
                self.name()?;
            } else if self.eat("[") {
                self.items("]", expr, depth)?;
            } else {
                return Ok(if prefixed && shape != Shape::Number { Shape::Computed } else { shape });
            }
            shape = Shape::Computed;
        }
    }

    fn atom(&mut self, expr: &mut Expr<'a>, depth: usize) -> Parsed<Shape<'a>> {
        let begins = |token: &Token| match token.kind {
            TokenKind::Word => !RESERVED.contains(&token.text),
            TokenKind::Number | TokenKind::Quoted => true,
            TokenKind::Sign => ["@", "...", "(", "[", "{"].contains(&token.text),
            TokenKind::Unclosed | TokenKind::Prompt => false,
        };
        let Some(token) = self.peek(0).filter(begins) else { return self.unexpected("a value") };
        self.next += 1;
        Ok(match (token.kind, token.text) {
            (TokenKind::Quoted, _) => token.unquoted().map_or(Shape::Computed, Shape::Quoted),
            (TokenKind::Number, text) if text.contains('-') => Shape::Computed,
            (TokenKind::Number, _) => Shape::Number,
            (_, "True" | "False") => Shape::Boolean,
            (_, "None") => Shape::None,
            (_, "...") => Shape::Slot,
            (_, "[") => self.items("]", expr, depth).map(|()| Shape::List)?,
            (_, "{") => self.items("}", expr, depth).map(|()| Shape::Object)?,
            (_, "(") => {
                let shape = self.chain(expr, depth + 1)?;
                self.expect(")").map(|()| shape)?
            }
            (_, "@") => {
                let namespace = self.name()?;
                let name = if self.eat(".") { self.name()? } else { "" };
                let reference = Reference { at: token.at, namespace, name };
                expr.references.push(reference);
                Shape::Reference(reference)
            }
            _ if self.eat("(") => self.items(")", expr, depth).map(|()| Shape::Computed)?,
            (_, name) => {
                expr.names.push((token.at, name));
                Shape::Name
            }
        })
    }

    /// The rest of a list, an object, a slice or a call's arguments.
    fn items(&mut self, close: &str, expr: &mut Expr<'a>, depth: usize) -> Parsed<()> {
        while !self.eat(close) {
            if close == "}" && self.sees(1, ":") {
                self.name()?;
            }
            self.eat(":");
            self.chain(expr, depth + 1)?;
            if !(self.eat(",") || close == "]" && self.eat(":")) {
                return self.expect(close);
            }
        }
        Ok(())
    }
}
