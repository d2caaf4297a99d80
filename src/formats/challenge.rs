//! What a 402 answer asks for: x402 in both versions, and MPP.

use base64::prelude::*;
use serde_json::Value;

use super::decode;
use crate::formats::excerpt;
use crate::record::{Headers, Response};

/// Sepolia for Base, Ethereum, Optimism and Arbitrum; Polygon Amoy; Avalanche Fuji; and the test chains of Sei and Tempo.
const TEST_CHAINS: [u64; 8] = [84532, 11155111, 11155420, 421614, 80002, 43113, 1328, 42431];
const SOLANA_DEVNET: &str = "solana:EtWTRABZaYq6iMfeYKouRu166VU2xqa1";

#[derive(Debug, Default)]
pub struct Challenge {
    /// Each statement of x402 terms: those in headers, then the body's.
    pub terms: Vec<Terms>,
    pub mpp: Vec<MppOffer>,
}

#[derive(Debug)]
pub struct Terms {
    /// The JSON as it was sent.
    pub source: String,
    pub value: Value,
}

#[derive(Debug)]
pub struct MppOffer {
    pub method: String,
    pub amount: Value,
    /// The EVM chain, if the payment method names one.
    pub chain: Option<u64>,
}

impl Terms {
    fn parse(source: String) -> Option<Self> {
        let value: Value = serde_json::from_str(&source).ok()?;
        value["accepts"].is_array().then_some(Self { source, value })
    }

    pub fn offers(&self) -> &[Value] {
        self.value["accepts"].as_array().map_or(&[], Vec::as_slice)
    }
}

impl Challenge {
    /// Reads a 402. Any other status is no challenge.
    pub fn read(response: &Response) -> Option<Self> {
        (response.status == 402).then(|| {
            let headers = response.headers.all("payment-required").flat_map(|value| value.split(','));
            let sources = headers.filter_map(from_base64).chain([decode(response).into_owned()]);
            Self { terms: sources.filter_map(Terms::parse).collect(), mpp: mpp_offers(&response.headers) }
        })
    }

    /// Whether every offer is on a test network.
    pub fn is_test_only(&self) -> bool {
        let mut x402 = self.terms.iter().flat_map(Terms::offers);
        x402.all(|offer| offer["network"].as_str().is_some_and(is_test_network))
            && self.mpp.iter().all(|offer| offer.chain.is_some_and(|chain| TEST_CHAINS.contains(&chain)))
    }

    /// The first offer that says how much to pay and how, in words.
    pub fn readable_offer(&self) -> Option<String> {
        let x402 = self.terms.iter().flat_map(Terms::offers).find_map(|offer| {
            let field = |name: &str| offer[name].as_str().filter(|value| !value.is_empty());
            let amount = amounts(offer).find_map(number)?;
            let scheme = field("scheme")?;
            let network = field("network")?;
            let payee = field("payTo")?;
            Some(format!("x402 {scheme}: {amount} units on {network} to {payee}"))
        });
        let mpp = || {
            self.mpp.iter().find_map(|offer| Some(format!("MPP {}: {} units", offer.method, number(&offer.amount)?)))
        };
        x402.or_else(mpp).map(|offer| excerpt(&offer))
    }
}

/// The amount fields that an x402 offer has, of either version.
pub fn amounts(offer: &Value) -> impl Iterator<Item = &Value> {
    ["amount", "maxAmountRequired"].into_iter().filter_map(|field| offer.get(field))
}

fn number(amount: &Value) -> Option<String> {
    let text = amount.as_str().map_or_else(|| amount.to_string(), str::to_owned);
    (text.starts_with(|c: char| c.is_ascii_digit()) && text.parse::<f64>().is_ok()).then_some(text)
}

/// Text from base64 in either alphabet, padded or not.
pub fn from_base64(encoded: &str) -> Option<String> {
    let standard = encoded.trim().trim_end_matches('=').replace('-', "+").replace('_', "/");
    String::from_utf8(BASE64_STANDARD_NO_PAD.decode(standard).ok()?).ok()
}

/// One challenge of a `WWW-Authenticate` header.
pub struct Authentication {
    scheme: String,
    parameters: Vec<(String, String)>,
}

/// The `WWW-Authenticate` challenges of an answer, as far as each header is well formed.
pub fn authentication(headers: &Headers) -> impl Iterator<Item = Authentication> {
    headers.all("www-authenticate").flat_map(|value| {
        // RFC 9110 allows bytes above ASCII in a quoted string, and the parser does not.
        let ascii = value.replace(|c: char| !c.is_ascii(), "?");
        let owned = http_auth::ChallengeParser::new(&ascii).map_while(Result::ok).map(|challenge| Authentication {
            scheme: challenge.scheme.to_owned(),
            parameters: challenge
                .params
                .iter()
                .map(|(name, value)| ((*name).to_owned(), value.to_unescaped()))
                .collect(),
        });
        owned.collect::<Vec<_>>()
    })
}

/// A challenge's parameter, unless it is missing or empty.
pub fn parameter(challenge: &Authentication, name: &str) -> Option<String> {
    let (_, value) = challenge.parameters.iter().find(|(own, _)| own.eq_ignore_ascii_case(name))?;
    Some(value.clone()).filter(|value| !value.is_empty())
}

fn is_test_network(network: &str) -> bool {
    let is_named_so = ["sepolia", "testnet", "devnet", "amoy", "fuji"].iter().any(|name| network.contains(name));
    let chain = network.strip_prefix("eip155:").and_then(|id| id.parse().ok());
    is_named_so || network == SOLANA_DEVNET || chain.is_some_and(|chain| TEST_CHAINS.contains(&chain))
}

fn mpp_offers(headers: &Headers) -> Vec<MppOffer> {
    let payments = authentication(headers).filter(|challenge| challenge.scheme.eq_ignore_ascii_case("payment"));
    payments
        .filter(|challenge| ["id", "realm", "intent"].iter().all(|name| parameter(challenge, name).is_some()))
        .filter_map(|challenge| {
            let request: Value = serde_json::from_str(&from_base64(&parameter(&challenge, "request")?)?).ok()?;
            Some(MppOffer {
                method: parameter(&challenge, "method")?,
                amount: request.get("amount")?.clone(),
                chain: request["methodDetails"]["chainId"].as_u64(),
            })
        })
        .collect()
}
