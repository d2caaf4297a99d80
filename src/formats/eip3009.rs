//! The EIP-3009 transfer message, for a value of zero only, and its EIP-712 hash.

use std::str::FromStr;

use k256::ecdsa::VerifyingKey;
use sha3::{Digest, Keccak256};

const DOMAIN_TYPE: &str = "EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)";
const MESSAGE_TYPE: &str = "TransferWithAuthorization(address from,address to,uint256 value,uint256 validAfter,\
                            uint256 validBefore,bytes32 nonce)";

/// EIP-712 encodes every field as 32 bytes.
type Word = [u8; 32];

/// An account or contract on an EVM chain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address([u8; 20]);

impl Address {
    /// The account that a key controls.
    pub fn of(key: &VerifyingKey) -> Self {
        let hash = keccak(&key.to_encoded_point(false).as_bytes()[1..]);
        Self(*hash.last_chunk().expect("a hash is longer than an address"))
    }
}

impl FromStr for Address {
    type Err = hex::FromHexError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        from_hex(text).map(Self)
    }
}

/// Writes the checksum of EIP-55, which is in the case of the letters.
impl std::fmt::Display for Address {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let digits = hex::encode(self.0);
        let checksum = hex::encode(keccak(digits.as_bytes()));
        let cased = |(digit, check): (char, char)| if check >= '8' { digit.to_ascii_uppercase() } else { digit };
        write!(out, "0x{}", digits.chars().zip(checksum.chars()).map(cased).collect::<String>())
    }
}

/// Reads exactly `N` bytes, with or without `0x`.
pub fn from_hex<const N: usize>(text: &str) -> Result<[u8; N], hex::FromHexError> {
    let mut bytes = [0; N];
    hex::decode_to_slice(text.strip_prefix("0x").unwrap_or(text), &mut bytes)?;
    Ok(bytes)
}

/// The token contract that a signature is for.
pub struct TokenDomain<'a> {
    pub name: &'a str,
    pub version: &'a str,
    pub chain: u64,
    pub contract: Address,
}

/// A `TransferWithAuthorization` of nothing. It has no field for a value, so no other can be signed.
pub struct ZeroTransfer {
    pub from: Address,
    pub to: Address,
    /// Seconds since 1970, as is `valid_before`.
    pub valid_after: u64,
    pub valid_before: u64,
    pub nonce: Word,
}

impl ZeroTransfer {
    /// What the payer signs.
    pub fn signing_hash(&self, token: &TokenDomain<'_>) -> Word {
        let domain = [
            keccak(DOMAIN_TYPE.as_bytes()),
            keccak(token.name.as_bytes()),
            keccak(token.version.as_bytes()),
            padded(&token.chain.to_be_bytes()),
            padded(&token.contract.0),
        ];
        let value = [0; 32];
        let message = [
            keccak(MESSAGE_TYPE.as_bytes()),
            padded(&self.from.0),
            padded(&self.to.0),
            value,
            padded(&self.valid_after.to_be_bytes()),
            padded(&self.valid_before.to_be_bytes()),
            self.nonce,
        ];
        keccak(&[b"\x19\x01".as_slice(), &keccak(domain.as_flattened()), &keccak(message.as_flattened())].concat())
    }
}

fn keccak(bytes: &[u8]) -> Word {
    Keccak256::digest(bytes).into()
}

fn padded(big_endian: &[u8]) -> Word {
    let mut word = [0; 32];
    word[32 - big_endian.len()..].copy_from_slice(big_endian);
    word
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_read_in_any_case_and_written_with_its_checksum() {
        let usdc = "0x833589fCD6eDb6E08f4c7C32D4f71b54bdA02913";
        for text in [usdc, &usdc.to_lowercase(), &usdc[2..].to_uppercase()] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), usdc);
        }
        for text in ["", "0x", &usdc[..41], &format!("{usdc}00"), &usdc.replace('8', "g")] {
            assert!(text.parse::<Address>().is_err(), "{text}");
        }
    }
}
