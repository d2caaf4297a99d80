//! What a page's form shows, in any language: its controls, its repeated cards, and where a passage stands.

pub mod cards;
pub mod controls;
pub mod page_kind;
pub mod prices;
pub mod stand_in;
