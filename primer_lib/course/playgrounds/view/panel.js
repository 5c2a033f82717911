// One model: its name, its plot, its settings and what it reports.

import { html, menu, setText } from "./dom.js";
import { KEYS_HELP, connectKeys } from "./keys.js";
import { Plot } from "./plot.js";
import { connectPointer } from "./pointer.js";
import { hiddenUnits, scoreBoxes, workings } from "./readout.js";
import { slider } from "./slider.js";

/** @import { Board } from "./board.js" */
/** @import { Refitter } from "./refitter.js" */
/** @import { Control } from "./slider.js" */
/** @import { Model, Picture, Setting } from "./types.js" */

export class Panel {
  #title = html("div", { class: "pg-title" });
  #about = html("p", { class: "pg-about" });
  #problem = html("p", { class: "pg-problem", role: "status" });
  #scores = html("div", { class: "pg-scores" });
  #settings = html("div");
  #workings = html("div", { class: "pg-workings" });
  #units = html("div", { class: "pg-workings pg-hidden" });
  /** @type {[Setting, Control][]} */
  #controls = [];
  /** @type {Record<string, number>} */
  #limits = {};
  /** @type {Model | null} */
  #model = null;
  #task = "";

  /**
   * @param {Board} board
   * @param {number} slot
   * @param {Refitter} refitter
   */
  constructor(board, slot, refitter) {
    this.board = board;
    this.slot = slot;
    this.refitter = refitter;
    this.plot = new Plot(board, slot);
    this.box = html(
      "div",
      { class: "pg-plot", role: "application", tabindex: 0 },
      this.plot.element,
    );
    // A challenge about the star would be confused by a second query.
    connectPointer(this.box, this.plot, () => !board.config.task && refitter.host.isReady());
    connectKeys(this.box, board, slot);
    // What changes in height comes last, so that nothing moves under the hand.
    this.element = html(
      "div",
      { class: "pg-panel" },
      this.#title,
      html("div", { class: "pg-stage" }, this.box, this.#problem),
      html("div", { class: "pg-side" }, this.#scores, this.#settings, this.#about, this.#workings),
      this.#units,
    );
  }

  /** Follow the board, which is ahead of the picture. */
  showBoard() {
    const { board, slot } = this;
    const choice = board.situation.models[slot];
    this.element.hidden = !choice;
    if (!choice) return;
    const model = board.catalogue[choice.name];
    if (model !== this.#model) this.#showModel(choice.name, model);
    this.#showSettings();
    this.box.dataset.tool = board.tool;
    this.plot.drawPoints();
  }

  #showSettings() {
    const { settings } = this.board.situation.models[this.slot];
    for (const [{ name, kernel }, control] of this.#controls) {
      control.element.hidden = Boolean(kernel) && kernel !== settings.kernel;
      control.show(settings[name], this.#limits[name]);
    }
  }

  /** @param {Picture} picture */
  showPicture(picture) {
    this.#limits = picture.limits ?? this.#limits;
    this.#showSettings();
    this.plot.drawLayers(picture.layers);
    setText(this.#problem, picture.problem ?? "");
    this.#scores.replaceChildren(...scoreBoxes(this.board, picture));
    this.#workings.replaceChildren(...workings(this.board, picture));
    this.#units.replaceChildren(...hiddenUnits(this.board, picture));
  }

  /**
   * @param {string} name
   * @param {Model} model
   */
  #showModel(name, model) {
    const { board, slot } = this;
    const { controls, titles, alt } = board.config;
    this.#model = model;
    this.box.ariaLabel = `Points, and the fit of ${model.title}. ${controls ? `At first: ${alt} ` : ""}${KEYS_HELP}`;
    if (controls) this.#title.textContent = titles[slot];
    else {
      if (this.#task !== board.data.task) this.#title.replaceChildren(this.#modelMenu());
      this.#about.textContent = model.about;
      this.#task = board.data.task;
      /** @type {HTMLSelectElement} */ (this.#title.firstChild).value = name;
    }
    this.#controls = model.settings
      .filter((setting) => controls?.includes(setting.name) ?? true)
      .map((setting) => [setting, this.#control(setting)]);
    this.#settings.replaceChildren(...this.#controls.map(([, control]) => control.element));
  }

  #modelMenu() {
    const { board, slot } = this;
    return menu(
      Object.entries(board.catalogue).map(([name, { title }]) => [name, title]),
      (name) => board.chooseModel(slot, name),
      { "aria-label": slot ? "Second model" : "Model" },
    );
  }

  /**
   * @param {Setting} setting
   * @returns {Control}
   */
  #control(setting) {
    /** @param {number | string} value */
    const set = (value) => this.board.set(this.slot, setting.name, value);
    if (!setting.options) return slider(setting, set, () => this.refitter.settled());
    const choices = menu(Object.entries(setting.options), set, { "aria-label": setting.label });
    return {
      element: html("div", { class: "pg-setting" }, html("span", {}, setting.label), choices),
      show: (value) => (choices.value = `${value}`),
    };
  }
}
