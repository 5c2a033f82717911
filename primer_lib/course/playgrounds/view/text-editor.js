// A plain editor, for a notebook and for a page that has not loaded CodeMirror.

import { html } from "./dom.js";

/** @import { Editor, EditorOptions } from "./types.js" */

/**
 * @param {EditorOptions} options
 * @returns {Editor & {element: HTMLTextAreaElement}}
 */
export function textEditor({ code, label, onRun, onEdit }) {
  const element = html("textarea", {
    class: "primer-code",
    "aria-label": label,
    spellcheck: "false",
    autocapitalize: "off",
    autocorrect: "off",
    autocomplete: "off",
  });
  const fit = () => (element.rows = element.value.split("\n").length);

  /** @param {string} text */
  function write(text) {
    element.value = text;
    fit();
  }

  element.addEventListener("input", () => {
    fit();
    onEdit?.(element.value);
  });
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.shiftKey || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    onRun();
  });
  write(code);
  // The message of an error quotes its line, which is all that a text area can offer.
  return { element, read: () => element.value, write, markLine() {} };
}
