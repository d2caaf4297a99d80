/** The EIP-3009 message, as viem takes it. */

const types = /** @type {const} */ ({
  TransferWithAuthorization: [
    { name: "from", type: "address" },
    { name: "to", type: "address" },
    { name: "value", type: "uint256" },
    { name: "validAfter", type: "uint256" },
    { name: "validBefore", type: "uint256" },
    { name: "nonce", type: "bytes32" },
  ],
});

/** @typedef {`0x${string}`} Hex */

/**
 * @param {{ asset: Hex, extra: { name: string, version: string } }} offer
 * @param {number} chainId
 * @param {{ from: Hex, to: Hex, value: string, validAfter: string, validBefore: string, nonce: Hex }} grant
 */
export function typedData(offer, chainId, grant) {
  return {
    domain: { name: offer.extra.name, version: offer.extra.version, chainId, verifyingContract: offer.asset },
    types,
    primaryType: /** @type {const} */ ("TransferWithAuthorization"),
    message: {
      ...grant,
      value: BigInt(grant.value),
      validAfter: BigInt(grant.validAfter),
      validBefore: BigInt(grant.validBefore),
    },
  };
}
