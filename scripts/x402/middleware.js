/** Scores two shops behind the official x402 middleware, whose facilitator is a stub that checks signatures. */

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

import { HTTPFacilitatorClient } from "@x402/core/server";
import { ExactEvmScheme } from "@x402/evm/exact/server";
import { paymentMiddleware, x402ResourceServer } from "@x402/express";
import express from "express";
import { verifyTypedData } from "viem";

import { typedData } from "./authorization.js";

const chain = 84532;
const network = /** @type {const} */ (`eip155:${chain}`);
const payTo = "0x00000000000000000000000000000000000000b2";
const guide = "# Tide tables\n\nYour first 3 calls to `POST /v1/tides` are free: settle the zero-value x402 challenge.\n";

/** @param {import("express").Express} app */
async function listen(app) {
  const server = app.listen(0, "127.0.0.1").unref();
  await once(server, "listening");
  return `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
}

function facilitator() {
  const app = express().use(express.json());
  app.get("/supported", (_, reply) => {
    reply.json({ kinds: [{ x402Version: 2, scheme: "exact", network }], extensions: [], signers: {} });
  });
  app.post("/verify", async ({ body: { paymentPayload, paymentRequirements: offer } }, reply) => {
    const { authorization: grant, signature } = paymentPayload.payload;
    const now = Date.now() / 1000;
    const isValid =
      (await verifyTypedData({ ...typedData(offer, chain, grant), address: grant.from, signature })) &&
      grant.to.toLowerCase() === payTo &&
      grant.value === offer.amount &&
      Number(grant.validAfter) <= now &&
      Number(grant.validBefore) >= now + 6;
    reply.json({ isValid, payer: grant.from, ...(isValid ? {} : { invalidReason: "invalid_payload" }) });
  });
  app.post("/settle", (_, reply) => {
    reply.json({ success: true, transaction: "", network });
  });
  return listen(app);
}

/** @param {string} price */
async function score(price) {
  let signed = 0;
  const till = new x402ResourceServer(new HTTPFacilitatorClient({ url: await facilitator() }));
  const shop = express();
  shop.use((request, _, next) => {
    signed += Number(Boolean(request.get("payment-signature") ?? request.get("x-payment")));
    next();
  });
  const routes = { "POST /v1/tides": { accepts: { scheme: "exact", price, network, payTo } } };
  shop.use(paymentMiddleware(routes, till.register(network, new ExactEvmScheme())));
  shop.get("/", (_, reply) => void reply.send("<h1>Tide tables</h1>"));
  shop.get("/llms.txt", (_, reply) => void reply.type("text").send(guide));
  shop.post("/v1/tides", (_, reply) => void reply.json({ high: "06:12", low: "12:31" }));

  const out = await mkdtemp(join(tmpdir(), "asrs-x402-"));
  try {
    const options = ["--panel", "baseline", "--trials", "1", "--format", "json", "--out", out];
    const { stdout } = await promisify(execFile)(process.argv[2], ["score", await listen(shop), ...options]);
    /** @type {{ check_id: string, points: number, finding: string }[]} */
    const checks = JSON.parse(stdout).checks;
    const check = checks.find(({ check_id }) => check_id === "bhv_free_tier_transaction");
    console.log(`${price}: ${check?.points} of 5, ${check?.finding}, ${signed} signed`);
    return [check?.points, check?.finding, signed];
  } finally {
    await rm(out, { recursive: true });
  }
}

assert.deepEqual(await score("$0"), [5, "free-tier-delivered", 1]);
assert.deepEqual(await score("$0.01"), [2, "free-tier-not-zero-cost", 0]);
