// What the other scripts share. They run in an isolated world, where the page's scripts cannot interfere.

const ROLES = new Set(["button", "link", "tab", "menuitem", "checkbox", "radio", "switch", "option", "combobox", "slider", "treeitem"]);
const ROLE_NAMES = new Map([["textbox", "field"], ["searchbox", "field"], ["spinbutton", "field"], ["menuitemradio", "radio"], ["menuitemcheckbox", "checkbox"]]);
export const CONTROLS = "a[href], button, input, select, textarea, summary, [role=button], [role=link], [onclick]";

/**
 * The controls that have been shown, which keep their refs for the life of the document.
 * @type {Map<Element, number>}
 */
export const refs = new Map();
/** @type {Map<number, Element>} */
export const elements = new Map();

/** @param {string | null | undefined} text */
export const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** @param {Element} element */
export const textOf = (element) => tidy(element instanceof HTMLElement ? element.innerText : element.textContent);

/**
 * @param {Element} element
 * @returns {Element | null} its parent as it is drawn, through slots and shadow roots
 */
export const parentOf = (element) =>
  element.assignedSlot ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : element.parentElement);

/**
 * @param {Element} element
 * @returns {Element[]} it and all that hold it, nearest first
 */
export const lineage = (element) => {
  const found = [];
  for (let next = /** @type {Element | null} */ (element); next; next = parentOf(next)) found.push(next);
  return found;
};

/** @param {Element} element */
export const hasBox = (element) => {
  const { width, height } = element.getBoundingClientRect();
  return width > 2 && height > 2 && element.checkVisibility({ visibilityProperty: true });
};

/**
 * A checkbox or radio is often hidden and worked through its label, so the label stands for it.
 * @param {Element} element
 * @returns {Element} the input that it stands for, or itself
 */
export const inputOf = (element) => {
  const input = element instanceof HTMLLabelElement ? element.control : null;
  return input instanceof HTMLInputElement && ["checkbox", "radio"].includes(input.type) ? input : element;
};

/**
 * @param {Element} element
 * @returns {HTMLLabelElement | undefined} its first label that can be seen
 */
export const labelOf = (element) => Array.from(/** @type {HTMLInputElement} */ (element).labels ?? []).find(hasBox);

/**
 * @param {Element} element
 * @returns {string} the kind of control that it declares itself to be, if any
 */
export const roleOf = (element) => {
  if (element instanceof HTMLInputElement) {
    if (["submit", "button", "reset", "image"].includes(element.type)) return "button";
    if (element.type === "range") return "slider";
    return ["checkbox", "radio", "password", "file"].includes(element.type) ? element.type : "field";
  }
  if (element instanceof HTMLSelectElement) return "select";
  if (element instanceof HTMLTextAreaElement || element.getAttribute("contenteditable") === "true") return "field";
  const declared = element.getAttribute("role") ?? "";
  if (element instanceof HTMLAnchorElement && element.hasAttribute("href")) return "link";
  if (ROLES.has(declared)) return declared;
  return ROLE_NAMES.get(declared) ?? (["button", "summary"].includes(element.localName) ? "button" : "");
};

/**
 * @param {Element} element
 * @returns {string | undefined} the address of another page that it links to
 */
export const linkOf = (element) => {
  if (!(element instanceof HTMLAnchorElement) || !/^https?:/.test(element.href)) return undefined;
  const withinPage = element.href.includes("#") && element.href.split("#")[0] === location.href.split("#")[0];
  return withinPage ? undefined : element.href;
};

/**
 * A name for a control that has no text, for when the browser has none to give.
 * @param {Element} element
 */
export const fallbackName = (element) => {
  const input = /** @type {HTMLInputElement} */ (inputOf(element));
  const caption = element instanceof HTMLInputElement && roleOf(element) === "button" ? element.value || element.alt : "";
  const tooltip = Array.from(element.attributes).find(({ name }) => /^data-.*(tip|title|label)/.test(name))?.value;
  const picture = element.querySelector("[alt]")?.getAttribute("alt");
  const names = [input.getAttribute("aria-label"), input.labels?.[0]?.textContent, caption, input.placeholder, picture];
  return tidy([...names, element.getAttribute("title"), tooltip, input.getAttribute("name")].find(tidy));
};
