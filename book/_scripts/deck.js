// Run a deck of slides. The site's script brings its figures alive.

import { html } from "../../primer_lib/course/playgrounds/view/dom.js";

// The sizes of type to try, in pixels of a 1920 × 1080 screen.
const [LARGEST, SMALLEST] = [56, 32];
const { Reveal } = /** @type {any} */ (globalThis);

/**
 * Give a slide the largest type at which it fits, whichever option is open.
 * @param {HTMLElement} slide
 */
function fit(slide) {
  /** @type {HTMLElement | null} */
  const body = slide.querySelector(".deck-body");
  if (!body || body.querySelector(".primer-panels, img")) return;
  const options = [...body.querySelectorAll("details")];
  const opened = options.find((option) => option.open);
  let size = LARGEST;
  for (const option of options.length ? options : [null]) {
    if (option) option.open = true;
    body.style.fontSize = `${size}px`;
    while (overflows(body) && size > SMALLEST) body.style.fontSize = `${(size -= 2)}px`;
  }
  options.forEach((option) => (option.open = option === opened));
}

/** @param {HTMLElement} box */
function overflows(box) {
  return box.scrollHeight > box.clientHeight || box.scrollWidth > box.clientWidth;
}

/**
 * Add a step to a slide, between it and the next.
 * @param {Element} element
 * @param {string} name
 */
function addStep(element, name) {
  element.closest("section")?.append(html("span", { class: `fragment ${name}` }));
}

/** @param {HTMLElement} slide */
function showAnswer(slide) {
  /** @type {HTMLDetailsElement | null} */
  const right = slide.querySelector('details[data-status="correct"]');
  if (right) right.open = Boolean(slide.querySelector(".deck-answer.visible"));
}

addEventListener("load", async () => {
  for (const paper of document.querySelectorAll(".primer-stills")) paper.remove();
  for (const image of document.images) image.loading = "eager";
  document.querySelectorAll(".primer-quiz").forEach((quiz, index) => {
    for (const option of quiz.querySelectorAll("details")) option.name = `quiz-${index}`;
    addStep(quiz, "deck-answer");
  });
  // More than two panels abreast would be too small to read.
  for (const panels of document.querySelectorAll(".primer-panels:has(img:nth-child(3))")) {
    addStep(panels, "deck-more-panels");
  }
  // A clicker sends keys, which a control that was last used would take.
  addEventListener("pointerup", ({ target }) => {
    if (target instanceof HTMLSelectElement || target instanceof HTMLOptionElement) return;
    setTimeout(() => /** @type {HTMLElement | null} */ (document.activeElement)?.blur());
  });

  await /** @type {any} */ (window).MathJax?.startup?.promise;
  for (const event of ["ready", "slidechanged", "fragmentshown", "fragmenthidden"]) {
    Reveal.on(event, () => {
      showAnswer(Reveal.getCurrentSlide());
      fit(Reveal.getCurrentSlide());
    });
  }
  // A formula's font loads when it is first shown.
  document.fonts.addEventListener("loadingdone", () => {
    if (Reveal.isReady()) fit(Reveal.getCurrentSlide());
  });
  for (const figure of document.querySelectorAll(".primer-explore, .primer-playground")) {
    figure.setAttribute("data-prevent-swipe", "");
  }
  Reveal.initialize({
    ...{ width: 1920, height: 1080, margin: 0, minScale: 0.1, maxScale: 4 },
    ...{ center: false, display: "flex", transition: "none", scrollActivationWidth: null },
    ...{ hash: true, hashOneBasedIndex: true, slideNumber: "c/t", controls: false },
  });
});
