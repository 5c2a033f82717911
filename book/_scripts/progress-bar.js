// Say what Python is doing, with a bar while it starts.

import { html, setText } from "../../primer_lib/course/playgrounds/view/dom.js";
import { startUp } from "./python.js";

/** @param {string} busyText What to say once Python is up. */
export function progressBar(busyText) {
  const bar = html("progress", { max: 1, "aria-label": "Starting Python" });
  const text = html("span");

  function update() {
    const size = startUp.megabytes
      ? ` (${Math.round(startUp.megabytes)}\u00a0MB, the first time)`
      : "";
    const starting = startUp.hasRun
      ? "Restarting Python"
      : `Starting Python in your browser${size}`;
    setText(text, startUp.isStarting ? starting : busyText);
    bar.hidden = !startUp.isStarting;
    bar.value = startUp.progress;
  }

  startUp.addEventListener("change", update);
  update();
  return html("span", { class: "primer-progress" }, text, bar);
}
