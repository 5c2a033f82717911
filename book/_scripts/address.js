// A playground's situation, as the part of an address after "#". People keep
// these, so a change of form needs a new VERSION and a way to read the old.
// An address holds only numbers and the names of what the page already offers.

import { startingChoice } from "../../primer_lib/course/playgrounds/view/board.js";

/** @import { Choice, Config, Data, Model, Situation } from "../../primer_lib/course/playgrounds/view/types.js" */

const VERSION = "1";
const MOST_CHARACTERS = 4000;

/** @param {Situation} situation */
export function toFragment({ data, points, query, models }) {
  const described = models.map(({ name, settings }) =>
    [name, ...Object.entries(settings).map((pair) => pair.join(":"))].join(","),
  );
  const parts = [`data=${data}`, ...described.map((text) => `model=${text}`), `query=${query}`];
  // The version comes last, so an address that was cut short is found out.
  return `#${[...parts, `points=${points.join("_")}`, `v=${VERSION}`].join("&")}`;
}

/**
 * Read a situation, or throw an error whose message says why it cannot be read.
 * @param {string} fragment
 * @param {Config} config
 * @returns {Situation}
 */
export function fromFragment(fragment, config) {
  if (fragment.length > MOST_CHARACTERS) {
    throw new Error(
      `it is longer than ${MOST_CHARACTERS} characters, and a playground takes at most ${config.most_points} points`,
    );
  }
  const fields = new URLSearchParams(fragment.slice(1));
  const version = fields.get("v");
  if (!version) throw new Error("its end is missing");
  if (version !== VERSION) {
    throw new Error(
      Number(version) > 1 ? "it comes from a newer edition of the book" : "its end is damaged",
    );
  }
  const name = fields.get("data") ?? "";
  const data = known(config.data, name, "data");
  const rows = (fields.get("points") ?? "").split("_").filter(Boolean);
  if (rows.length > config.most_points) {
    throw new Error(
      `it has ${rows.length} points, and a playground takes at most ${config.most_points}`,
    );
  }
  const models = fields.getAll("model").map((text) => readChoice(text, config.models[data.task]));
  if (models.length < 1 || models.length > 2) throw new Error("it must name one model or two");
  const points = rows.map((row) => readPlace(row, data, 3));
  return { data: name, points, query: readPlace(fields.get("query") ?? "", data, 2), models };
}

/**
 * @template T
 * @param {Record<string, T>} table
 * @param {string} name
 * @param {string} kind
 */
function known(table, name, kind) {
  if (Object.hasOwn(table, name)) return table[name];
  throw new Error(`there is no ${kind} called “${name.slice(0, 40)}”`);
}

/** @param {string} text */
function readNumber(text) {
  return /^-?\d*\.?\d+(e-?\d+)?$/.test(text) ? Number(text) : NaN;
}

/**
 * @param {string} text
 * @param {Data} data
 * @param {number} length
 */
function readPlace(text, { window, classes }, length) {
  const place = text.split(",").map(readNumber);
  const [x, y, label = 0] = place;
  const isInside = [x, y].every((t) => window[0] <= t && t <= window[1]);
  if (place.length === length && isInside && (label === 0 || label in classes)) return place;
  throw new Error(`“${text.slice(0, 40)}” is not a point of this plot`);
}

/**
 * @param {string} text
 * @param {Record<string, Model>} catalogue
 * @returns {Choice}
 */
function readChoice(text, catalogue) {
  const [name, ...pairs] = text.split(",");
  const model = known(catalogue, name, "model");
  const choice = startingChoice(name, model);
  const settings = Object.fromEntries(model.settings.map((each) => [each.name, each]));
  for (const [key, given = ""] of pairs.map((pair) => pair.split(/:(.*)/))) {
    const { options, low, high, whole } = known(settings, key, "setting");
    const value = readNumber(given);
    if (options) known(options, given, key);
    else if (!(low <= value && value <= high) || (whole && !Number.isInteger(value))) {
      throw new Error(`${key} must be a ${whole ? "whole " : ""}number from ${low} to ${high}`);
    }
    choice.settings[key] = options ? given : value;
  }
  return choice;
}
