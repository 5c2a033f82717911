// Make a page ready for paper: light, with its proofs open, and with what
// would give an answer away gathered at its end. print.css does the rest.

import { html } from "../../primer_lib/course/playgrounds/view/dom.js";

/** @type {(() => void)[] | null} What puts the page back, while it is on paper. */
let undo = null;

/** @param {Element} article */
export function connectPaper(article) {
  const title = article.querySelector("h1")?.textContent.replace(/#$/, "") ?? "";
  document.documentElement.style.setProperty("--primer-title", JSON.stringify(title));
  addEventListener("beforeprint", () => prepare(article));
  addEventListener("afterprint", restore);
  // A preview of the print styles sends neither event.
  matchMedia("print").addEventListener("change", ({ matches }) =>
    matches ? prepare(article) : restore(),
  );
}

function restore() {
  undo?.forEach((step) => step());
  undo = null;
}

/** @param {Element} article */
function prepare(article) {
  if (undo) return;
  const { dataset } = document.documentElement;
  const { theme } = dataset;
  dataset.theme = "light";
  const answers = gatherAnswers(article);
  article.append(...answers);
  undo = [() => (dataset.theme = theme), () => answers.forEach((each) => each.remove())];
  /** @type {NodeListOf<HTMLDetailsElement>} */
  const folds = article.querySelectorAll(":is(.primer-fold, .sd-dropdown):not([open])");
  for (const fold of folds) {
    if (fold.matches(".solution, .primer-hint")) continue;
    fold.open = true;
    undo.push(() => (fold.open = false));
  }
}

/** @param {Element} article */
function gatherAnswers(article) {
  const chapter = article.querySelector("h1 .section-number")?.textContent.trim() ?? "";
  const quizzes = [...article.querySelectorAll(".primer-quiz")].map((quiz, index) => {
    const name = `Quiz ${chapter}${index + 1}`;
    quiz.querySelector("b")?.setAttribute("data-name", `${name}.`);
    const options = [...quiz.querySelectorAll("details")].map((option) =>
      html("p", {}, ...copies(option.querySelector("summary b")), " ", ...feedbackOf(option)),
    );
    return entry(name, options);
  });

  /** @type {HTMLElement[]} */
  const hints = [];
  for (const box of article.querySelectorAll(".exercise, .primer-hint")) {
    if (box.matches(".exercise")) hints.push(entry(titleOf(box), []));
    else hints.at(-1)?.append(html("div", { class: "primer-paper-hint" }, ...bodyOf(box)));
  }
  const solutions = [...article.querySelectorAll(".admonition.solution")].map((box) =>
    entry(titleOf(box), bodyOf(box)),
  );
  /** @type {[string, HTMLElement[]][]} */
  const parts = [
    ["Answers to the quizzes", quizzes],
    ["Hints", hints.filter((each) => each.children.length > 1)],
    ["Solutions", solutions],
  ];
  return parts
    .filter(([, entries]) => entries.length)
    .map(([name, entries], index) => {
      const heading = html("h2", { id: `primer-answers-${index}` }, name);
      return html("section", { class: "primer-answers" }, heading, ...entries);
    });
}

/**
 * @param {string} name
 * @param {Node[]} content
 */
function entry(name, content) {
  return html("div", {}, html("p", { class: "primer-entry" }, name), ...content);
}

/** @param {Element} box */
function titleOf(box) {
  return box.querySelector(".admonition-title")?.textContent ?? "";
}

/** @param {Element} box */
function bodyOf(box) {
  return copies(...[...box.children].slice(1));
}

/** @param {Element} option */
function feedbackOf(option) {
  return copies(...(option.querySelector("p")?.childNodes ?? []));
}

/** @param {...(Node | null)} originals */
function copies(...originals) {
  return originals.flatMap((node) => (node ? [node.cloneNode(true)] : []));
}
