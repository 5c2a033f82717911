// One piece of a reader's work, as it is stored and exported. Readers keep
// these, so a change of shape needs a new VERSION and a way up from the old.

export const VERSION = 1;

/**
 * @typedef {object} Result What a check said.
 * @property {string} code The code that was checked.
 * @property {string} status
 * @property {string} message
 * @property {string} printed
 * @property {number | null} line
 */

/**
 * @typedef {object} Work
 * @property {number} version
 * @property {string} stub The code that the reader started from.
 * @property {string} code
 * @property {Result | null} result
 * @property {boolean} solved Whether any check has passed since the last reset.
 * @property {{code: string, why: string}[]} others What would otherwise have been overwritten.
 */

/**
 * @param {string} stub
 * @returns {Work}
 */
export function blankWork(stub) {
  return { version: VERSION, stub, code: stub, result: null, solved: false, others: [] };
}

/**
 * @param {any} value
 * @param {...string} names
 */
function hasText(value, ...names) {
  return names.every((name) => typeof value?.[name] === "string");
}

/**
 * @param {any} value
 * @returns {value is Work}
 */
export function isWork(value) {
  return (
    value?.version === VERSION &&
    hasText(value, "stub", "code") &&
    typeof value.solved === "boolean" &&
    (value.result === null || hasText(value.result, "code", "status", "message", "printed")) &&
    Array.isArray(value.others) &&
    value.others.every((/** @type {unknown} */ other) => hasText(other, "code", "why"))
  );
}

/**
 * Add a version to the others, unless the work already holds it.
 * @param {Work} work
 * @param {string} code
 * @param {string} why
 * @returns {Work}
 */
export function keeping(work, code, why) {
  const held = ["", work.stub, work.code, ...work.others.map((other) => other.code)];
  if (held.some((each) => each.trim() === code.trim())) return work;
  return { ...work, others: [...work.others, { code, why }] };
}

/**
 * Keep the code of a check that passed, since that result is being replaced.
 * @param {Work} work
 * @param {Result | null} result
 */
export function keepingPassed(work, result) {
  return result?.status === "correct" ? keeping(work, result.code, "Passed the check") : work;
}

/**
 * Join imported work to what is here, and lose nothing of either.
 * @param {Work} here
 * @param {Work} imported
 * @returns {Work}
 */
export function merged(here, imported) {
  const isUntouched = here.code === here.stub;
  const front = isUntouched || (here.code === imported.code && !here.result) ? imported : here;
  const touched = imported.code === imported.stub ? [] : [{ code: imported.code, why: "Imported" }];
  const joined = [...here.others, ...imported.others, ...touched].reduce(
    (work, { code, why }) => keeping(work, code, why),
    {
      ...front,
      solved: here.solved || imported.solved,
      others: /** @type {Work["others"]} */ ([]),
    },
  );
  return [here.result, imported.result].reduce(keepingPassed, joined);
}
