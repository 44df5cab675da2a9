"""The baselines, written the usual Panel way: python -m benchmarks.pages.stock one-plot|dynamic-maps"""

import socket
import sys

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


if __name__ == "__main__":
    app = {"one-plot": one_plot, "dynamic-maps": dynamic_maps}[sys.argv[1]]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    origin = f"127.0.0.1:{port}"
    server = pn.serve(app, port, "127.0.0.1", origin, show=False, start=False, verbose=False)
    print(f"http://{origin}/")
    server.start()
    server.io_loop.start()
