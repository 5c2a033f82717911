// A challenge's task, and the verdict on the reader's attempt.

import { html, setText } from "./dom.js";

/** @import { Scene } from "./types.js" */

export class Challenge {
  verdict = html("p", { class: "pg-verdict", role: "status" });
  /** The lesson stays once it is earned, so that it can be tried out. */
  #lesson = "";

  /** @param {string | null} task */
  constructor(task) {
    this.task = html(
      "p",
      { class: "pg-task", hidden: !task },
      html("b", {}, "Challenge. "),
      task ?? "",
    );
  }

  /** @param {Scene["challenge"]} outcome */
  show(outcome) {
    if (!outcome) return;
    if (outcome.met) this.#lesson = outcome.text;
    const praise = outcome.met ? "Solved." : "Solved earlier:";
    setText(this.verdict, this.#lesson ? `${praise} ${this.#lesson}` : outcome.text);
    this.verdict.dataset.met = `${outcome.met}`;
  }

  forget() {
    this.#lesson = "";
  }
}
