// Put a playground together. The library does all the fitting; this only draws.

import { Challenge } from "./challenge.js";
import { button, copyButton, html, keepKeys, setText } from "./dom.js";
import { KEYS_HELP, describeSelected } from "./keys.js";
import { OwnCode } from "./own-code.js";
import { Panel } from "./panel.js";
import { scoresOf } from "./readout.js";
import { Refitter } from "./refitter.js";
import { actionBar, dataBar, toolBar } from "./toolbar.js";

/** @import { Board } from "./board.js" */
/** @import { Host, Scene } from "./types.js" */

/**
 * @param {Board} board
 * @param {Host} host
 * @param {HTMLElement[]} extras Further buttons, beside Undo.
 */
export function playground(board, host, extras = []) {
  const { config } = board;
  const refitter = new Refitter(board, host, { onScene, onState });
  const slots = config.controls ? [...config.start.models.keys()] : [0, 1];
  const panels = slots.map((slot) => new Panel(board, slot, refitter));
  const ownCodes = slots.map((slot) => new OwnCode(board, slot, host));
  const challenge = new Challenge(config.task);
  const help = html("p", { class: "pg-help", "aria-hidden": "true", hidden: true }, KEYS_HELP);
  const notice = html("p", { class: "primer-notice", role: "status" });
  const spoken = html("p", { class: "pg-spoken", role: "status" });
  const script = html("pre", { class: "primer-output" });
  const stop = button("Stop", () => refitter.stop());
  const waiting = html(
    "div",
    { class: "pg-waiting", hidden: true },
    html("div", {}, host.waiting, stop),
  );
  const both = html(
    "div",
    { class: "pg-panels" },
    ...panels.map((panel) => panel.element),
    waiting,
  );
  const element = html(
    "div",
    { class: "pg primer-ui", role: "group", "aria-label": "Playground" },
    challenge.task,
    ...(config.controls ? [] : [dataBar(board)]),
    toolBar(board),
    both,
    ...[challenge.verdict, help, notice, spoken, actionBar(board, restart, extras)],
    ...ownCodes.map((each) => each.element),
    html(
      "details",
      { class: "pg-fold" },
      html("summary", {}, "Show the Python for this picture"),
      html(
        "div",
        { class: "pg-bar" },
        copyButton("Copy the Python", () => script.textContent),
      ),
      script,
    ),
  );
  let scores = "";
  /** @type {Scene["challenge"]} */
  let outcome;

  function restart() {
    challenge.forget();
    board.restart();
  }

  // What a point passes through on its way is not the reader's answer.
  function judge() {
    if (!board.isDragging && !refitter.isBusy) challenge.show(outcome);
  }

  function speak() {
    const isInUse = both.contains(document.activeElement);
    const isOnPlot = panels.some((panel) => panel.box === document.activeElement);
    setText(spoken, isInUse ? `${isOnPlot ? describeSelected(board) : ""} ${scores}` : "");
  }

  /** @param {Scene} scene */
  function onScene(scene) {
    const pictures = scene.panels;
    outcome = scene.challenge;
    pictures.forEach((picture, slot) => panels[slot].showPicture(picture));
    ownCodes.forEach((each, slot) => each.show(pictures[slot]));
    const programs = pictures.map((picture) => picture.script ?? `# ${picture.problem}\n`);
    setText(script, programs.join("\n\n# The second model\n"));
    const named = pictures.flatMap((picture) => scoresOf(board, picture));
    scores = named.map(({ name, text }) => `${name} ${text}.`).join(" ");
    speak();
  }

  /** @param {string} state */
  function onState(state) {
    element.dataset.state = state;
    waiting.hidden = state !== "late";
    stop.hidden = !host.canStop;
    judge();
  }

  keepKeys(element);
  // It stays, or a button below it would move away as it was pressed.
  both.addEventListener("keyup", () => {
    if (both.querySelector(".pg-plot:focus")) help.hidden = false;
  });
  board.watch(() => {
    both.dataset.count = `${board.situation.models.length}`;
    panels.forEach((panel) => panel.showBoard());
    setText(notice, board.notice);
    speak();
    refitter.refit();
    judge();
  });
  board.update();
  return element;
}
