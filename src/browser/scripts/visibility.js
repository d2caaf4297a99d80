// What a person can see of an element, and what its style adds to its text.

/**
 * Whether its style hides it and all that it holds, although it is laid out.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export const isConcealed = (element, style) => {
  const { position, display } = style;
  const floats = position === "absolute" || position === "fixed";
  if (style.opacity === "0" && !fadesIn(element, floats)) return true;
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
 * The text that a style sheet draws before or after an element, such as a currency's sign. Icon fonts are left out.
 * @param {Element} element
 * @param {"::before" | "::after"} side
 */
export const drawnText = (element, side) => {
  const { content, display, position } = getComputedStyle(element, side);
  if (!content.startsWith('"') || display === "none" || (position === "absolute" && content.length > 5)) return "";
  const [, quoted = ""] = /^"((?:[^"\\]|\\.)*)"/.exec(content) ?? [];
  return quoted.replace(/\\[0-9a-f]+ ?/g, " ").replace(/\\(.)/g, "$1").replace(/\p{Co}/gu, "");
};

/**
 * Whether the digits of `later` are set as cents beside those of `earlier`: smaller, or higher.
 * @param {Text} earlier
 * @param {Text} later
 */
export const isRaised = (earlier, later) => {
  const [whole, cents] = [earlier, later].map((node) => {
    const range = new Range();
    range.selectNodeContents(node);
    return Array.from(range.getClientRects()).at(node === earlier ? -1 : 0);
  });
  const isBeside = whole && cents && cents.top < whole.bottom && cents.left - whole.right < whole.height / 2;
  return Boolean(isBeside && (cents.height < whole.height * 0.9 || cents.bottom < whole.bottom - 2));
};
