"""Named colours. Thoughts refer to them by name, so they are the same in every theme."""

Colour = tuple[int, int, int]

COLOURS: dict[str, Colour] = {
    "red": (220, 45, 45),
    "green": (30, 160, 70),
    "blue": (40, 105, 225),
    "yellow": (250, 210, 40),
    "orange": (245, 135, 25),
    "purple": (140, 70, 200),
    "pink": (245, 130, 190),
    "cyan": (50, 200, 220),
    "brown": (135, 85, 45),
    "grey": (140, 140, 140),
    "black": (15, 15, 15),
    "white": (255, 255, 255),
}
BLACK, BLUE, GREEN, ORANGE, RED, YELLOW = (
    COLOURS[name] for name in ("black", "blue", "green", "orange", "red", "yellow")
)
# Small print lies on `Theme.cell`, which is light in every theme.
PRINT = (25, 25, 30)
# In a scene, the name of the theme's colour for lines and text.
INK = "ink"


def mix(base: Colour, tint: Colour, amount: float) -> Colour:
    """Linear interpolation: `base` for an `amount` of 0, and `tint` for 1."""
    red, green, blue = (round(b + (t - b) * amount) for b, t in zip(base, tint, strict=True))
    return red, green, blue


def readable_on(background: Colour) -> Colour:
    red, green, blue = background
    is_light = 0.299 * red + 0.587 * green + 0.114 * blue > 140
    return COLOURS["black" if is_light else "white"]
