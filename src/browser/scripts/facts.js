// Describes a control for the policy, which decides whether it may be worked.
import { elements, fallbackName, hasBox, inputOf, labelOf, lineage, linkOf, roleOf, textOf, tidy } from "./elements.js";

const MOST_FIELDS = 40;
const LONGEST_BANNER = 400;
/** How many of the elements around a control say what it belongs to. */
const NEARBY = 4;
const REGIONS = "form, main, body, html";

/** @param {Element} element */
const markupOf = (element) => {
  const named = ["id", "class", "name", "aria-label"].map((name) => element.getAttribute(name));
  const data = Array.from(element.attributes).filter(({ name }) => name.startsWith("data-"));
  // The values of other data attributes are a product's details, and say nothing of the control.
  const values = data.filter(({ name }) => /action|test|role|qa/.test(name)).map(({ value }) => value);
  return tidy([element.localName, ...named, ...data.map(({ name }) => name), ...values].join(" ")).slice(0, 600);
};

/** @param {Element} element */
const ownFacts = (element) => {
  const input = /** @type {HTMLInputElement} */ (inputOf(element));
  const role = roleOf(input) || "button";
  const label = role === "button" ? undefined : labelOf(input);
  const text = ["select", "textarea"].includes(element.localName) ? "" : textOf(element);
  return {
    role,
    name: ((label && !label.querySelector("select") && textOf(label)) || text || fallbackName(element)).slice(0, 200),
    markup: markupOf(input),
    inputType: input instanceof HTMLInputElement ? input.type : "",
    autocomplete: input.getAttribute("autocomplete") ?? "",
  };
};

/** @param {Element} element */
const isSubmit = (element) => element.matches("button, input") && ["submit", "image"].includes(/** @type {HTMLButtonElement} */ (element).type);

/**
 * @param {Element} element
 * @returns {HTMLFormElement | undefined}
 */
const formOf = (element) => /** @type {HTMLInputElement} */ (element).form ?? lineage(element).find((one) => one instanceof HTMLFormElement);

/** @param {Element} element */
const submitsTo = (element) => {
  const form = isSubmit(element) ? formOf(element) : undefined;
  if (!form) return undefined;
  // A field called "action" hides the form's property of that name.
  return URL.parse(element.getAttribute("formaction") ?? form.getAttribute("action") ?? "", document.baseURI)?.href;
};

/**
 * @param {Element} element
 * @returns {object}
 */
const factsOf = (element) => {
  const input = inputOf(element);
  const form = formOf(input);
  const around = lineage(element).slice(1);
  const edge = around.findIndex((one) => one.matches(REGIONS));
  const within = around.slice(0, Math.max(edge, 0));
  const nearby = within.filter((one, index) => index < NEARBY || one.localName.includes("-"));
  const legend = input.closest("fieldset")?.querySelector("legend")?.textContent;
  const isBanner = (/** @type {Element} */ one) => one.matches("dialog, [role$=dialog]") || getComputedStyle(one).position === "fixed";
  const isShort = (/** @type {Element} */ one) => textOf(one).length < LONGEST_BANNER;
  // A wall that is a page of its own says what it asks in or just around its form.
  const wall = [form?.parentElement, form].find((one) => one && isShort(one) && one.querySelectorAll("form, a[href]").length < 4);
  const banner = around.find(isBanner) ?? wall;
  // Many pages build a form with no form element.
  const group = form ?? within.slice(0, NEARBY).at(-1);
  const inGroup = (/** @type {string} */ selector) => (group ? Array.from(Element.prototype.querySelectorAll.call(group, selector)) : []);
  const fields = inGroup("input, textarea, select").filter((field) => ["field", "password", "select"].includes(roleOf(field)) && hasBox(field));
  const widgets = inGroup("*").filter((one) => (one.localName.includes("-") || one.matches("iframe, [data-sitekey]")) && !one.matches("[class*=badge] *"));
  const button = form && !isSubmit(input) ? inGroup("button, input").find(isSubmit) : undefined;
  return {
    ...ownFacts(element),
    nearby: tidy([...nearby.map(markupOf), legend].join(" ")),
    banner: banner ? `${markupOf(banner)} ${textOf(banner).slice(0, LONGEST_BANNER)}` : "",
    frame: location.href,
    link: linkOf(element),
    submitsTo: submitsTo(input),
    formFields: fields.slice(0, MOST_FIELDS).map(ownFacts),
    formWidgets: widgets.slice(0, MOST_FIELDS).map((one) => `${markupOf(one)} ${one.getAttribute("src")?.split("?")[0] ?? ""}`).join(" "),
    defaultButton: button && factsOf(button),
  };
};

/** @param {number} ref */
export const describe = (ref) => {
  const element = elements.get(ref);
  return element?.isConnected ? factsOf(element) : null;
};
