// An editor whose text is stored as it is typed. Whatever would be overwritten,
// by another tab or by Reset, is listed below it as another version.

import { button, html, setText } from "../../primer_lib/course/playgrounds/view/dom.js";
import { editor } from "./editor.js";
import { blankWork, keeping } from "./record.js";
import { load, save, watchWork, whyUnsaved } from "./store.js";

/** @import { EditorOptions } from "../../primer_lib/course/playgrounds/view/types.js" */
/** @import { Work } from "./record.js" */

const STUB_CHANGED =
  "The starting code has changed since you wrote this. Reset shows the new code, and keeps yours.";

export class KeptEditor {
  #notice = html("p", { class: "primer-notice", role: "status" });
  #versions = html("details", { class: "primer-versions" });
  #listed = "";
  /** The text that this tab last wrote or opened. Any other is another tab's. */
  #base;

  /**
   * @param {string} id
   * @param {EditorOptions} options Its code is the stub.
   */
  constructor(id, options) {
    this.id = id;
    this.stub = options.code;
    this.#base = this.work.code;
    this.editor = editor({
      ...options,
      code: this.#base,
      onEdit: (code) => {
        this.change((work) => ({ ...work, code }));
        options.onEdit?.(code);
      },
    });
    this.element = html("div", {}, this.editor.element, this.#notice, this.#versions);
    watchWork((changed, isFromAnotherTab) => changed === id && this.#show(isFromAnotherTab));
    this.#show(false);
  }

  /** @returns {Work} */
  get work() {
    const work = load(this.id) ?? blankWork(this.stub);
    if (work.stub === this.stub || work.code !== work.stub) return work;
    return { ...work, stub: this.stub, code: this.stub, result: null };
  }

  read() {
    return this.editor.read();
  }

  /** @param {string} code */
  write(code) {
    const before = this.read();
    this.change((work) => {
      const others = work.others.filter((other) => other.code !== code);
      const stub = code === this.stub ? code : work.stub;
      return keeping({ ...work, stub, code, others }, before, "Set aside");
    });
  }

  /** @param {number | null} line */
  markLine(line) {
    this.editor.markLine(line);
  }

  /** @param {(work: Work) => Work} edit */
  change(edit) {
    const before = this.work;
    const after = edit(before);
    const isTheirs = before.code !== this.#base;
    save(this.id, isTheirs ? keeping(after, before.code, "Written in another tab") : after);
  }

  /** @param {boolean} isFromAnotherTab */
  #show(isFromAnotherTab) {
    const { code, stub, others } = this.work;
    // Storage that was cleared elsewhere must not empty the editor.
    if (isFromAnotherTab && !load(this.id)) return;
    if (!isFromAnotherTab) this.#base = code;
    if (this.read() !== code) this.editor.write(code);
    const why = whyUnsaved(this.id);
    const notices = [
      why && `This is not saved: ${why}. Export your work from the sidebar before you leave.`,
      code !== this.#base && "This was changed in another tab.",
      stub !== this.stub && STUB_CHANGED,
    ];
    setText(this.#notice, notices.filter(Boolean).join(" "));
    if (JSON.stringify(others) !== this.#listed) this.#listVersions(others);
  }

  /** @param {Work["others"]} others */
  #listVersions(others) {
    const items = others.map(({ code, why }) => {
      const discard = () =>
        this.change((work) => ({ ...work, others: work.others.filter((x) => x.code !== code) }));
      const buttons = [button("Use this one", () => this.write(code)), button("Discard", discard)];
      return html(
        "div",
        {},
        html("div", { class: "primer-bar" }, html("span", {}, why), ...buttons),
        html("pre", { class: "primer-output" }, code),
      );
    });
    const title = html("summary", {}, `Other versions of your code (${others.length})`);
    this.#listed = JSON.stringify(others);
    this.#versions.hidden = !others.length;
    this.#versions.replaceChildren(title, ...items);
  }
}
