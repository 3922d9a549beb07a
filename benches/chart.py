"""The benchmarks' headline rows as an SVG bar chart."""

# By runtime, then by a row's name and unit.
Results = dict[str, dict[tuple[str, str], float]]

COLOURS = {"Halyard": "#1f6feb", "IREE": "#8c959f", "wgpu-native": "#c9ced4"}
SHOWN = ["one-shot chain", "round trip", "allocate+free 1 MiB", "upload", "download", "fill at 0", "copy 4 to 8", "matmul WGSL"]
PANEL_WIDTH, PANEL_HEIGHT, BAR_START, BAR_LENGTH = 400, 96, 100, 230


def panel(results: Results, row: tuple[str, str]) -> list[str]:
    values = {name: results[name][row] for name in COLOURS if row in results.get(name, {})}
    better = "higher" if row[1] == "GB/s" else "lower"
    parts = [f'<text x="12" y="22"><tspan font-weight="bold">{row[0]}</tspan> ({row[1]}, {better} is better)</text>']
    for index, (name, value) in enumerate(values.items()):
        y, length = 32 + 19 * index, max(1, BAR_LENGTH * value / max(values.values()))
        label = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        parts += [
            f'<text x="{BAR_START - 6}" y="{y + 12}" text-anchor="end">{name}</text>',
            f'<rect x="{BAR_START}" y="{y}" width="{length:.1f}" height="15" fill="{COLOURS[name]}"/>',
            f'<text x="{BAR_START + length + 6:.1f}" y="{y + 12}">{label}</text>',
        ]
    return parts


def draw(results: Results) -> str:
    rows = [row for name in SHOWN for row in results["Halyard"] if row[0] == name]
    width, height = 2 * PANEL_WIDTH, PANEL_HEIGHT * ((len(rows) + 1) // 2) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for index, row in enumerate(rows):
        origin = f"{PANEL_WIDTH * (index % 2)} {PANEL_HEIGHT * (index // 2)}"
        parts += [f'<g transform="translate({origin})">', *panel(results, row), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
