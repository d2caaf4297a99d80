//! The only code that signs. It knows one message type and one value, and takes no amount.

use k256::ecdsa::SigningKey;
use k256::elliptic_curve::rand_core::{OsRng, RngCore};
use serde_json::{Value, json};

use crate::facts::zero_offer::ZeroOffer;
use crate::formats::eip3009::{Address, TokenDomain, ZeroTransfer};

/// An x402 payment of zero, from a key that is made for it and wiped when this returns.
pub fn authorize(offer: &ZeroOffer) -> Value {
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    let mut nonce = [0; 32];
    OsRng.fill_bytes(&mut nonce);
    sign(offer, &SigningKey::random(&mut OsRng), nonce, now)
}

fn sign(offer: &ZeroOffer, key: &SigningKey, nonce: [u8; 32], now: u64) -> Value {
    let grant = ZeroTransfer {
        from: Address::of(key.verifying_key()),
        to: offer.payee,
        valid_after: if offer.version == 1 { now.saturating_sub(600) } else { 0 },
        valid_before: now + offer.valid_seconds,
        nonce,
    };
    let token = TokenDomain {
        name: &offer.token_name,
        version: &offer.token_version,
        chain: offer.chain,
        contract: offer.token,
    };
    let (signature, recovery) =
        key.sign_prehash_recoverable(&grant.signing_hash(&token)).expect("a digest has 32 bytes");
    let payload = json!({
        "signature": format!("0x{}{:x}", hex::encode(signature.to_bytes()), 27 + recovery.to_byte()),
        "authorization": {
            "from": grant.from.to_string(),
            "to": grant.to.to_string(),
            "value": "0",
            "validAfter": grant.valid_after.to_string(),
            "validBefore": grant.valid_before.to_string(),
            "nonce": format!("0x{}", hex::encode(grant.nonce)),
        },
    });
    match (offer.version, &offer.resource) {
        (1, _) => json!({"x402Version": 1, "scheme": "exact", "network": offer.entry["network"], "payload": payload}),
        (_, Some(resource)) => {
            json!({"x402Version": 2, "accepted": offer.entry, "resource": resource, "payload": payload})
        }
        (_, None) => json!({"x402Version": 2, "accepted": offer.entry, "payload": payload}),
    }
}

#[cfg(test)]
mod tests;
