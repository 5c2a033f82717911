// Build elements. A string child is always text, and never markup.

/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === false || value === null || value === undefined) continue;
    element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {...(Node | string)} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {string} text
 * @param {() => void} onClick
 * @param {Attributes} attributes
 */
export function button(text, onClick, attributes = {}) {
  const element = html("button", { type: "button", ...attributes }, text);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * A menu of values and their captions.
 * @param {[string, string][]} entries
 * @param {(value: string) => void} onChoose
 * @param {Attributes} attributes
 */
export function menu(entries, onChoose, attributes = {}) {
  const options = entries.map(([value, caption]) => new Option(caption, value));
  const element = html("select", attributes, ...options);
  element.addEventListener("change", () => onChoose(element.value));
  return element;
}

/**
 * Change an element's text, but not to what it is: that would be read out again.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * A number to three digits, with the book's minus sign.
 * @param {number} value
 */
export function shortly(value) {
  const rounded = Number.isInteger(value) ? value : Number(value.toPrecision(3));
  return (Math.abs(rounded) < 1e6 ? `${rounded}` : rounded.toExponential(1)).replace("-", "−");
}

/**
 * Keep keys from the theme, which turns the page on an arrow, and from
 * JupyterLab, which adds a cell on an A.
 * @param {HTMLElement} element
 */
export function keepKeys(element) {
  element.dataset.lmSuppressShortcuts = "true";
  element.addEventListener("keydown", (event) => event.stopPropagation());
}

/**
 * A button that copies a text, and says whether it could.
 * @param {string} caption
 * @param {() => string} text
 */
export function copyButton(caption, text) {
  const element = button(caption, async () => {
    try {
      await navigator.clipboard.writeText(text());
      element.textContent = "Copied";
    } catch {
      element.textContent = "This browser does not allow copying";
    }
    setTimeout(() => (element.textContent = caption), 2500);
  });
  element.ariaLive = "polite";
  return element;
}
