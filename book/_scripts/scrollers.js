// Mark what scrolls sideways. book.css draws the cue, because a phone shows no
// scroll bar.

const SCROLLERS =
  "article :is(pre:not(.primer-output), .output.text_html, .pst-scrollable-table-container, mjx-container[display])";

/** @param {Element[]} boxes */
function markOverflow(boxes) {
  // Measure all before marking any, so that the page is laid out only once.
  const measured = boxes.map((box) => [box.scrollWidth - box.clientWidth, box.scrollLeft]);
  boxes.forEach((box, i) => {
    const [excess, scrolled] = measured[i];
    const scrolls = excess > 1;
    box.classList.toggle("primer-scrolls", scrolls);
    box.classList.toggle("primer-at-end", scrolls && scrolled > excess - 2);
    if (scrolls) box.setAttribute("tabindex", "0");
    else box.removeAttribute("tabindex");
  });
}

export function watchScrollers() {
  // A cue changes its box's size, so it waits for the next frame.
  const sizes = new ResizeObserver((entries) =>
    requestAnimationFrame(() => markOverflow(entries.map((entry) => entry.target))),
  );
  for (const box of document.querySelectorAll(SCROLLERS)) {
    sizes.observe(box);
    box.addEventListener("scroll", () => markOverflow([box]));
    box.closest("details")?.addEventListener("toggle", () => markOverflow([box]));
    // The theme turns the page on an arrow key.
    box.addEventListener("keydown", (event) => {
      if (/** @type {KeyboardEvent} */ (event).key.startsWith("Arrow")) event.stopPropagation();
    });
  }
}
