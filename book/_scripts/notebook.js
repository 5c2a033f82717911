// Download the chapter's notebook, with the reader's answers in place of the stubs.

import { button, html } from "../../primer_lib/course/playgrounds/view/dom.js";
import { linkedFile, saveFile } from "./files.js";
import { load } from "./store.js";

/** @returns {HTMLAnchorElement | null} */
export function notebookLink() {
  return document.querySelector('.dropdown-download-buttons a[href$=".ipynb"]');
}

/** @param {string} text The notebook. */
function withAnswers(text) {
  const notebook = JSON.parse(text);
  for (const cell of notebook.cells) {
    if (!cell.metadata.tags?.includes("exercise")) continue;
    const call = cell.source.at(-1);
    const work = load(`exercise/${call.match(/^check\("(.*?)"/)?.[1]}`);
    if (work && work.code !== work.stub) cell.source = `${work.code.trimEnd()}\n\n\n${call}`;
  }
  return `${JSON.stringify(notebook, null, 1)}\n`;
}

/** @param {Element} section The exercises. The button ends it. */
export function offerNotebook(section) {
  const link = notebookLink();
  if (!link) return;
  const notice = html("p", { class: "primer-notice", role: "status" });
  const download = button("Download this chapter as a notebook, with my answers", async () => {
    try {
      const { name, text } = await linkedFile(link);
      saveFile(name.replace(/\.ipynb$/, "-answers.ipynb"), withAnswers(text));
      notice.textContent = "";
    } catch (error) {
      notice.textContent = /** @type {Error} */ (error).message;
    }
  });
  section.append(html("div", { class: "primer-ui primer-notebook" }, download, notice));
}
