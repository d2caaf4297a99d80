//! Sitemaps and product feeds.

use quick_xml::Reader;
use quick_xml::events::Event;

/// The protocol's own limit on the entries of one sitemap.
const MOST_LOCATIONS: usize = 50_000;

#[derive(Debug, Default)]
pub struct Xml {
    /// The root element's name, without a prefix.
    pub root: String,
    pub locations: Vec<String>,
    /// The first price in a feed.
    pub price: Option<String>,
}

impl Xml {
    /// Reads as far as the document is well formed.
    pub fn parse(source: &str) -> Self {
        let mut xml = Self::default();
        let mut reader = Reader::from_str(source);
        let mut text = String::new();
        reader.config_mut().allow_dangling_amp = true;
        loop {
            match reader.read_event() {
                Ok(Event::Start(tag) | Event::Empty(tag)) => {
                    if xml.root.is_empty() {
                        xml.root = tag.local_name().as_ref().to_lowercase();
                    }
                    text.clear();
                }
                Ok(Event::Text(more)) => text.push_str(&more),
                Ok(Event::CData(more)) => text.push_str(&more),
                Ok(Event::GeneralRef(name)) if &*name == "amp" => text.push('&'),
                Ok(Event::End(tag)) => {
                    let name = tag.local_name().as_ref().to_lowercase();
                    if name == "loc" && xml.locations.len() < MOST_LOCATIONS {
                        xml.locations.push(text.trim().to_owned());
                    } else if name.starts_with("price") && text.contains(|c: char| c.is_ascii_digit()) {
                        xml.price.get_or_insert_with(|| text.trim().to_owned());
                    }
                    text.clear();
                }
                Ok(Event::Eof) | Err(_) => return xml,
                Ok(_) => {}
            }
        }
    }

    pub fn is_sitemap(&self) -> bool {
        self.root == "urlset" || self.is_index()
    }

    pub fn is_index(&self) -> bool {
        self.root == "sitemapindex"
    }
}
