"""The baselines, written the usual Panel way: python -m benchmarks.pages.stock one-plot|dynamic-maps|parts"""

import importlib
import socket
import sys
import time

import numpy as np
import panel as pn

TRAIT = np.linspace(-5, 5, 101)


def curve(location):
    return 1 / (1 + np.exp(location - TRAIT))


def one_plot():
    from bokeh.plotting import figure

    plot = figure(height=300)
    plot.line(TRAIT, curve(0))
    return pn.pane.Bokeh(plot)


def dynamic_maps():
    """Three plots of five curves on one slider."""
    import holoviews as hv

    hv.extension("bokeh")
    slider = pn.widgets.FloatSlider(name="Location", start=-2, end=2, step=0.05)

    def curves(location):
        return hv.NdOverlay({k: hv.Curve((TRAIT, curve(location + k - 2))) for k in range(5)})

    maps = [hv.DynamicMap(pn.bind(curves, slider)).opts(width=400, height=250) for _ in range(3)]
    return pn.Column(slider, pn.Row(*maps))


def parts():
    """The components that `stock_parts` tries. The slider's callback takes 0.2 s, like a few fits."""
    from bokeh.models import Span
    from bokeh.plotting import figure

    if kind := pn.state.session_args.get("tabs"):
        return (pn if kind == [b"pn"] else sys.modules["panel_material_ui"]).Tabs(
            ("First", pn.Spacer()), ("Second", pn.Spacer())
        )

    def slowly(size):
        time.sleep(0.2)
        return f"<button>At {size}</button>"

    slider = pn.widgets.IntSlider(label="Size", end=60)
    pn.state.location.sync(slider, {"value": "size"})
    plot = figure(height=200, x_range=(0, 9), y_range=(0, 9))
    plot.line([0, 9], [0, 9])
    plot.add_layout(Span(location=2, dimension="height", editable=True))
    text = pn.pane.HTML(pn.bind(slowly, slider))
    return pn.Column(
        plot,
        slider,
        text,
        pn.Card(title=f"Notifications: {pn.state.notifications}"),
        pn.Tabs(("One", "1"), ("Two", "2")),
    )


if __name__ == "__main__":
    app = {"one-plot": one_plot, "dynamic-maps": dynamic_maps, "parts": parts}[sys.argv[1]]
    if app is parts:
        importlib.import_module("irt_explorer.components")  # With panel-material-ui, but not its design.
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    origin = f"127.0.0.1:{port}"
    server = pn.serve(app, port, "127.0.0.1", origin, show=False, start=False, verbose=False)
    print(f"http://{origin}/")
    server.start()
    server.io_loop.start()
