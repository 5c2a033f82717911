// Open the function that a chapter prints, and run the reader's version of it.

import { button, html, setText } from "./dom.js";

/** @import { Board } from "./board.js" */
/** @import { Editor, Host, Listing, Picture } from "./types.js" */

export class OwnCode {
  #title = html("span");
  #note = html("p");
  #place = html("div");
  #output = html("pre", { class: "primer-output", role: "status" });
  /** @type {Map<string, Editor>} Each draft stays while another model is chosen. */
  #editors = new Map();
  /** @type {Listing | null} */
  #listing = null;

  /**
   * @param {Board} board
   * @param {number} slot
   * @param {Host} host
   */
  constructor(board, slot, host) {
    this.board = board;
    this.slot = slot;
    this.host = host;
    const run = button("Run my code", () => this.#use(true), { class: "primer-main" });
    this.library = button("Use the library's", () => this.#use(false));
    const reset = button("Reset the code", () => this.#write("source"));
    this.idea = button("", () => this.#write("edited"), { class: "pg-idea" });
    this.element = html(
      "details",
      { class: "pg-fold pg-own" },
      html("summary", {}, this.#title),
      html("div", { class: "pg-bar" }, run, this.library, reset, this.idea),
      ...[this.#output, this.#place, this.#note],
    );
    this.element.addEventListener("toggle", () => this.#showEditor());
  }

  /** @param {Picture | undefined} picture */
  show(picture) {
    this.element.hidden = !picture;
    if (!picture?.listing) return;
    const { name, idea, note } = (this.#listing = picture.listing);
    const { board, slot } = this;
    const isInUse = name in board.edits[slot];
    const whose =
      board.situation.models.length > 1 ? ` of the ${["first", "second"][slot]} model` : "";
    setText(
      this.#title,
      `Your own code: edit ${name}${whose}${isInUse ? " (yours is running)" : ""}`,
    );
    setText(this.idea, `Try this: ${idea[0].toLowerCase()}${idea.slice(1)}`);
    setText(this.#note, `This starts as the library's code, which the book prints. ${note}`);
    setText(this.#output, [picture.printed?.trimEnd(), picture.error].filter(Boolean).join("\n"));
    this.library.ariaDisabled = `${!isInUse}`;
    this.#showEditor()?.markLine(picture.line ?? null);
  }

  #showEditor() {
    if (!this.#listing || !this.element.open) return null;
    const { name, source } = this.#listing;
    const options = { code: source, label: `The code of ${name}`, onRun: () => this.#use(true) };
    const editor = this.#editors.get(name) ?? this.host.editor(name, options);
    this.#editors.set(name, editor);
    if (this.#place.firstChild !== editor.element) this.#place.replaceChildren(editor.element);
    return editor;
  }

  /** @param {"source" | "edited"} version */
  #write(version) {
    if (!this.#listing) return;
    this.#showEditor()?.write(this.#listing[version]);
    this.#use(version === "edited");
  }

  /** @param {boolean} isWanted */
  #use(isWanted) {
    const editor = this.#showEditor();
    if (!editor || !this.#listing) return;
    const edits = { ...this.board.edits[this.slot], [this.#listing.name]: editor.read() };
    if (!isWanted) delete edits[this.#listing.name];
    this.board.update({ edits: this.board.edits.with(this.slot, edits), notice: "" });
  }
}
