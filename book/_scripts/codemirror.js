// CodeMirror, set up for the book. esbuild bundles this file by itself, and
// editor.js loads the bundle when an editor comes near the screen.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

/** @import { StateEffectType } from "@codemirror/state" */
/** @import { Editor, EditorOptions } from "../../primer_lib/course/playgrounds/view/types.js" */

/** @type {StateEffectType<number | null>} */
const markLine = StateEffect.define();
const FAULTY = Decoration.line({ class: "primer-faulty" });

const faultyLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, state }) {
    const line = effects.find((effect) => effect.is(markLine))?.value;
    if (line === undefined) return docChanged ? Decoration.none : marks;
    if (typeof line !== "number" || !(line >= 1 && line <= state.doc.lines)) return Decoration.none;
    return Decoration.set(FAULTY.range(state.doc.line(Math.floor(line)).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * @param {EditorOptions} options
 * @returns {Editor & {focus: (from: number, to: number) => void}}
 */
export function codeMirror({ code, label, onRun, onEdit }) {
  const run = () => (onRun(), true);
  const view = new EditorView({
    doc: code,
    extensions: [
      ...[lineNumbers(), history(), indentOnInput(), bracketMatching(), faultyLine],
      ...[pythonLanguage, syntaxHighlighting(classHighlighter), EditorView.lineWrapping],
      ...[indentUnit.of("    "), EditorState.tabSize.of(4)],
      keymap.of([
        { key: "Shift-Enter", run },
        { key: "Mod-Enter", run },
        ...[indentWithTab, ...defaultKeymap, ...historyKeymap],
      ]),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.editorAttributes.of({ class: "primer-code" }),
      EditorView.updateListener.of(({ docChanged, transactions, state }) => {
        const isTyped = !transactions.some((each) => each.annotation(Transaction.remote));
        if (docChanged && isTyped) onEdit?.(state.doc.toString());
      }),
    ],
  });
  return {
    element: view.dom,
    read: () => view.state.doc.toString(),
    write(insert) {
      const changes = { from: 0, to: view.state.doc.length, insert };
      const old = view.state.doc.toString();
      let anchor = 0;
      while (anchor < insert.length && insert[anchor] === old[anchor]) anchor++;
      view.dispatch({ changes, annotations: Transaction.remote.of(true) });
      if (anchor === insert.length) return;
      // Show the first change, by scrolling the editor and not the page.
      anchor = Math.min(anchor, view.state.doc.length);
      view.dispatch({ selection: { anchor } });
      view.scrollDOM.scrollTop = view.lineBlockAt(anchor).top - view.scrollDOM.clientHeight / 2;
    },
    markLine: (line) => view.dispatch({ effects: markLine.of(line) }),
    focus(anchor, head) {
      view.dispatch({ selection: { anchor, head } });
      view.focus();
    },
  };
}
