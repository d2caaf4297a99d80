//! Declarations, and whether values suit them.

use super::references::SESSION_OBJECTS;
use crate::agent_script::fault::{Faults, Rule};
use crate::agent_script::model::Script;
use crate::agent_script::syntax::{Declaration, Expr, Line, Node, Shape};

/// Types that can stand in for one another.
#[derive(Clone, Copy, PartialEq, strum::Display)]
enum TypeFamily {
    #[strum(to_string = "text")]
    Text,
    #[strum(to_string = "a number")]
    Number,
    #[strum(to_string = "a boolean")]
    Boolean,
    #[strum(to_string = "a list")]
    List,
    /// Holds any value: the platform wraps even dates and integers in one.
    #[strum(to_string = "an object")]
    Object,
}

impl TypeFamily {
    fn named(base: &str) -> Option<Self> {
        match base {
            "string" | "id" | "date" | "datetime" | "time" | "timestamp" => Some(Self::Text),
            "number" | "integer" | "long" | "currency" => Some(Self::Number),
            "boolean" => Some(Self::Boolean),
            "object" => Some(Self::Object),
            _ => None,
        }
    }

    fn declared(node: &Node<'_>) -> Option<Self> {
        let declaration = node.declaration()?;
        if declaration.is_list { Some(Self::List) } else { Self::named(declaration.base) }
    }
}

pub fn check(agent: &Script<'_>, faults: &mut Faults) {
    for (name, variable) in &agent.variables {
        if let Some(declaration) = variable.node.declaration() {
            check_source(name, variable.node, declaration, faults);
        }
    }
    for scoped in &agent.lines {
        let node = scoped.node;
        let signature = scoped.inside.and_then(|callee| agent.signature(scoped, callee));
        let family = |expr: &Expr<'_>| match expr.shape {
            Shape::Quoted(_) => Some(TypeFamily::Text),
            Shape::Number => Some(TypeFamily::Number),
            Shape::Boolean => Some(TypeFamily::Boolean),
            Shape::List => Some(TypeFamily::List),
            Shape::Reference(reference) => TypeFamily::declared(match reference.namespace {
                "variables" => agent.variables.get(reference.name)?.node,
                "outputs" if matches!(node.line, Line::Set { .. }) => signature?.outputs.get(reference.name)?,
                _ => return None,
            }),
            _ => None,
        };
        let receiver = match &node.line {
            Line::Set { target, .. } if target.reference().is_none() => None,
            Line::With { input, .. } if signature.is_some() => signature.and_then(|it| it.inputs.get(input)).copied(),
            _ => scoped.written().and_then(|name| agent.variables.get(name)).map(|variable| variable.node),
        };
        let default = node.declaration().and_then(|declaration| declaration.default.as_ref());
        let given =
            [(Rule::TypeMismatch, receiver.zip(scoped.assigned())), (Rule::DefaultMismatch, Some(node).zip(default))];
        for (rule, (receiver, value)) in given.into_iter().filter_map(|(rule, pair)| Some((rule, pair?))) {
            if let Some((wanted, given)) = TypeFamily::declared(receiver).zip(family(value))
                && wanted != given
                && ![wanted, given].contains(&TypeFamily::Object)
            {
                let name = receiver.key().unwrap_or_default();
                faults.add(rule, node.at, format!("`{name}` takes {wanted}, but is given {given}"));
            }
        }
        if let Some(declaration) = node.declaration() {
            check_type(node, declaration, scoped.parent.key() != Some("variables"), faults);
        }
    }
}

fn check_type(node: &Node<'_>, declaration: &Declaration<'_>, is_parameter: bool, faults: &mut Faults) {
    let names_type = node.field("complex_data_type_name").is_some();
    match TypeFamily::named(declaration.base) {
        None => faults.add(Rule::UnknownType, node.at, format!("there is no type `{}`", declaration.base)),
        Some(TypeFamily::Object) if is_parameter && !names_type && node.field("schema").is_none() => {
            faults.add(Rule::ObjectWithoutSchema, node.at, "an object needs a `complex_data_type_name` or a `schema`");
        }
        Some(family) if family != TypeFamily::Object && names_type => {
            faults.add(Rule::SchemaOnPrimitive, node.at, "`complex_data_type_name` is for objects only");
        }
        Some(_) => {}
    }
}

fn check_source(name: &str, node: &Node<'_>, declaration: &Declaration<'_>, faults: &mut Faults) {
    let linked = declaration.modifier == Some("linked");
    let source = node.field("source");
    let broken = [
        (linked && source.is_none(), "is linked, so it needs a `source`"),
        (linked && declaration.default.is_some(), "is linked, so it cannot have a default"),
        (
            linked && (declaration.is_list || declaration.base == "object"),
            "is linked, so it cannot be a list or an object",
        ),
        (!linked && source.is_some(), "has a `source`, so it must be `linked`"),
    ];
    for (_, cause) in broken.into_iter().filter(|(applies, _)| *applies) {
        faults.add(Rule::InvalidVariable, node.at, format!("`{name}` {cause}"));
    }
    if let Some(source) = source.and_then(Node::expr)
        && !source.reference().is_some_and(|reference| SESSION_OBJECTS.contains(&reference.namespace))
    {
        let message =
            "a source is a field of `@MessagingSession`, `@MessagingEndUser` or `@VoiceCall`, in that letter case";
        faults.add(Rule::SourceNamespace, source.at, message);
    }
}
