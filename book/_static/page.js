// What the page needs apart from its figures: cues on what scrolls sideways,
// downloads that work from disk, and open boxes on paper.

const SCROLLERS =
  "article :is(pre, .output.text_html, .pst-scrollable-table-container, mjx-container[display])";

// book.css draws the cue, because a phone shows no scroll bar.
function markOverflow(boxes) {
  // Measure all before marking any, so that the page is laid out only once.
  const measured = boxes.map((box) => [box, box.scrollWidth - box.clientWidth, box.scrollLeft]);
  for (const [box, excess, scrolled] of measured) {
    const scrolls = excess > 1;
    box.classList.toggle("primer-scrolls", scrolls);
    box.classList.toggle("primer-at-end", scrolls && scrolled > excess - 2);
    if (scrolls) box.tabIndex = 0;
    else box.removeAttribute("tabindex");
  }
}

function watchScrollers() {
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
      if (event.key.startsWith("Arrow")) event.stopPropagation();
    });
  }
}

// A page opened from disk may neither save a link's target nor fetch it, but
// it may run a script. So the build puts one beside each file, which calls this.
function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

function connectDownload(link) {
  link.download = "";
  link.removeAttribute("target");
  if (location.protocol !== "file:") return;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.head.append(Object.assign(document.createElement("script"), { src: `${link.href}.js` }));
  });
}

addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll(".primer-fold:not([open])");
  folded.forEach((box) => (box.open = true));
  addEventListener("afterprint", () => folded.forEach((box) => (box.open = false)), { once: true });
});

document.addEventListener("DOMContentLoaded", () => {
  document.querySelectorAll(".dropdown-download-buttons a").forEach(connectDownload);
});

addEventListener("load", async () => {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  watchScrollers();
});
