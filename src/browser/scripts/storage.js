// Saves and restores what a frame's origin keeps in web storage.

/** @typedef {{origin: string, local: [string, string][], session: [string, string][]}} Saved */

export const saveStorage = () => {
  /** @param {Storage} storage */
  const entries = (storage) => Object.keys(storage).map((key) => [key, storage.getItem(key)]);
  // A sandboxed frame or an error page has no storage.
  return origin === "null" ? null : { origin, local: entries(localStorage), session: entries(sessionStorage) };
};

/**
 * @param {Saved[]} saved
 * @param {boolean} replaces whether storage that is not empty is overwritten
 */
export const restoreStorage = (saved, replaces) => {
  const own = saved.find((one) => one.origin === origin);
  /** @type {[Storage, [string, string][]][]} */
  const areas = own ? [[localStorage, own.local], [sessionStorage, own.session]] : [];
  for (const [storage, entries] of areas.filter(([storage]) => replaces || storage.length === 0)) {
    storage.clear();
    for (const [key, value] of entries) storage.setItem(key, value);
  }
  return null;
};
