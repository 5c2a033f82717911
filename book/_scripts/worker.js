// Python's thread. The first message names its files, and each later one is a
// request for primer_lib.course._page.

const DOWNLOAD_SHARE = 0.6; // of the progress bar
const SCRIPT = { type: "text/javascript" };

/** @typedef {Record<string, {url: string, size: number}>} Files */

/** @param {Files} files */
async function download(files) {
  const total = Object.values(files).reduce((sum, { size }) => sum + size, 0);
  let received = 0;
  const blobs = Object.entries(files).map(async ([name, { url, size }]) => {
    const response = await fetch(url);
    const counter = new TransformStream({
      transform(chunk, next) {
        received += chunk.length;
        postMessage({ progress: (DOWNLOAD_SHARE * received) / total, megabytes: total / 1e6 });
        next.enqueue(chunk);
      },
    });
    const blob = await new Response(response.body?.pipeThrough(counter)).blob();
    // Some hosts answer for a missing file with their home page.
    if (!response.ok || blob.size !== size) throw new Error(`${name} is missing or incomplete`);
    return /** @type {[string, Blob]} */ ([name, blob]);
  });
  return Object.fromEntries(await Promise.all(blobs));
}

/** @param {Files} files */
async function start(files) {
  const blobs = await download(files);
  /** @param {string} name */
  const load = (name) => import(URL.createObjectURL(new Blob([blobs[name]], SCRIPT)));
  // Pyodide fetches its own parts. It gets those that are here, and so does
  // not depend on the host's media types, and can reach nothing else.
  self.fetch = async (url) => {
    const blob = blobs[`${url}`.replace(/.*\//, "")];
    return new Response(blob, {
      status: blob ? 200 : 404,
      headers: { "Content-Type": "application/wasm" },
    });
  };
  // Pyodide would wait for ever on a module that this browser cannot compile.
  if (!WebAssembly.validate(await blobs["pyodide.asm.wasm"].arrayBuffer())) {
    throw new Error("this browser's WebAssembly is too old");
  }
  const { loadPyodide } = await load("pyodide.mjs");
  const python = await loadPyodide({
    indexURL: new URL(".", self.location.href).href,
    createPyodideModule: (await load("pyodide.asm.mjs")).default,
    stdout() {},
    stderr() {},
  });
  postMessage({ progress: 0.75 });
  const extractDir = python.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["numpy.zip", "primer_lib.zip"]) {
    python.unpackArchive(await blobs[name].arrayBuffer(), "zip", { extractDir });
  }
  python.runPython("import numpy");
  postMessage({ progress: 0.9 });
  return python.pyimport("primer_lib.course._page").answer;
}

/** @type {(request: string) => string} */
let answer;

self.onmessage = async ({ data }) => {
  try {
    if (typeof data === "string") return postMessage({ answer: answer(data) });
    answer = await start(data);
    postMessage({ isReady: true });
  } catch (error) {
    const text = error instanceof Error ? error.message : "it exited";
    postMessage({ failure: text.trim().split("\n").at(-1) });
  }
};
