// The report as a file: its view is in the page, as JSON.

import { download } from "../common/elements.js";
import { mount } from "../report/report.js";

const holder = /** @type {HTMLElement} */ (document.getElementById("gaintree"));
const data = /** @type {HTMLElement} */ (document.getElementById("data"));
mount(holder, JSON.parse(data.textContent), { download });
