// What has happened in a simulation, from its stream.

import { address } from "../core/api.js";

export class Record {
  #source;
  #request = 0;
  /** By number: {messages, result}, where the result comes once it is over. */
  episodes = new Map();
  versions = [];
  /** The turn that waits for a person. */
  turn;
  /** What the server says of a slow model. */
  waiting;
  connected = true;
  ended = false;

  /** `onChange()` is called at most once a frame. */
  constructor(id, status, onChange) {
    this.status = status;
    const changed = () => {
      this.#request ||= requestAnimationFrame(() => {
        this.#request = 0;
        onChange();
      });
    };
    this.#source = new EventSource(address("/sim/stream", { id }));
    this.#source.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      this.#takers[event.type]?.(event);
      changed();
    };
    this.#source.onerror = () => {
      this.connected = false;
      changed();
    };
  }

  get results() {
    return [...this.episodes.values()].map(({ result }) => result).filter(Boolean);
  }

  get lines() {
    return [...this.episodes.values()].flatMap(({ messages }) => messages);
  }

  close() {
    this.#source.close();
    cancelAnimationFrame(this.#request);
  }

  #episode(number) {
    if (!this.episodes.has(number)) this.episodes.set(number, { messages: [] });
    return this.episodes.get(number);
  }

  #end({ status, message }) {
    Object.assign(this, { status, error: message, turn: undefined, waiting: undefined, ended: true });
    this.#source.close();
  }

  #takers = {
    // After a dropped connection, all is told again from the start.
    connected: () => Object.assign(this, { episodes: new Map(), versions: [], turn: undefined, waiting: undefined, connected: true }),
    status: ({ status }) => Object.assign(this, { status }),
    turn: (turn) => Object.assign(this, { turn }),
    message: (message) => {
      this.#episode(message.run_id).messages.push(message);
      this.turn = undefined;
    },
    waiting: ({ notice }) => Object.assign(this, { waiting: notice }),
    // After a stop, an episode may have lines that were not told.
    episode: (result) => Object.assign(this.#episode(result.run_id), { result, messages: result.messages }),
    optimization: (version) => this.versions.push(version),
    complete: (event) => this.#end(event),
    error: (event) => this.#end(event),
  };
}
