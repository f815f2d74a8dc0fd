// The studio's first screen, which asks for a table.

/** @import { State } from "../protocol.js" */
/** @import { Client } from "./client.js" */
import { button, html, quiet } from "../common/elements.js";

/**
 * @param {State} state
 * @param {Client} client
 * @param {() => unknown} pick Asks the user for a file.
 */
export function drawWelcome(state, client, pick) {
  /** @param {(file: File) => unknown} use */
  const withSample = (use) => async () => {
    const sample = await client.read({ type: "get_sample" });
    if (sample?.type === "problem") client.listeners.onProblem(sample);
    if (sample?.type === "file") use(new File([sample.text], sample.name));
  };
  const open = withSample((file) => client.upload(file));
  const save = withSample((file) => client.host.download(file.name, file));
  return html(
    "div",
    { id: "welcome" },
    html("p", { id: "product" }, "gaintree studio"),
    html("h1", {}, "Grow a decision tree"),
    html("p", {}, "Bring a table with a row for each case, and a column that you want to predict."),
    html(
      "div",
      { id: "drop" },
      html(
        "h2",
        {},
        state.resuming?.waiting ? "Drop its table here" : "Drop a table or a saved tree here",
      ),
      button("Choose a file", pick, { id: "choose", class: "primary" }),
      quiet(state.upload_help),
    ),
    html(
      "div",
      { id: "sample", class: "line" },
      button("Try a sample table", open, { id: "try-sample" }),
      quiet("Made-up customers, and which of them left."),
      button("Download it", save, { id: "save-sample", class: "link" }),
    ),
  );
}
