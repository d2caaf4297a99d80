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

  /**
   * Resolves when the page has loaded, has no short timer pending and has stopped changing.
   * @param {number} patience milliseconds
   */
  const settled = async (patience) => {
    const began = performance.now();
    const waited = () => performance.now() - began;
    /** @param {number} milliseconds */
    const pause = (milliseconds) => new Promise((resolve) => wait(resolve, milliseconds));
    const refresh = /** @type {HTMLMetaElement | null} */ (document.querySelector("meta[http-equiv=refresh i]"));
    const aboutToLeave = refresh !== null && parseFloat(refresh.content) * 1000 <= LONGEST_DELAY;
    // A hanging image or frame can keep `load` away for ever, so it gets only a moment.
    const loading = () => document.readyState === "loading" || (document.readyState !== "complete" && waited() < 1000);
    while ((loading() || pending.size > 0 || aboutToLeave) && waited() < patience) await pause(5);
    for (let index = 0; index < window.length; index++) {
      try {
        const frame = Reflect.get(window[index], Symbol.for("asrs.settled"));
        // A frame that is removed meanwhile never answers.
        await Promise.race([frame(patience - waited()), pause(patience - waited())]);
      } catch {
        // Another origin's frame cannot be asked; its requests are still waited for.
      }
    }
    let changed = document.scripts.length > 0;
    const observer = new MutationObserver(() => (changed = true));
    observer.observe(document, { subtree: true, childList: true, characterData: true });
    for (let round = 0; changed && round < 10; round++) {
      changed = false;
      await pause(25);
    }
    observer.disconnect();
  };
  Object.defineProperty(window, Symbol.for("asrs.settled"), { value: settled });
})();
