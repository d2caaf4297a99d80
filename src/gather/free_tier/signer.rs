//! The only code that signs. It knows one message type and one value, and takes no amount.

use alloy_primitives::{Address, B256, U256, hex};
use alloy_sol_types::{SolStruct, eip712_domain, sol};
use k256::ecdsa::SigningKey;
use k256::elliptic_curve::rand_core::OsRng;
use serde_json::{Value, json};

use crate::formats::zero::ZeroOffer;

sol! {
    /// The EIP-3009 message.
    struct TransferWithAuthorization {
        address from;
        address to;
        uint256 value;
        uint256 validAfter;
        uint256 validBefore;
        bytes32 nonce;
    }
}

/// An x402 payment of zero, from a key that is made for it and wiped when this returns.
pub fn authorize(offer: &ZeroOffer) -> Value {
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    sign(offer, &SigningKey::random(&mut OsRng), B256::new(rand::random()), now)
}

fn sign(offer: &ZeroOffer, key: &SigningKey, nonce: B256, now: u64) -> Value {
    let grant = TransferWithAuthorization {
        from: Address::from_raw_public_key(&key.verifying_key().to_encoded_point(false).as_bytes()[1..]),
        to: offer.payee,
        value: U256::ZERO,
        validAfter: U256::from(if offer.version == 1 { now.saturating_sub(600) } else { 0 }),
        validBefore: U256::from(now + offer.valid_seconds),
        nonce,
    };
    let domain = eip712_domain! {
        name: offer.token_name.clone(),
        version: offer.token_version.clone(),
        chain_id: offer.chain,
        verifying_contract: offer.token,
    };
    let (signature, recovery) =
        key.sign_prehash_recoverable(grant.eip712_signing_hash(&domain).as_slice()).expect("a digest has 32 bytes");
    let payload = json!({
        "signature": format!("0x{}{:x}", hex::encode(signature.to_bytes()), 27 + recovery.to_byte()),
        "authorization": {
            "from": grant.from.to_string(),
            "to": grant.to.to_string(),
            "value": grant.value.to_string(),
            "validAfter": grant.validAfter.to_string(),
            "validBefore": grant.validBefore.to_string(),
            "nonce": grant.nonce.to_string(),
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
