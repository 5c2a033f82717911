// The site's one script. The build joins this module with all that it imports.

import { connectExercise } from "./exercise.js";
import { connectFigure } from "./explore.js";
import { connectDownload } from "./files.js";
import { offerNotebook } from "./notebook.js";
import { connectPaper } from "./paper.js";
import { connectPlayground } from "./playgrounds.js";
import { connectQuiz } from "./quiz.js";
import { watchScrollers } from "./scrollers.js";
import { connectSearch } from "./search.js";
import { connectSidebar } from "./sidebar.js";

/**
 * @template {Element} E
 * @param {string} selector
 * @param {(element: E) => unknown} connect
 */
function each(selector, connect) {
  /** @type {NodeListOf<E>} */ (document.querySelectorAll(selector)).forEach((x) => connect(x));
}

document.addEventListener("DOMContentLoaded", () => {
  each(".primer-explore", connectFigure);
  each(".primer-playground", connectPlayground);
  each(".primer-answer", connectExercise);
  each(".primer-quiz", connectQuiz);
  each("section#exercises:has(.primer-editor)", offerNotebook);
  each(".dropdown-download-buttons a, .primer-download", connectDownload);
  each(".bd-sidebar-primary nav.bd-links", connectSidebar);
  each("#primer-terms", connectSearch);
  each("article.bd-article", connectPaper);
});

addEventListener("load", async () => {
  await /** @type {any} */ (window).MathJax?.startup?.promise;
  await document.fonts.ready;
  watchScrollers();
});
