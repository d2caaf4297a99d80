//! Readers of what sites publish. All are pure, and linear in the size of their input.

mod charset;
pub mod hosts;
pub mod html;
pub mod markup;
pub mod price;
pub mod text;
mod walls;
pub mod words;

pub use charset::decode;
pub use hosts::same_site;
pub use html::readable_text;
pub use price::find_price;
pub use walls::wall;
