// The studio as a page, which talks to the server that sent it.

/** @import { Answer } from "../protocol.js" */
/** @import { Host } from "../studio/client.js" */
import { download } from "../common/elements.js";
import { problem } from "../studio/client.js";
import { mount } from "../studio/studio.js";

const STOPPED =
  "The studio does not answer, so nothing was done. If it was stopped, the terminal says where " +
  "any unsaved tree was written.";
const token = new URLSearchParams(location.search).get("token");

/**
 * @param {string} path
 * @param {string | File} body
 * @returns {Promise<Answer>}
 */
async function post(path, body) {
  try {
    const headers = { Authorization: `Bearer ${token}` };
    const response = await fetch(path, { method: "POST", headers, body });
    return await response.json();
  } catch {
    return problem(STOPPED);
  }
}

/** @type {Host} */
const host = {
  ask: (request) => post("/request", JSON.stringify(request)),
  upload: (file, purpose, revision) => {
    const query = new URLSearchParams({ name: file.name, purpose, revision: String(revision) });
    return post(`/upload?${query}`, file);
  },
  download,
  ownsPage: true,
};
const holder = /** @type {HTMLElement} */ (document.getElementById("gaintree"));
holder.style.height = "100dvh";
const studio = mount(holder, null, host);
// Another tab may have taken steps while this one was out of sight.
document.addEventListener("visibilitychange", () => document.hidden || studio.refresh());
