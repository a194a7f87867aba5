"""The one renderer: a scene as a picture, for the window, GIFs, notebooks and Gymnasium."""

import io

import numpy as np
from PIL import Image, ImageDraw

from paclab.games.game import Game, duplicate
from paclab.games.position import Position, Tile
from paclab.games.setup import Setup
from paclab.mazes.directions import DX, DY, LEFT, NONE
from paclab.settings import whole_number
from paclab.view.drawing import art
from paclab.view.drawing.scene import Insight, Scene, bits_of, last_words
from paclab.view.drawing.stage import Stage
from paclab.view.drawing.walls import draw_maze, lacks_outer_wall

SMALLEST_TILE, USUAL_TILE, MAX_TILE = 6, 16, 96
STRIP_PIXELS = 20_000

# The layout, in tiles of a maze of the usual size. Other mazes are scaled to fill the same room.
LEAST_WIDTH, MOST_WIDTH, MOST_HEIGHT = 28, 40, 31
MOST_ZOOM = 3
TOP, BOTTOM, MARGIN = 3, 2, 0.5
SCOREBOARD_COLUMNS = (0.03, 0.43, 0.8)
MOST_LIFE_ICONS = 5
BANNER_ROWS = (0.555, 0.38)
"""Shares of the maze's height. A banner takes the second if Pac-Man stands near the first."""

# In the maze's own tiles.
ACTOR, PILL, POWER_PILL, CROSSHAIR, ARROW, ARROW_DISTANCE = 1.4, 0.25, 0.8, 2, 0.7, 1.2
CHOMP_LENGTH, POPUP_LIFT, BANNER_CLEARANCE = 2, 1.2, 2.5

WIDEST_MOUTH, MOUTH_STEP = 50, 10  # degrees
BLINKS_A_SECOND, RIPPLES_A_SECOND = 2, 3
LIT_SHARE = 0.7


class Renderer:
    """Draws the games of one setup.

    `tile` is the size in pixels of a tile of the built-in mazes; other mazes are fitted to about
    the same picture. A `bare` picture is the maze alone, at exactly `tile` pixels a tile, and
    nothing in it blinks.
    """

    def __init__(self, setup: Setup, tile: int = USUAL_TILE, *, bare: bool = False) -> None:
        self.unit = self.tile = whole_number("tile", tile, 1 if bare else SMALLEST_TILE, MAX_TILE)
        self.stage = Stage(setup)
        self._cast = self.stage.cast
        self._bare = bare
        maze = self.stage.mazes[0]
        self._border = int(not bare and lacks_outer_wall(maze))
        columns, rows = maze.columns + 2 * self._border, maze.rows + 2 * self._border
        if bare:
            self.size, self._corner = (columns * tile, rows * tile), (0, 0)
        else:
            zoom = min(MOST_WIDTH / columns, MOST_HEIGHT / rows, MOST_ZOOM)
            self.tile = max(int(tile * zoom), 2)
            width = max(columns * self.tile, LEAST_WIDTH * tile) + round(2 * MARGIN * tile)
            self.size = width, rows * self.tile + (TOP + BOTTOM) * tile
            self._corner = (width - columns * self.tile) // 2, TOP * tile
        self._canvas = Image.new("RGB", self.size)
        self._boards: dict[int, _Board] = {}

    @property
    def shape(self) -> tuple[int, int, int]:
        """Of the arrays: height, width and three colours."""
        return self.size[1], self.size[0], 3

    def array(self, game: Game) -> np.ndarray:
        """A new array of bytes that shows the game as it stands."""
        picture, pixels = self.draw(self.stage.scene(game)), np.empty(self.shape, np.uint8)
        # In strips: for a whole picture Pillow takes fresh memory, which costs more than drawing.
        width, height = self.size
        rows = max(STRIP_PIXELS // width, 1)
        for top in range(0, height, rows):
            strip = picture.crop((0, top, width, min(top + rows, height)))
            pixels[top : top + rows] = np.asarray(strip)
        return pixels

    def draw(self, scene: Scene) -> Image.Image:
        """The scene on the renderer's own canvas, which the next call paints over."""
        if scene.maze not in self._boards:
            self._boards[scene.maze] = _Board(self, scene.maze)
        lit = self._bare or scene.seconds * BLINKS_A_SECOND % 1 < LIT_SHARE
        picture = self._canvas
        self._boards[scene.maze].paint(picture, scene.pills, lit)
        if scene.insight:
            self._draw_targets(picture, scene, scene.insight)
        self._draw_actors(picture, scene)
        if scene.insight:
            self._draw_values(picture, scene, scene.insight)
        for popup in scene.popups:
            x, y = self.pixel((popup.position[0], popup.position[1] - POPUP_LIFT - popup.age))
            self._label(picture, str(popup.points), x, y, 0.85, art.CYAN, padding=0)
        if not self._bare:
            self._draw_scoreboard(picture, scene)
        if scene.banner:
            self._draw_banner(picture, scene)
        return picture

    def pixel(self, place: Tile) -> tuple[float, float]:
        (left, top), inset = self._corner, self._border + 0.5
        return left + (place[0] + inset) * self.tile, top + (place[1] + inset) * self.tile

    def pixels(self, tiles: float) -> int:
        """A sprite's size: odd or even as the tile is, so that it sits in the very middle."""
        return max(self.tile - 2 * round(self.tile * (1 - tiles) / 2), 2 - self.tile % 2)

    def empty_maze(self, maze: int) -> Image.Image:
        picture = Image.new("RGB", self.size, art.BACKGROUND)
        picture.paste(draw_maze(self.stage.mazes[maze], self.tile, self._border), self._corner)
        return picture

    def _draw_banner(self, picture: Image.Image, scene: Scene) -> None:
        usual, other = (share * self.stage.mazes[0].rows - 0.5 for share in BANNER_ROWS)
        row = other if abs(scene.pacman.y - usual) < BANNER_CLEARANCE else usual
        y = self.pixel((0, row))[1]
        self._label(picture, scene.banner, self.size[0] / 2, y, 1.15, art.YELLOW, padding=0.5)

    def _draw_actors(self, picture: Image.Image, scene: Scene) -> None:
        size = self.pixels(ACTOR)
        if fruit := scene.fruit:
            art.stamp(picture, art.fruit(size, fruit.points), *self.pixel(fruit[:2]))
        x, y, heading, _ = scene.pacman
        # The mouth goes by the way covered, so it stops when he does.
        opening = abs((x + y - 0.5) % CHOMP_LENGTH * 2 / CHOMP_LENGTH - 1)
        degrees = max(WIDEST_MOUTH * opening, 180 * scene.dying)
        mouth = MOUTH_STEP * round(degrees / MOUTH_STEP)
        sprite = art.pacman(size, LEFT if heading == NONE else heading, mouth, self._cast.bow)
        art.stamp(picture, sprite, *self.pixel((x, y)))
        ripple = not self._bare and scene.seconds * RIPPLES_A_SECOND % 1 < 0.5
        for ghost, colour in zip(scene.ghosts, self._cast.ghosts, strict=False):
            sprite = art.ghost(size, colour, ghost.heading, ghost.look, ripple)
            art.stamp(picture, sprite, *self.pixel(ghost[:2]))

    def _draw_targets(self, picture: Image.Image, scene: Scene, insight: Insight) -> None:
        pen, maze = ImageDraw.Draw(picture), self.stage.mazes[0]
        colours = self._cast.ghosts
        for number, (ghost, target) in enumerate(zip(scene.ghosts, insight.targets, strict=False)):
            if target is None:
                continue
            # Some ghosts aim beyond the maze.
            x, y = np.clip(target, 0, (maze.columns - 1, maze.rows - 1)).tolist()
            faint = art.mix(art.BACKGROUND, colours[number], 0.6)
            pen.line([self.pixel(ghost[:2]), self.pixel((x, y))], faint, max(self.tile // 10, 1))
            sprite = art.crosshair(self.pixels(CROSSHAIR), colours[number])
            art.stamp(picture, sprite, *self.pixel((x, y)))

    def _draw_values(self, picture: Image.Image, scene: Scene, insight: Insight) -> None:
        x, y = scene.pacman[:2]
        for direction in {*insight.thought.values, insight.choice}:
            if direction is not None:
                colour = art.GREEN if direction == insight.choice else art.GREY
                place = x + ARROW_DISTANCE * DX[direction], y + ARROW_DISTANCE * DY[direction]
                sprite = art.arrow(self.pixels(ARROW), direction, colour)
                art.stamp(picture, sprite, *self.pixel(place))

    def _draw_scoreboard(self, picture: Image.Image, scene: Scene) -> None:
        unit, (width, height) = self.unit, self.size
        small, large = round(0.7 * unit), round(1.25 * unit)
        for (name, value), column in zip(scene.scoreboard.items(), SCOREBOARD_COLUMNS, strict=True):
            art.write(picture, art.lettering(name, small), column * width, 0.85 * unit, art.GREY)
            # Letter by letter, since a figure is new on almost every frame and its digits are not.
            x = column * width
            for letter in value:
                mask = art.lettering(letter, large, bold=True)
                art.write(picture, mask, x, 2.05 * unit, art.WHITE)
                x += mask.width

        x, y, lives = SCOREBOARD_COLUMNS[0] * width, height - BOTTOM * unit / 2, scene.game.lives
        icon = art.pacman(round(1.1 * unit), bow=self._cast.bow)
        for number in range(lives if lives <= MOST_LIFE_ICONS else 1):
            art.stamp(picture, icon, x + (0.55 + 1.4 * number) * unit, y)
        if lives > MOST_LIFE_ICONS:
            art.write(picture, art.lettering(f"x {lives}", unit), x + 1.4 * unit, y, art.WHITE)
        if scene.caption:
            caption = art.lettering(scene.caption, round(0.8 * unit))
            art.write(picture, caption, width - x, y, art.GREY, align=1)

    def _label(
        self,
        picture: Image.Image,
        text: str,
        x: float,
        y: float,
        size: float,
        colour: art.Colour,
        padding: float,
    ) -> None:
        """Bold text on a dark plate, kept within the picture."""
        mask = art.lettering(text, round(size * self.unit), bold=True)
        reach_x, reach_y = mask.width / 2 + padding * self.unit, mask.height / 2
        x = min(max(x, reach_x), self.size[0] - reach_x)
        plate = x - reach_x, y - reach_y, x + reach_x, y + reach_y
        ImageDraw.Draw(picture).rounded_rectangle(plate, self.unit // 3, art.BACKGROUND)
        art.write(picture, mask, x, y, colour, align=0.5)


def game_png(position: Position) -> bytes:
    """How a notebook shows a game."""
    renderer, game, file = Renderer(position.setup), duplicate(position, Game), io.BytesIO()
    scene = renderer.stage.scene(game)
    scene.seconds, scene.banner = 0, last_words(game)  # so that the power pills are lit
    renderer.draw(scene).save(file, "PNG")
    return file.getvalue()


class _Board:
    """One maze with its pills. Only the pills that differ from the last frame's are redrawn."""

    def __init__(self, renderer: Renderer, maze: int) -> None:
        places, self._power_bits = renderer.stage.pill_sites(maze)
        self._pixels = [renderer.pixel(place) for place in places]
        self._pill = art.dot(renderer.pixels(PILL), art.PILL)
        self._power_pill = art.dot(renderer.pixels(POWER_PILL), art.PILL)
        self._empty = renderer.empty_maze(maze)
        self._picture = self._empty.copy()
        self._drawn = 0

    def paint(self, picture: Image.Image, pills: int, power_pills_lit: bool) -> None:
        small_pills = pills & ~self._power_bits
        for tile in bits_of(self._drawn & ~small_pills):
            (x, y), reach = self._pixels[tile], self._pill.width / 2 + 1
            box = int(x - reach), int(y - reach), int(x + reach), int(y + reach)
            self._picture.paste(self._empty.crop(box), box)
        for tile in bits_of(small_pills & ~self._drawn):
            art.stamp(self._picture, self._pill, *self._pixels[tile])
        self._drawn = small_pills
        picture.paste(self._picture)
        for tile in bits_of(pills & self._power_bits) if power_pills_lit else ():
            art.stamp(picture, self._power_pill, *self._pixels[tile])
