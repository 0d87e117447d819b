import { address } from "../core/api.js";

const [FIRST_WAIT_MS, LONGEST_WAIT_MS] = [300, 5000];

/** A WebSocket that opens itself again. The server begins each one with a snapshot. */
export class Link {
  #socket;
  #timer;
  #wait = FIRST_WAIT_MS;

  constructor(route, { onMessage, onDrop }) {
    this.url = address(route);
    this.url.protocol = this.url.protocol.replace("http", "ws");
    Object.assign(this, { onMessage, onDrop });
    this.#open();
  }

  reopen() {
    this.close();
    this.onDrop();
    this.#timer = setTimeout(() => this.#open(), this.#wait);
    this.#wait = Math.min(2 * this.#wait, LONGEST_WAIT_MS);
  }

  close() {
    const socket = this.#socket;
    clearTimeout(this.#timer);
    socket.onmessage = socket.onclose = null;
    // A browser reports an error if one is closed before it has opened.
    if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
    else socket.close();
  }

  #open() {
    this.#socket = new WebSocket(this.url);
    this.#socket.onclose = () => this.reopen();
    this.#socket.onmessage = ({ data }) => {
      this.#wait = FIRST_WAIT_MS;
      this.onMessage(JSON.parse(data));
    };
  }
}
