// Talks to a session through a host, and keeps track of the revision that the page has seen.

/** @import { Answer, Problem, WorkProgress, Request, State } from "../protocol.js" */

const PROGRESS_AFTER = 350; // milliseconds; quicker work is not worth a flicker
/** Steps that a user may well ask for twice in a row. */
const REPEATABLE = ["undo", "redo", "grow_next", "set_column", "set_option", "reset_option"];

/** @typedef {"open" | "rows" | "labels" | "validation" | "test"} Purpose What a file is for. */
/**
 * @typedef {object} Host
 * @property {(request: Request) => Promise<Answer>} ask
 * @property {(file: File, purpose: Purpose, revision: number) => Promise<Answer>} [upload]
 * @property {(name: string, contents: Blob) => void} download
 * @property {boolean} [ownsPage] Whether the studio may take the focus and name the window.
 */
/**
 * @template Each
 * @typedef {Each extends {revision: number} ? Omit<Each, "revision"> : never} Unrevised
 */
/** @typedef {Unrevised<Request>} Ask A request, to which the client adds the revision. */
/** @typedef {Ask | {type: "upload", purpose: Purpose}} Cause What a new state answers. */
/**
 * @typedef {object} Listeners
 * @property {(state: State, cause?: Cause) => void} onState
 * @property {(problem: Problem) => void} onProblem
 * @property {(progress: WorkProgress | null) => void} onProgress
 * @property {(waiting: boolean) => void} onWait
 */

/**
 * @param {string} message
 * @returns {Problem}
 */
export const problem = (message) => ({ type: "problem", message, cures: [], stale: false });

export class Client {
  revision = -1;
  uploadLimit = 0;
  underWay = 0;
  /** @type {string[]} The type of each step that is under way, or waits for its turn. */
  steps = [];
  watching = false;
  /** Whether the user has asked for the slow request to be stopped. */
  stopping = false;
  /** @type {Promise<unknown>} */
  lastChange = Promise.resolve();

  /**
   * @param {Host} host
   * @param {Listeners} listeners
   */
  constructor(host, listeners) {
    this.host = host;
    this.listeners = listeners;
  }

  /** Fetches the state, and shows it if the page has not seen it. */
  async refresh() {
    if (this.steps.length) return;
    const answer = await this.watched(this.host.ask({ type: "get_state" }));
    if (answer.type === "problem") this.listeners.onProblem(answer);
    if (answer.type === "state" && answer.revision > this.revision) this.accept(answer);
  }

  /**
   * @param {State} state
   * @param {Cause} [cause]
   */
  accept(state, cause) {
    this.revision = state.revision;
    this.uploadLimit = state.upload_limit;
    this.listeners.onState(state, cause);
  }

  /**
   * The answer to a request that changes nothing. It is null if the tree has changed meanwhile.
   * @param {Ask} request
   */
  async read(request) {
    await this.lastChange;
    const { revision } = this;
    const answer = await this.watched(this.host.ask({ ...request, revision }));
    await this.lastChange;
    if (revision !== this.revision) return null;
    if (answer.type !== "problem" || !answer.stale) return answer;
    await this.refresh();
    this.listeners.onProblem(answer);
    return null;
  }

  /**
   * Takes a step in its turn, and returns the answer.
   * It is dropped if it is a double click, or names something that a step under way may renumber.
   * @param {Ask} request
   */
  async change(request) {
    const isDouble = this.steps.includes(request.type) && !REPEATABLE.includes(request.type);
    const isNumbered = "node" in request || "cure" in request;
    if (isDouble || (isNumbered && this.steps.length)) return null;
    return this.inTurn(() => this.host.ask({ ...request, revision: this.revision }), request);
  }

  /**
   * Sends a file in its turn, and returns the answer, or null if it was not sent.
   * @param {File} file
   * @param {Purpose} purpose
   */
  async upload(file, purpose = "open") {
    const { upload } = this.host;
    if (!upload) return null;
    if (file.size > this.uploadLimit) {
      const message = `${file.name} is too large to upload. Run: gaintree studio FILE`;
      this.listeners.onProblem(problem(message));
      return null;
    }
    return this.inTurn(() => upload(file, purpose, this.revision), { type: "upload", purpose });
  }

  /**
   * @param {() => Promise<Answer>} send
   * @param {Cause} cause
   */
  async inTurn(send, cause) {
    this.steps.push(cause.type);
    const turn = this.lastChange.then(async () => {
      const answer = await this.watched(send());
      this.steps.shift();
      if (answer.type === "state") this.accept(answer, cause);
      return answer;
    });
    this.lastChange = Promise.allSettled([turn]);
    const answer = await turn;
    if (answer.type === "problem") {
      if (answer.stale) await this.refresh();
      this.listeners.onProblem(answer);
    }
    return answer;
  }

  /**
   * Waits for an answer, and shows progress if it is slow.
   * @param {Promise<Answer>} pending
   */
  async watched(pending) {
    this.underWay++;
    this.listeners.onWait(true);
    const timer = setTimeout(() => this.showProgress(), PROGRESS_AFTER);
    const answer = await pending;
    clearTimeout(timer);
    this.stopping = false;
    this.listeners.onWait(--this.underWay > 0);
    if (!this.underWay) this.listeners.onProgress(null);
    return answer;
  }

  stop() {
    this.stopping = this.underWay > 0;
  }

  async showProgress() {
    this.listeners.onProgress({ type: "progress", label: "Working", fraction: null });
    if (this.watching) return;
    this.watching = true;
    while (this.underWay) {
      // Work cannot be stopped between its stages, so the wish is repeated until it is met.
      const answer = await this.host.ask({ type: this.stopping ? "stop_work" : "get_progress" });
      const isNews = answer.type === "progress" && answer.label;
      if (this.underWay && isNews) this.listeners.onProgress(answer);
      await new Promise((resolve) => setTimeout(resolve, PROGRESS_AFTER));
    }
    this.watching = false;
  }
}

/** Reads one thing at a time. While it waits, it keeps only the newest request that it is given. */
export class Latest {
  /** @type {Promise<unknown>} */
  last = Promise.resolve();
  asked = 0;

  /** @param {Pick<Client, "read">} client */
  constructor(client) {
    this.client = client;
  }

  /**
   * The answer, or null if a newer request has come, or the tree has changed.
   * @param {Ask} request
   */
  async read(request) {
    const number = ++this.asked;
    const turn = this.last.then(() => (number === this.asked ? this.client.read(request) : null));
    this.last = turn;
    const answer = await turn;
    return number === this.asked ? answer : null;
  }

  /** Drops the answer that is awaited. */
  cancel() {
    this.asked++;
  }
}
