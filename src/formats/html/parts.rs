//! What an element's tag, role and names say that its text is. Authors name things in English in every language.

use std::ops::Range;
use std::sync::LazyLock;

use regex::RegexSet;

use super::tag::Tag;

/// A kind of place on a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// A menu or a footer.
    Navigation,
    /// An element that is named for a price.
    Price,
    /// A former price, or anything that is struck out.
    Struck,
    /// A cart's summary, a delivery charge or an offer of credit.
    Charges,
    /// Other products than the page's own.
    Suggestions,
    /// Testimonials or reviews.
    Praise,
    /// Something to press that adds to a cart, whatever its tag.
    AddToCart,
}

/// Each part that names can mark, and the most text that it has. A larger element is only a wrapper with such a name.
const NAMED: [(Part, usize, &str); 6] = [
    (Part::Price, 160, "price"),
    (
        Part::Struck,
        80,
        "strike|line-through|(^|[ -])(old|was|compare|original|rrp|msrp|saving|save)(price|[ -])|list-?price|price(old|was)",
    ),
    (Part::Charges, 400, "mini-?cart|cart-?(total|drawer|summary)|subtotal|shipping|delivery|install?ment|financ"),
    (Part::Suggestions, 8000, "related|recommend|up-?sell|cross-?sell|similar|recently|accessor"),
    (Part::Praise, 8000, "testimon|(^|[ -])review"),
    (Part::AddToCart, 60, "add-?(to|2)-?(cart|basket|bag)"),
];

static NAMES: LazyLock<RegexSet> =
    LazyLock::new(|| RegexSet::new(NAMED.map(|(.., names)| names)).expect("the patterns are valid"));

/// The parts that one element may be, as a set of places in `NAMED` and two flags from its tag.
#[derive(Clone, Copy, Default)]
pub struct Marks {
    named: u8,
    is_navigation: bool,
    is_struck: bool,
}

impl Marks {
    pub fn of(tag: &Tag) -> Self {
        let names = ["class", "id", "itemprop"].map(|name| tag.get(name).unwrap_or_default());
        let names = names.join(" ").to_ascii_lowercase().replace('_', "-");
        let is_whole_page = matches!(tag.name.as_str(), "html" | "body" | "main");
        let is_named = !is_whole_page && NAMES.is_match(&names);
        Self {
            named: if is_named { NAMES.matches(&names).iter().map(|place| 1 << place).sum() } else { 0 },
            is_navigation: matches!(tag.name.as_str(), "nav" | "footer") || tag.get("role") == Some("navigation"),
            is_struck: matches!(tag.name.as_str(), "del" | "s" | "strike"),
        }
    }

    /// The parts that an element with this much text is.
    pub fn parts(self, length: usize) -> impl Iterator<Item = Part> {
        let named = NAMED
            .into_iter()
            .enumerate()
            .filter(move |(place, (_, most, _))| self.named & 1 << place != 0 && length <= *most);
        let by_tag = [(Part::Navigation, self.is_navigation), (Part::Struck, self.is_struck)];
        named.map(|(_, (part, ..))| part).chain(by_tag.into_iter().filter(|(_, is)| *is).map(|(part, _)| part))
    }
}

/// For each kind of part, its outermost ranges in order.
#[derive(Debug, Default)]
pub struct Parts([Vec<Range<usize>>; Part::AddToCart as usize + 1]);

impl Parts {
    /// Adds an element that has just ended, in place of those inside it.
    pub(super) fn add(&mut self, part: Part, at: Range<usize>) {
        let ranges = &mut self.0[part as usize];
        ranges.truncate(ranges.partition_point(|range| range.start < at.start));
        ranges.push(at);
    }

    /// Every part of a kind.
    pub fn all(&self, part: Part) -> &[Range<usize>] {
        &self.0[part as usize]
    }

    /// Whether a place in the text is in a part of this kind.
    pub fn covers(&self, part: Part, at: usize) -> bool {
        let ranges = self.all(part);
        ranges.get(ranges.partition_point(|range| range.end <= at)).is_some_and(|range| range.contains(&at))
    }
}
