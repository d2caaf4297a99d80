//! JSON of any size, read into a value of bounded size. Parsed whole, it can take thirty times its bytes.

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Once this many values have been kept, arrays keep no more items.
const MOST_WITH_ITEMS: usize = 10_000;
/// Objects go on for longer, so that the fields after a long table are still read.
const MOST_WITH_FIELDS: usize = 20_000;

/// The first values of a document, or nothing if the whole of it is not JSON.
pub fn read_start(source: &str) -> Option<Value> {
    let mut parser = serde_json::Deserializer::from_str(source);
    let value = Counted(&mut 0).deserialize(&mut parser).ok()?;
    parser.end().ok().map(|()| value)
}

/// Reads one value, and counts it with all that it holds.
struct Counted<'a>(&'a mut usize);

impl<'de> DeserializeSeed<'de> for Counted<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        *self.0 += 1;
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Counted<'_> {
    type Value = Value;

    fn expecting(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut kept = Vec::new();
        while *self.0 < MOST_WITH_ITEMS || kept.is_empty() {
            let Some(item) = items.next_element_seed(Counted(self.0))? else { return Ok(kept.into()) };
            kept.push(item);
        }
        IgnoredAny.visit_seq(items)?;
        Ok(kept.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while *self.0 < MOST_WITH_FIELDS {
            let Some((name, value)) = fields.next_entry_seed(std::marker::PhantomData, Counted(self.0))? else {
                return Ok(kept.into());
            };
            kept.insert(name, value);
        }
        IgnoredAny.visit_map(fields)?;
        Ok(kept.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_small_document_is_read_whole_and_a_broken_one_not_at_all() {
        let document = json!({"a": [1, -2, 0.5, "é\n", null, true, {}, []], "b": {"c": "d"}});
        assert_eq!(read_start(&document.to_string()), Some(document));
        assert_eq!(read_start("[1, 2"), None);
        assert_eq!(read_start("[1] 2"), None);
    }

    #[test]
    fn a_long_table_keeps_its_start_and_the_fields_after_it() {
        let value = read_start(&json!({"rows": vec![7; 50_000], "next": ["page 2"]}).to_string()).unwrap();
        assert_eq!(value["rows"].as_array().unwrap().len(), MOST_WITH_ITEMS - 2);
        assert_eq!(value["next"], json!(["page 2"]));
    }
}
