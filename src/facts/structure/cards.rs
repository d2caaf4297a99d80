//! Links to products, known by how they repeat and not by their addresses.

use itertools::Itertools;

use crate::facts::prose::price::prices;
use crate::facts::prose::text::Text;
use crate::formats::html::{Link, Page};

/// How many links of one shape make a list of cards.
const FEWEST_CARDS: usize = 3;
/// How far after a card's link its price may stand.
const REACH: usize = 160;
/// How many prices of a page are looked at.
const MOST_PRICES: usize = 200;

/// A link that is one of several of its shape.
pub struct Card<'a> {
    pub link: &'a Link,
    /// Whether most of its kind show a price.
    pub is_priced: bool,
}

/// The links of each list of cards that show a price or a picture, outside the menus.
pub fn find<'a>(page: &'a Page, text: &Text) -> Vec<Card<'a>> {
    let is_in_content = |link: &&Link| !link.is_in_navigation && !link.href.starts_with('#');
    let by_shape = page.anchors().filter(is_in_content).into_group_map_by(|link| link.shape);
    let lists = by_shape.into_values().map(|links| links.into_iter().unique_by(|link| &link.href).collect_vec());
    let lists =
        lists.filter(|links| links.len() >= FEWEST_CARDS).sorted_by_key(|links| (links[0].at.start, links[0].shape));
    let amounts = std::cell::LazyCell::new(|| prices(text).take(MOST_PRICES).map(|at| at.start).sorted().collect_vec());
    let mut cards = Vec::new();
    for links in lists {
        // A price belongs to the last link before it, so one price after a menu does not make cards of the menu.
        let priced = links.iter().tuple_windows().filter(|(link, next)| {
            let following = amounts.get(amounts.partition_point(|at| *at < link.at.start));
            following.is_some_and(|at| *at < next.at.start.min(link.at.end + REACH))
        });
        let is_priced = priced.count() * 2 >= links.len();
        if is_priced || links.iter().all(|link| link.has_image) {
            cards.extend(links.into_iter().take(FEWEST_CARDS).map(|link| Card { link, is_priced }));
        }
    }
    cards
}

/// Of a sitemap's addresses, those in the folder that has the most. A shop has more products than anything else.
pub fn largest_folder(addresses: &[String]) -> impl Iterator<Item = &String> {
    fn folder(address: &str) -> &str {
        address.trim_end_matches('/').rsplit_once('/').map_or("", |(folder, _)| folder)
    }
    let counts = addresses.iter().counts_by(|address| folder(address));
    let largest =
        counts.into_iter().filter(|(_, count)| *count >= FEWEST_CARDS).max_by_key(|(name, count)| (*count, *name));
    addresses.iter().filter(move |address| largest.is_some_and(|(name, _)| name == folder(address)))
}
