//! What hosted agents print, and who refused them.
