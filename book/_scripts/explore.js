// Drives the figures that primer_lib.course.explore drew when the site was
// built. A figure's frames are listed with its last control changing fastest.

import { html } from "../../primer_lib/course/playgrounds/view/dom.js";

/**
 * @param {Element} control
 * @returns {HTMLInputElement} Its slider, or else its chosen button.
 */
function inputOf(control) {
  return /** @type {HTMLInputElement} */ (control.querySelector("[type=range], :checked"));
}

/** @param {Element} control */
function readPosition(control) {
  return Number(inputOf(control).value);
}

/** @param {HTMLFormElement} form */
export function connectFigure(form) {
  /** @type {string[][]} */
  const frames = JSON.parse(form.querySelector("script")?.textContent ?? "");
  const controls = [...form.querySelectorAll(".primer-control")];
  /** @type {string[][]} */
  const captions = controls.map((each) => JSON.parse(each.getAttribute("data-captions") ?? ""));
  const images = [...form.querySelectorAll("img")];
  const preloaded = new Map();
  // On paper, this stands for the controls.
  const caption = form.appendChild(html("p", { class: "primer-position" }));

  /** @param {number[]} position */
  const frameAt = (position) =>
    frames[position.reduce((index, at, axis) => index * captions[axis].length + at, 0)];

  function preloadNeighbours() {
    const position = controls.map(readPosition);
    position.forEach((at, axis) => {
      // Any button of a choice is one click away; a slider moves by steps.
      const reach = controls[axis].querySelector("[type=radio]") ? Infinity : 2;
      captions[axis].forEach((_, other) => {
        if (Math.abs(other - at) > reach) return;
        for (const src of frameAt(position.with(axis, other))) {
          if (!preloaded.has(src)) preloaded.set(src, Object.assign(new Image(), { src }));
        }
      });
    });
  }

  function update() {
    const position = controls.map(readPosition);
    frameAt(position).forEach((src, panel) => (images[panel].src = src));
    controls.forEach((control, axis) => {
      const output = control.querySelector("output");
      if (!output) return;
      output.textContent = inputOf(control).ariaValueText = captions[axis][position[axis]];
    });
    form.classList.add("primer-moved");
    caption.textContent = controls
      .map((control, axis) => `${control.ariaLabel}: ${captions[axis][position[axis]]}`)
      .join("; ");
    preloadNeighbours();
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  // The theme turns the page on an arrow key unless the focus is in a field.
  form.addEventListener("keydown", (event) => {
    if (event.key.startsWith("Arrow")) event.stopPropagation();
  });
  // Fetch nothing more for a figure until the reader gets to it.
  new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.isIntersecting)) preloadNeighbours();
  }).observe(form);
  for (const control of controls) {
    const play = control.querySelector("[data-play]");
    if (play) connectSteps(control, play, update);
  }
}

/**
 * @param {Element} control
 * @param {Element} play
 * @param {() => void} update
 */
function connectSteps(control, play, update) {
  const slider = inputOf(control);
  let timer = 0;

  /** @param {number} position */
  function moveTo(position) {
    slider.valueAsNumber = position; // the slider clamps it to its range
    update();
  }

  function pause() {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
  }

  function advance() {
    moveTo(slider.valueAsNumber + 1);
    if (slider.value === slider.max) pause();
  }

  play.addEventListener("click", () => {
    if (timer) return pause();
    play.textContent = "Pause";
    timer = setInterval(advance, Number(play.getAttribute("data-play")));
    if (slider.value === slider.max) moveTo(0);
    else advance();
  });
  slider.addEventListener("input", pause);
  for (const button of control.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      pause();
      moveTo(slider.valueAsNumber + Number(button.getAttribute("data-step")));
    });
  }
}
