// Turn an exercise's stub into an editor, with Check, Stop and Reset.

import { button, html, setText } from "../../primer_lib/course/playgrounds/view/dom.js";
import { KeptEditor } from "./kept-editor.js";
import { notebookLink } from "./notebook.js";
import { progressBar } from "./progress-bar.js";
import { ask, startPython, startUp } from "./python.js";
import { keepingPassed } from "./record.js";
import { watchWork } from "./store.js";

/** @import { Result } from "./record.js" */

/**
 * @typedef {object} Exercise What the build wrote beside a stub.
 * @property {string} name
 * @property {string} function
 * @property {string} code The stub, without its call of `check`.
 * @property {string} scope
 * @property {boolean} needs_torch
 */

/** @param {HTMLElement} place Follows the stub, which stays for print. */
export function connectExercise(place) {
  /** @type {Exercise} */
  const exercise = JSON.parse(place.dataset.exercise ?? "");
  if (exercise.needs_torch) {
    const link = html(
      "a",
      { href: notebookLink()?.href, class: "primer-download" },
      "this chapter's notebook",
    );
    const text = "This exercise needs PyTorch, which does not run in a browser. Do it in ";
    return place.append(html("p", { class: "primer-notice" }, text, link, "."));
  }
  const { name, scope } = exercise;
  const label = `Your code for ${exercise.function}`;
  const box = new KeptEditor(`exercise/${name}`, {
    code: exercise.code,
    label,
    onRun: check,
    onEdit: warmUp,
  });
  const checkButton = button("Check", check, { class: "primer-main" });
  const stopButton = button("Stop", () => aborter?.abort());
  const waiting = progressBar("Checking…");
  const badge = html("span", { class: "primer-badge" });
  const output = html("pre", { class: "primer-output", role: "status" });
  const bar = html(
    "div",
    { class: "primer-bar" },
    checkButton,
    stopButton,
    button("Reset", reset),
    badge,
    waiting,
  );
  const cell = /** @type {HTMLElement} */ (place.previousElementSibling);
  /** @type {AbortController | null} */
  let aborter = null;
  let [failure, hasWarmedUp] = ["", false];

  // Python can start while the reader types.
  function warmUp() {
    if (hasWarmedUp) return;
    hasWarmedUp = true;
    startPython();
  }

  async function check() {
    if (aborter) return;
    const code = box.read();
    [aborter, failure] = [new AbortController(), ""];
    show();
    try {
      const answer = await ask(
        "check",
        { name, function: exercise.function, scope, code },
        aborter.signal,
      );
      aborter = null;
      record({ ...answer, code });
    } catch (error) {
      [aborter, failure] = [null, /** @type {Error} */ (error).message];
      show();
    }
  }

  /** @param {Result} result */
  function record(result) {
    box.change((work) => {
      const solved = work.solved || result.status === "correct";
      const next = { ...work, stub: box.stub, result, solved };
      return result.status === "correct" ? next : keepingPassed(next, work.result);
    });
  }

  function reset() {
    aborter?.abort();
    failure = "";
    const { result } = box.work;
    box.write(box.stub);
    box.change((work) => keepingPassed({ ...work, result: null, solved: false }, result));
  }

  function show() {
    const { result, code, solved } = box.work;
    const shown = failure || aborter ? null : result;
    const isCurrent = shown?.code === code;
    const printed = shown?.printed && `Your code printed:\n${shown.printed.trimEnd()}\n`;
    const lines = [
      shown && !isCurrent && "Before your last edit:",
      printed,
      shown?.message,
      failure,
    ];
    setText(output, lines.filter(Boolean).join("\n"));
    const isRight = result?.status === "correct" && result.code === code;
    setText(badge, solved ? (isRight ? "✓ Solved" : "Solved earlier") : "");
    output.dataset.status = isCurrent ? shown.status : "";
    box.markLine(isCurrent ? shown.line : null);
    checkButton.ariaDisabled = `${Boolean(aborter)}`;
    stopButton.ariaDisabled = `${!aborter}`;
    showWaiting();
    const paper = cell.querySelector("pre");
    if (paper && (code !== box.stub || !paper.childElementCount)) paper.textContent = code;
  }

  function showWaiting() {
    waiting.hidden = !aborter && !(hasWarmedUp && startUp.isStarting);
  }

  watchWork((id) => id === box.id && show());
  startUp.addEventListener("change", showWaiting);
  box.editor.element.after(bar, output);
  place.append(box.element);
  cell.classList.add("primer-paper");
  show();
}
