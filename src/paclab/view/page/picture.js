// A scene on the canvas, put together from the images that artwork.py made. Lengths are in tiles.

const FONT = getComputedStyle(document.body).fontFamily;
const [BANNER_SIZE, POPUP_SIZE, ESCAPE_SIZE] = [1.15, 0.85, 1.5];
const LARGEST_TILE = 48; // pixels
const SETTLE_MS = 200;
const MARGIN = 0.5; // for arrows and sprites at the edge

const byId = (id) => document.getElementById(id);
const ink = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Picture {
  constructor(art, manner) {
    Object.assign(this, { art, manner, canvas: byId("picture"), scaled: new Map() });
    this.pen = this.canvas.getContext("2d");
    this.width = art.columns + 2 * (art.border + MARGIN);
    this.height = art.rows + 2 * (art.border + MARGIN);
    byId("game").style.setProperty("--aspect", this.width / this.height);
  }

  fit() {
    const room = byId("room").getBoundingClientRect();
    const tile = clamp(Math.min(room.width / this.width, room.height / this.height), 1, LARGEST_TILE);
    const [width, height] = [tile * this.width, tile * this.height];
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.canvas.width = Math.round(width * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);
    byId("game").style.setProperty("--width", `clamp(min(300px, 100%), ${width}px, 100%)`);
    this.tile = this.canvas.width / this.width;
    this.margin = Math.round(MARGIN * this.tile);
    this.scaled.clear();
    clearTimeout(this.preparing); // once the size has settled, so that no jump has to wait for it
    this.preparing = setTimeout(() => Object.keys(this.art.sites).map((it) => this.backdrop(it)), SETTLE_MS);
  }

  draw(scene, overlay) {
    const { pen, canvas, manner, margin } = this;
    pen.clearRect(0, 0, canvas.width, canvas.height);
    pen.drawImage(this.backdrop(scene.maze), margin, margin);
    this.drawPills(scene);
    if (overlay && !scene.over) this.drawTargets(scene);
    this.drawActors(scene);
    if (overlay) this.drawArrows(scene);
    if (scene.doomed) this.drawArrow("escape", scene.doomed.escape, scene.pacman, ESCAPE_SIZE);
    for (const { x, y, points, age } of scene.popups) {
      this.label(points, x, y - manner.POPUP_LIFT - age, POPUP_SIZE, "cyan");
    }
    if (scene.banner) {
      const [usual, other] = manner.BANNER_ROWS.map((share) => share * this.art.rows - 0.5);
      const row = Math.abs(scene.pacman.y - usual) < manner.BANNER_CLEARANCE ? other : usual;
      this.label(scene.banner, (this.art.columns - 1) / 2, row, BANNER_SIZE, "yellow");
    }
  }

  pixel(x, y) {
    return [x, y].map((along) => (along + this.art.border + MARGIN + 0.5) * this.tile);
  }

  // Scaling well is slow, so each image is scaled once for each size.
  scale(name, width, height, source) {
    const key = `${name} ${width}`;
    if (!this.scaled.has(key)) {
      const canvas = element("canvas", { width, height }), pen = canvas.getContext("2d");
      pen.imageSmoothingQuality = "high";
      pen.drawImage(source(), 0, 0, width, height);
      this.scaled.set(key, canvas);
    }
    return this.scaled.get(key);
  }

  backdrop(maze) {
    const size = [this.canvas.width, this.canvas.height].map((it) => Math.max(it - 2 * this.margin, 1));
    return this.scale(`maze ${maze}`, ...size, () => byId(`maze${maze}`));
  }

  sprite(name, pixels) {
    return this.scale(name, pixels, pixels, () => {
      const { names, side, columns } = this.art.sheet;
      const [column, row] = [names[name] % columns, Math.floor(names[name] / columns)];
      const canvas = element("canvas", { width: side, height: side });
      canvas.getContext("2d").drawImage(byId("sprites"), -column * side, -row * side);
      return canvas;
    });
  }

  drawPills({ maze, pills, seconds }) {
    const { PILL, POWER_PILL, BLINKS_A_SECOND, LIT_SHARE } = this.manner;
    const { places, power } = this.art.sites[maze];
    const lit = (seconds * BLINKS_A_SECOND) % 1 < LIT_SHARE;
    for (const tile of pills) {
      if (!power.includes(tile)) this.stamp("pill", ...places[tile], PILL);
      else if (lit) this.stamp("pill", ...places[tile], POWER_PILL);
    }
  }

  drawActors({ pacman, ghosts, fruit, dying, seconds }) {
    const { ACTOR, CHOMP_LENGTH, WIDEST_MOUTH, MOUTH_STEP, RIPPLES_A_SECOND } = this.manner;
    if (fruit) this.stamp(`fruit ${fruit.points}`, fruit.x, fruit.y, ACTOR);
    const way = (pacman.x + pacman.y - 0.5 + CHOMP_LENGTH) % CHOMP_LENGTH;
    const degrees = Math.max(WIDEST_MOUTH * Math.abs((way * 2) / CHOMP_LENGTH - 1), 180 * dying);
    const mouth = MOUTH_STEP * Math.round(degrees / MOUTH_STEP);
    this.stamp(`pacman ${pacman.heading} ${mouth}`, pacman.x, pacman.y, ACTOR);
    const ripple = Number((seconds * RIPPLES_A_SECOND) % 1 < 0.5);
    ghosts.forEach(({ x, y, heading, look }, number) => {
      this.stamp(`ghost ${number} ${heading} ${look} ${ripple}`, x, y, ACTOR);
    });
  }

  drawTargets({ targets, ghosts }) {
    const { pen, art, tile } = this;
    targets.forEach((target, number) => {
      if (!target) return;
      const [x, y] = [clamp(target.x, 0, art.columns - 1), clamp(target.y, 0, art.rows - 1)];
      Object.assign(pen, { strokeStyle: `rgba(${art.ghosts[number]},0.6)`, lineWidth: tile / 14 });
      pen.stroke(new Path2D(`M${this.pixel(ghosts[number].x, ghosts[number].y)}L${this.pixel(x, y)}`));
      this.stamp(`crosshair ${number}`, x, y, this.manner.CROSSHAIR);
    });
  }

  drawArrows({ thought, choice, pacman }) {
    this.manner.DIRECTIONS.forEach((_, way) => {
      if (way === choice) this.drawArrow("chosen", way, pacman);
      else if (thought.values[way] != null) this.drawArrow("other", way, pacman);
    });
  }

  drawArrow(kind, way, { x, y }, scale = 1) {
    const { ARROW, ARROW_DISTANCE, DX, DY } = this.manner;
    const distance = ARROW_DISTANCE + (ARROW * (scale - 1)) / 2;
    this.stamp(`arrow ${kind} ${way}`, x + distance * DX[way], y + distance * DY[way], ARROW * scale);
  }

  stamp(name, x, y, size) {
    const pixels = Math.max(Math.round(size * this.tile), 2);
    const corner = this.pixel(x, y).map((middle) => Math.round(middle - pixels / 2));
    this.pen.drawImage(this.sprite(name, pixels), ...corner);
  }

  // Bold text on a dark plate, within the picture. Its size is in tiles of a usual maze.
  label(text, x, y, size, colour) {
    const { pen, canvas } = this, middle = this.pixel(x, y);
    const height = (size * Math.max(canvas.width, canvas.height)) / this.manner.MOST_HEIGHT;
    Object.assign(pen, { font: `bold ${height}px ${FONT}`, textAlign: "center", textBaseline: "middle" });
    const reach = pen.measureText(text).width / 2 + height / 4;
    const [left, top] = [clamp(middle[0], reach, canvas.width - reach), Math.max(middle[1], height)];
    pen.fillStyle = ink("background");
    pen.beginPath();
    pen.roundRect(left - reach, top - 0.65 * height, 2 * reach, 1.3 * height, height / 3);
    pen.fill();
    pen.fillStyle = ink(colour);
    pen.fillText(text, left, top + 0.05 * height);
  }
}
