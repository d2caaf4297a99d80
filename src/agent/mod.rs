//! The Agent Script language and its review. Site scoring never imports this module.
