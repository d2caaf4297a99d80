// Makes a control ready for the browser's own mouse and keyboard events.
import { CONTROLS, elements, hasBox, inputOf, lineage, linkOf, refs, roleOf, tidy } from "./elements.js";

const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];
/** Where in a control's box to try, as shares of its width and height. */
const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.1], [0.95, 0.9]];

/** Ends the input that is under way, and says what came of it. */
let finishInput = () => ({});

/** Ends the watch on the last press. One that began a navigation which was then given up is never finished. */
let stopWatching = () => {};

/** @param {Element} element */
const isDisabled = (element) => inputOf(element).matches(":disabled, [aria-disabled=true]");

/**
 * Whether a press on `hit` works this control, and not one that lies over or within it.
 * @param {Element} element
 * @param {Element} hit
 */
const reaches = (element, hit) => {
  const nearest = lineage(hit).find((one) => one === element || refs.has(one) || one.matches(CONTROLS));
  return nearest !== undefined && inputOf(nearest) === inputOf(element);
};

/**
 * @param {number} x
 * @param {number} y
 */
const elementAt = (x, y) => {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit;
};

/** @param {Element} element */
const freeSpot = (element) => {
  const boxes = [...element.getClientRects()].slice(0, 3);
  const spots = boxes.flatMap((box) => SPOTS.map(([across, down]) => ({ x: box.x + box.width * across, y: box.y + box.height * down })));
  return spots.find(({ x, y }) => {
    const hit = elementAt(x, y);
    return hit && reaches(element, hit);
  });
};

/**
 * Until the input ends, stops a press that lands on another control, since the policy has judged only this one.
 * A plain link is not followed but reported, so that its page can load as any visitor's would.
 * @param {Element} element
 */
const watchPress = (element) => {
  /** @type {{link?: string, problem?: string}} */
  const outcome = {};
  const watching = new AbortController();
  /** @param {Event} event */
  const guard = (event) => {
    const [hit] = event.composedPath();
    if (!event.isTrusted || !(hit instanceof Element)) return;
    const isStray = !reaches(element, hit);
    if (event.type === "pointerdown" && isStray) outcome.problem = "covered";
    // A list that opens on the press may lie under the release.
    if (!outcome.problem && !(event.type === "click" && isStray && !lineage(element).includes(hit))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  /** @param {Event} event */
  const catchLink = (event) => {
    const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    if (!anchor || !event.isTrusted || event.defaultPrevented || !linkOf(anchor)) return;
    event.preventDefault();
    outcome.link = linkOf(anchor);
  };
  for (const type of PRESSES) addEventListener(type, guard, { capture: true, signal: watching.signal });
  addEventListener("click", catchLink, { signal: watching.signal });
  stopWatching = () => watching.abort();
  finishInput = () => {
    stopWatching();
    return outcome;
  };
};

/**
 * Brings a control into view, and finds a point at which the mouse would press it.
 * @param {number} ref
 */
export const aim = (ref) => {
  stopWatching();
  const element = elements.get(ref);
  if (!element?.isConnected) return { problem: "gone" };
  if (isDisabled(element)) return { problem: "disabled" };
  if (element instanceof HTMLSelectElement) return { problem: "needsFill" };
  // Scrolling would close a menu that the mouse holds open.
  let point = window === window.top ? freeSpot(element) : undefined;
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (point) break;
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    point = freeSpot(element);
  }
  if (!point) return { problem: hasBox(element) ? "covered" : "hidden" };
  watchPress(element);
  return { point };
};

/**
 * The option that the text names: exactly if any does, then as whole words, then as a part.
 * @param {HTMLSelectElement} select
 * @param {string} text
 */
const optionFor = (select, text) => {
  const wanted = tidy(text).toLowerCase();
  const words = (/** @type {string} */ label) => ` ${label.replace(/[^\p{L}\p{N}]+/gu, " ").trim()} `;
  /** @type {((label: string, value: string) => boolean)[]} */
  const tests = [
    (label) => label === wanted,
    (label) => words(label).startsWith(words(wanted)),
    (label) => words(label).includes(words(wanted)),
    (_, value) => value === wanted,
    (label) => wanted.length > 2 && label.includes(wanted),
  ];
  const options = Array.from(select.options);
  return tests.map((test) => options.find((option) => test(tidy(option.label).toLowerCase(), option.value.toLowerCase()))).find(Boolean);
};

/**
 * Sets a value that no key reached, as the browser's own picker would.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {() => void} set
 */
const pick = (field, set) => {
  set();
  for (const type of ["input", "change"]) field.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
};

/**
 * Moves a list or a slider to just beside the wanted value, so that one real key press chooses it and nothing between.
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {() => void} set
 * @param {(by: number) => boolean} nudge moves it one step, and says whether it could
 * @param {[string, string]} keys the keys that step forward and back
 */
const chooseByKey = (field, set, nudge, [forward, back]) => {
  set();
  const key = nudge(-1) ? forward : nudge(1) ? back : undefined;
  let heard = false;
  field.addEventListener("input", () => (heard = true), { once: true });
  finishInput = () => {
    if (!heard) pick(field, set);
    return {};
  };
  return { key };
};

/**
 * Focuses a field, and says which keys will fill it.
 * @param {number} ref
 * @param {string} text
 */
export const focus = (ref, text) => {
  stopWatching();
  const field = elements.get(ref);
  if (!(field instanceof HTMLElement) || !field.isConnected) return { problem: "gone" };
  if (isDisabled(field)) return { problem: "disabled" };
  field.focus();
  if (!field.matches(":focus")) return { problem: roleOf(field) === "field" ? "covered" : "notAField" };
  if (field instanceof HTMLSelectElement) {
    const option = optionFor(field, text);
    if (!option || option.disabled) return { problem: option ? "disabled" : "noSuchOption" };
    if (option.selected) return {};
    /** @param {number} by */
    const nudge = (by) => field.options[option.index + by] !== undefined && Boolean((field.options[option.index + by].selected = true));
    return chooseByKey(field, () => (option.selected = true), nudge, ["ArrowDown", "ArrowUp"]);
  }
  if (field instanceof HTMLInputElement && field.type === "range") {
    /** @param {number} by */
    const nudge = (by) => {
      const before = field.value;
      if (field.step !== "any") field.stepUp(by);
      return field.value !== before;
    };
    return chooseByKey(field, () => (field.value = text.replace(/[^\d.-]/g, "")), nudge, ["ArrowUp", "ArrowDown"]);
  }
  if (field instanceof HTMLInputElement && /date|time|month|week|color/.test(field.type)) {
    pick(field, () => (field.value = text));
    return {};
  }
  if (!field.matches(":read-write")) return { problem: "notAField" };
  document.execCommand("selectAll");
  // A field reports its change when it is left, but leaving would close its suggestions.
  const suggests = field.matches("[type=search], [role=combobox], [role=searchbox], [aria-autocomplete], [name=q], [name*=search i], [placeholder*=search i]");
  finishInput = () => {
    if (!suggests) field.blur();
    return {};
  };
  return { types: true };
};

export const finish = () => {
  const outcome = finishInput();
  finishInput = () => ({});
  return outcome;
};
