// The peer in the browser benchmark. Arguments: a URL, sessions, sessions at once, Chromium's path and flags.
// Prints the seconds that the sessions took, after one to warm up.
import { chromium } from "playwright-core";

const [url, sessions, atOnce, executablePath, ...flags] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", ...flags] });

/** @returns {Promise<void>} */
async function session() {
  const context = await browser.newContext();
  context.setDefaultTimeout(120_000);
  const page = await context.newPage();
  await page.goto(url);
  // Its agents' snapshot, taken again if the script has not drawn the price yet.
  while (!(await page.ariaSnapshot({ mode: "ai" })).includes("$1.99"));
  await context.close();
}

await session();
let left = Number(sessions);
const began = performance.now();
const lanes = Array.from({ length: Number(atOnce) }, async () => {
  while (left-- > 0) await session();
});
await Promise.all(lanes);
console.log((performance.now() - began) / 1000);
await browser.close();
