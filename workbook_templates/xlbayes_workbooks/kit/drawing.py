"""Turning a `Chart` into XlsxWriter's."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

from xlsxwriter import Workbook
from xlsxwriter.chart import Chart as NativeChart

from xlbayes_engine.xlsx.package import Parts
from xlbayes_workbooks.kit import style
from xlbayes_workbooks.kit.charts import Axis, Chart, Mark, Series
from xlbayes_workbooks.kit.places import Place

Options: TypeAlias = dict[str, Any]

_STROKES: dict[Mark, tuple[float, str]] = {
    "blocks": (12, "solid"),
    "line": (2.5, "solid"),
    "medium": (1.5, "solid"),
    "thin": (0.75, "solid"),
    "dashed": (1.5, "dash"),
    "dotted": (1.75, "round_dot"),
}
_MARKERS: dict[Mark, tuple[str, int]] = {
    "points": ("circle", 6),
    "diamonds": ("diamond", 8),
    "ticks": ("long_dash", 8),
    "specks": ("circle", 2),
}
_AREAS = {"type": "area", "subtype": "stacked"}
_FILLED: dict[Mark, Options] = {"floor": _AREAS, "band": _AREAS, "bars": {"type": "column"}}
_NONE = {"none": True}
# A chart keeps a copy of its cells, which previews and phones draw from. These stand in until it is computed.
_NUMBERS, _TEXT = [None], [" "]


def draw(workbook: Workbook, chart: Chart, over: Place, places: Mapping[str, Place]) -> NativeChart:
    chart = replace(chart, series=sorted(chart.series, key=lambda each: each.mark not in _FILLED))
    native = _plot(workbook, chart, places)
    main, across, up = chart.title_cells(over)
    native.set_title(_title(*main, _font(11, style.NAVY, bold=True)) or _NONE)
    has_areas = any(_FILLED.get(each.mark) is _AREAS for each in chart.series)
    native.set_x_axis(_axis(chart.x, *across) | ({"position_axis": "on_tick"} if has_areas else {}))
    gridlines = {"visible": bool(chart.y.shown), "line": _line(style.LIGHT_GREY, 0.5)}
    native.set_y_axis(_axis(chart.y, *up) | {"major_gridlines": gridlines, "visible": not chart.rows})
    hidden = [at for at, each in enumerate(chart.series) if not each.in_legend]
    legend = {"position": "bottom", "delete_series": hidden, "font": _font(9, style.INK)}
    native.set_legend(legend if len(chart.series) - len(hidden) > 1 and not chart.rows else _NONE)
    native.set_chartarea({"fill": {"color": "#FFFFFF"}, "border": _line(style.LIGHT_GREY, 0.75)})
    if chart.rows:
        top = max(2 / over.rows, 1.5 / over.rows + 0.025)  # Calc sets a title 2% down
        bottom = 2.7 / over.rows
        native.set_plotarea({"layout": {"x": 0.3, "y": top, "width": 0.65, "height": 1 - top - bottom}})
    return native


def with_unbroken_labels(parts: Parts) -> Parts:
    """Keep each row's label on one line, for which XlsxWriter has no option."""
    label = b"<c:dLbls><c:txPr><a:bodyPr"
    charts = (name for name in parts if name.startswith("xl/charts/"))
    return parts | {name: parts[name].replace(label, label + b' wrap="none"') for name in charts}


def _plot(workbook: Workbook, chart: Chart, places: Mapping[str, Place]) -> NativeChart:
    """A scatter chart, or else lines over areas or bars."""
    is_scatter = not chart.categories and all(each.mark != "bars" for each in chart.series)
    lines = {"type": "scatter", "subtype": "straight"} if is_scatter else {"type": "line"}
    natives: dict[str, NativeChart] = {}
    for series in chart.series:
        kind = _FILLED.get(series.mark, lines)
        if kind["type"] not in natives:
            natives[kind["type"]] = workbook.add_chart(kind)
        for name, x, y in _sources(series, places):
            cells = {"name_formula": name.address, "categories": x.address, "values": y.address}
            copies = {"categories_data": _NUMBERS if is_scatter else _TEXT, "values_data": _NUMBERS}
            natives[kind["type"]].add_series(cells | copies | _paint(series) | _extras(series, places))
    native, *above = natives.values()
    native.combine(*above)
    return native


def _sources(series: Series, places: Mapping[str, Place]) -> Iterator[tuple[Place, Place, Place]]:
    """The name, x and y of each line."""
    x, y = places[series.x], places[series.y]
    if wide := series.row_by_row:
        # A series' name is the one kind of label that follows a cell in every host.
        names = places[series.labels or series.y]
        yield from ((names.row(at), x.row(at, wide), y.row(at, wide)) for at in range(y.rows))
    else:
        yield y.row(-1), x, y


def _paint(series: Series) -> Options:
    if series.mark in _STROKES:
        return {"line": _line(series.colour, *_STROKES[series.mark])}
    fill = {"color": f"#{series.colour}"}
    if series.mark in _MARKERS:
        kind, size = _MARKERS[series.mark]
        marker = {"type": kind, "size": size, "fill": fill, "line": _line(series.colour, 0.5)}
        return {"line": _NONE, "fill": fill, "marker": marker}  # Calc colours markers by the series' fill
    if series.mark == "unseen":  # only to stretch an axis, or to carry a label
        return {"line": _NONE}
    return {"line": _NONE, "fill": _NONE if series.mark == "floor" else fill, "gap": 60}


def _extras(series: Series, places: Mapping[str, Place]) -> Options:
    extras: Options = {}
    if series.labels:
        extras["data_labels"] = {"series_name": True, "position": "left", "font": _font(9, style.INK)}
    if series.whiskers:
        below, above = (places[name].address for name in series.whiskers)
        extras["y_error_bars"] = {
            "type": "custom",
            "minus_values": below,
            "plus_values": above,
            "line": _line(series.colour, 1.5),
        }
    return extras


def _axis(axis: Axis, title: str, cell: Place | None) -> Options:
    level = {"rotation": 0} if axis.sparse else {}  # Calc then keeps every label
    return _title(title, cell, _font(9, style.GREY)) | {
        "num_font": _font(9, style.GREY) | level,
        "num_format": axis.shown or '""',
        "line": _line(style.GREY, 0.75),
        "label_position": "low",
        "crossing": "min",
        "major_tick_mark": "outside" if axis.shown and not axis.every else "none",
        "minor_tick_mark": "none",
        "major_unit": axis.step,
        "interval_unit": axis.every,
        "min": axis.low,
        "max": axis.high,
        "log_base": 10 if axis.log else None,
    }


def _title(text: str, cell: Place | None, font: Options) -> Options:
    if not text:
        return {}
    return {"name_font": font} | ({"name_formula": cell.address} if cell else {"name": text})


def _line(colour: str, points: float, dash: str = "solid") -> Options:
    return {"color": f"#{colour}", "width": points, "dash_type": dash}


def _font(size: int, colour: str, *, bold: bool = False) -> Options:
    return {"name": style.TYPEFACE, "size": size, "color": f"#{colour}", "bold": bold}
