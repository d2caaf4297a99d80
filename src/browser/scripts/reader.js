// Turns a frame into lines of text, with each control on a line of its own.
import { CONTROLS, elements, fallbackName, hasBox, inputOf, labelOf, linkOf, refs, roleOf, textOf, tidy } from "./elements.js";
import { decorationsOf, hasUnreadableText, isConcealed, jointOf, liesOnTop } from "./visibility.js";

const LONGEST_TEXT = 8_000_000;
const MOST_OPTIONS = 30;
/** The browser is asked about this many of a frame's controls. */
const MOST_ASKED = 150;
const UNREAD = new Set(["script", "style", "noscript", "template", "head", "canvas", "video", "audio", "iframe", "datalist", "title", "desc", "defs"]);
const PHRASES = new Set(["span", "b", "strong", "i", "em", "s", "del", "ins", "sup", "sub", "small", "bdi", "abbr", "svg"]);

/**
 * @typedef {object} Control
 * @property {number} ref
 * @property {string} role
 * @property {string} text what a person reads on it
 * @property {string} [fallback] a name for it, if it has no text and the browser gives none
 * @property {string} [link]
 * @property {string[]} [states]
 * @property {string} [value]
 * @property {string[]} [options]
 */
/** @typedef {{visible: boolean, readable: boolean, pointer: boolean, pre: boolean, menu: boolean, control: boolean, row: boolean, struck: boolean, cell: boolean, mute: boolean}} Scope */

/** The elements that the page listens to for clicks, which only the prelude can know. */
const findListeners = () => {
  /** @type {Set<EventTarget>} */
  const found = new Set();
  /** @param {Event} event */
  const note = (event) => {
    const [target] = event.composedPath();
    const isList = target instanceof Element && ["ul", "ol"].includes(target.localName);
    for (const element of isList ? target.children : [target]) found.add(element);
  };
  addEventListener("asrs:listens", note, true);
  dispatchEvent(new Event("asrs:find-listeners"));
  removeEventListener("asrs:listens", note, true);
  return found;
};

/**
 * Whether it is a short piece of text or an icon, and not a region that holds other controls.
 * @param {Element} element
 */
const isSmall = (element) => element.childElementCount < 6 && !element.querySelector(CONTROLS) && textOf(element).length < 120;

/**
 * Whether it stands before a hidden list of links, which pointing at it is likely to open.
 * @param {Element} element
 */
const opensMenu = (element) => {
  const next = element.nextElementSibling;
  if (!next || element.previousElementSibling || next.nextElementSibling || !["ul", "div"].includes(next.localName)) return false;
  return !next.checkVisibility({ visibilityProperty: true, opacityProperty: true }) && next.querySelector("a[href]") !== null && isSmall(element);
};

/**
 * @param {Element} element
 * @returns {ArrayLike<Node>} its children as they are drawn
 */
const childrenOf = (element) => {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  if (element instanceof HTMLSlotElement && element.assignedNodes().length > 0) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(":scope > summary");
  return ["select", "textarea"].includes(element.localName) ? [] : element.childNodes;
};

/**
 * What a picture says. Outside tables, only prices and pictures that were labelled on purpose are worth their words.
 * @param {Element} element
 * @param {Scope} scope
 */
const pictureText = (element, scope) => {
  const isIcon = ["svg", "i", "span", "img"].includes(element.localName) && !scope.control;
  const showsPrice = !scope.control && /\p{Sc}/u.test(element.getAttribute("alt") ?? "");
  if (element.getAttribute("role") !== "img" && !showsPrice && !(isIcon && scope.cell && (element.localName === "svg" || !element.firstChild))) return "";
  const title = element.getAttribute("title") ?? element.querySelector(":scope > title")?.textContent;
  return tidy(element.getAttribute("aria-label") ?? element.getAttribute("alt") ?? title);
};

/**
 * What a field holds. The browser's accessibility tree adds the rest of its state.
 * @param {Element} element
 * @returns {Partial<Control>}
 */
const contentsOf = (element) => {
  const input = inputOf(element);
  const states = input.matches(":disabled") ? ["disabled"] : [];
  if (input instanceof HTMLSelectElement) {
    const options = Array.from(input.options).slice(0, MOST_OPTIONS).map((option) => tidy(option.label) + (option.disabled ? " (disabled)" : ""));
    return { states, options, value: Array.from(input.selectedOptions, (option) => tidy(option.label)).join(", ") };
  }
  if (input instanceof HTMLInputElement && input.checked) states.unshift("checked");
  const holdsText = ["field", "slider"].includes(roleOf(input)) && "value" in input;
  return { states, value: holdsText ? tidy(String(input.value)).slice(0, 200) : "" };
};

/**
 * A plain link or button is named by its text and has no state. Asking about it would only cost time.
 * @param {Element} element
 * @param {Control} control
 */
const isPlain = (element, control) =>
  control.text !== "" && ["a", "button"].includes(element.localName) && !element.getAttributeNames().some((name) => /^aria-(?!hidden|controls|describedby)/.test(name));

/** Collects lines while the document is walked. */
class Lines {
  /** @type {(string | Control)[]} */
  all = [];
  length = 0;
  text = "";
  prefix = "";
  /** @type {Control | undefined} the control whose text is being read */
  control;
  /** @type {Text | undefined} the node that the line ends with, if it ends with a digit */
  digits;

  end() {
    const text = tidy(this.text.replace(/\[struck\]\s*(\[\/struck\]|$)|^\s*\[\/struck\]/g, " ")).replace(/^\| ?| ?\|$/g, "");
    this.length += text.length;
    if (this.control) {
      this.control.text = tidy(`${this.control.text} ${text}`);
    } else if (text) {
      this.all.push(this.prefix + text);
      this.prefix = "";
    }
    this.text = "";
    this.digits = undefined;
  }

  /**
   * @param {Text} node
   * @param {Scope} scope
   */
  addText(node, scope) {
    const [first, ...others] = scope.pre && !scope.control ? node.data.split("\n") : [node.data];
    const joint = this.digits && /^\d/.test(first) ? jointOf(this.digits, node) : "";
    if (joint) this.text = this.text.trimEnd() + joint;
    if (/\S/.test(first)) this.digits = /\d\s*$/.test(first) ? node : undefined;
    this.text += scope.struck && /\S/.test(first) ? `[struck]${first}[/struck]` : first;
    this.text = scope.struck ? this.text.replace(/\[\/struck\](\s*)\[struck\]/, "$1") : this.text;
    for (const other of others) {
      this.end();
      this.text = other;
    }
  }
}

/** @param {number} nextRef the first ref that no frame has used */
const readDocument = (nextRef) => {
  const lines = new Lines();
  const listeners = findListeners();
  /** @type {Map<Control, Element>} */
  const controls = new Map();
  /** @type {Element[]} */
  const menuLinks = [];
  const top = { visible: true, readable: true, pointer: false, pre: false, menu: false, control: false, row: false, struck: false, cell: false, mute: false };
  // A stack of our own, because a page can nest deeper than the engine's.
  /** @type {([Node, Scope] | (() => void))[]} */
  const work = [[document.documentElement, top]];

  /**
   * @param {Element} element
   * @param {string} role
   * @param {string} text
   */
  const addControl = (element, role, text) => {
    if (!refs.has(element)) {
      refs.set(element, nextRef);
      elements.set(nextRef++, element);
    }
    const href = element instanceof HTMLAnchorElement && /^(mailto|tel):/.test(element.href) ? element.href : linkOf(element);
    const control = { ref: refs.get(element) ?? 0, role, text, link: href, ...(role === "link" ? {} : contentsOf(element)) };
    lines.end();
    lines.all.push(control);
    controls.set(control, element);
    return control;
  };

  /**
   * @param {Element} element
   * @param {Scope} outer
   * @param {boolean} pointer whether the cursor is a hand over it
   */
  const controlRole = (element, outer, pointer) => {
    const role = roleOf(inputOf(element));
    if (role || outer.control || ["body", "html"].includes(element.localName)) return role;
    if (element instanceof HTMLLabelElement && element.control) return "";
    const invites = (pointer && !outer.pointer) || element.hasAttribute("onclick");
    return (invites || (listeners.has(element) && isSmall(element)) || opensMenu(element)) && hasBox(element) ? "button" : "";
  };

  /**
   * Starts a line or a word where the layout does.
   * @param {Element} element
   * @param {string} display
   * @param {Scope} outer
   */
  const beginBox = (element, display, outer) => {
    const isBlock = element.localName === "br" || !/^(inline|contents|ruby)/.test(display);
    if (display === "table-cell") {
      lines.text += " | ";
      lines.digits = undefined;
    } else if (isBlock && (outer.control || (outer.row && PHRASES.has(element.localName)))) {
      lines.text += " ";
      work.push(() => (lines.text += " "));
    } else if (isBlock) {
      lines.end();
      if (/^h[1-6]$/.test(element.localName)) lines.prefix = "# ";
      work.push(() => {
        lines.end();
        lines.prefix = "";
      });
    }
  };

  /**
   * @param {Element} element
   * @param {Scope} outer
   */
  const enter = (element, outer) => {
    const tag = element.localName;
    if (UNREAD.has(tag)) return;
    const isBox = element instanceof HTMLInputElement && ["checkbox", "radio"].includes(element.type);
    if (isBox && labelOf(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    const visible = style.visibility === "visible";
    // A site often draws its own box or list over a transparent real one.
    const isHidden = display === "none" || (!(isBox || tag === "select") && isConcealed(element, style));
    if (outer.menu && (isHidden || (outer.visible && !visible))) {
      // A person opens these by pointing at a link, which a click would follow.
      for (const link of element.querySelectorAll("a[href]")) menuLinks.push(link);
      return;
    }
    if (isHidden) return;
    if (!outer.control && liesOnTop(element, style)) {
      lines.end();
      const start = lines.all.length;
      work.push(() => {
        lines.end();
        lines.all = [...lines.all.splice(start), ...lines.all];
      });
    }
    const pointer = style.cursor === "pointer";
    const role = visible ? controlRole(element, outer, pointer) : "";
    if (role) {
      const label = element instanceof HTMLLabelElement || role === "button" ? undefined : labelOf(element);
      const around = lines.control;
      lines.control = addControl(element, role, label && !label.contains(element) ? textOf(label) : "");
      work.push(() => {
        lines.end();
        lines.control = around;
      });
    } else {
      beginBox(element, display, outer);
    }
    const picture = visible ? pictureText(element, outer) : "";
    if (picture) {
      lines.text += ` ${picture} `;
      return;
    }
    // Only short text can have a sign drawn beside it, and looking costs time.
    const own = element.childElementCount === 0 || (PHRASES.has(tag) && element.childElementCount < 4) ? element.textContent : null;
    const drawn = visible && tag !== "img" && own !== null && own.length < 16 && /^\s*$|\d/.test(own) ? decorationsOf(element) : undefined;
    if (drawn) {
      lines.text += drawn.before;
      work.push(() => (lines.text += drawn.after));
    }
    const field = element instanceof HTMLLabelElement && !role ? element.control : null;
    const scope = {
      visible,
      readable: !hasUnreadableText(element, style),
      pointer,
      pre: outer.pre || tag === "pre",
      menu: outer.menu || tag === "nav",
      control: outer.control || role !== "",
      row: display.endsWith("flex") && style.flexDirection.startsWith("row"),
      struck: outer.struck || style.textDecorationLine.includes("line-through") || drawn?.isStruck === true,
      cell: outer.cell || tag === "td" || element.getAttribute("role") === "cell",
      // A field's line carries its label.
      mute: !role && (outer.mute || (field !== null && hasBox(field))),
    };
    const children = childrenOf(element);
    for (let index = children.length - 1; index >= 0; index--) work.push([children[index], scope]);
  };

  for (let next; (next = work.pop()) && lines.length < LONGEST_TEXT; ) {
    if (typeof next === "function") next();
    else if (next[0] instanceof Element) enter(next[0], next[1]);
    else if (next[0] instanceof Text && next[1].visible && next[1].readable && !next[1].mute) lines.addText(next[0], next[1]);
  }
  lines.end();

  const named = new Set(Array.from(controls.keys(), (control) => control.text && control.link));
  for (const element of menuLinks) {
    if (linkOf(element) && !named.has(linkOf(element))) named.add(addControl(element, "link", tidy(element.textContent)).link);
  }
  // A picture that links where a caption does adds nothing.
  const kept = lines.all.filter((line) => typeof line === "string" || line.text || !line.link || !named.has(line.link));
  const asked = [];
  for (const control of kept) {
    const element = typeof control === "string" ? undefined : controls.get(control);
    if (!element || typeof control === "string" || isPlain(element, control)) continue;
    control.fallback = fallbackName(element);
    if (asked.length < MOST_ASKED) asked.push(control.ref);
  }
  return { lines: kept, asked, nextRef };
};

/** @param {number} nextRef */
export const snapshot = (nextRef) => {
  const page = { url: location.href, title: tidy(document.title), nextRef };
  const isTracker = window !== window.top && (innerWidth < 5 || innerHeight < 5);
  if (isTracker || !document.documentElement || location.protocol === "chrome-error:") return page;
  if (document.contentType.includes("html")) return { ...page, ...readDocument(nextRef) };
  if (document.contentType === "application/pdf") return { ...page, isPdf: true };
  const xml = document.getElementById("webkit-xml-viewer-source-xml") ?? document.documentElement;
  const text = document.contentType.includes("xml") ? xml.innerHTML : document.querySelector("pre")?.textContent;
  return { ...page, source: text?.slice(0, LONGEST_TEXT) ?? "" };
};

/**
 * The elements that carry these controls' names and states.
 * @param {number[]} asked
 */
export const inputsOf = (asked) => asked.map((ref) => inputOf(/** @type {Element} */ (elements.get(ref))));
