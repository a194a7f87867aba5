"""Small drawn mazes of awkward kinds."""

EIGHT = """\
%%%%%%%%%
%o.....G%
%.%%.%%.%
%..P....%
%%%%%%%%%
"""
RING = "%%%%%%\n%P..o%\n%.%%.%\n%...G%\n%%%%%%\n"
DEAD_ENDS = "%%%%%%%%%\n%.%o%.%G%\n%P......%\n%.%.%o%G%\n%%%%%%%%%\n"
TUNNEL = "%%%%%%%\n%o.%.G%\n ..P.. \n%.%.%.%\n%..o..%\n%%%%%%%\n"


def room(side):
    rows = ["P" + "." * (side - 2) + "o", *["." * side] * (side - 2), "o" + "." * (side - 2) + "G"]
    wall = "%" * (side + 2)
    return "\n".join([wall, *(f"%{row}%" for row in rows), wall]) + "\n"
