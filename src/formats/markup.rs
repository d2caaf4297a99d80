//! Structured data, whether it came as JSON-LD, microdata or RDFa.

use serde_json::Value;

/// One described thing. Items are kept flat, so that depth costs nothing.
#[derive(Debug, Default, PartialEq)]
pub struct Item {
    /// Type names without their vocabulary, such as `Product`.
    pub types: Vec<String>,
    /// The property by which another item holds this one, such as `offers`.
    pub held_as: String,
    pub properties: Vec<(String, String)>,
}

impl Item {
    pub fn is_any(&self, types: &[&str]) -> bool {
        self.types.iter().any(|own| types.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
    }

    /// The first value, not blank, of any of these properties.
    pub fn get(&self, names: &[&str]) -> Option<&str> {
        let filled = self.properties.iter().filter(|(_, value)| !value.trim().is_empty());
        filled.into_iter().find(|(name, _)| names.contains(&name.as_str())).map(|(_, value)| value.trim())
    }

    /// The item's type and one of its values, for evidence.
    pub fn describe(&self, value: &str) -> String {
        crate::formats::excerpt(&format!("{}: {value}", self.types.first().unwrap_or(&self.held_as)))
    }
}

/// `Product` from `https://schema.org/Product` or `schema:Product`.
pub fn local_name(name: &str) -> &str {
    name.rsplit(['/', ':', '#']).next().unwrap_or(name)
}

/// Reads the content of a JSON-LD script, forgiving the wrappers and raw line breaks that templates leave.
pub fn read_json_ld(script: &str, items: &mut Vec<Item>) -> serde_json::Result<()> {
    let script = script.replace(['\n', '\r', '\t'], " ");
    let json = script.find("<![CDATA[").map_or(script.as_str(), |at| &script[at + 9..]);
    let json = &json[json.find(['{', '[']).unwrap_or(0)..];
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
    // What follows the first value may be the end of a wrapper.
    for value in values.next().transpose()?.into_iter().chain(values.map_while(Result::ok)) {
        flatten(&value, "", items);
    }
    Ok(())
}

/// Adds an item for each object in a JSON value. The parser has already bounded the depth.
pub fn flatten(value: &Value, held_as: &str, items: &mut Vec<Item>) {
    let Some(object) = value.as_object() else {
        return value.as_array().into_iter().flatten().for_each(|member| flatten(member, held_as, items));
    };
    let place = items.len();
    items.push(Item { held_as: held_as[..held_as.floor_char_boundary(64)].to_owned(), ..Item::default() });
    for (key, value) in object.iter().filter(|(key, _)| *key != "@context" && key.len() <= 256) {
        let name = local_name(key);
        for member in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match member.get("@value").unwrap_or(member) {
                Value::String(text) if name == "@type" => items[place].types.push(local_name(text).to_owned()),
                Value::String(text) => items[place].properties.push((name.to_owned(), text.clone())),
                Value::Number(number) => items[place].properties.push((name.to_owned(), number.to_string())),
                nested => flatten(nested, name, items),
            }
        }
    }
}

/// JSON as lines of `key: value`, so that the readers of prose can read it too.
pub fn json_text(value: &Value) -> String {
    fn write(value: &Value, key: &str, text: &mut String) {
        match value {
            // A link's meaning is in the key that holds it.
            Value::Object(fields) => fields.iter().for_each(|(name, field)| {
                let is_address = matches!(name.as_str(), "href" | "url") && !key.is_empty();
                write(field, if is_address { key } else { &name[..name.floor_char_boundary(100)] }, text);
            }),
            Value::Array(members) => members
                .iter()
                .enumerate()
                .for_each(|(place, member)| write(member, if place < 16 { key } else { "" }, text)),
            Value::String(string) => text.extend([key, ": ", string, "\n"]),
            other => text.extend([key, ": ", &other.to_string(), "\n"]),
        }
    }
    let mut text = String::new();
    write(value, "", &mut text);
    text
}
