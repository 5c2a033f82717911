// What the reader has set up, with the means to change it and to undo that.

/** @import { Choice, Config, Model, Place, Situation } from "./types.js" */

/** The query's index among the things that can be moved. Points count from 0. */
export const STAR = -1;
const MOST_UNDONE = 200;

/**
 * @param {string} name
 * @param {Model} model
 * @returns {Choice}
 */
export function startingChoice(name, model) {
  return { name, settings: Object.fromEntries(model.settings.map((s) => [s.name, s.start])) };
}

export class Board {
  /** @type {Situation[]} */
  #history = [];
  /** @type {unknown} */
  #gesture = null;
  /** @type {(() => void)[]} */
  #listeners = [];

  /** @param {Config} config */
  constructor(config) {
    this.config = config;
    this.situation = config.start;
    /** What a click does: "move", "relabel", "remove", or the number of a class to add. */
    this.tool = config.task ? "move" : "0";
    /** @type {number | null} */
    this.selected = null;
    /** @type {Place | null} */
    this.hover = null;
    /** @type {Record<string, string>[]} For each model, the reader's code by name. */
    this.edits = [{}, {}];
    this.showsHeldOut = false;
    this.isDragging = false;
    this.notice = "";
  }

  get data() {
    return this.config.data[this.situation.data];
  }

  get catalogue() {
    return this.config.models[this.data.task];
  }

  get canUndo() {
    return this.#history.length > 0;
  }

  /** @param {number} slot */
  hasStar(slot) {
    return "n_neighbors" in (this.situation.models[slot]?.settings ?? {});
  }

  /** @param {() => void} listener */
  watch(listener) {
    this.#listeners.push(listener);
  }

  /**
   * Change what is not part of the situation, and so is not undone.
   * @param {Partial<Omit<Board, "situation">>} changes
   */
  update(changes = {}) {
    Object.assign(this, changes);
    const { points } = this.situation;
    if (this.selected !== null && this.selected >= points.length) this.selected = null;
    if (this.tool === "relabel" && !this.data.classes.length) this.tool = "0";
    if (Number(this.tool) >= (this.data.classes.length || 1)) this.tool = "0";
    this.#listeners.forEach((listener) => listener());
  }

  /**
   * @param {Partial<Situation>} changes
   * @param {unknown} gesture Changes in a row with the same gesture are undone as one.
   */
  change(changes, gesture = Symbol()) {
    if (gesture !== this.#gesture) {
      this.#history = [...this.#history.slice(-MOST_UNDONE), this.situation];
    }
    this.#gesture = gesture;
    this.situation = { ...this.situation, ...changes };
    this.update({ notice: "" });
  }

  undo() {
    this.situation = this.#history.pop() ?? this.situation;
    this.#gesture = null;
    this.update({ notice: "" });
  }

  /** Put back the points and the library's code; and a chapter's settings too. */
  restart() {
    const { points, query } = this.data;
    this.edits = [{}, {}];
    this.change(this.config.controls ? this.config.start : { points, query });
  }

  /** @param {number} index */
  placeOf(index) {
    return index === STAR ? this.situation.query : this.situation.points[index];
  }

  /**
   * @param {number} index
   * @param {Place} place
   * @param {unknown} gesture
   */
  move(index, place, gesture) {
    const [x, y] = this.#snapped(place);
    const [oldX, oldY, label] = this.placeOf(index);
    if (x === oldX && y === oldY) return;
    if (index === STAR) this.change({ query: [x, y] }, gesture);
    else this.change({ points: this.situation.points.with(index, [x, y, label]) }, gesture);
  }

  /** @param {Place} place */
  add(place) {
    const { points } = this.situation;
    if (points.length >= this.config.most_points) {
      const notice = `A playground takes at most ${this.config.most_points} points.`;
      return this.update({ notice });
    }
    this.selected = points.length;
    this.change({ points: [...points, [...this.#snapped(place), Number(this.tool) || 0]] });
  }

  /** @param {number} index */
  relabel(index) {
    if (index === STAR || !this.data.classes.length) return;
    const [x, y, label] = this.situation.points[index];
    const next = (label + 1) % this.data.classes.length;
    this.change({ points: this.situation.points.with(index, [x, y, next]) });
  }

  /** @param {number} index */
  remove(index) {
    if (index !== STAR) this.change({ points: this.situation.points.toSpliced(index, 1) });
  }

  /**
   * @param {number} slot
   * @param {string} name
   * @param {number | string} value
   */
  set(slot, name, value) {
    const { models } = this.situation;
    const choice = { ...models[slot], settings: { ...models[slot].settings, [name]: value } };
    this.change({ models: models.with(slot, choice) }, `${slot} ${name}`);
  }

  /**
   * @param {number} slot
   * @param {string} name
   */
  chooseModel(slot, name) {
    const choice = startingChoice(name, this.catalogue[name]);
    this.change({ models: this.situation.models.toSpliced(slot, 1, choice) });
  }

  /** @param {string} name */
  chooseData(name) {
    const { task, points, query } = this.config.data[name];
    const catalogue = this.config.models[task];
    const models = this.situation.models.map((choice) => {
      if (task === this.data.task) return choice;
      const kin = choice.name in catalogue ? choice.name : Object.keys(catalogue)[0];
      return startingChoice(kin, catalogue[kin]);
    });
    this.selected = null;
    this.change({ data: name, points, query, models });
  }

  /** @param {Place} place */
  #snapped(place) {
    const { snap, window } = this.data;
    return place.slice(0, 2).map((t) => {
      const inside = Math.min(Math.max(t, window[0]), window[1]);
      return Number((Math.round(inside / snap) * snap).toFixed(2));
    });
  }
}
