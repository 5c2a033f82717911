// Fetch the site's files and hand files to the reader, from disk as from a server.

import { html } from "../../primer_lib/course/playgrounds/view/dom.js";

/**
 * @param {string} src
 * @returns {Promise<HTMLScriptElement>}
 */
export function runScript(src) {
  return new Promise((resolve, reject) => {
    const script = html("script", { src });
    script.onload = () => resolve(script);
    script.onerror = () => reject(new Error("The file could not be fetched."));
    document.head.append(script);
  });
}

/**
 * A page that is opened from disk may not fetch a file, but it may run a
 * script. So the build puts one beside each download, which holds its text.
 * @param {HTMLAnchorElement} link
 */
export async function linkedFile(link) {
  const script = await runScript(`${link.href}.js`);
  script.remove();
  return { name: script.dataset.name ?? "", text: script.dataset.text ?? "" };
}

/**
 * @param {string} name
 * @param {string} text
 */
export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
}

/** @param {HTMLAnchorElement} link */
export function connectDownload(link) {
  link.download = "";
  link.removeAttribute("target");
  if (location.protocol !== "file:") return;
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    const { name, text } = await linkedFile(link);
    saveFile(name, text);
  });
}
