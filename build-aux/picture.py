"""Draws what `tmux capture-pane -e -p` prints as a picture. Needs Pillow and the DejaVu fonts."""
import re
from dataclasses import dataclass, replace

from PIL import Image, ImageDraw, ImageFont

Color = tuple[int, int, int]
CELL_WIDTH, CELL_HEIGHT, MARGIN = 10, 20, 10
DARK: tuple[Color, Color] = ((208, 212, 220), (18, 20, 26))
LIGHT: tuple[Color, Color] = ((30, 32, 38), (252, 252, 250))
BASIC = ("000000 cd3131 0dbc79 c9a500 2472c8 bc3fbc 11a8cd e5e5e5 "
         "666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff").split()
BRAILLE_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


@dataclass(frozen=True)
class Pen:
    foreground: Color | None = None
    background: Color | None = None
    bold: bool = False
    dim: bool = False
    reverse: bool = False


def palette(number: int) -> Color:
    if number < 16:
        red, green, blue = bytes.fromhex(BASIC[number])
    elif number < 232:
        red, green, blue = ((55 + 40 * level if level else 0)
                            for level in ((number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6))
    else:
        red = green = blue = 8 + 10 * (number - 232)
    return red, green, blue


def apply_codes(pen: Pen, codes: list[int]) -> Pen:
    while codes:
        code = codes.pop(0)
        if code == 0:
            pen = Pen()
        elif code in (1, 2, 22):
            pen = replace(pen, bold=code == 1, dim=code == 2)
        elif code in (7, 27):
            pen = replace(pen, reverse=code == 7)
        elif code >= 30:
            color = None if code % 10 == 9 else palette(code % 10 + 8 * (code >= 90))
            if code % 10 == 8:
                color, codes = palette(codes[1]), codes[2:]
            pen = replace(pen, foreground=color) if code // 10 in (3, 9) else replace(pen, background=color)
    return pen


def draw_glyph(draw: ImageDraw.ImageDraw, x: int, y: int, glyph: str, color: Color,
               font: ImageFont.FreeTypeFont) -> None:
    """Braille and blocks are drawn to fill their cell, as terminals do."""
    if "\u2800" <= glyph <= "\u28ff":
        for bit, (column, row) in enumerate(BRAILLE_DOTS):
            if ord(glyph) >> bit & 1:
                left, top = x + 1 + 5 * column, y + 1 + 5 * row
                draw.rectangle((left, top, left + 2, top + 2), color)
    elif "\u2581" <= glyph <= "\u2588":
        height = CELL_HEIGHT * (ord(glyph) - 0x2580) // 8
        draw.rectangle((x, y + CELL_HEIGHT - height, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), color)
    else:
        draw.text((x, y), glyph, color, font)


def render(capture: str, columns: int, colors: tuple[Color, Color] = DARK) -> Image.Image:
    lines = capture.removesuffix("\n").split("\n")
    image = Image.new("RGB", (columns * CELL_WIDTH + 2 * MARGIN, len(lines) * CELL_HEIGHT + 2 * MARGIN), colors[1])
    draw, pen = ImageDraw.Draw(image), Pen()
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 17) for weight in ("", "-Bold")]
    for row, line in enumerate(lines):
        x, y = MARGIN, MARGIN + row * CELL_HEIGHT
        for codes, glyph in re.findall(r"\x1b\[([\d;]*)m|([^\x0e\x0f])", line):
            if not glyph:
                pen = apply_codes(pen, [int(code or 0) for code in codes.split(";")])
                continue
            ink, paper = pen.foreground or colors[0], pen.background or colors[1]
            if pen.dim:
                ink = ((ink[0] + paper[0]) // 2, (ink[1] + paper[1]) // 2, (ink[2] + paper[2]) // 2)
            if pen.reverse:
                ink, paper = paper, ink
            if paper != colors[1]:
                draw.rectangle((x, y, x + CELL_WIDTH - 1, y + CELL_HEIGHT - 1), paper)
            draw_glyph(draw, x, y, glyph, ink, fonts[pen.bold])
            x += CELL_WIDTH
    return image
