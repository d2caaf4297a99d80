// Reads and works a frame from an isolated world, where the page's scripts cannot interfere.
// It is evaluated before each use, and keeps its refs for the life of the document.
Reflect.get(globalThis, Symbol.for("asrs.reader")) ??
  (() => {
    const LONGEST_TEXT = 8_000_000;
    const UNREAD = new Set(["script", "style", "noscript", "template", "head", "canvas", "video", "audio", "iframe", "datalist"]);
    const ROLES = new Set(["button", "link", "tab", "menuitem", "checkbox", "radio", "switch", "option", "combobox", "textbox", "searchbox"]);
    /** @type {Map<Element, number>} */
    const refs = new Map();
    /** @type {Map<number, Element>} */
    const elements = new Map();

    /** @param {string | null | undefined} text */
    const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();

    /**
     * @param {Element} element
     * @param {boolean} newlyPointer whether the cursor becomes a hand here
     * @returns {string} what kind of control this is, if it is one
     */
    const kindOf = (element, newlyPointer) => {
      const role = element.getAttribute("role") ?? "";
      if (element instanceof HTMLAnchorElement && element.hasAttribute("href")) return "link";
      if (element instanceof HTMLInputElement) {
        if (["submit", "button", "reset", "image"].includes(element.type)) return "button";
        return ["checkbox", "radio", "password", "file"].includes(element.type) ? element.type : "field";
      }
      if (element instanceof HTMLSelectElement) return "select";
      if (element instanceof HTMLTextAreaElement || element.getAttribute("contenteditable") === "true") return "field";
      if (ROLES.has(role)) return role;
      const clickable = ["button", "summary"].includes(element.localName) || element.hasAttribute("onclick") || newlyPointer;
      return clickable && !["body", "html", "label"].includes(element.localName) ? "button" : "";
    };

    /**
     * The name of a control that has no text. What was typed is left out: it is not the site's.
     * @param {Element} element
     */
    const nameOf = (element) => {
      const field = /** @type {HTMLInputElement} */ (element);
      const caption = ["submit", "button", "reset"].includes(field.type) ? field.value || field.type : "";
      const names = [element.getAttribute("aria-label"), field.labels?.[0]?.innerText, caption, field.placeholder];
      names.push(element.querySelector("[alt]")?.getAttribute("alt"), element.getAttribute("title"), element.getAttribute("name"));
      const name = tidy(names.find((text) => tidy(text)));
      if (!(element instanceof HTMLSelectElement)) return name;
      return `${name}: ${Array.from(element.options, (option) => tidy(option.text)).slice(0, 30).join(" | ")}`;
    };

    /** @param {Element} element */
    const targetOf = (element) => {
      if (!(element instanceof HTMLAnchorElement) || !/^(https?|mailto|tel):/.test(element.href)) return "";
      const local = element.href.startsWith(`${location.origin}/`);
      const href = local ? element.href.slice(location.origin.length) : element.href;
      return href.length > 150 || element.getAttribute("href")?.startsWith("#") ? "" : ` → ${href}`;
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

    /** @typedef {{visible: boolean, pointer: boolean, pre: boolean, menu: boolean, control: boolean}} Scope */

    /**
     * The frame's text, with each control on a line of its own.
     * @param {number} nextRef the first ref that no frame has used
     */
    const read = (nextRef) => {
      /** @type {string[]} */
      const lines = [];
      let [line, prefix, length] = ["", "", 0];
      const endLine = () => {
        const text = tidy(line).replace(/^\| ?| ?\|$/g, "");
        if (text) length += lines[lines.push(prefix + text) - 1].length;
        if (text) prefix = "";
        line = "";
      };
      // A stack of our own, because a page can nest deeper than the engine's.
      /** @type {([Node, Scope] | (() => void))[]} */
      const work = [[document.documentElement, { visible: true, pointer: false, pre: false, menu: false, control: false }]];

      /**
       * @param {Element} element
       * @param {string} kind
       */
      const beginControl = (element, kind) => {
        endLine();
        if (!refs.has(element)) {
          refs.set(element, nextRef);
          elements.set(nextRef++, element);
        }
        const mark = `[e${refs.get(element)} ${kind}] `;
        const start = lines.length;
        prefix = mark;
        work.push(() => {
          endLine();
          if (lines[start]?.startsWith(mark)) {
            lines[start] += targetOf(element);
          } else {
            const label = nameOf(element) + targetOf(element);
            if (label || !["button", "link"].includes(kind)) lines.push(mark + label.trim());
          }
          prefix = "";
        });
      };

      /**
       * @param {Element} element
       * @param {Scope} outer
       */
      const enter = (element, outer) => {
        const tag = element.localName;
        if (UNREAD.has(tag) || (element instanceof HTMLInputElement && element.type === "hidden")) return;
        const { display, visibility, cursor } = getComputedStyle(element);
        // A person opens a menu by hovering, which a shopper cannot, so menus are read whole.
        if (display === "none" && !outer.menu) return;
        const [visible, pointer] = [visibility === "visible" || outer.menu, cursor === "pointer"];
        const kind = visible ? kindOf(element, pointer && !outer.pointer && !outer.control) : "";
        const block = tag === "br" || !/^(inline|contents|ruby)/.test(display);
        if (kind) {
          beginControl(element, kind);
        } else if (display === "table-cell") {
          line += " | ";
        } else if (block && !outer.control) {
          endLine();
          if (/^h[1-6]$/.test(tag)) prefix = "# ";
          work.push(() => {
            endLine();
            prefix = "";
          });
        } else if (block) {
          line += " ";
          work.push(() => (line += " "));
        }
        const scope = { visible, pointer, pre: outer.pre || tag === "pre", menu: outer.menu || tag === "nav", control: outer.control || kind !== "" };
        const children = childrenOf(element);
        for (let index = children.length - 1; index >= 0; index--) work.push([children[index], scope]);
      };

      for (let next; (next = work.pop()) && length < LONGEST_TEXT; ) {
        if (typeof next === "function") {
          next();
        } else if (next[0] instanceof Element) {
          enter(next[0], next[1]);
        } else if (next[0] instanceof Text && next[1].visible) {
          const [first, ...others] = next[1].pre && !next[1].control ? next[0].data.split("\n") : [next[0].data];
          line += first;
          for (const other of others) {
            endLine();
            line = other;
          }
        }
      }
      endLine();
      return { text: lines.join("\n"), nextRef };
    };

    /** @param {number} nextRef */
    const snapshot = (nextRef) => {
      const page = { url: location.href, title: tidy(document.title), nextRef, text: "" };
      const tracker = window !== window.top && (innerWidth < 5 || innerHeight < 5);
      if (tracker || !document.documentElement || location.protocol === "chrome-error:") return page;
      if (document.contentType.includes("html")) return { ...page, ...read(nextRef) };
      const xml = document.getElementById("webkit-xml-viewer-source-xml") ?? document.documentElement;
      const text = document.contentType.includes("xml") ? xml.innerHTML : document.querySelector("pre")?.textContent;
      return { ...page, text: text?.slice(0, LONGEST_TEXT) ?? "" };
    };

    /**
     * Clicks. A plain link is not followed but returned, so that it can be opened in a fresh tab.
     * @param {number} ref
     */
    const click = (ref) => {
      const element = elements.get(ref);
      if (!element?.isConnected) return { problem: "That ref is no longer on the page." };
      let link;
      /** @param {Event} event */
      const catchLink = (event) => {
        const anchor = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
        const withinPage = anchor?.href.includes("#") && anchor.href.split("#")[0] === location.href.split("#")[0];
        if (!anchor || withinPage || event.defaultPrevented || !/^https?:/.test(anchor.href)) return;
        event.preventDefault();
        link = anchor.href;
      };
      element.scrollIntoView({ block: "center", behavior: "instant" });
      window.addEventListener("click", catchLink);
      for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse" }));
      }
      window.removeEventListener("click", catchLink);
      return { link };
    };

    /**
     * @param {number} ref
     * @param {string} text
     */
    const fill = (ref, text) => {
      const element = elements.get(ref);
      if (!(element instanceof HTMLElement) || !element.isConnected) return { problem: "That ref is no longer on the page." };
      element.focus();
      if (element instanceof HTMLSelectElement) {
        const option = Array.from(element.options).find((option) => tidy(option.text).toLowerCase().includes(tidy(text).toLowerCase()));
        if (!option) return { problem: "No option has that text." };
        option.selected = true;
        for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true }));
        return {};
      }
      if (!element.matches(":read-write")) return { problem: "That ref is not a field that takes text." };
      document.execCommand("selectAll");
      document.execCommand("insertText", false, text);
      return {};
    };

    const reader = { snapshot, click, fill };
    Reflect.set(globalThis, Symbol.for("asrs.reader"), reader);
    return reader;
  })();
