//! The proof that a challenge asks for exactly nothing, under the one scheme that is signed.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::formats::challenge::{Challenge, Terms, amounts};
use crate::formats::eip3009::Address;
use crate::formats::excerpt;

const LONGEST_VALIDITY: u64 = 300;
/// Real challenges are a few kilobytes, and the offer is echoed in a header.
const LONGEST_TERMS: usize = 256 << 10;
/// Extensions that ask for a token approval, whatever the price.
const APPROVALS: [&str; 2] = ["eip2612GasSponsoring", "erc20ApprovalGasSponsoring"];
const NETWORKS: [(&str, u64); 9] = [
    ("base", 8453),
    ("base-sepolia", 84532),
    ("ethereum", 1),
    ("sepolia", 11155111),
    ("polygon", 137),
    ("polygon-amoy", 80002),
    ("avalanche", 43114),
    ("avalanche-fuji", 43113),
    ("sei", 1329),
];
const USDC: [(u64, &str, &str); 2] = [
    (8453, "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913", "USD Coin"),
    (84532, "0x036CbD53842c5426634e7929541eC2318f3dCF7e", "USDC"),
];

/// An x402 `exact` offer on an EVM chain, by EIP-3009, whose every amount field is the string `"0"`.
/// Only [`ZeroOffer::pick`] can make one, and it has no amount to change.
#[derive(Debug)]
pub struct ZeroOffer(Offer);

/// What a [`ZeroOffer`] holds.
#[derive(Debug)]
pub struct Offer {
    pub version: u8,
    /// The entry of `accepts`, unchanged.
    pub entry: Value,
    pub resource: Option<Value>,
    pub chain: u64,
    pub token: Address,
    pub token_name: String,
    pub token_version: String,
    pub payee: Address,
    pub valid_seconds: u64,
}

/// Why a challenge is not signed.
#[derive(Debug, PartialEq)]
pub enum Unsigned {
    /// It has no offer in a protocol that is read.
    NoOffer,
    /// It asks for something other than `"0"`, or contradicts itself.
    NotZero(String),
    /// Its zero offer is of a kind that is never signed.
    OtherScheme(String),
}

impl std::ops::Deref for ZeroOffer {
    type Target = Offer;

    fn deref(&self) -> &Offer {
        &self.0
    }
}

impl ZeroOffer {
    pub fn pick(challenge: &Challenge) -> Result<Self, Unsigned> {
        let asked = |terms: &Terms| -> BTreeSet<_> {
            let each = |offer: &Value| {
                (amounts(offer).map(Value::to_string).dedup().join(" and "), offer["payTo"].to_string().to_lowercase())
            };
            terms.offers().iter().map(each).collect()
        };
        if !challenge.terms.iter().map(asked).all_equal() {
            return Err(Unsigned::NotZero("its headers and body state different terms".to_owned()));
        }
        if !challenge.terms.iter().all(|terms| terms.source.len() <= LONGEST_TERMS && has_unique_keys(&terms.source)) {
            return Err(Unsigned::NotZero("it repeats a key or is too long, so its amount is in doubt".to_owned()));
        }
        let offers = || challenge.terms.iter().flat_map(|terms| terms.offers().iter().map(move |offer| (terms, offer)));
        let zero = || {
            offers().filter(|(_, offer)| amounts(offer).next().is_some() && amounts(offer).all(|amount| amount == "0"))
        };
        let wants_approval = |terms: &Terms, offer: &Value| {
            APPROVALS
                .iter()
                .any(|name| [&terms.value, offer].iter().any(|holder| holder["extensions"].get(name).is_some()))
        };
        if offers().any(|(terms, offer)| wants_approval(terms, offer)) && zero().next().is_some() {
            return Err(Unsigned::OtherScheme("an extension that asks for a token approval".to_owned()));
        }
        if let Some(offer) = zero().find_map(|(terms, offer)| signable(terms, offer)) {
            return Ok(Self(offer));
        }
        if let Some((_, offer)) = zero().next() {
            let kind = format!("scheme {} on network {}, with {}", offer["scheme"], offer["network"], offer["extra"]);
            return Err(Unsigned::OtherScheme(excerpt(&kind)));
        }
        if challenge.mpp.iter().any(|offer| offer.amount == "0") {
            return Err(Unsigned::OtherScheme("MPP".to_owned()));
        }
        if offers().next().is_none() && challenge.mpp.is_empty() {
            return Err(Unsigned::NoOffer);
        }
        let stated =
            offers().flat_map(|(_, offer)| amounts(offer)).chain(challenge.mpp.iter().map(|offer| &offer.amount));
        Err(Unsigned::NotZero(excerpt(&format!("its amounts are [{}]", stated.dedup().take(5).join(", ")))))
    }
}

fn signable(terms: &Terms, entry: &Value) -> Option<Offer> {
    let by_eip3009 = entry["extra"].get("assetTransferMethod").is_none_or(|method| method == "eip3009");
    let version = terms.value["x402Version"].as_u64().filter(|version| matches!(version, 1 | 2))?;
    let network = entry["network"].as_str().filter(|_| entry["scheme"] == "exact" && by_eip3009)?;
    let chain = match network.strip_prefix("eip155:") {
        Some(id) => id.parse().ok()?,
        None => NETWORKS.iter().find(|(name, _)| *name == network)?.1,
    };
    let address = |field: &str| entry[field].as_str()?.parse::<Address>().ok();
    let token = address("asset")?;
    let usdc = USDC.iter().find(|(id, contract, _)| *id == chain && contract.parse() == Ok(token));
    Some(Offer {
        version: version as u8,
        entry: entry.clone(),
        resource: terms.value.get("resource").cloned(),
        chain,
        token,
        token_name: entry["extra"]["name"].as_str().or(usdc.map(|(.., name)| *name))?.to_owned(),
        token_version: entry["extra"]["version"].as_str().or(usdc.map(|_| "2"))?.to_owned(),
        payee: address("payTo")?,
        valid_seconds: entry["maxTimeoutSeconds"]
            .as_f64()
            .map_or(LONGEST_VALIDITY, |seconds| (seconds as u64).clamp(30, LONGEST_VALIDITY)),
    })
}

/// Whether no object in some JSON repeats a key. Parsers disagree about which of two values counts.
fn has_unique_keys(json: &str) -> bool {
    !json.trim_start().starts_with(['{', '[']) || serde_json::from_str::<UniqueKeys>(json).is_ok()
}

struct UniqueKeys;

impl<'de> Deserialize<'de> for UniqueKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for UniqueKeys {
    type Value = Self;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object or array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_element::<&RawValue>()? {
            has_unique_keys(member.get()).then_some(()).ok_or_else(|| A::Error::custom("a key is repeated"))?;
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let mut keys = HashSet::new();
        while let Some((key, value)) = entries.next_entry::<String, &RawValue>()? {
            if !keys.insert(key) || !has_unique_keys(value.get()) {
                return Err(A::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }
}
