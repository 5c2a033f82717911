// An editor that works at once as a text area, and becomes CodeMirror when it
// comes near the screen. So a page's first load does not carry CodeMirror.

import { html, keepKeys } from "../../primer_lib/course/playgrounds/view/dom.js";
import { textEditor } from "../../primer_lib/course/playgrounds/view/text-editor.js";
import { runScript } from "./files.js";
import { addressOf, manifest } from "./manifest.js";

/** @import { Editor, EditorOptions } from "../../primer_lib/course/playgrounds/view/types.js" */

const HELP = "Shift+Enter runs the code. To leave the editor, press Esc and then Tab.";

/** @type {Promise<typeof import("./codemirror.js") | null> | undefined} */
let bundle;

function loadBundle() {
  if (!manifest.editor) return null;
  return (bundle ??= runScript(addressOf(manifest.editor)).then(
    () => /** @type {any} */ (globalThis).primerEditor,
    () => null, // the text area goes on working
  ));
}

/**
 * @param {EditorOptions} options
 * @returns {Editor}
 */
export function editor(options) {
  const plain = textEditor(options);
  const element = html(
    "div",
    { class: "primer-editor" },
    plain.element,
    html("p", { "aria-hidden": "true" }, HELP),
  );
  /** @type {Editor} */
  let current = plain;
  /** @type {number | null} */
  let marked = null;

  const observer = new IntersectionObserver(
    async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      const loaded = await loadBundle();
      if (!loaded) return;
      const rich = loaded.codeMirror({
        ...options,
        label: `${options.label}. ${HELP}`,
        code: plain.read(),
      });
      const { selectionStart, selectionEnd } = plain.element;
      const hadFocus = document.activeElement === plain.element;
      plain.element.replaceWith(rich.element);
      if (hadFocus) rich.focus(selectionStart, selectionEnd);
      rich.markLine(marked);
      current = rich;
    },
    { rootMargin: "600px" },
  );
  observer.observe(element);
  keepKeys(element);
  return {
    element,
    read: () => current.read(),
    write: (code) => current.write(code),
    markLine: (line) => current.markLine((marked = line)),
  };
}
