//! Names for the sites of a list, in file names and in addresses.

use std::collections::HashSet;

/// Well under what any file system allows.
const LONGEST_SLUG: usize = 80;

/// Gives each site a name of its own that needs no escaping, on disk or in a link.
#[derive(Default)]
pub(super) struct Slugs(HashSet<String>);

impl Slugs {
    pub fn unused(&mut self, name: &str) -> String {
        let tame = |letter: char| if letter.is_ascii_alphanumeric() || letter == '.' { letter } else { '-' };
        let mut slug: String = name.to_ascii_lowercase().chars().map(tame).take(LONGEST_SLUG).collect();
        if !self.0.insert(slug.clone()) {
            // No name gives an underscore, so this is new.
            slug = format!("{slug}_{}", self.0.len());
            self.0.insert(slug.clone());
        }
        slug
    }
}
