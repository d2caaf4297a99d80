//! Reads one structural line: a field or a statement.

use super::expr::{ParseError, Parsed, Tokens, invalid};
use super::lexer::TokenKind;
use super::{Declaration, Line, Node, Text, Value};
use crate::agent_script::fault::Rule;

/// A line's nodes. Text after a `|` is left for the caller, which sees the lines that continue it.
/// `declares` says that the line stands where variables, inputs or outputs are declared.
pub fn read<'a>(tokens: &mut Tokens<'a, '_>, declares: bool) -> Parsed<Vec<Node<'a>>> {
    let at = tokens.at();
    let mut children = Vec::new();
    // A keyword may also name a field, as in `transition: @utils.transition to ...`.
    let line = if tokens.sees(1, ":") && !tokens.sees(0, "else") {
        field(tokens, declares, &mut children)?
    } else if tokens.eat("with") {
        return bindings(tokens).and_then(|nodes| tokens.finish().map(|()| nodes));
    } else if let Some(line) = statement(tokens, &mut children)? {
        tokens.finish().map(|()| line)?
    } else {
        field(tokens, declares, &mut children)?
    };
    Ok(vec![Node { at, line, children }])
}

fn statement<'a>(tokens: &mut Tokens<'a, '_>, children: &mut Vec<Node<'a>>) -> Parsed<Option<Line<'a>>> {
    let at = tokens.at();
    let line = if tokens.take(TokenKind::Prompt).is_some() {
        Line::Prompt(Text::default())
    } else if tokens.eat("if") {
        Line::If(tokens.expr()?)
    } else if tokens.eat("elif") {
        tokens.report(Rule::Syntax, at, "there is no `elif`; write `else if`");
        Line::ElseIf(tokens.expr()?)
    } else if tokens.eat("else") {
        if tokens.eat("if") { Line::ElseIf(tokens.expr()?) } else { Line::Else }
    } else if tokens.eat("run") {
        let action = tokens.expr()?;
        if tokens.sees(0, "to") {
            return invalid(Rule::MissingToken, tokens.at(), "`run` takes only an action; write `transition to ...`");
        }
        children.extend(if tokens.eat("with") { bindings(tokens)? } else { Vec::new() });
        Line::Run(action)
    } else if tokens.eat("set") {
        let target = tokens.expr()?;
        tokens.expect("=")?;
        Line::Set { target, value: tokens.expr()? }
    } else if tokens.eat("transition") || tokens.sees(0, "to") {
        tokens.expect("to")?;
        Line::Transition(tokens.expr()?)
    } else if tokens.eat("available") {
        tokens.expect("when")?;
        Line::AvailableWhen(tokens.expr()?)
    } else if tokens.eat("collect") {
        Line::Collect(tokens.expr()?)
    } else if tokens.eat("-") {
        let first = tokens.expr()?;
        let is_keyed = tokens.eat(":");
        Line::Item(if is_keyed { tokens.peek(0).map(|_| tokens.expr()).transpose()? } else { Some(first) })
    } else if tokens.peek(1).is_none() && tokens.eat("empty") {
        Line::Empty
    } else {
        return Ok(None);
    };
    if matches!(line, Line::If(_) | Line::ElseIf(_) | Line::Else) {
        colon(tokens)?;
    }
    Ok(Some(line))
}

/// A colon that is missing from the end of a line leaves no doubt about what was meant.
fn colon(tokens: &mut Tokens<'_, '_>) -> Parsed<()> {
    if tokens.peek(0).is_some() {
        return tokens.expect(":");
    }
    tokens.report(Rule::MissingToken, tokens.at(), "`:` is missing");
    Ok(())
}

fn bindings<'a>(tokens: &mut Tokens<'a, '_>) -> Parsed<Vec<Node<'a>>> {
    let mut nodes = Vec::new();
    while nodes.is_empty() || tokens.eat(",") {
        let at = tokens.at();
        let input = tokens.name()?;
        tokens.expect("=")?;
        nodes.push(Node { at, line: Line::With { input, value: tokens.expr()? }, children: Vec::new() });
    }
    Ok(nodes)
}

fn field<'a>(tokens: &mut Tokens<'a, '_>, declares: bool, children: &mut Vec<Node<'a>>) -> Parsed<Line<'a>> {
    if tokens.peek(0).and_then(|token| token.name()).is_none() {
        return tokens.unexpected("a field, a statement or `|` text");
    }
    let key = tokens.name()?;
    let name = tokens.peek(0).filter(|token| token.kind == TokenKind::Word).map(|_| tokens.name()).transpose()?;
    let value = colon(tokens).and_then(|()| value(tokens, declares, children));
    let value = match value.and_then(|value| tokens.finish().map(|()| value)) {
        Err(ParseError::Invalid(fault)) => {
            tokens.report(fault.rule, fault.at, fault.message);
            Value::Broken
        }
        read => read?,
    };
    Ok(Line::Field { key, name, value })
}

fn value<'a>(tokens: &mut Tokens<'a, '_>, declares: bool, children: &mut Vec<Node<'a>>) -> Parsed<Value<'a>> {
    if tokens.peek(0).is_none() {
        return Ok(Value::Block);
    } else if !declares && tokens.peek(1).is_none() && tokens.sees(0, "empty") {
        children.push(Node { at: tokens.at(), line: Line::Empty, children: Vec::new() });
        tokens.eat("empty");
        return Ok(Value::Block);
    } else if tokens.eat("->") {
        return Ok(Value::Procedure);
    } else if tokens.take(TokenKind::Prompt).is_some() {
        return Ok(Value::Text(Text::default()));
    } else if (declares || has_default(tokens)) && tokens.peek(0).is_some_and(|token| token.kind == TokenKind::Word) {
        return declaration(tokens).map(Value::Declaration);
    }
    let expr = tokens.expr()?;
    // Clauses on the same line mean what they would mean under it.
    if tokens.sees(0, "to") {
        let at = tokens.at();
        children.extend(statement(tokens, &mut Vec::new())?.map(|line| Node { at, line, children: Vec::new() }));
    }
    children.extend(if tokens.eat("with") { bindings(tokens)? } else { Vec::new() });
    Ok(Value::Expr(expr))
}

/// Whether a type and `=` come next, which make a declaration wherever they stand.
fn has_default(tokens: &Tokens<'_, '_>) -> bool {
    tokens.sees(1, "=") || tokens.sees(0, "list") && tokens.sees(4, "=")
}

fn declaration<'a>(tokens: &mut Tokens<'a, '_>) -> Parsed<Declaration<'a>> {
    let modifier = ["mutable", "linked"].into_iter().find(|modifier| tokens.eat(modifier));
    let mut base = tokens.name()?;
    let is_list = base == "list" && tokens.eat("[");
    if is_list {
        base = tokens.name()?;
        tokens.expect("]")?;
    }
    let default = if tokens.eat("=") { Some(tokens.expr()?) } else { None };
    Ok(Declaration { modifier, is_list, base, default })
}
