// What a person can see of an element, and what its style adds to its text.
import { lineage } from "./elements.js";

/**
 * Whether its style hides it and all that it holds, although it is laid out.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export const isConcealed = (element, style) => {
  const { position, display } = style;
  const floats = position === "absolute" || position === "fixed";
  if (style.opacity === "0" && !fadesIn(element, floats)) return true;
  if (style.contentVisibility === "hidden" || style.scale === "0" || style.transform.startsWith("matrix(0, 0, 0, 0")) return true;
  const clips = style.overflowY !== "visible" && display !== "inline" && display !== "contents";
  if ((!floats && !clips) || element === document.body || element === document.documentElement) return false;
  const box = element.getBoundingClientRect();
  if (clips && (box.width <= 1 || box.height <= 1)) return !holdsFloatingContent(element, position);
  if (!floats) return false;
  if (/^rect\([01]px, [01]px, [01]px, [01]px\)$/.test(style.clip) || /^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  if (box.width === 0 || box.height === 0) return false;
  if (position === "fixed") return box.right <= 0 || box.bottom <= 0 || box.left >= innerWidth || box.top >= innerHeight;
  return box.right + scrollX < -innerWidth * 2 || box.bottom + scrollY < 0;
};

/**
 * A box with no size still shows a dialog that is fixed to the window.
 * @param {Element} element
 * @param {string} position
 */
const holdsFloatingContent = (element, position) =>
  position === "static" && Array.from(element.children).some((child) => getComputedStyle(child).position === "fixed");

/**
 * Whether a transparent element is on its way in, or waits only to be scrolled to.
 * @param {Element} element
 * @param {boolean} floats
 */
const fadesIn = (element, floats) => {
  if (element.getAttribute("aria-hidden") === "true") return false;
  if (element.getAnimations().some((animation) => animation.playState === "running")) return true;
  // Such effects begin when an element is some way into the window.
  return !floats && element.getBoundingClientRect().top > innerHeight * 0.8;
};

/**
 * Whether it is a dialog or a banner that lies over the page, and so is what a person sees first.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export const liesOnTop = (element, style) => {
  if (style.position !== "fixed") return false;
  if (element.matches("dialog, [role$=dialog]")) return true;
  const box = element.getBoundingClientRect();
  const isLarge = box.width * box.height > (innerWidth * innerHeight) / 8 && box.bottom > innerHeight / 2;
  return isLarge && box.width > innerWidth / 3 && !element.querySelector("main, h1");
};

/**
 * What a style sheet draws on a short piece of text: signs before and after it, or a line through it.
 * @param {Element} element
 */
export const decorationsOf = (element) => {
  const [before, after] = ["::before", "::after"].map((side) => getComputedStyle(element, side));
  /** @param {CSSStyleDeclaration} style */
  const strikes = (style) => {
    if (style.content !== '""' || style.position !== "absolute" || !(parseFloat(style.height) <= 3)) return false;
    const box = element.getBoundingClientRect();
    return parseFloat(style.width) > box.width / 2 && Math.abs(parseFloat(style.top) / box.height - 0.5) < 0.2;
  };
  return { before: drawnText(before), after: drawnText(after), isStruck: strikes(before) || strikes(after) };
};

/**
 * Icon fonts and tooltips are left out.
 * @param {CSSStyleDeclaration} style that of a pseudo-element
 */
const drawnText = (style) => {
  const { content } = style;
  if (!content.startsWith('"') || style.display === "none" || (style.position === "absolute" && content.length > 5)) return "";
  const [, quoted = ""] = /^"((?:[^"\\]|\\.)*)"/.exec(content) ?? [];
  return quoted.replace(/\\[0-9a-f]+ ?/g, " ").replace(/\\(.)/g, "$1").replace(/\p{Co}/gu, "");
};

/**
 * Whether an element's own text is drawn so that it cannot be read.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export const hasUnreadableText = (element, style) => {
  if (style.fontSize === "0px" || parseFloat(style.textIndent) < -999) return true;
  // Transparent text may be a window on a gradient.
  return /^rgba.*, 0\)$/.test(style.color) && !lineage(element).some((one) => getComputedStyle(one).backgroundClip.includes("text"));
};

/**
 * What stands between two runs of digits that follow one another in the document, so that they never read as one number
 * unless they look like one.
 * @param {Text} earlier
 * @param {Text} later
 * @returns {"[raised]" | " " | ""}
 */
export const jointOf = (earlier, later) => {
  const [left, right] = [earlier, later].map((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return Array.from(range.getClientRects()).at(node === earlier ? -1 : 0);
  });
  if (!left || !right || right.top >= left.bottom || right.left - left.right > left.height / 2) return " ";
  if (right.height < left.height * 0.9 || right.bottom < left.bottom - 2) return "[raised]";
  return right.left - left.right > 2 ? " " : "";
};
