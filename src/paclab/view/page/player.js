// The clock, and the keys and buttons that set it.

const KEY_NAMES = { " ": "space", PageUp: "page up", PageDown: "page down", ArrowLeft: ",", ArrowRight: "." };
const BROWSERS_KEYS = ["tab"];

class Player {
  constructor({ game, art, manner, opening }) {
    this.manner = manner;
    this.recording = new Recording(game, manner);
    this.picture = new Picture(art, manner);
    this.panel = new Panel(this.recording, this.picture, (tick) => this.stopAt(tick));
    this.last = game.ticks;
    Object.assign(this, { speed: opening.speed, overlay: opening.overlay, playing: opening.playing });
    this.seek(opening.tick);
    this.bindKeys();
    this.bindControls();
    this.picture.fit();
    this.followLink();
    this.show();
  }

  get scene() {
    return this.recording.scene(this.time, this.breakLeft);
  }

  get finished() {
    return this.time === this.last && !this.breakLeft;
  }

  seek(tick) {
    this.time = clamp(tick, 0, this.last);
    this.breakLeft = 0;
  }

  stopAt(tick) {
    this.seek(tick);
    this.playing = false;
    this.show();
  }

  // game.html#tick=120 opens at that tick.
  followLink() {
    const [, tick] = location.hash.match(/^#tick=(\d+)$/) ?? [];
    if (tick) this.stopAt(Number(tick));
  }

  advance(seconds) {
    const { TICKS_A_SECOND, FASTEST_WITH_BREAKS, READY_SECONDS, DYING_SECONDS } = this.manner;
    seconds *= this.speed;
    if (this.breakLeft) {
      this.breakLeft = Math.max(this.breakLeft - seconds, 0);
      return;
    }
    const goal = Math.min(this.time + seconds * TICKS_A_SECOND, this.last);
    while (this.time < goal && !this.breakLeft) {
      this.time = Math.min(goal, Math.floor(this.time) + 1);
      const kind = this.speed <= FASTEST_WITH_BREAKS && this.recording.breaks[this.time];
      if (kind) this.breakLeft = READY_SECONDS + (kind === "death" ? DYING_SECONDS : 0);
    }
  }

  // Draw the present moment, and ask for the next while the game runs.
  show() {
    if (this.finished) this.playing = false;
    const scene = this.scene;
    this.picture.draw(scene, this.overlay);
    this.panel.show(scene, this.overlay);
    this.showControls(scene);
    cancelAnimationFrame(this.request);
    if (!this.playing) return;
    const then = this.frameTime ?? performance.now();
    this.request = requestAnimationFrame((now) => {
      this.advance(clamp((now - then) / 1000, 0, this.manner.LONGEST_FRAME_SECONDS));
      this.frameTime = now;
      this.show();
      this.frameTime = null;
    });
  }

  showControls(scene) {
    const minutes = (ticks) => {
      const seconds = Math.floor(ticks / this.manner.TICKS_A_SECOND);
      return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    };
    byId("seek").value = scene.tick;
    byId("seek").style.setProperty("--played", `${(100 * this.time) / Math.max(this.last, 1)}%`);
    byId("clock").textContent = `${minutes(this.time)} / ${minutes(this.last)}`;
    byId("play").ariaLabel = this.playing ? "Pause" : "Play";
    byId("overlay").ariaPressed = this.overlay;
    byId("status").textContent = this.status(scene);
    if (byId("speed").value !== String(this.speed)) this.listSpeeds();
  }

  status({ doomed }) {
    if (doomed && !this.playing) {
      const way = this.manner.DIRECTIONS[doomed.escape];
      return `Last way out: ${way}, the white arrow. Caught on tick ${number(doomed.tick)}.`;
    }
    if (this.finished) return "The end";
    return (this.playing ? "Watching" : "Paused") + (this.speed === 1 ? "" : ` at ${this.speed}×`);
  }

  listSpeeds() {
    const speeds = new Set([this.speed]);
    for (let speed = this.manner.SLOWEST; speed <= this.manner.FASTEST; speed *= 2) speeds.add(speed);
    const option = (speed) => new Option(`${speed}×`, speed, false, speed === this.speed);
    byId("speed").replaceChildren(...[...speeds].sort((a, b) => a - b).map(option));
  }

  // What the window's keys do here, each under the first of its names.
  commands() {
    const { SHORT_JUMP, LONG_JUMP, TICKS_A_SECOND, SLOWEST, FASTEST } = this.manner;
    const jump = (seconds) => () => this.seek(Math.round(this.time + seconds * TICKS_A_SECOND));
    const pace = (factor) => () => (this.speed = clamp(this.speed * factor, SLOWEST, FASTEST));
    const restart = () => {
      this.seek(0);
      this.playing = true;
    };
    return {
      space: () => (this.finished ? restart() : (this.playing = !this.playing)),
      ",": () => this.stopAt(Math.ceil(this.time) - 1),
      ".": () => this.stopAt(Math.floor(this.time) + 1),
      "[": jump(-SHORT_JUMP),
      "]": jump(SHORT_JUMP),
      "page up": jump(-LONG_JUMP),
      "page down": jump(LONG_JUMP),
      home: () => this.seek(0),
      end: () => this.seek(this.last),
      "-": pace(1 / 2),
      "+": pace(2),
      o: () => (this.overlay = !this.overlay),
      n: restart,
      h: () => (byId("keys").hidden = !byId("keys").hidden),
    };
  }

  bindKeys() {
    const commands = this.commands();
    const bindings = this.manner.KEYS.filter(({ keys }) => keys[0][0] in commands);
    this.keys = new Map(bindings.flatMap(({ keys }) => keys).flatMap((names) => {
      return names.filter((it) => !BROWSERS_KEYS.includes(it)).map((it) => [it, commands[names[0]]]);
    }));
    byId("keys").lastElementChild.append(...bindings.map((it) => tableRow(it.label, it.summary)));
    addEventListener("keydown", (event) => {
      // AltGr, which some keyboards need for [ and ], arrives as Ctrl and Alt together.
      const isShortcut = event.metaKey || event.ctrlKey !== event.altKey;
      if (!isShortcut && this.press(KEY_NAMES[event.key] ?? event.key.toLowerCase())) event.preventDefault();
    });
    // Or Space would also click the button that was used last.
    addEventListener("keyup", (event) => event.key === " " && event.preventDefault());
  }

  press(key) {
    if (!this.keys.has(key)) return false;
    this.keys.get(key)();
    this.show();
    return true;
  }

  bindControls() {
    for (const button of document.querySelectorAll("[data-key]")) {
      button.onclick = () => this.press(button.dataset.key);
    }
    byId("picture").onclick = () => this.press("space");
    byId("seek").max = this.last;
    byId("seek").oninput = (event) => {
      this.seek(event.target.valueAsNumber);
      this.show();
    };
    byId("speed").onchange = (event) => {
      this.speed = Number(event.target.value);
      this.show();
    };
    addEventListener("hashchange", () => this.followLink());
    new ResizeObserver(() => {
      this.picture.fit();
      this.show();
    }).observe(byId("room"));
  }
}

Promise.all([unpack(byId("data").textContent), ...[...document.images].map((it) => it.decode())])
  .then(([data]) => (window.player = new Player(data)));
