// Keep work in the browser, with one key for each piece, so that tabs on
// different exercises never collide. What cannot be kept stays in memory.

import { VERSION, blankWork, isWork, keeping } from "./record.js";

/** @import { Work } from "./record.js" */

const PREFIX = "ml-primer/";

/** @type {Map<string, {work: Work, why: string}>} */
const unsaved = new Map();
/** @type {((id: string, isFromAnotherTab: boolean) => void)[]} */
const listeners = [];

/** The browser's storage, or null where it is blocked. */
function storage() {
  try {
    return localStorage;
  } catch {
    return null;
  }
}

/**
 * @param {string} id
 * @returns {any} What is stored, which may be anything.
 */
function stored(id) {
  const text = storage()?.getItem(PREFIX + id) ?? null;
  if (text === null) return null;
  try {
    const value = JSON.parse(text);
    if (isWork(value) || value.version > VERSION) return value;
  } catch {
    // It is damaged, and is offered to the reader as it stands.
  }
  return keeping(blankWork(""), text, "Found damaged in this browser's storage");
}

/**
 * @param {string} id
 * @returns {Work | null}
 */
export function load(id) {
  const value = unsaved.get(id)?.work ?? stored(id);
  return isWork(value) ? value : null;
}

/**
 * @param {string} id
 * @param {Work} work
 */
export function save(id, work) {
  const why = write(id, work);
  if (why) unsaved.set(id, { work, why });
  else unsaved.delete(id);
  listeners.forEach((listener) => listener(id, false));
}

/**
 * @param {string} id
 * @param {Work} work
 * @returns {string | null} Why it could not be written.
 */
function write(id, work) {
  if (stored(id)?.version > VERSION) return "a newer edition of the book has saved work here";
  try {
    localStorage.setItem(PREFIX + id, JSON.stringify(work));
    return null;
  } catch (error) {
    const isFull = error instanceof DOMException && error.name === "QuotaExceededError";
    return `this browser's storage is ${isFull ? "full" : "blocked"}`;
  }
}

/**
 * Why this piece is not saved, or null if it is.
 * @param {string} id
 */
export function whyUnsaved(id) {
  return unsaved.get(id)?.why ?? null;
}

/** @returns {Record<string, Work>} */
export function allWork() {
  const keys = Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX));
  const ids = new Set([...keys.map((key) => key.slice(PREFIX.length)), ...unsaved.keys()]);
  return Object.fromEntries([...ids].sort().map((id) => [id, load(id) ?? stored(id)]));
}

/** @param {(id: string, isFromAnotherTab: boolean) => void} listener */
export function watchWork(listener) {
  listeners.push(listener);
}

addEventListener("storage", ({ key }) => {
  if (!key?.startsWith(PREFIX)) return;
  const id = key.slice(PREFIX.length);
  const [mine, theirs] = [unsaved.get(id), stored(id)];
  // A later save from here may succeed, and must not bury theirs.
  if (mine && isWork(theirs)) mine.work = keeping(mine.work, theirs.code, "Written in another tab");
  listeners.forEach((listener) => listener(id, true));
});

addEventListener("beforeunload", (event) => {
  if (unsaved.size) event.preventDefault();
});
