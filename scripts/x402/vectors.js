/** Prints signing vectors made by viem: node scripts/x402/vectors.js > fixtures/x402-vectors.json */

import { keccak256, toHex } from "viem";
import { privateKeyToAccount } from "viem/accounts";

import { typedData } from "./authorization.js";

const key = keccak256(toHex("a public key for asrs tests, which holds nothing"));
const account = privateKeyToAccount(key);
const now = 1_790_000_000;
const cases = [
  { version: 2, network: "eip155:8453", chain: 8453, name: "USD Coin", seconds: 120 },
  { version: 2, network: "eip155:43114", chain: 43114, name: "Jeton d’essai", seconds: 86_400 },
  { version: 1, network: "polygon-amoy", chain: 80002, name: "USDC", seconds: 45 },
];

const vectors = cases.map(async ({ version, network, chain, name, seconds }) => {
  const address = (/** @type {string} */ role) => privateKeyToAccount(keccak256(toHex(role + network))).address;
  const offer = {
    scheme: "exact",
    network,
    [version === 1 ? "maxAmountRequired" : "amount"]: "0",
    asset: address("token"),
    payTo: address("payee"),
    maxTimeoutSeconds: seconds,
    extra: { name, version: "2" },
  };
  const authorization = {
    from: account.address,
    to: offer.payTo,
    value: "0",
    validAfter: String(version === 1 ? now - 600 : 0),
    validBefore: String(now + Math.min(seconds, 300)),
    nonce: keccak256(toHex(network)),
  };
  const signature = await account.signTypedData(typedData(offer, chain, authorization));
  return { challenge: { x402Version: version, accepts: [offer] }, payload: { signature, authorization } };
});

console.log(JSON.stringify({ key, now, vectors: await Promise.all(vectors) }, null, 2));
