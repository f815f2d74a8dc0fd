// The studio in a notebook, as anywidget's module. It talks to the kernel by custom messages.

/** @import { Answer } from "../protocol.js" */
/** @import { Host } from "../studio/client.js" */
import { download, html } from "../common/elements.js";
import { mount } from "../studio/studio.js";

/** @typedef {{id?: string, answer: string, changed?: boolean}} Message */
/**
 * @typedef {object} Model
 * @property {(content: object) => void} send
 * @property {(event: string, listener: (message: Message) => void) => void} on
 * @property {(event: string, listener: (message: Message) => void) => void} off
 */

/** @param {{model: Model, el: HTMLElement}} context */
function render({ model, el }) {
  /** @type {Map<string | undefined, (answer: Answer) => void>} */
  const waiting = new Map();
  // Every view of a widget hears every answer, so each has ids of its own.
  const name = crypto.getRandomValues(new Uint32Array(1))[0];
  let asked = 0;
  /** @type {Host["ask"]} */
  const ask = (request) =>
    new Promise((resolve) => {
      const id = `${name}-${asked++}`;
      waiting.set(id, resolve);
      model.send({ id, request: JSON.stringify(request) });
    });
  /** @param {Message} message */
  const hear = ({ id, answer, changed }) => {
    if (changed) studio.refresh();
    waiting.get(id)?.(JSON.parse(answer));
    waiting.delete(id);
  };
  model.on("msg:custom", hear);

  // Without this mark, JupyterLab would take the studio's keys as its own commands.
  const holder = html("div", { "data-lm-suppress-shortcuts": true });
  holder.style.cssText = "height: min(680px, 85vh); border: 1px solid #d3d8e0";
  el.append(holder);
  const studio = mount(holder, null, { ask, download });
  return () => {
    model.off("msg:custom", hear);
    studio.unmount();
  };
}

export default { render };
