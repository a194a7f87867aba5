"""A first bot: run from a close ghost, and otherwise eat. `paclab eval examples/simple_bot.py`"""

SAFE_TILES = 5


def bot(view):
    hunters = [ghost.position for ghost in view.ghosts if not ghost.edible]

    def room(position):
        return min((view.distance(hunter, position) for hunter in hunters), default=SAFE_TILES)

    if room(view.pacman.position) >= SAFE_TILES:
        return view.towards(view.nearest_pill)
    tiles = view.neighbours()
    return max(tiles, key=lambda action: room(tiles[action]))
