//! What a parsed file holds: a tree of lines, nested by indentation.

use crate::agent_script::position::Position;

/// A line, with the lines indented under it.
#[derive(Debug)]
pub struct Node<'a> {
    pub at: Position,
    pub line: Line<'a>,
    pub children: Vec<Node<'a>>,
}

#[derive(Debug)]
pub enum Line<'a> {
    /// `key: value`, or `key name:` for a named block.
    Field {
        key: &'a str,
        name: Option<&'a str>,
        value: Value<'a>,
    },
    Prompt(Text<'a>),
    If(Expr<'a>),
    ElseIf(Expr<'a>),
    Else,
    Run(Expr<'a>),
    Set {
        target: Expr<'a>,
        value: Expr<'a>,
    },
    Transition(Expr<'a>),
    /// One binding. A comma list is one node for each.
    With {
        input: &'a str,
        value: Expr<'a>,
    },
    AvailableWhen(Expr<'a>),
    Collect(Expr<'a>),
    /// An item of a `-` list, with its value unless it opens a block.
    Item(Option<Expr<'a>>),
    /// `empty`, which stands for the body of a block that has nothing in it.
    Empty,
    /// A line that was reported as unreadable.
    Broken,
}

#[derive(Debug)]
pub enum Value<'a> {
    /// Nothing follows the colon.
    Block,
    /// `->`
    Procedure,
    Text(Text<'a>),
    Expr(Expr<'a>),
    Declaration(Declaration<'a>),
    /// A value that was reported as unreadable. Its key still counts as defined.
    Broken,
}

/// The type of a variable, input or output.
#[derive(Debug)]
pub struct Declaration<'a> {
    pub modifier: Option<&'a str>,
    pub is_list: bool,
    /// The type, or a list's element type.
    pub base: &'a str,
    pub default: Option<Expr<'a>>,
}

/// Prompt text.
#[derive(Debug, Default)]
pub struct Text<'a> {
    /// Each run of plain words: a line, or the part of one beside an interpolation.
    pub words: Vec<(Position, &'a str)>,
    pub interpolations: Vec<Expr<'a>>,
}

/// What rules need to know of an expression. Nothing evaluates one, so its tree is not kept.
#[derive(Debug)]
pub struct Expr<'a> {
    pub at: Position,
    pub source: &'a str,
    pub shape: Shape<'a>,
    pub references: Vec<Reference<'a>>,
    /// Bare words, which the language gives no meaning.
    pub names: Vec<(Position, &'a str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape<'a> {
    /// A string, without its quotes.
    Quoted(&'a str),
    Number,
    Boolean,
    List,
    Object,
    None,
    /// `...`, which the model fills.
    Slot,
    Reference(Reference<'a>),
    Name,
    Computed,
}

/// `@namespace.name`
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reference<'a> {
    pub at: Position,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl std::fmt::Display for Reference<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "@{}.{}", self.namespace, self.name)
    }
}

impl<'a> Reference<'a> {
    /// The name, if it lies in this namespace.
    pub fn within(self, namespace: &str) -> Option<&'a str> {
        (self.namespace == namespace).then_some(self.name)
    }
}

impl<'a> Expr<'a> {
    /// The reference that is the whole of this expression.
    pub fn reference(&self) -> Option<Reference<'a>> {
        if let Shape::Reference(reference) = self.shape { Some(reference) } else { None }
    }

    /// The names that it uses from one namespace.
    pub fn mentions(&self, namespace: &'static str) -> impl Iterator<Item = &'a str> {
        self.references.iter().filter_map(move |reference| reference.within(namespace))
    }
}

impl<'a> Node<'a> {
    pub fn key(&self) -> Option<&'a str> {
        if let Line::Field { key, .. } = self.line { Some(key) } else { None }
    }

    pub fn value(&self) -> Option<&Value<'a>> {
        if let Line::Field { value, .. } = &self.line { Some(value) } else { None }
    }

    /// The fields directly under this line, with their keys.
    pub fn fields(&self) -> impl Iterator<Item = (&'a str, &Node<'a>)> {
        self.children.iter().filter_map(|child| Some((child.key()?, child)))
    }

    /// The fields of each block called `key` under this line.
    pub fn entries(&self, key: &'static str) -> impl Iterator<Item = (&'a str, &Node<'a>)> {
        self.fields().filter(move |(other, _)| *other == key).flat_map(|(_, block)| block.fields())
    }

    pub fn field(&self, key: &str) -> Option<&Node<'a>> {
        self.children.iter().find(|child| child.key() == Some(key))
    }

    pub fn expr(&self) -> Option<&Expr<'a>> {
        if let Value::Expr(expr) = self.value()? { Some(expr) } else { None }
    }

    pub fn declaration(&self) -> Option<&Declaration<'a>> {
        if let Value::Declaration(declaration) = self.value()? { Some(declaration) } else { None }
    }

    /// The value, if it is a quoted string.
    pub fn quoted(&self) -> Option<&'a str> {
        if let Shape::Quoted(text) = self.expr()?.shape { Some(text) } else { None }
    }

    /// The last line that belongs to this one.
    pub fn last_line(&self) -> u32 {
        let text = self.text().into_iter().flat_map(|text| {
            text.words.iter().map(|(at, _)| *at).chain(text.interpolations.iter().map(|expr| expr.at))
        });
        let own = text.map(|at| at.line).fold(self.at.line, u32::max);
        self.children.last().map_or(own, Self::last_line)
    }

    /// The prompt text of a `|` line or value.
    pub fn text(&self) -> Option<&Text<'a>> {
        match &self.line {
            Line::Prompt(text) | Line::Field { value: Value::Text(text), .. } => Some(text),
            _ => None,
        }
    }

    /// The plain words of this line, whether they are quoted or follow a `|`.
    pub fn words(&self) -> impl Iterator<Item = (Position, &'a str)> {
        let quoted = self.expr().zip(self.quoted()).map(|(expr, text)| (expr.at.after("\""), text));
        self.text().into_iter().flat_map(|text| text.words.iter().copied()).chain(quoted)
    }
}
