"""The web server behind `irt-explorer serve`."""

import errno
import gc
import importlib
import ipaddress
import re
import signal
import socket
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import Any

from irt_explorer.pages.listing import PAGES, first_page
from irtcore.errors import DataError
from irtcore.parallel import n_cores, return_memory

USUAL_PORT = 5006
KEPT_MINUTES = 5
"""How long a visit outlives a dropped connection. `page.html` tells the visitor."""
GOING_AWAY = 1001
"""The code with which a browser closes a websocket when its tab closes or goes elsewhere."""


def is_loopback(address: str) -> bool:
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address == "localhost"


def host_names(address: str) -> list[str]:
    """Return the names by which browsers may reach the server, the one to hand out first."""
    if address not in ("0.0.0.0", "::", ""):
        named = f"[{address}]" if ":" in address else address
        return list(dict.fromkeys([named, "127.0.0.1", "localhost"])) if is_loopback(address) else [named]
    import psutil

    own = [
        one.address for card in psutil.net_if_addrs().values() for one in card if one.family == socket.AF_INET
    ]
    name = socket.gethostname().lower()
    return [*sorted(own, key=is_loopback), "localhost", name, f"{name.removesuffix('.local')}.local"]


def check_exposure(file: Path | None, address: str) -> None:
    if file and not is_loopback(address):
        raise DataError(
            f"Serving {file.name} on {address} would show its data to everyone on the network. "
            "Leave out either the file or --address."
        )


def _free_port(address: str, wanted: int | None) -> int:
    """Return the port asked for; or else the usual one, or any free one if that is taken."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    try:
        with socket.create_server(
            (address, USUAL_PORT if wanted is None else wanted), family=family
        ) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise DataError(
                f"Cannot listen on {address}: {error.strerror}. Check --address and --port."
            ) from error
        if wanted is not None:
            raise DataError(f"Port {wanted} is in use. Choose another with --port.") from error
        return _free_port(address, 0)


def _preload(page: str) -> None:
    """Import the first page while the browser starts, and spare the collector all that was imported.

    It would go through those objects again and again: during the imports, and whenever a visitor leaves.
    """
    with suppress(Exception):  # The visit meets it again, and shows it.
        importlib.import_module(PAGES[page].module)
    gc.freeze()
    # Building a page makes 20,000 objects and next to no garbage. All are garbage when its visitor leaves.
    gc.set_threshold(20_000, 2, 2)
    gc.enable()
    from irt_explorer.live import spare_cores

    if (cores := n_cores()) > 1:  # The delay lets the first page be drawn.
        spare_cores.start("irt_explorer.pages.simulation.work", cores, delay=2)


def _return_memory() -> None:
    """Give what past visits used back to the system. Call it when no visitor would have to wait."""
    gc.collect()
    return_memory()


def _server(options: Any, address: str, port: int, hosts: list[str]) -> Any:
    """Return Panel's application on an HTTP server that answers only to these host names.

    Otherwise a web page could reach it by pointing a name of its own at this machine (DNS rebinding).
    """
    from bokeh.server.server import BaseServer
    from bokeh.server.tornado import BokehTornado
    from bokeh.settings import settings
    from panel.io.application import build_applications
    from panel.io.server import get_static_routes
    from tornado.httpserver import HTTPServer
    from tornado.ioloop import IOLoop
    from tornado.routing import AnyMatches, HostMatches, Rule, RuleRouter
    from tornado.web import Application, ErrorHandler

    from irt_explorer.shell import dashboard

    class PromptTornado(BokehTornado):
        def new_connection(self, protocol: Any, socket: Any, *others: Any) -> Any:
            # Bokeh writes a message in parts, and TCP would hold the later ones back for up to 40 ms.
            socket.set_nodelay(True)
            sockets[connection := super().new_connection(protocol, socket, *others)] = socket
            return connection

        def client_lost(self, connection: Any) -> None:
            if sockets.pop(connection).close_code == GOING_AWAY:
                connection.session.request_expiration()
            super().client_lost(connection)
            IOLoop.current().call_later(2, lambda: None if sockets else _return_memory())

    sockets: dict[Any, Any] = {}
    settings.perform_document_validation = False  # It would go through every model for each visitor.
    application = PromptTornado(
        build_applications({"/": lambda: dashboard(options)}, title="IRT Explorer", location=False),
        extra_patterns=get_static_routes({}),
        extra_websocket_origins=[f"{host}:{port}" for host in hosts],
        check_unused_sessions_milliseconds=500,
        unused_session_lifetime_milliseconds=KEPT_MINUTES * 60_000,
        session_token_expiration=7 * 24 * 3600,  # A browser resumes with its session's first token.
    )
    own = HostMatches("(" + "|".join(re.escape(host.lower()) for host in hosts) + ")$")
    refusal = Application([(".*", ErrorHandler, {"status_code": 403})])
    http = HTTPServer(RuleRouter([Rule(own, application), Rule(AnyMatches(), refusal)]))
    http.listen(port, address)
    return BaseServer(IOLoop.current(), application, http)


def run(
    file: Path | None,
    lessons: Path | None,
    address: str,
    port: int | None,
    browser: bool,
    announce: Callable[[str], object],
) -> None:
    """Serve the dashboard until interrupted."""
    check_exposure(file, address)
    port = _free_port(address, port)

    gc.disable()  # Until `_preload` ends.
    from irt_explorer.live.visit import ServerOptions, end_visits

    hosts = host_names(address)
    server = _server(
        ServerOptions(file and file.resolve(), lessons and lessons.resolve()), address, port, hosts
    )
    server.start()
    url = f"http://{hosts[0]}:{port}/"
    announce(f"IRT Explorer is at {url} (Ctrl+C stops it)")
    if not is_loopback(address):
        announce(f"Anyone who can reach {', '.join(hosts)} can use it, with no password and no encryption.")
    Thread(target=_preload, args=(first_page(file is not None),), daemon=True).start()
    if browser:
        Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    loop: Any = server.io_loop
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.asyncio_loop.call_soon_threadsafe(loop.stop))
    loop.start()
    end_visits()
