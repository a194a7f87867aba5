// What recording.py wrote down, and the scene at any moment of it.

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

function expand(track) {
  const numbers = [];
  for (let n = 0, value = 0; n < track.length; n += 2) {
    for (let left = track[n + 1]; left; left--) numbers.push((value += track[n]));
  }
  return Int32Array.from(numbers);
}

function expandAll(tracks) {
  return Object.fromEntries(Object.entries(tracks).map(([name, track]) => [name, expand(track)]));
}

class Recording {
  constructor(game, manner) {
    Object.assign(this, game);
    this.manner = manner;
    for (const name of ["tracks", "fruit", "pills"]) this[name] = expandAll(game[name]);
    for (const name of ["actors", "targets"]) this[name] = game[name].map(expandAll);
    this.thoughts.ticks = expand(game.thoughts.ticks);
  }

  // `time` is in ticks. `breakLeft` is the seconds for which the clock still stands.
  scene(time, breakLeft) {
    const { READY_SECONDS, DYING_SECONDS, TICKS_A_SECOND } = this.manner;
    let tick = Math.floor(time);
    const died = this.breaks[tick] === "death";
    const over = tick === this.ticks && this.lastWords !== "";
    const folding = Math.max(breakLeft - READY_SECONDS, 0);
    const share = this.breaks[tick + 1] ? 0 : time - tick;
    if (folding && !over) tick -= 1; // after the fatal tick, everyone stands at the start again
    const [pacman, ...ghosts] = this.actors.map((actor) => this.figure(actor, tick, share));
    const { score, level, lives, maze } = this.tracks;
    const points = this.fruit.points[tick];
    return {
      tick, over, pacman, ghosts,
      score: score[tick], level: level[tick], lives: lives[tick], maze: maze[tick],
      seconds: (tick + share) / TICKS_A_SECOND,
      pills: this.pillsAt(tick),
      fruit: points ? { ...this.place(this.fruit, tick), points } : null,
      dying: folding || (over && died) ? 1 - folding / DYING_SECONDS : 0,
      banner: folding ? "" : this.banner(tick, breakLeft),
      popups: this.popups(time),
      choice: this.tracks.action[tick],
      targets: this.targets.map((path) => this.place(path, tick)),
      thought: this.thought(tick),
      doomed: this.deaths.find((death) => death.escapeTick === tick),
    };
  }

  place(path, tick) {
    if (path.x[tick] === this.nowhere) return null;
    if (path.x[tick] === this.onPacman) return this.place(this.actors[0], tick);
    return { x: path.x[tick] / this.steps, y: path.y[tick] / this.steps };
  }

  figure(actor, tick, share) {
    const figure = { ...this.place(actor, tick), heading: actor.heading[tick], look: actor.look[tick] };
    if (!share) return figure;
    const next = this.place(actor, tick + 1), dx = next.x - figure.x, dy = next.y - figure.y;
    if (Math.abs(dx) + Math.abs(dy) > this.manner.LONGEST_STRIDE) return figure;
    const [x, y] = [figure.x + share * dx, figure.y + share * dy];
    return { ...figure, x, y, heading: actor.heading[tick + 1] };
  }

  pillsAt(tick) {
    const { ticks, tiles } = this.pills, present = new Set();
    for (let n = 0; n < ticks.length && ticks[n] <= tick; n++) {
      if (!present.delete(tiles[n])) present.add(tiles[n]);
    }
    return present;
  }

  banner(tick, breakLeft) {
    if (tick === this.ticks && (this.crash || this.lastWords)) return this.lastWords || "CRASHED";
    if (!breakLeft) return "";
    return this.breaks[tick] === "death" ? "READY!" : `LEVEL ${this.tracks.level[tick]}`;
  }

  popups(time) {
    const life = this.manner.POPUP_SECONDS * this.manner.TICKS_A_SECOND;
    return this.prizes
      .filter(([tick]) => tick <= time && time < tick + life)
      .map(([tick, x, y, points]) => ({ x, y, points, age: (time - tick) / life }));
  }

  thought(tick) {
    const { ticks, values, notes, features } = this.thoughts;
    const n = tick < this.ticks ? ticks.findLastIndex((from) => from <= tick) : -1;
    if (n < 0) return { values: [], note: "", features: [] };
    const ways = this.manner.DIRECTIONS.length;
    const row = (table) => table.slice(n * ways, (n + 1) * ways).map((it) => (it === "" ? null : it));
    const named = features.map(([name, table]) => [name, row(table)]);
    return { values: row(values), note: notes[n], features: named };
  }
}
