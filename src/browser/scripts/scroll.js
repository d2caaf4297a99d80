// Scrolls through the page and its largest scrolling boxes, so that late content loads.

const MOST_BOXES = 3;
/** A long page is crossed in larger strides, so that it takes no more steps than this. */
const MOST_STRIDES = 16;

/** @type {{box: Element, start: number, end: number}[]} */
let scrolling = [];
let hasChanged = false;
const changes = new MutationObserver(() => (hasChanged = true));

export const beginScrolling = () => {
  const scrolls = (/** @type {Element} */ box) =>
    box.clientHeight > 100 && box.scrollHeight > box.clientHeight + 20 && /auto|scroll/.test(getComputedStyle(box).overflowY);
  const boxes = Array.from(document.querySelectorAll("body, body :is(div, main, section, ul, tbody)")).filter(scrolls);
  boxes.sort((one, other) => other.clientHeight * other.clientWidth - one.clientHeight * one.clientWidth);
  const all = [...(document.scrollingElement ? [document.scrollingElement] : []), ...boxes.slice(0, MOST_BOXES)];
  // A list that grows as it is scrolled is taken only to the end that it has now.
  scrolling = all.map((box) => ({ box, start: box.scrollTop, end: box.scrollHeight - box.clientHeight }));
  for (const { box } of scrolling) box.scrollTo({ top: 0, behavior: "instant" });
  changes.observe(document, { subtree: true, childList: true, characterData: true });
  return null;
};

const nextFrames = () => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));

/** Scrolls on by about a screen. */
export const scrollOn = async () => {
  const next = scrolling.find(({ box, end }) => box.scrollTop < end - 1);
  if (next) {
    const { box, end } = next;
    const before = box.scrollTop;
    const stride = box === document.scrollingElement ? Math.max(box.clientHeight, end / MOST_STRIDES) : box.clientHeight;
    box.scrollBy({ top: stride, behavior: "instant" });
    if (box.scrollTop === before) next.end = 0;
  }
  await nextFrames();
  const changed = hasChanged;
  hasChanged = false;
  return { moved: next !== undefined, changed };
};

/** @param {boolean} goesBack whether to return to where the scrolling began */
export const endScrolling = async (goesBack) => {
  changes.disconnect();
  for (const { box, start } of goesBack ? scrolling : []) box.scrollTo({ top: start, behavior: "instant" });
  await nextFrames();
  return null;
};
