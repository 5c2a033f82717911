// A numeric setting: a slider, and for steps of training the buttons that play them.

import { button, html, setText, shortly } from "./dom.js";

/** @import { Setting } from "./types.js" */

const [FRAME_MILLISECONDS, SLOWEST_STEP, WHOLE_PLAY] = [120, 700, 12_000];
const GROWTH = 1.15;

/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(value: number | string, limit?: number) => void} show
 */

/**
 * @param {Setting} setting
 * @param {(value: number) => void} set
 * @param {() => Promise<boolean>} drawn Waits for the picture, and says whether it came.
 * @returns {Control}
 */
export function slider(setting, set, drawn) {
  const { label, low, log, whole } = setting;
  const position = log ? Math.log10 : Number;
  const step = log ? (whole ? "any" : 0.02) : whole ? 1 : 0.01;
  const input = html("input", { type: "range", min: position(low), step, "aria-label": label });
  const caption = html("span", { class: "pg-value", "aria-hidden": "true" });
  const element = html("div", { class: "pg-setting" }, html("span", {}, label), input, caption);
  let [value, high] = [low, setting.high];
  /** @type {symbol | null} */
  let playing = null;
  let lastPlayed = NaN;

  /** @param {number} wanted */
  function choose(wanted) {
    const rounded = whole ? Math.round(wanted) : Number(wanted.toPrecision(3));
    // The last step stays the last when moving a point changes how many there are.
    set(rounded >= high ? setting.high : Math.max(rounded, low));
  }

  /** @param {symbol | null} run */
  function setPlaying(run) {
    playing = run;
    play.textContent = run ? "Pause" : "Play";
  }

  /** @param {number} wanted */
  function chooseByHand(wanted) {
    setPlaying(null);
    choose(wanted);
  }

  const play = button("Play", async () => {
    if (playing) return setPlaying(null);
    const run = Symbol();
    setPlaying(run);
    choose(value === lastPlayed && value < high ? value + 1 : low);
    while ((await drawn()) && value < high) {
      // The first steps of training change the most.
      const rest = Math.min(SLOWEST_STEP, log ? (3 * SLOWEST_STEP) / value : WHOLE_PLAY / high);
      await new Promise((resume) => setTimeout(resume, Math.max(rest, FRAME_MILLISECONDS)));
      if (playing !== run || !element.checkVisibility()) break;
      lastPlayed = log ? Math.ceil(value * GROWTH) : value + 1;
      choose(lastPlayed);
    }
    if (playing === run) setPlaying(null);
  });

  input.addEventListener("input", () => {
    chooseByHand(log ? 10 ** input.valueAsNumber : input.valueAsNumber);
  });
  // On a logarithmic scale, a small move of the handle might not reach the next integer.
  input.addEventListener("keydown", (event) => {
    if (!whole || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    chooseByHand(value + (/Right|Up/.test(event.key) ? 1 : -1));
  });
  if (setting.plays) {
    const back = button("Back", () => chooseByHand(value - 1));
    const next = button("Next", () => chooseByHand(value + 1));
    element.append(
      html("span", { class: "pg-player", role: "group", "aria-label": label }, back, play, next),
    );
  }

  return {
    element,
    show(given, limit = setting.high) {
      high = limit;
      value = Math.min(Number(given), high);
      input.max = `${position(high)}`;
      input.value = `${position(value)}`;
      input.ariaValueText = shortly(value);
      setText(caption, shortly(value));
    },
  };
}
