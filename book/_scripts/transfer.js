// Export all of a reader's work to a file, and import such a file.

import { saveFile } from "./files.js";
import { VERSION, isWork, merged } from "./record.js";
import { allWork, load, save, whyUnsaved } from "./store.js";

const FORMAT = "ml-primer-work";
const MOST_MEGABYTES = 10;

/** @returns {string} What to tell the reader. */
export function exportWork() {
  const work = allWork();
  const count = Object.keys(work).length;
  if (!count) return "There is no work to export yet.";
  saveFile(
    `${FORMAT}.json`,
    `${JSON.stringify({ format: FORMAT, version: VERSION, work }, null, 1)}\n`,
  );
  return `Exported ${answers(count)}.`;
}

/**
 * @param {File} file
 * @returns {Promise<string>} What to tell the reader.
 */
export async function importWork(file) {
  /** @param {string} why */
  const refusal = (why) => `Nothing was imported: ${file.name} ${why}.`;
  if (file.size > MOST_MEGABYTES * 1e6) return refusal(`is larger than ${MOST_MEGABYTES} MB`);
  const content = await new Response(file).json().catch(() => null);
  if (!content) return refusal("is not whole JSON, in UTF-8, as Export writes it");
  if (content.format !== FORMAT) return refusal("is not a file that Export wrote");
  const pieces = Object.entries(content.work ?? { missing: null });
  if ([content, ...pieces.map(([, work]) => work)].some((each) => each?.version > VERSION)) {
    return refusal("comes from a newer edition of the book");
  }
  const damaged = pieces.find(([, work]) => !isWork(work));
  if (damaged) return refusal(`is damaged at “${damaged[0].slice(0, 60)}”`);

  const clashes = [];
  for (const [id, work] of pieces) {
    const here = load(id);
    const both = here ? merged(here, work) : work;
    if (both.code !== work.code && work.code !== work.stub) clashes.push(id.replace(/.*\//, ""));
    save(id, both);
  }
  const why = pieces.map(([id]) => whyUnsaved(id)).find(Boolean);
  return [
    `Imported ${answers(pieces.length)}.`,
    clashes.length &&
      `Your code here differs for ${clashes.join(", ")}. It stays, and the imported code is under “Other versions”.`,
    why && `Not all of it is saved: ${why}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {number} count */
function answers(count) {
  return `${count} answer${count === 1 ? "" : "s"}`;
}
