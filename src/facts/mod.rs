//! What a site shows: each thing that a check asks is found, absent or unknown.

pub mod address;
pub mod catalog;
mod citation;
mod content;
pub mod crawl;
pub mod document;
mod fact;
mod free_tier;
mod gaps;
pub mod links;
pub mod openapi;
pub mod operation;
pub mod profile;
pub mod prose;
mod similarity;
mod site;
mod structure;
pub mod tools;
pub mod zero_offer;

pub use citation::Citation;
pub use crawl::Crawl;
pub use fact::{Basis, Cause, Fact, Passage, ProseClaim, Statement, Unknown};
pub use free_tier::{FreeCall, FreeCallResult, FreeTier};
pub use gaps::ProbeGaps;
pub use site::{
    AgentAccess, AgentTrial, Https, LiveOffer, LlmsTxt, Mcp, PaymentSign, ROBOTS_AGENTS, RobotsRules,
    SUBSTANTIAL_LLMS_TXT, SiteFacts, UntriedCall,
};
pub use structure::stand_in::{StandIn, bot_challenge};
