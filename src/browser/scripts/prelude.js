// Runs in each frame before the page's own scripts.
(() => {
  // A closed shadow root is as visible to a visitor as an open one, so it must be readable too.
  Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
    apply: (attach, host, [options]) => attach.call(host, { ...options, mode: "open" }),
  });

  // Knowing which short timers are pending lets a still page be read at once, and a page that
  // draws its prices a second later be waited for. Long chains are animations or polling.
  const LONGEST_DELAY = 3000;
  const LONGEST_CHAIN = 4;
  const wait = window.setTimeout.bind(window);
  /** @type {Set<string>} */
  const pending = new Set();
  let depth = 0;

  /**
   * @param {"setTimeout" | "setInterval" | "requestAnimationFrame"} start
   * @param {"clearTimeout" | "clearInterval" | "cancelAnimationFrame"} cancel
   * @param {string} kind
   */
  const track = (start, cancel, kind) => {
    /** @type {ProxyHandler<Function>} */
    const starting = {
      apply(native, self, [callback, ...rest]) {
        const link = depth + 1;
        if (typeof callback !== "function") return Reflect.apply(native, self, [callback, ...rest]);
        const id = Reflect.apply(native, self, [
          /** @param {unknown[]} values */
          (...values) => {
            pending.delete(kind + id);
            depth = link;
            try {
              callback.apply(window, values);
            } finally {
              depth = 0;
            }
          },
          ...rest,
        ]);
        if (link <= LONGEST_CHAIN && !(rest[0] > LONGEST_DELAY)) pending.add(kind + id);
        return id;
      },
    };
    /** @type {ProxyHandler<Function>} */
    const cancelling = {
      apply(native, self, [id]) {
        pending.delete(kind + id);
        return Reflect.apply(native, self, [id]);
      },
    };
    Reflect.set(window, start, new Proxy(window[start], starting));
    Reflect.set(window, cancel, new Proxy(window[cancel], cancelling));
  };
  track("setTimeout", "clearTimeout", "timer");
  track("setInterval", "clearInterval", "timer");
  track("requestAnimationFrame", "cancelAnimationFrame", "frame");

  /** Resolves when the page has loaded, has no short timer pending and has stopped changing. The caller bounds it. */
  const settled = async () => {
    const round = ++latestRound;
    let pauses = 0;
    /** @param {number} milliseconds */
    const pause = (milliseconds) => new Promise((resolve) => wait(resolve, milliseconds));
    const refresh = /** @type {HTMLMetaElement | null} */ (document.querySelector("meta[http-equiv=refresh i]"));
    const aboutToLeave = refresh !== null && parseFloat(refresh.content) * 1000 <= LONGEST_DELAY;
    // A hanging image or frame can keep `load` away for ever, so it gets only so many turns.
    const loading = () => document.readyState === "loading" || (document.readyState !== "complete" && pauses < 200);
    for (; (loading() || pending.size > 0 || aboutToLeave) && round === latestRound; pauses++) await pause(5);
    for (let index = 0; index < window.length; index++) {
      try {
        const frame = window[index];
        const { document: asked } = frame;
        let isSettled = false;
        Reflect.get(frame, Symbol.for("asrs.settled"))().then(() => (isSettled = true));
        // A frame that is removed or replaced meanwhile never answers.
        while (!isSettled && !frame.closed && frame.document === asked && round === latestRound) await pause(5);
      } catch {
        // Another origin's frame cannot be asked; its requests are still waited for.
      }
    }
    let changed = document.scripts.length > 0;
    const observer = new MutationObserver(() => (changed = true));
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    // What is sliding or fading in is not yet where a person would see and press it.
    const moving = () => document.getAnimations().some((animation) => animation instanceof CSSTransition && animation.playState === "running");
    for (let turn = 0; (changed && turn < 10) || (moving() && turn < 30); turn++) {
      changed = false;
      await pause(25);
    }
    observer.disconnect();
  };
  let latestRound = 0;
  Object.defineProperty(window, Symbol.for("asrs.settled"), { value: settled });

  // Listeners cannot be seen from the reader's world, so it asks, and each element that has one answers.
  const PRESSES = new Set(["click", "mousedown", "mouseup", "pointerdown", "pointerup"]);
  /** @type {Set<Element>} */
  const listening = new Set();
  addEventListener("asrs:find-listeners", () => {
    const withHandlers = Array.from(document.querySelectorAll("div, span, li, td, p, img, svg, i, a:not([href])"));
    for (const element of [...listening, ...withHandlers.filter((one) => /** @type {HTMLElement} */ (one).onclick)]) {
      element.dispatchEvent(new Event("asrs:listens", { composed: true }));
    }
  });
  EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
    apply(add, target, values) {
      if (target instanceof Element && PRESSES.has(values[0])) listening.add(target);
      return Reflect.apply(add, target, values);
    },
  });

  // Popups are blocked, and their address is opened in the tab. One that is opened blank is sent on later.
  const open = window.open.bind(window);
  window.open = new Proxy(window.open, {
    apply(_, __, [url, ...rest]) {
      if (url && url !== "about:blank") return open(url, ...rest);
      /** @type {(address: string) => void} */
      const go = (address) => void open(address);
      const location = Object.defineProperty({ assign: go, replace: go }, "href", { set: go });
      const popup = { closed: false, close() {}, focus() {}, document: document.implementation.createHTMLDocument() };
      return Object.defineProperty(popup, "location", { get: () => location, set: go });
    },
  });
})();
