// All that is written round the picture. Text only ever enters the page as text nodes.

const ICON = 40; // pixels
const MOST_LEVEL_LABELS = 16;

const number = (value) => value.toLocaleString("en", { maximumSignificantDigits: 15 });

function tableRow(heading, ...cells) {
  return element("tr", {}, element("th", {}, heading), ...cells.map((it) => element("td", {}, it)));
}

// Fill a section of the panel, or hide it if there is nothing to say.
function fill(id, children) {
  byId(id).hidden = !children.length;
  byId(id).lastElementChild.replaceChildren(...children);
}

class Panel {
  constructor(recording, picture, jumpTo) {
    Object.assign(this, { recording, picture, jumpTo, manner: recording.manner });
    byId("scoreboard").append(...Object.entries(this.manner.SCOREBOARD).map(([heading, id]) => {
      return element("div", {}, element("dt", {}, heading), element("dd", { id }));
    }));
    this.markTimeline();
    fill("deaths", recording.deaths.map((death) => this.deathRow(death)));
    if (recording.crash) {
      fill("crash", [recording.crash]);
      byId("crash").querySelector("button").replaceWith(this.link(recording.ticks));
    }
  }

  link(tick, text = `Tick ${number(tick)}`, properties = {}) {
    return element("button", { onclick: () => this.jumpTo(tick), ...properties }, text);
  }

  markTimeline() {
    const { breaks, chains, deaths, crash, ticks, tracks } = this.recording;
    const mark = (className, tick, title, text = "", target = tick) => {
      const button = this.link(target, text, { className, title, ariaLabel: title, tabIndex: -1 });
      button.style.left = `${(100 * tick) / Math.max(ticks, 1)}%`;
      return byId("marks").appendChild(button);
    };
    const labelEvery = Math.ceil(tracks.level[ticks] / MOST_LEVEL_LABELS);
    for (const tick of Object.keys(breaks).map(Number)) {
      const level = tracks.level[tick];
      if (level === tracks.level[tick - 1]) continue;
      mark("level", tick, `Level ${level}`, level % labelEvery ? "" : level);
    }
    for (const [tick, length] of chains) {
      mark("chain", tick, `A chain of ${length} ghosts`).style.setProperty("--length", length);
    }
    for (const { tick, escapeTick } of deaths) {
      const title = `Death on tick ${number(tick)}` + (escapeTick === null ? "" : ": to the last way out");
      mark("death", tick, title, "×", escapeTick ?? tick - 1);
    }
    if (crash) mark("crash", ticks, "The crash", "!");
  }

  deathRow({ tick, ghost, escapeTick, escape }) {
    const icon = element("canvas", { width: ICON, height: ICON, title: `Ghost ${ghost}` });
    icon.getContext("2d").drawImage(this.picture.sprite(`ghost ${ghost} 1 0 0`, ICON), 0, 0);
    const wayOut = escapeTick === null
      ? element("span", { className: "faint" }, "none found")
      : this.link(escapeTick, `${this.manner.DIRECTIONS[escape]} at ${number(escapeTick)}`);
    // The state of the fatal tick already has everyone back at the start.
    return element("li", {}, icon, this.link(tick - 1, `Tick ${number(tick)}`), wayOut);
  }

  show(scene, overlay) {
    if (this.shown === `${scene.tick} ${overlay}`) return;
    this.shown = `${scene.tick} ${overlay}`;
    const seconds = `${(scene.tick / this.manner.TICKS_A_SECOND).toFixed(1)} s`;
    for (const id of Object.values(this.manner.SCOREBOARD)) {
      byId(id).textContent = id === "seconds" ? seconds : number(scene[id]);
    }
    this.showLives(scene.lives);
    const at = ({ x, y }) => `(${x}, ${y})`;
    const ghosts = scene.ghosts.map(at).join(", ") || "none";
    byId("picture").ariaLabel = `Pac-Man at ${at(scene.pacman)}; ghosts at ${ghosts}`;
    const { values, note, features } = overlay ? scene.thought : { values: [], features: [] };
    fill("values", this.valueRows(values, scene.choice));
    fill("why", note ? [note] : []);
    fill("features", this.featureRows(features));
  }

  showLives(lives) {
    const most = this.manner.MOST_LIFE_ICONS, pitch = 1.3 * ICON;
    const size = { width: most * pitch, height: ICON, ariaLabel: `Lives: ${lives}` };
    const pen = Object.assign(byId("lives"), size).getContext("2d");
    for (let n = 0; n < (lives <= most ? lives : 1); n++) {
      pen.drawImage(this.picture.sprite("life", ICON), n * pitch, 0);
    }
    Object.assign(pen, { font: `${0.8 * ICON}px ${FONT}`, fillStyle: ink("white"), textBaseline: "middle" });
    if (lives > most) pen.fillText(`× ${lives}`, pitch, ICON / 2);
  }

  valueRows(values, choice) {
    const known = values.filter((value) => value !== null), { SHORTEST_BAR } = this.manner;
    const [least, most] = [Math.min(...known), Math.max(...known)];
    return (known.length ? values : []).map((value, way) => {
      const className = value === null ? "none" : way === choice ? "chosen" : "";
      const bar = element("span", { className }, value === null ? "-" : number(value));
      const share = most > least && value !== null ? (value - least) / (most - least) : 1;
      bar.style.width = `${100 * (SHORTEST_BAR + (1 - SHORTEST_BAR) * share)}%`;
      return tableRow(this.manner.DIRECTIONS[way], bar);
    });
  }

  featureRows(features) {
    const names = this.manner.DIRECTIONS;
    const ways = [...names.keys()].filter((way) => features.some(([, row]) => row[way] !== null));
    if (!ways.length) return [];
    const cells = (row) => ways.map((way) => (row[way] === null ? "-" : number(row[way])));
    const heading = tableRow("", ...ways.map((way) => names[way]));
    return [heading, ...features.map(([name, row]) => tableRow(name, ...cells(row)))];
  }
}
